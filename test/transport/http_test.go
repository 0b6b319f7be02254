// Package transport tests the built server over HTTP, and both transports with the protocol's own tools.
package transport

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"

	"chainguard/internal/base/testenv"
)

type server struct {
	program, project, url, token string
	env                          []string
}

func start(t *testing.T) *server {
	t.Helper()
	plugin, err := testenv.BuiltCheckout()
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	s := &server{program: filepath.Join(plugin, "build", "chainguard"), project: t.TempDir(),
		env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "CHAINGUARD_HOME=" + home, "MCP_SERVER_PORT=0"}}
	command := exec.CommandContext(t.Context(), s.program, "mcp", "--http")
	command.Dir, command.Env = s.project, s.env
	log, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() })
	line, _ := bufio.NewReader(log).ReadString('\n')
	token, err := os.ReadFile(filepath.Join(home, "http-token"))
	s.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(line)
	s.token = strings.TrimSpace(string(token))
	if s.url == "" || err != nil || strings.Contains(line, s.token) {
		t.Fatalf("the server said %q; %v", line, err)
	}
	return s
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`

// send makes a request that is sound but for one header.
func (s *server) send(t *testing.T, method, path, body, header, value string) (status int, answer, session string) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, s.url+path, strings.NewReader(body))
	request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if header == "Host" {
		request.Host = value
	} else if header != "" {
		request.Header.Set(header, value)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text), response.Header.Get("Mcp-Session-Id")
}

func TestRequestsAreChecked(t *testing.T) {
	s := start(t)
	for _, c := range []struct {
		body, header, value string
		want                int
	}{
		{initialize, "", "", 200},
		{initialize, "Origin", "http://localhost:6274", 200},
		{initialize, "Authorization", "", 401},
		{initialize, "Authorization", "Bearer wrong", 401},
		{initialize, "Origin", "http://localhost.example.invalid", 403},
		{initialize, "Origin", "null", 403},
		{initialize, "Host", "example.invalid", 403},
		{initialize, "Mcp-Session-Id", "unknown", 404},
		{"{", "", "", 400},
		{initialize + strings.Repeat(" ", 4<<20), "", "", 413},
	} {
		if got, answer, _ := s.send(t, "POST", "/mcp", c.body, c.header, c.value); got != c.want {
			t.Errorf("%s %q with %d bytes: got %d %s", c.header, c.value, len(c.body), got, answer)
		}
	}
	if _, answer, _ := s.send(t, "GET", "/health", "", "Authorization", ""); filepath.Base(gjson.Get(answer, "store.path").Str) != "instincts" {
		t.Errorf("health is %s", answer)
	}
	if got, _, _ := s.send(t, "GET", "/health", "", "Host", "example.invalid"); got != 403 {
		t.Errorf("health under a foreign name: %d", got)
	}
}

func TestSessionsEnd(t *testing.T) {
	s := start(t)
	open := func() string { _, _, id := s.send(t, "POST", "/mcp", initialize, "", ""); return id }
	ping := func(id string) int {
		status, _, _ := s.send(t, "POST", "/mcp", `{"jsonrpc":"2.0","id":2,"method":"ping"}`, "Mcp-Session-Id", id)
		return status
	}
	deleted, idle, busy := open(), open(), open()
	s.send(t, "DELETE", "/mcp", "", "Mcp-Session-Id", deleted)
	if ping(deleted) != 404 || ping(idle) != 200 {
		t.Error("DELETE did not end just its own session")
	}
	for range 70 {
		open()
		ping(busy)
	}
	if ping(idle) != 404 || ping(busy) != 200 {
		t.Error("the idle session did not make room")
	}
}

type approving struct{ asked []string }

func (a *approving) Elicit(_ context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	a.asked = append(a.asked, request.Params.Message)
	return &mcp.ElicitationResult{ElicitationResponse: mcp.ElicitationResponse{Action: mcp.ElicitationResponseActionAccept, Content: map[string]any{"approve": true}}}, nil
}

// connect returns a way to call tools. The client tries the revision without sessions first.
func (s *server) connect(t *testing.T, person *approving) func(name, arguments string) string {
	t.Helper()
	wire, err := transport.NewStreamableHTTP(s.url+"/mcp", transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + s.token}))
	if err != nil {
		t.Fatal(err)
	}
	c := client.NewClient(wire, client.WithElicitationHandler(person))
	if err = c.Start(t.Context()); err == nil {
		_, err = c.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "t", Version: "1"}}})
	}
	if err != nil {
		t.Fatal(err)
	}
	return func(name, arguments string) string {
		result, err := c.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: gjson.Parse(arguments).Value()}})
		if err != nil {
			t.Fatal(err)
		}
		return mcp.GetTextFromContent(result.Content[0])
	}
}

func TestClientsShareRulesButNoTask(t *testing.T) {
	s := start(t)
	person := &approving{}
	first := s.connect(t, &approving{})
	second := s.connect(t, person)
	first("chainguard_set_scope", `{"description": "Coupon codes"}`)
	if own, other := first("chainguard_status", "{}"), second("chainguard_status", "{}"); !strings.Contains(own, "Coupon codes") || !strings.Contains(other, "No open task") {
		t.Errorf("the first client sees %q, the second %q", own, other)
	}
	first("store_instinct", `{"id":"a","rule":"One two three four five.","domain":"x","tags":["x"],"trigger_patterns":["x"]}`)
	if answer := second("approve_instinct", `{"id":"a"}`); !strings.Contains(answer, "Approved a") || len(person.asked) != 1 {
		t.Errorf("got %q after the questions %q", answer, person.asked)
	}
}
