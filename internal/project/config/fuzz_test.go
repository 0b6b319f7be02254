package config

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/testenv"
)

func FuzzApply(f *testing.F) {
	testenv.Seed(f, "protect: [db, '*.env']\nscope:\n  outside: ASK\ngate: {max_continuations: '3'}\ntrust:\n  commands: [rm]\n",
		"protect:\n\t- *.sql # all\nchecks: &c\n  ignore: a\ntests: *c\n", "tools: {toolsets: [core]}\nhistory: {keep_days: 1e3}\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		c := Default()
		c.Protect = []string{"mine"}
		user := c
		for _, problem := range apply(&c, Layer{Name: "config.yaml", Text: []byte(text)}) {
			if !strings.HasPrefix(problem, "config.yaml:") || strings.Contains(problem, "\n") {
				t.Errorf("the problem %q is not one line that names the file", problem)
			}
		}
		if c = Combine(user, c).Strict; c.ObserveOnly || !slices.Contains(c.Protect, "mine") || !reflect.DeepEqual(c.Trust, Default().Trust) {
			t.Fatalf("a project lifted the user's guards: %+v", c)
		}
		// Whatever was taken is a valid value.
		taken, err := yaml.Marshal(map[string]any{"gate": c.Gate, "scope": c.Scope, "checks": c.Checks, "history": c.History, "protect": c.Protect})
		if problems := apply(&c, Layer{Text: taken}); err == nil && len(problems) > 0 &&
			!strings.ContainsAny(string(taken), "|\ufffd") && !strings.Contains(problems[0], "one path") {
			t.Errorf("%q in:\n%s", problems, taken)
		}
	})
}
