package task

import (
	"fmt"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/project/mode"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// Terms states a task's description, modules and criteria to the model.
func (t *Task) Terms() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Chainguard task %s: %s", t.ID, words.Clip(t.Title(), 300))
	if len(t.Modules) > 0 {
		fmt.Fprintf(&text, "\nChange only: %s (and their tests).", words.Clip(words.Some(t.Modules, 12, ", "), 300))
	}
	if len(t.Bound) > 0 {
		text.WriteString(" The user set this scope; it widens only with their approval.")
	}
	if t.Card != "" {
		text.WriteString("\nTied to kanban card " + words.Line(t.Card, 40) + ", which the finish moves.")
	}
	if m := mode.Named(t.Mode); m.Guidance != "" {
		fmt.Fprintf(&text, "\nMode %s: %s.", m.Name, m.Guidance)
	}
	var criteria []string
	for _, criterion := range t.Criteria {
		line := criterion.Text
		if criterion.Check != "" {
			line += " (proven by `" + criterion.Check + "`)"
		}
		criteria = append(criteria, words.Line(line, 120))
	}
	if len(criteria) > 0 {
		text.WriteString("\nCriteria: " + words.Clip(words.Some(criteria, 6, "; "), 400))
	}
	return text.String()
}

// Brief summarises a loaded task for a model that has lost its context.
// It reads no file, so it lists the problems as they were last seen.
func (t *Task) Brief() string {
	text := t.Terms()
	if changed := t.ChangedFiles(); len(changed) > 0 {
		text += "\nChanged so far: " + words.Clip(words.Some(changed, 8, ", "), 300)
	}
	open := t.Values(Alert)
	for _, change := range t.Changes {
		for _, finding := range change.Findings {
			if finding.Certain && change.Certain && t.Entry(Waiver, FindingID(finding)) == "" {
				open = append(open, finding.String())
			}
		}
	}
	if len(open) > 0 {
		text += "\nOpen when last checked: " + words.Line(words.Some(open, 3, "; "), 400)
	}
	return text
}

// Offer tells a session without a task about the unfinished ones. It is empty if there are none.
func Offer(s *session.Session) (string, error) {
	unfinished, err := Unfinished(s)
	if err != nil || len(unfinished) == 0 {
		return "", err
	}
	var lines []string
	for _, t := range unfinished {
		line := fmt.Sprintf("- %s: %s (last worked on %s", t.ID, words.Clip(t.Description, 150), t.Updated.Format(time.DateOnly))
		if time.Since(t.Updated) < time.Hour && !note.Ended.IsSetFor(s, t.Session) {
			line += "; another session may still be on it"
		}
		lines = append(lines, line+")")
	}
	return "Chainguard: unfinished tasks in this project:\n" + words.Some(lines, 3, "\n") +
		"\nOnly if the user wants one continued, call chainguard_set_scope with its description and resume set to its id.", nil
}
