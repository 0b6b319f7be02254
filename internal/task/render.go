package task

import (
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/words"
)

// Line is the receipt in one line.
func (r *Receipt) Line() string {
	parts := r.counts()
	if len(r.Open) > 0 {
		open := make([]string, len(r.Open))
		for i, sentence := range r.Open {
			open[i] = strings.TrimSuffix(sentence, ".")
		}
		parts = append(parts, "open: "+words.Line(words.Some(open, 2, "; "), 300))
	}
	return strings.Join(parts, " · ")
}

// StatusLine is a shorter [Receipt.Headline] for the status bar.
func (r *Receipt) StatusLine() string {
	parts := r.counts()
	if r.Explicit {
		parts = append([]string{words.Line(r.Description, 30)}, parts...)
	}
	if len(r.Open) > 0 {
		parts = append(parts, fmt.Sprintf("%d open", len(r.Open)))
	}
	return strings.Join(parts, " · ")
}

func (r *Receipt) counts() []string {
	parts := []string{words.Count(len(r.ChangedFiles), "file") + " changed"}
	if r.OnlyOldFailures {
		parts = append(parts, "no new test failures")
	} else if r.Tests != NoEvidence {
		parts = append(parts, "tests "+string(r.Tests))
	}
	if len(r.OldFailures) > 0 {
		parts = append(parts, "already failing before this task: "+words.Line(words.Some(r.OldFailures, 2, ", "), 200))
	}
	if len(r.TurnedGreen) > 0 {
		parts = append(parts, r.turnedGreenSummary())
	}
	if len(r.Untested) > 0 {
		parts = append(parts, "untested: "+words.Line(words.Some(r.Untested, 2, ", "), 120))
	}
	if len(r.Criteria) > 0 {
		parts = append(parts, r.criteriaSummary())
	}
	if len(r.Weakened) > 0 {
		parts = append(parts, r.weakenedSummary())
	}
	if len(r.Unchecked) > 0 {
		parts = append(parts, "not checked: "+words.Line(words.Some(r.Unchecked, 2, ", "), 200))
	}
	if len(r.Waived) > 0 {
		parts = append(parts, fmt.Sprintf("%d waived", len(r.Waived)))
	}
	return parts
}

// Headline is [Receipt.Line] preceded by the task's name.
func (r *Receipt) Headline() string {
	name := words.Clip(r.Description, 100)
	if r.Phase != "" {
		name += " [" + words.Clip(r.Phase, 60) + "]"
	}
	return name + " · " + r.Line()
}

func (r *Receipt) criteriaSummary() string {
	counts := map[CriterionStatus]int{}
	for _, criterion := range r.Criteria {
		counts[criterion.Status]++
	}
	summary := fmt.Sprintf("criteria %d of %d proven", counts[Proven], len(r.Criteria))
	if counts[Claimed] > 0 {
		summary += fmt.Sprintf(", %d claimed", counts[Claimed])
	}
	return summary
}

// A Section is one heading of the receipt, with a value or a list.
type Section struct {
	Title, Value string
	Items        []string
}

