// Package httpclient sends HTTP requests, with limits on time and size, to loopback and
// approved hosts. It keeps logins in memory. Hooks do not import it.
package httpclient

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"chainguard/internal/base/version"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

const (
	maxRedirects   = 10
	maxHeaderBytes = 256 << 10

	// dialTimeout is short enough to leave time for the next address when one does not respond.
	dialTimeout = 5 * time.Second
)

// A Request is an HTTP request. Its Header and Body are never forwarded to another origin by a redirect.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   string

	// KeepRedirect returns a redirect as the response instead of following it.
	KeepRedirect bool

	// Awaited is the text at which to stop reading an event stream. If it is empty, reading
	// stops after the first event.
	Awaited string
}

// A Response is the final response to a request, after any redirects.
type Response struct {
	URL    *url.URL
	Status int
	Header http.Header
	Body   string

	// Truncated is set if the body was longer than the limit.
	Truncated bool

	// Redirects are the redirect responses that led to this one.
	Redirects []*Response
}

// first returns the response to the original request.
func (r *Response) first() *Response {
	if len(r.Redirects) > 0 {
		return r.Redirects[0]
	}
	return r
}

// A Client sends requests under a project's approvals and limits.
type Client struct {
	session *session.Session
	lookup  func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// NewClient returns the client for one call.
func NewClient(s *session.Session) Client {
	return Client{session: s, lookup: net.DefaultResolver.LookupNetIP}
}

// Do sends a request without cookies or a login. It does not ask for approval: unless the user has
// already approved [endpoint.HostRequests] for the URL, it returns an error.
func (c Client) Do(ctx context.Context, request Request) (*Response, error) {
	return c.follow(ctx, request, c.send)
}

type sender func(context.Context, Request) (*Response, error)

// follow sends a request and follows its redirects, all within one time limit.
func (c Client) follow(ctx context.Context, request Request, send sender) (*Response, error) {
	limit := time.Duration(c.session.Project.Config.HTTP.TimeoutSeconds) * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var redirects []*Response
	for len(redirects) <= maxRedirects {
		response, err := send(ctx, request)
		switch {
		case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
			return nil, fmt.Errorf("%s did not send a complete response within %s (http.timeout_seconds)",
				endpoint.Origin(request.URL), limit)
		case err != nil && len(redirects) > 0:
			return nil, fmt.Errorf("the response was a redirect (%d), but %w", redirects[0].Status, err)
		case err != nil:
			return nil, err
		case request.KeepRedirect || !response.isRedirect():
			response.Redirects = redirects
			return response, nil
		}
		if request, err = redirected(request, response); err != nil {
			return nil, err
		}
		redirects = append(redirects, response)
	}
	return nil, fmt.Errorf("gave up after %d redirects", maxRedirects)
}

func (r *Response) isRedirect() bool {
	return r.Status/100 == 3 && r.Status != http.StatusNotModified && r.Header.Get("Location") != ""
}

// link resolves a URL reference against the response's URL.
func (r *Response) link(reference string) (*url.URL, error) {
	u, err := r.URL.Parse(reference)
	if err != nil {
		return nil, errors.New("the URL is not valid")
	}
	return endpoint.Parse(u.String())
}

// redirected is the request that a redirect asks for.
func redirected(request Request, response *Response) (Request, error) {
	target, err := response.link(response.Header.Get("Location"))
	if err != nil {
		return request, fmt.Errorf("the redirect (%d) was not followed: %w", response.Status, err)
	}
	next := Request{Method: request.Method, URL: target, Header: request.Header.Clone(), Body: request.Body, Awaited: request.Awaited}
	if response.Status < http.StatusTemporaryRedirect && request.Method != http.MethodHead {
		next.Method, next.Body = http.MethodGet, ""
		next.Header.Del("Content-Type")
	}
	if endpoint.Origin(target) != endpoint.Origin(request.URL) {
		if next.Header = nil; next.Body != "" {
			return request, fmt.Errorf("the redirect (%d) was not followed: it would send the body on to another origin, %s",
				response.Status, endpoint.Origin(target))
		}
	}
	return next, nil
}

// send makes one request. Every request goes through it, so no caller can skip the check for approval.
func (c Client) send(ctx context.Context, request Request) (*Response, error) {
	host := request.URL.Hostname()
	if len(approval.Missing(c.session, nil, endpoint.HostRequests(request.URL))) > 0 {
		return nil, fmt.Errorf("the host %s is not approved. %s", host, endpoint.HowToApprove(c.session, host))
	}
	out, err := http.NewRequestWithContext(ctx, request.Method, request.URL.String(), strings.NewReader(request.Body))
	if err != nil {
		return nil, err
	}
	out.Header.Set("User-Agent", "chainguard/"+version.Number)
	maps.Copy(out.Header, request.Header)
	out.Header.Del("Accept-Encoding") // the transport only decompresses if it set this header itself
	out.Host = cmp.Or(out.Header.Get("Host"), out.Host)
	// No proxy is used, because the user has not approved its host.
	transport := &http.Transport{DialContext: c.dial, DisableKeepAlives: true, MaxResponseHeaderBytes: maxHeaderBytes,
		// Development servers use self-signed certificates, and dial ensures that these
		// connections stay on this machine.
		TLSClientConfig: &tls.Config{InsecureSkipVerify: endpoint.IsLoopback(host)}}
	in, err := transport.RoundTrip(out)
	if dial := (*net.OpError)(nil); errors.As(err, &dial) && dial.Op == "dial" {
		return nil, fmt.Errorf("nothing answers at %s (%w). Start the application, or correct the URL",
			endpoint.Origin(request.URL), dial.Err)
	} else if err != nil {
		return nil, fmt.Errorf("%s did not respond: %w", endpoint.Origin(request.URL), err)
	}
	defer func() { _ = in.Body.Close() }()
	limit := c.maxBody()
	read := io.ReadAll
	if strings.HasPrefix(in.Header.Get("Content-Type"), "text/event-stream") {
		read = request.readEvents
	}
	body, err := read(io.LimitReader(in.Body, int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("the response from %s was interrupted: %w", endpoint.Origin(request.URL), err)
	}
	return &Response{URL: request.URL, Status: in.StatusCode, Header: in.Header,
		Body: string(body[:min(len(body), limit)]), Truncated: len(body) > limit}, nil
}

// readEvents reads a possibly endless event stream, up to the event that contains the awaited text.
func (r Request) readEvents(stream io.Reader) (body []byte, err error) {
	lines := bufio.NewReader(stream)
	event := 0
	for err == nil {
		var line []byte
		line, err = lines.ReadBytes('\n')
		if body = append(body, line...); len(bytes.TrimSpace(line)) > 0 {
			continue
		}
		if text := body[event:]; bytes.Contains(text, []byte("data:")) && bytes.Contains(text, []byte(r.Awaited)) {
			return body, nil
		}
		event = len(body)
	}
	if errors.Is(err, io.EOF) || (errors.Is(err, context.DeadlineExceeded) && len(body) > 0) {
		err = nil
	}
	return body, err
}

func (c Client) maxBody() int { return c.session.Project.Config.HTTP.MaxBodyKB << 10 }

// dial connects to the IP addresses that it has checked, so a second DNS lookup cannot substitute others.
func (c Client) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := c.lookup(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	for _, ip := range addresses {
		if endpoint.IsLoopback(host) && !ip.Unmap().IsLoopback() {
			return nil, fmt.Errorf("%s resolves to %s, which is not loopback; use 127.0.0.1", host, ip.Unmap())
		}
	}
	err = fmt.Errorf("%s has no address", host)
	for _, ip := range addresses {
		var connection net.Conn
		dialer := net.Dialer{Timeout: dialTimeout}
		if connection, err = dialer.DialContext(ctx, network, net.JoinHostPort(ip.Unmap().String(), port)); err == nil {
			return connection, nil
		}
	}
	return nil, err
}
