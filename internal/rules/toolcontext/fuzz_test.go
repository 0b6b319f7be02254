package toolcontext

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

func FuzzContext(f *testing.F) {
	testenv.Seed(f, `{"tool_category": "git", "description": "d", // why
"metadata": {"version": "1", "applies_to_tools": ["git:*",], "priority": "High"}, /* more */ "best_practices": ["a", {"b": [1, null]}],
"auto_convert": true, "auto_corrections": {"x": {"pattern": "^(a)", "replacement": "$1$1"}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse([]byte(text))
		if err != nil {
			return
		}
		if c.Rank() < 0 || strings.TrimSpace(c.Category) == "" || !json.Valid([]byte(c.Document.Raw)) {
			t.Fatalf("accepted %+v", c)
		}
		for _, line := range c.Lines() {
			if strings.ContainsAny(line, "\r\n") {
				t.Errorf("%q is not one line", line)
			}
		}
		if again, err := Parse([]byte(c.Document.Raw)); err != nil || !reflect.DeepEqual(again.Lines(), c.Lines()) {
			t.Errorf("without its comments it reads as %+v, %v", again, err)
		}
		if corrected, applied, _ := c.Correct("a b\nc"); len(applied) == 0 && corrected != "a b\nc" {
			t.Errorf("changed to %q without saying so", corrected)
		}
	})
}
