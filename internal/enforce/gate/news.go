package gate

import (
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/filekind"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

const (
	separator = " · "

	// maxRemark is the most characters in one part of the user's line. The receipt has the rest.
	maxRemark = 160

	// maxRepeated is the most characters in a remark that is repeated in full.
	maxRepeated = 50
)

// A remark is one part of the user's line. It is news if the previous line had no remark with its key.
type remark struct {
	key string

	// brief replaces text once the user has seen it.
	text, brief string
}

// news returns the line for the user, unless they have seen all that it would say.
func (r *Review) news() (lines []string, ops []session.Op) {
	t, receipt := r.Task, r.Receipt
	if len(receipt.ChangedFiles)+len(receipt.Unchecked)+len(t.Values(task.Alert)) == 0 {
		return nil, nil
	}
	seen := strings.Fields(t.Mark(task.ShownMark))
	parts := []string{words.Count(len(receipt.ChangedFiles), "file") + " changed"}
	var keys []string
	isNews := false
	for _, remark := range r.remarks() {
		key := task.ItemID(remark.key)
		keys = append(keys, key)
		if slices.Contains(seen, key) {
			parts = append(parts, remark.brief)
		} else {
			parts = append(parts, words.Line(remark.text, maxRemark))
			isNews = true
		}
	}
	if !slices.Equal(keys, seen) {
		ops = []session.Op{t.Ref().SetMark(task.ShownMark, strings.Join(keys, " "))}
	}
	if isNews && r.isNoteworthy() {
		lines = []string{"Chainguard: " + strings.Join(parts, separator)}
	}
	return lines, ops
}

func (r *Review) isNoteworthy() bool {
	receipt := r.Receipt
	proven := receipt.Tests == task.Passed ||
		slices.ContainsFunc(receipt.Criteria, func(c task.CriterionResult) bool { return c.Status == task.Proven })
	return proven || len(r.Items)+len(receipt.Untested)+len(receipt.Waived)+len(receipt.Weakened)+
		len(receipt.OldFailures)+len(receipt.TurnedGreen)+len(receipt.Unchecked)+len(r.unreported)+len(receipt.CheckerGaps()) > 0
}

// remarks returns the parts of the receipt's line after the count of files, and then what is open.
func (r *Review) remarks() (remarks []remark) {
	summary := *r.Receipt
	summary.Open = nil
	verdict := "tests " + string(summary.Tests)
	parts := strings.Split(summary.Line(), separator)[1:]
	var open []string
	detail := ""
	for _, item := range r.Items {
		text := strings.TrimSuffix(item.Text, ".")
		switch {
		case item.routine:
		case item.Class == testsClass && slices.Contains(parts, verdict):
			detail = " (" + words.Line(summary.TestsNote, maxRemark/3*2) + ")" // the item only repeats the verdict
		default:
			open = append(open, text)
		}
	}
	// The same verdict is news for other code, and once what was open is settled.
	code := r.codeVersion() + strconv.Itoa(len(r.Items))
	for _, text := range parts {
		label, _, _ := strings.Cut(text, ": ")
		switch {
		case text == verdict:
			remarks = append(remarks, remark{text + code, text + detail, text})
		case strings.HasPrefix(text, "partial test run"), label == text:
			remarks = append(remarks, remark{text + code, text, text})
		case len(text) <= maxRepeated:
			remarks = append(remarks, remark{text, text, text})
		default:
			remarks = append(remarks, remark{text, text, label + " (as before)"})
		}
	}
	if len(open) > 0 {
		brief := "still open: " + words.Count(len(open), "item")
		remarks = append(remarks, remark{strings.Join(open, "\n") + code, "open: " + firstOf(open), brief})
	}
	if len(r.unreported) > 0 {
		var keys, texts []string
		for _, finding := range r.unreported {
			keys = append(keys, finding.Key())
			texts = append(texts, finding.String())
		}
		label := "not certain: "
		if r.unreported[0].Style {
			label = "style: "
		}
		remarks = append(remarks, remark{strings.Join(keys, "\n"), label + firstOf(texts), words.Count(len(texts), "hint")})
	}
	return remarks
}

func firstOf(items []string) string {
	const forTheRest = 30
	return words.Some(append([]string{words.Line(items[0], maxRemark-forTheRest)}, items[1:]...), 1, "; ")
}

// codeVersion changes with the task's code, but not with its prose.
func (r *Review) codeVersion() string {
	var version strings.Builder
	for _, change := range r.Task.Changes {
		if change.Certain && filekind.NeedsTests(change.Path) {
			version.WriteString(change.Path + string(change.Latest))
		}
	}
	return version.String()
}
