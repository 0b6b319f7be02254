package instinct

import (
	"strings"
	"testing"

	"chainguard/internal/rules/activity"
)

func denyRule(t *testing.T, lines string) *Book {
	t.Helper()
	book, err := Parse("f", "instincts:\n  a:\n    rule: Never push to the remote yourself\n    domain: git\n    tags: git\n"+
		"    confidence: 0.9\n    "+strings.ReplaceAll(lines, "\n", "\n    "))
	if err != nil || len(book.Rules) != 1 {
		t.Fatalf("%s: %v, %+v", lines, err, book)
	}
	return book
}

func TestPatternsAsPeopleTypeThem(t *testing.T) {
	for _, typed := range []string{`["\bgit push\b"]`, `/git push/`, `['/git\s+PUSH/gi']`, `/push/i`, `[“git push”]`, "|\n  git push\n",
		"git push\ntools: Bash, Edit"} {
		book := denyRule(t, "action: “deny”\ntrigger_patterns: "+typed)
		trigger, _ := book.Rules[0].Matcher().Match(activity.Activity{Tool: "Bash", Text: "git push origin"}.View())
		if trigger == "" || book.Rules[0].Action != Deny || len(book.Problems) > 0 {
			t.Errorf("%s does not fire: %q, %q", typed, book.Rules[0].Triggers, book.Problems)
		}
	}
	for _, path := range []string{"/src/img", "/etc/", "/api/v1/i"} {
		if book := denyRule(t, "trigger_patterns: "+path); book.Rules[0].Triggers[0] != path || len(book.Problems) > 0 {
			t.Errorf("the path %s is read as %q, %q", path, book.Rules[0].Triggers, book.Problems)
		}
	}
}

func TestALineThatCannotWorkIsNamed(t *testing.T) {
	for lines, want := range map[string]string{
		"trigger_patterns: push\nactoin: deny":                    "f:8: rule a: the key actoin is not read; did you mean action?",
		"trigger_patterns: push\nmode: deny":                      "f:8: rule a: the key mode is not read; did you mean action?",
		"trigger_patterns: push\ntool: Bash":                      "f:8: rule a: the key tool is not read; did you mean tools?",
		"action: deny\ntrigger_patterns:\n- push\n- git (push":    "f:10: rule a: the pattern git (push is not a valid regular",
		"trigger_patterns: ['*.env']":                             "f:7: rule a: the pattern *.env is not a valid",
		"trigger_patterns: rm -rf $HOME":                          "f:7: rule a: the pattern rm -rf $HOME never fires",
		"trigger_patterns: git reset HEAD^":                       "never fires",
		`trigger_patterns: 'git\\s+push'`:                         "looks for a backslash",
		"action: deny\ntrigger_patterns: /sudo/":                  "only matches with its slashes",
		"action: deny\ntrigger_patterns: git push*--force":        "write .* for any text",
		"action: deny\ntrigger_patterns: git push * -f":           "write .* for any text",
		"trigger_patterns: push\ntools: [shell]":                  "f:8: rule a: there is no tool shell; did you mean Bash?",
		"trigger_patterns: push\ntools: Bash(git push)":           "did you mean Bash?",
		"trigger_patterns: push\nproject: shop":                   "f:8: rule a: it applies in no project",
		"action: deny\ntrigger_patterns: push\nmin_confidence: 1": "f:6: rule a: it never fires",
	} {
		if problems := denyRule(t, lines).Problems; len(problems) != 1 || !strings.Contains(problems[0], want) {
			t.Errorf("%s gives %q, want %q", lines, problems, want)
		}
	}
	book, err := Parse("f", "version: '1.0'\nInstincts:\n  a: {trigger_patterns: push}")
	if err != nil || len(book.Problems) != 1 || !strings.HasPrefix(book.Problems[0], "f:2: Instincts is not read") {
		t.Errorf("got %+v, %v", book, err)
	}
}
