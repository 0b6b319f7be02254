package lookback

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/rules"
	"chainguard/internal/rules/instinct"
)

// A Trial is where a rule would have fired in the project's past.
type Trial struct {
	ID string `json:"id"`

	// Recorded counts what was tried of the client's transcripts, and Commits the commits.
	Recorded      int            `json:"recorded"`
	Matches       []Firing       `json:"matches"`
	Commits       int            `json:"commits"`
	CommitMatches []CommitFiring `json:"commit_matches"`

	Warnings []string `json:"warnings,omitempty"`

	rule rules.Rule
}

// Try replays a rule, approved or not. It runs no command of the rule's. Past a deadline, it returns what it has.
func Try(ctx context.Context, p *project.Project, rule rules.Rule) (*Trial, error) {
	t := &Trial{ID: rule.ID, rule: rule, Matches: []Firing{}, CommitMatches: []CommitFiring{}}
	if rule.JudgesChanges() {
		t.Warnings = rules.StrayPaths(ctx, p.Tree.Root, rule)
		firings, tried := inCommits(ctx, p, rule)
		t.CommitMatches, t.Commits = append(t.CommitMatches, firings...), tried
	}
	replay := replayEdits
	if rule.Kind() == instinct.Trigger {
		replay = replayTriggers
	}
	firings, tried, err := replay(ctx, p, rule)
	t.Matches, t.Recorded = append(t.Matches, firings...), tried
	slices.SortStableFunc(t.Matches, func(a, b Firing) int { return a.At.Compare(b.At) })
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		t.Warnings = append(t.Warnings, "There was no time to read everything; `chainguard instinct replay` does.")
	case errors.Is(err, errNotAllowed) && rule.JudgesChanges():
		t.Warnings = append(t.Warnings, err.Error())
	case err != nil:
		return nil, err
	}
	return t, nil
}

// Text shows at most limit of the latest firings in commits, and as many in sessions.
func (t *Trial) Text(limit int) string {
	verb, tried := "matches", "prompts and tool calls"
	switch t.rule.Kind() {
	case instinct.Forbid:
		verb, tried = "would have fired on", "edits"
	case instinct.NeedsChange:
		verb, tried = "would have fired on", "sessions with edits"
	case instinct.MustPass:
		verb, tried = "would have asked for its command in", "sessions with edits"
	}
	heading := func(found, of int, what string) string {
		text := fmt.Sprintf("%s %s %d of %d %s.", t.ID, verb, found, of, what)
		if found > limit {
			text += fmt.Sprintf(" These are the latest %d.", limit)
		}
		return text
	}
	var lines []string
	if t.rule.JudgesChanges() {
		lines = append(lines, heading(len(t.CommitMatches), t.Commits, "recent commits"))
	}
	for _, f := range t.CommitMatches[:min(limit, len(t.CommitMatches))] {
		place := diagnostic.Finding{Path: f.Path, Line: f.Line}.Position()
		lines = append(lines, f.Commit+"  "+words.Clip(f.Subject, 50)+"  "+words.Line(place+" "+f.Text, 180))
	}
	lines = append(lines, heading(len(t.Matches), t.Recorded, tried+" in the client's transcripts"))
	for _, f := range t.Matches[max(0, len(t.Matches)-limit):] {
		lines = append(lines, f.At.Local().Format(time.DateTime)+"  "+words.Line(f.Tool+" "+f.Path+" "+f.Text, 140))
	}
	return strings.Join(append(lines, t.Warnings...), "\n")
}
