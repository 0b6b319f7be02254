package scenario

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"chainguard/internal/base/testenv"
	"chainguard/test/play"
)

func toolNames(ctx context.Context, server *client.Client) ([]string, error) {
	list, err := server.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return names, nil
}

// newClient returns a client in a scratch project, for what a script cannot say.
func newClient(t *testing.T, files map[string]string) *play.Client {
	t.Helper()
	home := t.TempDir()
	c := &play.Client{Plugin: built(t), Project: testenv.Tree(t, files), Session: "first", Env: append(testenv.GitEnvironment(),
		"PATH="+os.Getenv("PATH"), "HOME="+home, "TMPDIR="+t.TempDir(), "CHAINGUARD_HOME="+filepath.Join(home, "state"))}
	t.Cleanup(c.Close)
	if strings.Contains(files[configFile], "max_") { // a lower limit needs approval
		testenv.Write(t, home, "state/config.yaml", "trust: {projects: ['"+c.Project+"']}")
	}
	return c
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestToolsAreAnnotatedAndWithinBudget(t *testing.T) {
	server := must(newClient(t, nil).Server(t.Context()))
	tools := must(server.ListTools(t.Context(), mcp.ListToolsRequest{})).Tools
	pinnedSize := 0
	for _, tool := range tools {
		if tool.Annotations.ReadOnlyHint == nil || tool.Annotations.DestructiveHint == nil || tool.Description == "" {
			t.Errorf("%s lacks an annotation or its description", tool.Name)
		}
		pinned := tool.Meta != nil && tool.Meta.AdditionalFields["anthropic/alwaysLoad"] == true
		if want := slices.Contains([]string{"chainguard_set_scope", "chainguard_finish", "chainguard_memory_query"}, tool.Name); pinned != want {
			t.Errorf("%s: pinned is %t", tool.Name, pinned)
		}
		if pinned {
			pinnedSize += len(must(json.Marshal(tool)))
		}
	}
	if size := len(must(json.Marshal(tools))); size > 28_000 || pinnedSize > 2500 {
		t.Errorf("the %d tools take %d bytes and the pinned ones %d", len(tools), size, pinnedSize)
	}
}

func TestToolsetsCanBeChosen(t *testing.T) {
	c := newClient(t, map[string]string{".chainguard/config.yaml": "tools: {toolsets: [proof]}\n"})
	for args, want := range map[string]string{"": "chainguard_run_tests", "--toolsets=task": "chainguard_finish"} {
		names := must(toolNames(t.Context(), must(c.Connect(t.Context(), play.Connection{Args: strings.Fields(args)}))))
		if !slices.Contains(names, want) || slices.Contains(names, "chainguard_run_tests") == slices.Contains(names, "chainguard_finish") {
			t.Errorf("%q offers %v", args, names)
		}
	}
}

func TestResourceAndPrompts(t *testing.T) {
	c := newClient(t, nil)
	must(c.Write("a.txt", "a"))
	server := must(c.Server(t.Context()))
	status := must(server.ReadResource(t.Context(), mcp.ReadResourceRequest{Params: mcp.ReadResourceParams{URI: "chainguard://status"}}))
	if text, _ := status.Contents[0].(mcp.TextResourceContents); !strings.Contains(text.Text, "a.txt") {
		t.Errorf("the status resource says %q", text.Text)
	}
	for name, want := range map[string]string{"start": "Add coupons", "check": "chainguard_context", "finish": "chainguard_finish"} {
		prompt := must(server.GetPrompt(t.Context(), mcp.GetPromptRequest{
			Params: mcp.GetPromptParams{Name: name, Arguments: map[string]string{"task": "Add coupons"}}}))
		if text := mcp.GetTextFromContent(prompt.Messages[0].Content); !strings.Contains(text, want) {
			t.Errorf("prompt %s says %q", name, text)
		}
	}
}
