package claudecode

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

// The shapes are those that Claude Code 2.1.328 sends.
func TestLongAndBackgroundOutput(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("CLAUDE_CODE_TMPDIR", temp)
	jobFile := strings.ReplaceAll(clientFolder(), "*", "") + "/-shop/s1/tasks/b1.output"
	testenv.Write(t, temp, jobFile, "")
	type fields = map[string]any
	failure := func(dropped string) string {
		return "Exit code 3\n" + strings.Repeat("é", 4988) + "\n\n... [" + dropped + " characters truncated] ...\n\n" + strings.Repeat("a", 5000)
	}
	for name, c := range map[string]struct {
		response fields
		failure  string
		cut      bool
		file     string
	}{
		"short":           {response: fields{"stdout": "ok"}},
		"saved":           {response: fields{"stdout": strings.Repeat("a", 30_000), "persistedOutputPath": "/x.txt"}, cut: true, file: "/x.txt"},
		"not saved":       {response: fields{"stdout": strings.Repeat("a", 30_000)}, cut: true},
		"middle dropped":  {failure: failure("8904")},
		"end dropped too": {failure: failure("20012"), cut: true},
		"job":             {response: fields{"stdout": "", "backgroundTaskId": "b1"}, file: filepath.Join(temp, jobFile)},
	} {
		input := fields{"hook_event_name": "PostToolUse", "session_id": "s1", "tool_name": "Bash", "tool_response": c.response, "error": c.failure}
		if c.failure != "" {
			input["hook_event_name"] = failureEvent
		}
		encoded, _ := json.Marshal(input)
		e, err := Read(strings.NewReader(string(encoded)))
		if err != nil {
			t.Fatal(err)
		}
		if e.Result.OutputCut != c.cut || e.Result.OutputFile != c.file {
			t.Errorf("%s: got %v and %q, want %v and %q", name, e.Result.OutputCut, e.Result.OutputFile, c.cut, c.file)
		}
	}
}
