package task

import (
	"cmp"
	"slices"
	"strings"

	"chainguard/internal/base/words"
)

// A Section is one heading of the receipt, with a value, a list or both. The text, the Markdown and the report all show these.
type Section struct {
	Title, Value string
	Items        []string

	// urgent is set for a list that gets room on the screen before the others.
	urgent bool
}

// Sections are the parts of the receipt that are not empty, in the order in which a reviewer asks about them.
func (r *Receipt) Sections() []Section {
	scope := strings.Join(r.Modules, ", ")
	if r.SetByUser {
		scope += " (set by the user)"
	}
	sections := slices.Concat([]Section{
		{Title: "Also requested", Items: r.AlsoRequested},
		{Title: "Code", Value: r.Code.String()},
		{Title: "Not the present code", Value: r.Superseded},
		r.testsSection(),
		{Title: "Already failing before this task", Items: r.OldFailures},
	}, r.verifiedSections(), []Section{
		{Title: "Untested, because no suite reaches it", Items: r.Untested},
		{Title: "Turned green by a change to the tests alone", Items: r.turnedGreenLines(), urgent: true},
		{Title: "Syntax, names and imports", Value: r.Checks},
		{Title: "The project's checkers", Items: r.checkerLines(false)},
		{Title: "Lint and types", Items: lines(r.Linters, LinterResult.String)},
		{Title: "Requests", Items: r.Requests},
		{Title: "Criteria", Items: lines(r.Criteria, CriterionResult.String), urgent: true},
		{Title: "Open", Items: r.Open, urgent: true},
		{Title: "Proof weakened", Items: r.weakenedLines(), urgent: true},
		{Title: "Waived", Items: lines(r.Waived, func(w WaivedItem) string { return w.Item + " Reason: " + w.Reason }), urgent: true},
		{Title: "Tests changed or removed", Items: r.TestChanges},
		{Title: "Suppressions", Items: r.Suppressions},
		{Title: "Terms changed", Items: r.Amendments},
		{Title: "Not checked", Items: slices.Concat(r.Verification.gaps(), r.CheckerGaps(), r.Unchecked, r.Unread, r.Gaps), urgent: true},
		{Title: "Scope", Value: scope},
		r.modeSection(),
		{Title: "Impact", Items: r.Impact},
		{Title: "Hints", Items: r.Hints},
		{Title: "The agent says", Value: r.Statement},
		{Title: "Changed", Items: lines(r.ChangedFiles, r.withRemarks)},
	})
	return slices.DeleteFunc(sections, func(s Section) bool { return s.Value == "" && len(s.Items) == 0 })
}

func lines[T any](values []T, line func(T) string) (all []string) {
	for _, value := range values {
		all = append(all, line(value))
	}
	return all
}

func (r *Receipt) modeSection() Section {
	switch {
	case r.Mode == DefaultMode || r.Mode == "":
		return Section{Title: "Phase", Value: r.Phase}
	case r.Phase == "":
		return Section{Title: "Mode", Value: r.Mode}
	}
	return Section{Title: "Mode", Value: r.Mode + ", in the phase " + r.Phase}
}

func (r *Receipt) testsSection() Section {
	section := Section{Title: "Tests", Value: string(r.Tests), urgent: true}
	if r.Tests == Passed && r.OnlyOldFailures {
		section.Value = "passed, apart from old failures"
	}
	// The suites in a receipt of release 0.2.0 have no notes.
	if len(r.Suites) > 1 && slices.ContainsFunc(r.Suites, func(suite SuiteResult) bool { return suite.Note != "" }) {
		section.Items = lines(r.Suites, SuiteResult.String)
	} else if r.TestsNote != "" {
		section.Value += " (" + r.TestsNote + ")"
	}
	return section
}

func (s SuiteResult) String() string {
	name := s.Path
	if name == "." {
		name = "root"
	}
	return name + ": " + string(s.Result) + " (" + cmp.Or(s.Note, "`"+s.Command+"` has not run") + ")"
}

// String puts the command before a long text, so that clipping never hides what the proof was.
func (c CriterionResult) String() string {
	if c.Check == "" {
		return string(c.Status) + ": " + c.Text
	}
	return string(c.Status) + ": " + words.Clip(c.Text, 120) + " (`" + c.Check + "`)"
}

func (l LinterResult) String() string {
	line := "`" + l.Command + "`: " + l.Result
	if l.Result == LinterUnseen {
		line = "`" + l.Command + "`: ran, but its result was not seen"
	}
	if !l.Current {
		line += " (the code has changed since)"
	}
	return line
}

// String is "" for nil.
func (c *Code) String() string {
	if c == nil {
		return ""
	}
	var parts []string
	if c.Commit != "" {
		parts = append(parts, "commit "+shortCommit(c.Commit))
	}
	if c.Commit != "" && c.Uncommitted > 0 {
		parts[0] += " with " + words.Count(c.Uncommitted, "uncommitted file")
	}
	if c.Content != "" {
		parts = append(parts, "content "+shortCommit(c.Content))
	}
	if c.Base != "" {
		parts = append(parts, "compared with "+shortCommit(c.Base))
	}
	return strings.Join(append(parts, "tests ran "+c.RunAt.UTC().Format("2006-01-02 15:04 UTC")), ", ")
}

func shortCommit(hash string) string { return hash[:min(len(hash), 12)] }

func (r *Receipt) withRemarks(path string) string {
	line := path
	if slices.Contains(r.OutOfScope, path) {
		line += " (out of scope)"
	}
	if slices.Contains(r.UnsureFiles, path) {
		line += " (perhaps by the user, another session or a background job)"
	}
	return line
}
