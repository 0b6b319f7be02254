package lookback

import (
	"context"
	"strings"
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/hook/transcript"
	"chainguard/internal/project"
	"chainguard/internal/rules"
	"chainguard/internal/rules/activity"
	"chainguard/internal/rules/breach"
	"chainguard/internal/rules/instinct"
)

// replayEdits judges the edits of past sessions: each by itself for a rule that forbids
// lines, and otherwise those of a session together. A transcript does not show what a command wrote.
func replayEdits(ctx context.Context, p *project.Project, rule rules.Rule) (firings []Firing, tried int, err error) {
	edited := map[string][]breach.File{}
	latest := map[string]Firing{}
	err = walk(ctx, p, func(string) bool { return true }, func(entry transcript.Entry) {
		if entry.Kind != event.AfterCall || entry.Call.Kind != event.FileEdit || entry.Result.Failed {
			return
		}
		_, path, inside := p.Locate(project.Resolve(project.Absolute(entry.Dir, entry.Call.Path)))
		if !inside {
			return
		}
		firing := Firing{At: entry.Time.Truncate(time.Second), Session: entry.Session,
			Activity: activity.Activity{Tool: entry.Call.Tool, Path: path}}
		if rule.Kind() != instinct.Forbid {
			edited[entry.Session], latest[entry.Session] = append(edited[entry.Session], breach.Edit(path, "", "")), firing
			return
		}
		tried++
		if place, fires := firstPlace(ctx, p, rule, []breach.File{editOf(path, entry)}); fires {
			firing.Text = place.Text
			firings = append(firings, firing)
		}
	})
	for session, files := range edited {
		tried++
		if place, fires := firstPlace(ctx, p, rule, files); fires {
			firing := latest[session]
			firing.Path = place.Path
			firings = append(firings, firing)
		}
	}
	return firings, tried, err
}

func editOf(path string, entry transcript.Entry) breach.File {
	if entry.Call.Content != nil {
		original := ""
		if entry.Result.Original != nil {
			original, _ = entry.Result.Original()
		}
		return breach.Edit(path, original, entry.Call.Content.String())
	}
	var before, after strings.Builder
	for _, replacement := range entry.Call.Replacements {
		before.WriteString(replacement.Old.String() + "\n")
		after.WriteString(replacement.New.String() + "\n")
	}
	return breach.Edit(path, before.String(), after.String())
}
