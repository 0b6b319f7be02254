package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/verification"
)

// Verified is the result of `chainguard verify` in a receipt.
type Verified struct {
	verification.Result

	// Stale says why the result no longer speaks of the present code. It is empty if it does.
	Stale string `json:"stale,omitempty"`

	// OtherBase is set if the comparison was not with the code that the task started from.
	OtherBase bool `json:"other_base,omitempty"`

	// Versions has the task's changed code as it was tested, to which the line numbers refer.
	Versions map[string]worktree.Version `json:"versions,omitempty"`
}

// IsCurrent reports whether there is a result, and it speaks of the present code.
func (v *Verified) IsCurrent() bool { return v != nil && v.Stale == "" }

// verifiedSections gives the four answers. An answer that was not measured never reads as "none".
func (r *Receipt) verifiedSections() []Section {
	v := r.Verification
	switch {
	case v == nil && len(r.Suites) > 0 && len(r.ChangedFiles) > 0:
		return []Section{{Title: "Not verified", Value: "`chainguard verify` shows what the tests prove about this change"}}
	case v == nil:
		return nil
	case v.Stale != "":
		return []Section{{Title: "Not verified", Value: v.Stale + " since `chainguard verify` ran"}}
	}
	sections := []Section{v.newFailures(), {Title: "Flaky", Items: TestLines(v.Flaky)}}
	if r.ID == "" || v.OtherBase {
		sections = slices.Insert(sections, 1, Section{Title: "Already failing on the base", Items: TestLines(v.OldFailures)})
	}
	return slices.Concat(sections, []Section{v.unrun(), v.withoutChange()}, v.editedTests(), []Section{v.shortCuts()})
}

func (v *Verified) newFailures() Section {
	section := Section{Title: "New failures", Items: lines(v.NewFailures, failureLine), urgent: true}
	switch {
	case len(v.NewFailures) > 0:
		for _, test := range v.OtherFailures {
			section.Items = append(section.Items, "perhaps old: "+failureLine(test))
		}
	case len(v.OtherFailures) > 0:
		section.Title = "Failures, not known to be new or old"
		section.Items = lines(v.OtherFailures, failureLine)
	case v.Outcome == verification.Passed:
		section.Value = "none"
	case v.Outcome == verification.Failed:
		section.Value = "not known"
	default:
		section.Value = "none found, but the result is unproven"
	}
	return section
}

func (v *Verified) unrun() Section {
	section := Section{Title: "Changed code that no test ran", urgent: true}
	if v.Partial {
		section.Title = "Changed code that no related test ran"
	}
	// The longest come first, because the list may be cut.
	byLength := func(a, b verification.Span) int { return (b.EndLine - b.StartLine) - (a.EndLine - a.StartLine) }
	for _, span := range slices.SortedStableFunc(slices.Values(v.Unrun), byLength) {
		place := fmt.Sprintf("%s:%d", span.Path, span.StartLine)
		if span.EndLine > span.StartLine {
			place += fmt.Sprintf("-%d", span.EndLine)
		}
		if span.Whole && span.Function != "" {
			place += " (all of " + span.Function + ")"
		} else if span.Function != "" {
			place += " (in " + span.Function + ")"
		}
		section.Items = append(section.Items, place)
	}
	if len(section.Items) == 0 {
		section.Value = v.noneFound()
	}
	return section
}

// noneFound is the answer for an empty list.
func (v *Verified) noneFound() string {
	if len(v.NotMeasured) > 0 || v.Outcome == verification.Unproven {
		return "none found, but not everything was measured"
	}
	return "none found"
}

func (v *Verified) changedTests() bool { return slices.ContainsFunc(v.ChangedFiles, filekind.IsTest) }

