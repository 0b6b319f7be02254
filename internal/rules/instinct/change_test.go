package instinct

import (
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

func parseOne(t *testing.T, lines ...string) *Book {
	t.Helper()
	book, err := Parse("f", "instincts:\n  a:\n    rule: Do not.\n    "+strings.Join(lines, "\n    ")+"\n")
	if err != nil {
		t.Fatal(err)
	}
	return book
}

func TestMistakesInRulesAboutChangesNameTheirLine(t *testing.T) {
	for want, lines := range map[string][]string{
		"f:3: rule a is left out: it needs one of":                          {"paths: src"},
		"f:5: rule a is left out: the key forbids is not read; did you":     {"paths: src", "forbids: x"},
		"f:5: rule a is left out: it has both forbid and must_pass":         {"forbid: x", "must_pass: y"},
		"f:5: rule a is left out: before must be commit or finish":          {"must_pass: y", "before: push"},
		"f:5: rule a is left out: before goes only with must_pass":          {"forbid: y", "before: commit"},
		"f:4: rule a is left out: must_pass takes one command":              {"must_pass: [x, y]"},
		"f:5: rule a is left out: !cmd in paths starts with !":              {"forbid: x", "paths: ['!cmd']"},
		"f:4: rule a is left out: src/[ in needs_change is not a valid":     {"needs_change: src/["},
		`f:5: rule a is left out: "^src" in paths is not a folder`:          {"forbid: x", "paths: ^src"},
		"f:5: rule a is left out: tools does not go with forbid":            {"forbid: x", "tools: Edit"},
		"f:5: rule a: the key exclude is not read; did you mean except?":    {"forbid: x", "exclude: cmd"},
		"f:6: rule a: the pattern print( is not a valid regular expression": {"forbid:", "  - x", "  - print("},
		`f:5: rule a: it does not fire on the example "a.go: // x"`:         {"forbid: x", "examples: {match: ['a.go: // x']}"},
		`f:5: rule a: it fires on "a.go, b.md"`:                             {"needs_change: NEWS", "examples: {no_match: ['a.go, b.md']}"},
	} {
		if problems := parseOne(t, lines...).Problems; len(problems) != 1 || !strings.HasPrefix(problems[0], want) {
			t.Errorf("%q: got %q, want %q", lines, problems, want)
		}
	}
}

func TestRulesAboutChangesAreReadAsTyped(t *testing.T) {
	book := parseOne(t, `paths: src\lib，“*.{go,py}”`, "except: .", "forbid: /todo/i")
	if len(book.Problems) > 0 {
		t.Fatal(book.Problems)
	}
	rule := book.Rules[0]
	if got := slices.Concat(rule.Paths, rule.Except, rule.Forbid); !slices.Equal(got, []string{"src/lib", "*.{go,py}", "**", "(?i)todo"}) ||
		rule.Action != Deny || !rule.Ready() {
		t.Errorf("%+v", rule)
	}
}

func TestShortRulesInChineseAndKoreanAreValid(t *testing.T) {
	for _, entry := range []string{"禁用npm: {rule: 禁用npm", "no-npm: {rule: npm 사용 금지"} {
		if book, err := Parse("f", "instincts:\n  "+entry+", trigger_patterns: npm}\n"); err != nil || len(book.Rules) != 1 {
			t.Errorf("%s: %v, %+v", entry, err, book)
		}
	}
}

// The file that is shared gives the same rule back, or else an approval would not carry over.
func FuzzSharedFile(f *testing.F) {
	testenv.Seed(f, "instincts:\n  a: {rule: No., paths: 'src, *.go', forbid: ['/a/i', ' b'], in_comments: true, usage_count: 3}",
		"- {rule: 先检查, must_pass: make a && b, before: Commit, except: x\\y}",
		"- {rule: a b c d e, trigger_patterns: x, tools: 'Edit, Write'}",
		"instincts:\n  a: {rule: Log it., needs_change: NEWS, examples: {match: [a.go]}}")
	f.Fuzz(func(t *testing.T, text string) {
		book, err := Parse("f", text)
		if err != nil {
			return
		}
		for _, rule := range book.Rules {
			file, err := rule.SharedFile()
			if err != nil {
				continue
			}
			rule.Project = ""
			rule.ReadAsMeant()
			if again, err := Parse("f", string(file)); err != nil || (len(again.Rules) == 1 && again.Rules[0].Terms() != rule.Terms()) {
				t.Fatalf("%v: %s\nbecame\n%s", err, rule.Terms(), file)
			}
		}
	})
}
