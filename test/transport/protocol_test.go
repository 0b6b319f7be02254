package transport

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// protocolTool returns a way to run one of the protocol's own npm programs, which are too heavy for CI.
func protocolTool(t *testing.T, s *server, name string) func(args ...string) string {
	t.Helper()
	folder := os.Getenv("CHAINGUARD_TEST_MCP_TOOLS")
	if folder == "" {
		t.Skip("set CHAINGUARD_TEST_MCP_TOOLS to the folder that holds the programs conformance and mcp-inspector")
	}
	return func(args ...string) string {
		command := exec.CommandContext(t.Context(), filepath.Join(folder, name), args...)
		command.Dir, command.Env = s.project, s.env
		output, err := command.CombinedOutput()
		if err != nil {
			t.Errorf("%s %v: %v\n%s", name, args, err, output)
		}
		return string(output)
	}
}

// The other scenarios need the suite's own sample tools, or capabilities that the server does not declare.
func TestConformance(t *testing.T) {
	s := start(t)
	run := protocolTool(t, s, "conformance")
	target, _ := url.Parse(s.url)
	// The suite cannot send a token, so this adds it and passes Host and Origin on.
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+s.token)
	}, ErrorHandler: func(http.ResponseWriter, *http.Request, error) {}})
	defer proxy.Close()
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "resources-list", "prompts-list",
		"server-sse-multiple-streams", "dns-rebinding-protection"} {
		output := run("server", "--url", proxy.URL+"/mcp", "--scenario", scenario)
		if at := strings.Index(output, "Passed:"); at < 0 || !strings.Contains(output[at:], " 0 failed") {
			t.Errorf("%s:\n%s", scenario, output)
		} else {
			t.Log(scenario, strings.TrimSpace(output[at:]))
		}
	}
}

func TestInspector(t *testing.T) {
	s := start(t)
	run := protocolTool(t, s, "mcp-inspector")
	for _, target := range [][]string{{s.program, "mcp", "-e", s.env[2]}, {s.url + "/mcp", "--header", "Authorization: Bearer " + s.token}} {
		for want, request := range map[string]string{
			"store_instinct": "tools/list --strict",
			"--force-with":   "tools/call --tool-name get_tool_context --tool-arg tool_name=git:push",
			"gave one: tabs": "prompts/get --prompt-name instill --prompt-args topic=tabs",
			"No open task":   "resources/read --uri chainguard://status",
		} {
			if output := run(slices.Concat([]string{"--cli"}, target, []string{"--method"}, strings.Fields(request))...); !strings.Contains(output, want) {
				t.Errorf("%s on %s: %.500s", request, target[0], output)
			}
		}
	}
}