// Sections are the parts of the receipt that are not empty.
func (r *Receipt) Sections() []Section {
	scope := strings.Join(r.Modules, ", ")
	if r.SetByUser {
		scope += " (set by the user)"
	}
	tests := string(r.Tests)
	if r.TestsNote != "" {
		tests += " (" + r.TestsNote + ")"
	}
	var files, criteria, waived []string
	for _, path := range r.ChangedFiles {
		files = append(files, path+r.remarkOn(path))
	}
	for _, criterion := range r.Criteria {
		line := string(criterion.Status) + ": " + criterion.Text
		if criterion.Check != "" {
			line += " (" + criterion.Check + ")"
		}
		criteria = append(criteria, line)
	}
	for _, item := range r.Waived {
		waived = append(waived, item.Item+" Reason: "+item.Reason)
	}
	mode := r.Mode
	if mode == DefaultMode {
		mode = ""
	}
	return slices.DeleteFunc([]Section{
		{Title: "Scope", Value: scope},
		{Title: "Mode", Value: mode},
		{Title: "Phase", Value: r.Phase},
		{Title: "Tests", Value: tests},
		{Title: "Code", Value: r.Code.String()},
		{Title: "Not the present code", Value: r.Superseded},
		{Title: "Untested, because no suite reaches it", Items: r.Untested},
		{Title: "Already failing before this task", Items: r.OldFailures},
		{Title: "Turned green by a change to the tests alone", Items: r.turnedGreenLines()},
		{Title: "Requests", Items: r.Requests},
		{Title: "Proof weakened", Items: r.weakenedLines()},
		{Title: "Open", Items: r.Open},
		{Title: "Criteria", Items: criteria},
		{Title: "Waived", Items: waived},
		{Title: "Terms changed", Items: r.Amendments},
		{Title: "Not checked", Items: r.Unchecked},
		{Title: "Impact", Items: r.Impact},
		{Title: "Hints", Items: r.Hints},
		{Title: "The agent says", Value: r.Statement},
		{Title: "Changed", Items: files},
	}, func(s Section) bool { return s.Value == "" && len(s.Items) == 0 })
}

// String is "" for nil.
func (c *Code) String() string {
	if c == nil {
		return ""
	}
	var parts []string
	if c.Commit != "" {
		parts = append(parts, "commit "+c.Commit[:min(len(c.Commit), 12)])
	}
	if c.Commit != "" && c.Uncommitted > 0 {
		parts[0] += " with " + words.Count(c.Uncommitted, "uncommitted file")
	}
	if c.Content != "" {
		parts = append(parts, "content "+c.Content)
	}
	return strings.Join(append(parts, "tests ran "+c.RunAt.UTC().Format("2006-01-02 15:04 UTC")), ", ")
}

func (r *Receipt) remarkOn(path string) (remark string) {
	if slices.Contains(r.OutOfScope, path) {
		remark += " (out of scope)"
	}
	if slices.Contains(r.UnsureFiles, path) {
		remark += " (perhaps by the user, another session or a background job)"
	}
	return remark
}

const maxReceiptLine = 1200

// Text is the receipt for a terminal or the model, with at most limit items per list.
func (r *Receipt) Text(limit int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Task %s (%s): %s\n", r.ID, r.State, r.Description)
	for _, s := range r.Sections() {
		fmt.Fprintln(&text, strings.TrimSpace(s.Title+": "+words.Line(s.Value, maxReceiptLine)))
		for _, item := range s.Items[:min(limit, len(s.Items))] {
			fmt.Fprintf(&text, "  - %s\n", words.Line(item, maxReceiptLine))
		}
		if len(s.Items) > limit {
			fmt.Fprintf(&text, "  and %d more; `chainguard receipt %s` lists all\n", len(s.Items)-limit, r.ID)
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// Markdown is the receipt for a pull request.
func (r *Receipt) Markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "### Chainguard receipt: %s\n\n- **State:** %s (task `%s`)\n", escapeMarkdown(r.Description), r.State, r.ID)
	for _, s := range r.Sections() {
		fmt.Fprintln(&text, strings.TrimSpace("- **"+s.Title+":** "+escapeMarkdown(s.Value)))
		for _, item := range s.Items {
			fmt.Fprintf(&text, "  - %s\n", escapeMarkdown(item))
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// escapeMarkdown keeps quoted commands and names as code, in which nothing is markup.
func escapeMarkdown(text string) string {
	var escaped strings.Builder
	for rest := words.Line(text, maxReceiptLine); ; {
		before, quoted, _ := strings.Cut(rest, "`")
		code, after, closed := strings.Cut(quoted, "`")
		// Within a word, such as an address, a renderer may not treat the backtick as the start of code.
		startsWord := strings.HasSuffix(" "+strings.TrimSuffix(before, "("), " ")
		if !closed || code == "" || !startsWord || strings.HasPrefix(after, "`") || (escaped.Len() > 0 && before == "(") {
			return escaped.String() + words.Markdown(rest)
		}
		escaped.WriteString(words.Markdown(before) + "`" + code + "`")
		rest = after
	}
}
