package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/tidwall/gjson"

	"chainguard/internal/base/params"
)

const (
	maxBody = params.MaxSize

	// Clients often disconnect without closing their session. Past this many, the one idle longest is dropped.
	maxClients = 64
)

// clients gives each MCP session over HTTP a host of its own, as it would have
// over standard input, so that no task, login or connection is shared.
type clients struct {
	toolsets []string

	mutex sync.Mutex
	open  map[string]*httpClient
}

// An httpClient is one MCP session, and the manager of its one id.
type httpClient struct {
	id        string
	host      *host
	transport *server.StreamableHTTPServer

	// requests counts those under way. The clients' mutex guards it and lastSeen.
	requests int
	lastSeen time.Time
}

func (c *httpClient) Generate() string               { return c.id }
func (c *httpClient) Validate(string) (bool, error)  { return false, nil } // the router has already validated it
func (c *httpClient) Terminate(string) (bool, error) { return false, nil }

func (all *clients) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if tooLarge := (*http.MaxBytesError)(nil); errors.As(err, &tooLarge) {
		writeRefusal(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the limit for a request is %d bytes", maxBody))
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body)) // a truncated body is refused as bad JSON
	id := r.Header.Get(server.HeaderKeySessionID)
	method := gjson.GetBytes(body, "method").Str
	if id == "" && method != string(protocol.MethodInitialize) {
		// This answer makes a client of the sessionless protocol revision fall back to an older one.
		writeRefusal(w, http.StatusBadRequest,
			"this server keeps sessions: begin with an initialize request in JSON, then send its "+server.HeaderKeySessionID)
		return
	}
	if id == "" {
		if id, err = all.admit(); err != nil {
			writeRefusal(w, http.StatusServiceUnavailable, err.Error())
			return
		}
	}
	client := all.touch(id, +1)
	if client == nil {
		writeRefusal(w, http.StatusNotFound, "this session has ended; initialize a new one")
		return
	}
	defer all.touch(id, -1)
	client.transport.ServeHTTP(w, r)
	if r.Method == http.MethodDelete {
		all.close(id)
	}
}

func (all *clients) admit() (id string, err error) {
	client := &httpClient{id: rand.Text(), lastSeen: time.Now()}
	if client.host, err = newHost(all.toolsets); err != nil {
		return "", err
	}
	client.transport = server.NewStreamableHTTPServer(client.host.mcp, server.WithSessionIdManager(client),
		server.WithMaxRequestBodyBytes(maxBody))
	all.mutex.Lock()
	var idlest *httpClient
	for _, other := range all.open {
		if other.requests == 0 && (idlest == nil || other.lastSeen.Before(idlest.lastSeen)) {
			idlest = other
		}
	}
	full := len(all.open) >= maxClients
	if !full || idlest != nil {
		all.open[client.id] = client
	}
	all.mutex.Unlock()
	switch {
	case full && idlest == nil:
		return "", fmt.Errorf("%d sessions are active, which is the limit", maxClients)
	case full:
		all.close(idlest.id)
	}
	return client.id, nil
}

// touch counts a request's start or end, and returns its client or nil.
func (all *clients) touch(id string, change int) *httpClient {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	client := all.open[id]
	if client != nil {
		client.requests, client.lastSeen = client.requests+change, time.Now()
	}
	return client
}

func (all *clients) close(id string) {
	all.mutex.Lock()
	client := all.open[id]
	delete(all.open, id)
	all.mutex.Unlock()
	if client != nil {
		client.transport.CloseSessions(context.Background())
		client.host.close()
	}
}

func (all *clients) closeAll() {
	all.mutex.Lock()
	ids := slices.Collect(maps.Keys(all.open))
	all.mutex.Unlock()
	for _, id := range ids {
		all.close(id)
	}
}