func (v *Verified) withoutChange() Section {
	section := Section{Title: "Tests that fail without the change", Items: TestLines(v.Fixed)}
	unbuilt := "the tests in " + cmp.Or(words.Some(v.Unbuilt, 2, ", "), "the changed files") + " do not build without it"
	switch {
	case len(section.Items) > 0 && len(v.Unbuilt) > 0:
		section.Value = "those below; " + unbuilt
	case len(section.Items) > 0:
	case v.WithoutChange == verification.AllPass:
		section.Value = "none; the added and edited tests all pass without it"
	case v.WithoutChange == verification.DoesNotBuild:
		section.Value = "not known; " + unbuilt
	case v.changedTests():
		section.Value = v.noneFound()
	default:
		section.Value = "none shown; no test file was added or edited"
	}
	return section
}

func (v *Verified) editedTests() []Section {
	if len(v.ChangedExpectations)+len(v.LostTests) == 0 && v.changedTests() {
		return []Section{{Title: "Changed expectations and lost tests", Value: v.noneFound()}}
	}
	return []Section{
		{Title: "Changed expectations (the old test fails on the new code)", Items: TestLines(v.ChangedExpectations), urgent: true},
		{Title: "Lost tests (they ran before and do not now)", Items: TestLines(v.LostTests), urgent: true},
	}
}

func (v *Verified) shortCuts() Section {
	section := Section{Title: "Possible short cuts", urgent: true}
	for _, test := range v.WithoutAssertions {
		section.Items = append(section.Items, "no assertion that can fail: "+testLine(test))
	}
	for _, stub := range v.Stubs {
		section.Items = append(section.Items, fmt.Sprintf("stub at %s:%d: %s", stub.Path, stub.Line, words.Line(stub.Text, 120)))
	}
	return section
}

func (v *Verified) gaps() (lines []string) {
	if !v.IsCurrent() {
		return nil
	}
	// Questions that one cause left open share a line.
	var causes []string
	questions := map[string][]string{}
	for _, gap := range v.NotMeasured {
		cause := strings.TrimSpace(strings.TrimSuffix(gap.Why, ".") + ". " + gap.Remedy)
		if questions[cause] == nil {
			causes = append(causes, cause)
		}
		questions[cause] = append(questions[cause], gap.What)
	}
	for _, cause := range causes {
		lines = append(lines, words.Some(questions[cause], 2, "; ")+": "+cause)
	}
	return lines
}

// summary returns the parts of the receipt's one line that only a verification can give.
func (v *Verified) summary() (parts []string) {
	if !v.IsCurrent() {
		return nil
	}
	if len(v.Flaky) > 0 {
		parts = append(parts, "flaky: "+words.Line(words.Some(TestLines(v.Flaky), 2, ", "), 200))
	}
	if len(v.Unrun) > 0 {
		parts = append(parts, words.Count(len(v.Unrun), "changed block")+" that no test ran")
	}
	if v.WithoutChange == verification.AllPass {
		parts = append(parts, "the added and edited tests also pass without the change")
	}
	if len(v.ChangedExpectations) > 0 {
		parts = append(parts, words.Count(len(v.ChangedExpectations), "changed expectation"))
	}
	if len(v.LostTests) > 0 {
		parts = append(parts, words.Count(len(v.LostTests), "lost test"))
	}
	if len(v.WithoutAssertions) > 0 {
		parts = append(parts, words.Count(len(v.WithoutAssertions), "added test")+" with no assertion that can fail")
	}
	if len(v.Stubs) > 0 {
		parts = append(parts, words.Count(len(v.Stubs), "possible stub"))
	}
	return parts
}

// TestLines names each test with its file.
func TestLines(tests []verification.Test) []string { return lines(tests, testLine) }

func testLine(test verification.Test) string {
	if test.Formerly != "" {
		return test.Name + " (" + test.Path + "), formerly " + test.Formerly
	}
	if strings.HasPrefix(test.Name, test.Path) || test.Path == "." {
		return test.Name
	}
	return test.Name + " (" + test.Path + ")"
}

func failureLine(test verification.Test) string {
	return strings.TrimSuffix(testLine(test)+": "+words.Line(test.Message, 160), ": ")
}
