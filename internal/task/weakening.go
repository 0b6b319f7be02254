package task

import (
	"cmp"

	"chainguard/internal/base/words"
)

// A Weakening is a change that makes a passing run prove less, with the agent's reason if it gave one.
type Weakening struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Path   string `json:"path"`
	Text   string `json:"text"`
	Reason string `json:"reason"`
}

func (r *Receipt) weakenedLines() []string {
	var lines []string
	for _, w := range r.Weakened {
		line := w.Text
		if r.ID != "" { // nobody was asked about a branch
			line += ". Reason: " + cmp.Or(w.Reason, "none given")
		}
		lines = append(lines, line)
	}
	return lines
}

func (r *Receipt) weakenedSummary() string {
	var parts []string
	for _, w := range r.Weakened {
		part := words.Line(w.Text, 120)
		if w.Reason != "" {
			part += " (reason: " + words.Line(w.Reason, 80) + ")"
		}
		parts = append(parts, part)
	}
	return "proof weakened: " + words.Some(parts, 2, "; ")
}
