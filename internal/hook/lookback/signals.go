package lookback

import (
	"context"
	"errors"
	"strings"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/hook/transcript"
	"chainguard/internal/project/shell"
	"chainguard/internal/rules/activity"
	"chainguard/internal/rules/corrections"
	"chainguard/internal/task/session"
)

// Signals returns the session's corrections and failures, oldest first. Without a transcript they have no text.
func Signals(ctx context.Context, s *session.Session) ([]corrections.Signal, error) {
	var signals []corrections.Signal
	ofSession := func(path string) bool { return s.ID != "" && strings.Contains(path, s.ID) }
	err := walk(ctx, s.Project, ofSession, func(entry transcript.Entry) {
		if kind := corrections.KindOf(s, &entry.Event); kind != "" && entry.Session == s.ID {
			signals = append(signals, corrections.Signal{Kind: kind, Text: words.Line(describe(s, entry, kind), maxExcerpt)})
		}
	})
	if errors.Is(err, errNotAllowed) || (err == nil && len(signals) == 0) {
		return corrections.List(s)
	}
	return signals, err
}

func describe(s *session.Session, entry transcript.Entry, kind string) string {
	gist := func(text string) string { return redact.Gist(words.Clip(s.Project.Redact(text), 2*maxExcerpt)) }
	if kind == corrections.Correction {
		return gist(entry.Prompt.Text)
	}
	call := activity.OfCall(entry.Call, s.Project.Tree.Root)
	subject := shell.Abridged{Text: call.Path}
	if call.IsShell() {
		subject = shell.ParseFor(call.Tool, call.Text, entry.Dir).Outline(call.Text)
	}
	return call.Tool + " " + words.Clip(subject.Text, 120) + ": " + gist(subject.Withheld.Hide(entry.Result.Error))
}
