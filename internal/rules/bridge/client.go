// Package bridge syncs the user's instincts with mcp-memory-service. It only ever adds
// rules to the local store. Hooks do not import it.
package bridge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/words"
)

const (
	requestTimeout   = 20 * time.Second
	maxResponseBytes = 16 << 20
	pageSize         = 100
	maxPages         = 200
)

// Configured reports whether MEMORY_BRIDGE_URL is set.
func Configured() bool { return os.Getenv("MEMORY_BRIDGE_URL") != "" }

type client struct {
	base *url.URL
	key  string
	http http.Client
}

// A refusal is an error that concerns only one memory. The sync continues with the others.
type refusal struct{ error }

func newClient() (*client, error) {
	base, err := url.Parse(strings.TrimSpace(os.Getenv("MEMORY_BRIDGE_URL")))
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, errors.New("set MEMORY_BRIDGE_URL to the address of mcp-memory-service, such as http://127.0.0.1:8000/api")
	}
	if strings.Trim(base.Path, "/") == "" {
		base.Path = "/api"
	}
	// Redirects are not followed, because they would send the API key to another address.
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client{base: base, key: os.Getenv("MEMORY_BRIDGE_API_KEY"),
		http: http.Client{Timeout: requestTimeout, CheckRedirect: noRedirects}}, nil
}

func (c *client) do(ctx context.Context, method string, address *url.URL, body any) (gjson.Result, error) {
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return gjson.Result{}, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, address.String(), &payload)
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("X-API-Key", c.key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return gjson.Result{}, fmt.Errorf("the memory service at %s cannot be reached: %w", c.base.Host, cmp.Or(errors.Unwrap(err), err))
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	if err != nil {
		return gjson.Result{}, fmt.Errorf("reading the memory service's response: %w", err)
	}
	if len(text) > maxResponseBytes {
		return gjson.Result{}, fmt.Errorf("the memory service's response is larger than %d MB", maxResponseBytes>>20)
	}
	return gjson.ParseBytes(text), checkResponse(method, response, text)
}

func checkResponse(method string, response *http.Response, text []byte) error {
	answer := gjson.ParseBytes(text)
	status := response.StatusCode
	detail := words.Line(cmp.Or(answer.Get("message").String(), answer.Get("detail").String()), 200)
	failed := errors.New(strings.TrimSpace("the memory service answered " + response.Status + ". " + detail))
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("the memory service answered %s; check MEMORY_BRIDGE_API_KEY", response.Status)
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return failed
	case method == http.MethodGet && (status != http.StatusOK || !json.Valid(text) || !answer.Get("memories").IsArray()):
		return fmt.Errorf("the memory service's response (%s) is not a list of memories; "+
			"MEMORY_BRIDGE_URL must be the service's own address, ending in /api", response.Status)
	case status >= http.StatusMultipleChoices:
		return refusal{failed}
	case method != http.MethodGet && !answer.Get("success").Bool():
		return refusal{errors.New("the memory service refused: " + cmp.Or(detail, "no reason given"))}
	}
	return nil
}

// list returns every memory that is tagged as an instinct.
func (c *client) list(ctx context.Context) (all []memory, err error) {
	seen := map[string]bool{}
	for page := 1; page <= maxPages; page++ {
		address := c.base.JoinPath("memories")
		address.RawQuery = fmt.Sprintf("page=%d&page_size=%d&tag=%s", page, pageSize, instinctTag)
		answer, err := c.do(ctx, http.MethodGet, address, nil)
		if err != nil {
			return nil, err
		}
		found := answer.Get("memories").Array()
		known := len(seen)
		for _, item := range found {
			// A concurrent write can shift entries to the next page, so an entry may appear twice.
			if m := readMemory(item); !seen[m.hash] {
				seen[m.hash] = true
				all = append(all, m)
			}
		}
		if more := answer.Get("has_more"); len(found) == 0 || (more.Exists() && !more.Bool()) || (!more.Exists() && len(found) < pageSize) {
			return all, nil
		}
		if len(seen) == known {
			return nil, errors.New("the memory service keeps returning the same page")
		}
	}
	return nil, fmt.Errorf("the memory service holds more than %d instincts", maxPages*pageSize)
}

func (c *client) create(ctx context.Context, m memory) (hash string, err error) {
	// With a conversation id, the service does not reject a reworded rule as a near duplicate of the old one.
	answer, err := c.do(ctx, http.MethodPost, c.base.JoinPath("memories"), map[string]any{"content": m.content, "tags": m.tags,
		"memory_type": "learning", "metadata": m.metadata, "conversation_id": "instinct-" + m.id})
	return answer.Get("content_hash").Str, err
}

func (c *client) update(ctx context.Context, hash string, m memory) error {
	_, err := c.do(ctx, http.MethodPut, c.address(hash), map[string]any{"tags": m.tags, "metadata": m.metadata})
	return err
}

func (c *client) remove(ctx context.Context, hash string) error {
	_, err := c.do(ctx, http.MethodDelete, c.address(hash), nil)
	return err
}

func (c *client) address(hash string) *url.URL {
	return c.base.JoinPath("memories", strings.ReplaceAll(url.PathEscape(hash), ".", "%2E"))
}
