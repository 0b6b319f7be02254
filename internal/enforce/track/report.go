package track

import (
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/words"
	"chainguard/internal/enforce/guard"
)

const maxFindingsShown = 5

// Text formats a report for the model. It is empty when all is well.
func (r Report) Text() string {
	var lines []string
	if len(r.Protected) > 0 {
		lines = append(lines, "That changed "+words.Line(words.Some(r.Protected, 5, ", "), 300)+
			", which needs the user's approval. Undo it, or tell them why it must stay.")
	}
	if len(r.Outside) > 0 {
		lines = append(lines, guard.DescribeOutside(r.Scope, r.Outside)+" Undo that change. "+guard.HowToWiden(r.Scope, r.Outside))
	}
	var findings []string
	for _, finding := range r.Findings {
		findings = append(findings, Describe(finding))
	}
	if len(findings) > 0 {
		lines = append(lines, words.Some(findings, maxFindingsShown, "\n"))
	}
	// An agent often writes the call before the definition.
	if slices.ContainsFunc(r.Findings, func(finding diagnostic.Finding) bool { return finding.Name != "" }) {
		lines = append(lines, "If your next edits fix this, go on; it is checked again at the end.")
	}
	lines = append(lines, r.Earlier...)
	if len(lines) == 0 {
		return ""
	}
	return "Chainguard: " + strings.Join(lines, "\n")
}

// Describe formats a finding with its excerpt.
func Describe(finding diagnostic.Finding) string {
	text := words.Line(finding.String(), 400)
	if !finding.Certain {
		text += " (not certain)"
	}
	if finding.Excerpt != "" && finding.Name == "" {
		text += "\n    " + words.Line(finding.Excerpt, 160)
	}
	return text
}
