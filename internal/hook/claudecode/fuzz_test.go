package claudecode

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"chainguard/internal/base/nesting"
	"chainguard/internal/base/testenv"
)

func FuzzEvent(f *testing.F) {
	testenv.Seed(f, `{"hook_event_name":"Stop","session_id":"s"}`, "\ufeff"+`{"hook_event_name":"UserPromptSubmit","session_id":"\u00e9","prompt":"<bash-input>"}`,
		`{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls \"[\""},"tool_use_id":"t","cwd":"/a"}`)
	f.Fuzz(func(t *testing.T, text string) {
		event, _ := Read(strings.NewReader(text))
		var fields map[string]any
		decoder := json.NewDecoder(strings.NewReader(strings.TrimPrefix(text, "\ufeff")))
		decoder.UseNumber()
		valid := json.Valid([]byte(strings.TrimPrefix(text, "\ufeff"))) && decoder.Decode(&fields) == nil
		field := func(name string) string { value, _ := fields[name].(string); return value }
		if (event != nil) != (valid && !nesting.TooDeepJSON(text) && field("hook_event_name") != "" && field("session_id") != "") {
			t.Fatalf("read as %+v, and by encoding/json as %v", event, fields)
		}
		// Decoders differ in how they replace what is not Unicode.
		if event == nil || !utf8.ValidString(text) || strings.Contains(strings.ToLower(text), `\ud`) {
			return
		}
		for name, got := range map[string]string{"session_id": event.Session, "cwd": event.Dir, "tool_name": event.Call.Tool, "tool_use_id": event.Call.ID} {
			if got != field(name) {
				t.Errorf("%s is %q, not %q", name, got, field(name))
			}
		}
	})
}
