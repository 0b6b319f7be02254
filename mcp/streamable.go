package mcp

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/version"
	"chainguard/internal/rules"
	"chainguard/internal/task/session"
)

const tokenVariable = "CHAINGUARD_HTTP_TOKEN"

// ServeHTTP answers any number of clients on a loopback port until ctx ends,
// and tells log how to connect. Port 0 is any free one.
func ServeHTTP(ctx context.Context, port int, names []string, log io.Writer) error {
	// This host has no client: it only checks the toolsets' names and does the background work.
	h, err := newHost(names)
	if err != nil {
		return err
	}
	p, err := h.place.orNone()
	if err != nil {
		return err
	}
	token, source, err := bearerToken(p.Home)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return fmt.Errorf("%w; choose another port with MCP_SERVER_PORT", err)
	}
	defer h.work(ctx)()
	clients := &clients{toolsets: names, open: map[string]*httpClient{}}
	defer clients.closeAll()
	routes := http.NewServeMux()
	routes.Handle("/mcp", withToken(token, clients))
	routes.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, map[string]any{"status": "ok", "version": version.Number, "store": rules.Store(session.New(p, ""))})
	})
	web := &http.Server{Handler: localOnly(routes), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx }}
	fmt.Fprintf(log, "Serving MCP at http://%s/mcp. The bearer token is in %s\n", listener.Addr(), source)
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// Calls end with ctx, and are given time to end the programs that they started.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = web.Shutdown(grace) // what is left is closed below
	return web.Close()
}

// bearerToken returns the token and where the user finds it. It lasts, so that clients need be set up only once.
func bearerToken(home string) (token, source string, err error) {
	if token = strings.TrimSpace(os.Getenv(tokenVariable)); token != "" {
		return token, tokenVariable, nil
	}
	path := filepath.Join(home, "http-token")
	text, err := textfile.Read(path, 4096)
	if token = strings.TrimSpace(string(text)); token == "" && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		token = rand.Text()
		err = textfile.Write(path, []byte(token+"\n"), 0o600)
	}
	return token, path, err
}

func withToken(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			w.Header().Set("WWW-Authenticate", `Bearer realm="chainguard"`)
			writeRefusal(w, http.StatusUnauthorized,
				"send Authorization: Bearer TOKEN, with the token in http-token under CHAINGUARD_HOME or in "+tokenVariable)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// localOnly keeps out web pages, which can reach loopback directly or by a name of their own.
func localOnly(next http.Handler) http.Handler {
	isLocal := func(address string) bool {
		parsed, err := url.Parse(strings.ToLower(address))
		return err == nil && parsed.User == nil && (parsed.Hostname() == "localhost" || parsed.Hostname() == "127.0.0.1" || parsed.Hostname() == "::1")
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); !isLocal("http://"+r.Host) || (origin != "" && !isLocal(origin)) {
			writeRefusal(w, http.StatusForbidden, "Host and Origin must be localhost or 127.0.0.1")
			return
		}
		next.ServeHTTP(w, r)
	})
}

func writeRefusal(w http.ResponseWriter, status int, message string) {
	const serverError = -32000
	writeJSON(w, status, map[string]any{"jsonrpc": "2.0", "id": nil, "error": map[string]any{"code": serverError, "message": message}})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only if the client has disconnected
}
