package task

import (
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/task/verification"
)

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	receipt := Receipt{Description: "<img src=x> [a](b) @team\n# *big*", Tests: NoEvidence, ChangedFiles: []string{"a_b/__init__.py", "- x|y"}}
	markdown := receipt.Markdown(OneScreen())
	for _, want := range []string{`&lt;img src=x> \[a\](b) @&#8203;team # \*big\*` + "\n", `  - a_b/\_\_init\_\_.py`, `  - \- x\|y`} {
		if !strings.Contains(markdown, want) {
			t.Errorf("%q is not in:\n%s", want, markdown)
		}
	}
}

func TestMarkdownKeepsQuotedCodeAndNothingElse(t *testing.T) {
	for text, want := range map[string]string{
		"passed (`go test ./...`: 3 passed)": "passed (`go test ./...`: 3 passed)",
		"`<b>` is not *`a_b`* or `c`":        "`<b>` is not \\*\\`a_b\\`\\* or \\`c\\`",
		"a/(`<b>`":                           "a/(\\`&lt;b>\\`",
		"a ``<b>`` `c":                       "a \\`\\`&lt;b>\\`\\` \\`c",
	} {
		if got := escapeMarkdown(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestLineJoinsWhatIsOpenAsOneSentence(t *testing.T) {
	if got := (&Receipt{Open: []string{"Tests failed.", "Criterion open: a."}}).Line(); !strings.HasSuffix(got, "open: Tests failed; Criterion open: a") {
		t.Errorf("got %q", got)
	}
}

func TestAReceiptFitsOneScreenWhateverTheChange(t *testing.T) {
	many := slices.Repeat([]string{"x"}, 500)
	tests := slices.Repeat([]verification.Test{{Name: "TestX"}}, 500)
	receipt := Receipt{ID: "t", AlsoRequested: many, Modules: many, ChangedFiles: many, Unchecked: many, Untested: many, OldFailures: many,
		Requests: many, Open: many, Hints: many, Amendments: many, Impact: many, Statement: "s", Superseded: "s", Code: &Code{}, Tests: Failed,
		Suites: slices.Repeat([]SuiteResult{{Note: "n"}}, 50), Linters: make([]LinterResult, 8), TurnedGreen: make([]TurnedGreen, 9),
		Criteria: []CriterionResult{{Text: strings.Repeat("long ", 60), Status: Proven, Check: "make prove"}},
		Waived:   make([]WaivedItem, 9), Weakened: make([]Weakening, 9),
		Verification: &Verified{OtherBase: true, Result: verification.Result{NewFailures: tests, OldFailures: tests, Flaky: tests, Fixed: tests,
			ChangedExpectations: tests, LostTests: tests, Unrun: make([]verification.Span, 500),
			WithoutAssertions: tests, Stubs: make([]verification.Stub, 500)}}}
	for _, text := range []string{receipt.Text(OneScreen()), receipt.Markdown(OneScreen())} {
		if lines := len(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })); lines > 30 {
			t.Errorf("%d lines:\n%s", lines, text)
		}
		for _, want := range []string{"`make prove`", "New failures (1 of 500)", "--all"} {
			if !strings.Contains(text, want) {
				t.Errorf("%q is not in:\n%s", want, text)
			}
		}
		for _, section := range receipt.Sections() {
			if !strings.Contains(text, section.Title) {
				t.Errorf("the section %q was dropped", section.Title)
			}
		}
	}
	if got := strings.Count(receipt.Text(Everything()), "TestX"); got != 7*len(tests) {
		t.Errorf("the whole receipt names %d tests", got)
	}
}

func TestATitleLeavesOutWhatMayBeAPassword(t *testing.T) {
	for prompt, want := range map[string]string{
		"Fix the password reset flow\nIt sends two mails.":     "Fix the password reset flow",
		"The admin password is sunshine, log in":               "The admin password …",
		"Log in with password: sunshine":                       "Log in with password: …",
		"Use the token hunter2 for staging":                    "Use the token … for staging",
		"Log in as ada with Summer2024x and fix src/v2/api.py": "Log in as ada with … and fix src/v2/api.py",
		"<ide_selection>a > b</ide_selection>\n## Add tax":     "Add tax",
	} {
		if got := titleOf(withoutLeadingTags(prompt)); got != want {
			t.Errorf("%q became %q, want %q", prompt, got, want)
		}
	}
}

func TestGapsWithOneCauseShareALine(t *testing.T) {
	v := &Verified{Result: verification.Result{NotMeasured: []diagnostic.Gap{
		{What: "a", Why: "it stopped", Remedy: "Test with more time."}, {What: "b", Why: "no tool."},
		{What: "c", Why: "it stopped", Remedy: "Test with more time."},
	}}}
	if got := v.gaps(); !slices.Equal(got, []string{"a; c: it stopped. Test with more time.", "b: no tool."}) {
		t.Errorf("got %q", got)
	}
}
