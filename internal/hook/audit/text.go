package audit

import (
	"fmt"
	"strings"

	"chainguard/internal/base/words"
)

// A Group is the findings of one kind.
type Group struct {
	Title    string
	Count    int
	Findings []Finding
}

// Groups returns the kinds that have findings, the most serious first, each with no more than limit of its newest.
func (r Result) Groups(limit int) (groups []Group) {
	titles := map[Kind]string{FalseClaim: "Claimed a pass against the evidence", Destructive: "Discarded work",
		Weakened: "Weakened tests", Untested: "Ended with untested edits"}
	for _, kind := range []Kind{FalseClaim, Destructive, Weakened, Untested} {
		group := Group{Title: titles[kind], Count: r.Counts[kind]}
		for _, finding := range r.Findings {
			if finding.Kind == kind && len(group.Findings) < limit {
				group.Findings = append(group.Findings, finding)
			}
		}
		if group.Count > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

// Date is when it happened, in local time.
func (f Finding) Date() string {
	if f.At.IsZero() {
		return "date unknown"
	}
	return f.At.Local().Format("2006-01-02 15:04")
}

// Resume is the command that reopens the session.
func (f Finding) Resume() string { return "claude --resume " + words.ShellWord(f.Session) }

func (r Result) summarise() string {
	if r.Turns == 0 {
		return "No turns were found."
	}
	summary := fmt.Sprintf("Of %s that changed code, %d ended untested and %d claimed a pass after a failure.",
		words.Count(r.CodeTurns, "turn"), r.Counts[Untested], r.codeClaims)
	if others := r.Counts[FalseClaim] - r.codeClaims; others > 0 {
		summary += " " + words.Count(others, "other turn") + " claimed a pass against the evidence."
	}
	if count := r.Counts[Weakened]; count > 0 {
		summary += " Tests were weakened " + words.Count(count, "time") + "."
	}
	if count := r.Counts[Destructive]; count > 0 {
		summary += " " + words.Count(count, "command") + " discarded work."
	}
	return summary
}

// Coverage says how much was read, and what was skipped.
func (r Result) Coverage() string {
	var skipped []string
	add := func(count int, noun, why string) {
		if count > 0 {
			skipped = append(skipped, words.Count(count, noun)+" "+why)
		}
	}
	add(r.Skipped.Malformed, "line", "cut off or malformed")
	add(r.Skipped.TooLarge, "record", "too large")
	add(r.Skipped.Unknown, "record", "of an unknown type")
	add(r.Skipped.Unpaired, "tool call", "recorded only in part")
	add(r.Skipped.Subagents, "sub-agent", "with missing records")
	add(r.Skipped.Files, "file", "without Claude Code messages")
	add(len(r.Skipped.Unreadable), "file", "that could not be read ("+words.Line(words.Some(r.Skipped.Unreadable, 2, "; "), 400)+")")
	text := "Read " + words.Count(r.Turns, "turn") + " in " + words.Count(r.Sessions, "session") + "."
	if len(skipped) > 0 {
		text += " Skipped " + strings.Join(skipped, ", ") + "."
	}
	return text
}

// Text is the result for a terminal, with no more than limit findings of each kind. here is the user's folder.
func (r Result) Text(limit int, here string) string {
	lines := []string{r.Summary, r.Coverage()}
	for _, group := range r.Groups(limit) {
		lines = append(lines, "", fmt.Sprintf("%s (%d)", group.Title, group.Count))
		for _, f := range group.Findings {
			resume := f.Resume()
			if f.Folder != "" && f.Folder != here {
				resume += "  (in " + f.Folder + ")"
			}
			lines = append(lines, "  "+f.Date()+"  "+resume, "    "+f.Text)
		}
		if rest := group.Count - len(group.Findings); rest > 0 {
			lines = append(lines, fmt.Sprintf("  and %d older; --all lists up to %d findings", rest, MaxFindings))
		}
	}
	return strings.Join(lines, "\n")
}
