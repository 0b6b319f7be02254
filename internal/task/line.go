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
	if r.OnlyOldFailures && (r.Tests == Failed || r.Tests == Passed) {
		parts = append(parts, "no new test failures")
	} else if r.NarrowRun != "" {
		parts = append(parts, "partial test run passed ("+words.Line(r.NarrowRun, 60)+")")
	} else if r.Tests != NoEvidence {
		parts = append(parts, "tests "+string(r.Tests))
	}
	if len(r.OldFailures) > 0 {
		parts = append(parts, "already failing before this task: "+words.Line(words.Some(r.OldFailures, 2, ", "), 200))
	}
	parts = append(parts, r.Verification.summary()...)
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
	if unchecked := slices.Concat(r.Unchecked, r.Unread); len(unchecked) > 0 {
		parts = append(parts, "not checked: "+words.Line(words.Some(unchecked, 2, ", "), 200))
	}
	if gaps := r.CheckerGaps(); len(gaps) > 0 {
		parts = append(parts, "not checked by "+words.Line(words.Some(gaps, 2, "; "), 200))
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
