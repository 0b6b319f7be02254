// Package corrections recognises a user's corrections and a tool's failures, and
// counts them for each session.
package corrections

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/shell"
	"chainguard/internal/rules/activity"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// The kinds of signal.
const (
	Correction = "correction"
	Failure    = "failure"
)

// A Signal is one sign that a rule may be missing.
type Signal struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

const suggested = "instill suggested"

// KindOf returns the kind of signal that an event is, or "".
func KindOf(s *session.Session, e *event.Event) string {
	switch {
	case e.Kind == event.UserPrompt && !e.Prompt.Automatic && IsCorrection(e.Prompt.Text, s.Project.Config.Instill.Phrases):
		return Correction
	case e.Kind == event.AfterCall && IsFailure(s, e):
		return Failure
	}
	return ""
}

// Record counts a signal of a kind. Its text is not stored.
func Record(s *session.Session, kind string) error {
	return s.Write(note.Signals.At(fmt.Sprintf("%020d", time.Now().UnixNano())).Set(s, kind))
}

// List returns the session's signals without their texts, oldest first.
func List(s *session.Session) (signals []Signal, err error) {
	notes, err := note.Signals.All(s)
	for _, key := range slices.Sorted(maps.Keys(notes)) {
		kind, _, _ := strings.Cut(notes[key], " ") // release 0.2.0 added the text
		signals = append(signals, Signal{Kind: kind})
	}
	return signals, err
}

// Due reports whether to suggest /instill. It is true once per session, when its signals have reached the threshold.
func Due(s *session.Session) bool {
	settings := s.Project.Config.Instill
	signals, _ := List(s) // if the database is locked, the next signal tries again
	corrections := 0
	for _, signal := range signals {
		if signal.Kind == Correction {
			corrections++
		}
	}
	const rounding = 1e-9
	score := float64(corrections)*settings.CorrectionWeight + float64(len(signals)-corrections)*settings.FailureWeight
	return settings.Suggest && corrections >= settings.MinCorrections && score+rounding >= settings.Threshold && s.FirstTime(suggested)
}

// SkipSuggestion suppresses the suggestion for a user who has already found /instill.
func SkipSuggestion(s *session.Session) { s.FirstTime(suggested) }

// IsFailure reports whether a finished call went wrong. A failing test or a search without a match did not.
func IsFailure(s *session.Session, e *event.Event) bool {
	const cannotExecute, notFound, interrupted = 126, 127, 130
	call, result := e.Call, e.Result
	switch {
	case !result.Failed, result.Interrupted, result.Exit == interrupted, call.Kind == event.OwnTool:
		return false
	case call.Kind != event.Shell:
		return true
	case result.Exit == cannotExecute, result.Exit == notFound, call.PowerShell && shell.CommandNotFound(result.Error):
		return true // even for a test runner, which never started
	}
	script := shell.ParseFor(call.Tool, activity.OfCall(call, s.Project.Tree.Root).Text, e.Dir)
	if runner.Recognise(script, s.Project.Tree.Root, s.Project.Config.Tests.Command) {
		return false
	}
	return result.Exit != 1 || !answeredNo(script, strings.TrimSpace(result.Output) == "")
}

// answeredNo reports whether status 1 came from a command such as grep, for which it means "no".
// In a chain, any such command may have been the one, unless there was output.
func answeredNo(script shell.Script, silent bool) bool {
	for i, step := range script.Steps {
		if asksQuestion(step.Args) && (silent || i == len(script.Steps)-1) {
			return true
		}
	}
	return false
}

func asksQuestion(args []string) bool {
	if len(args) == 0 {
		return false
	}
	switch activity.Program(args[0]) {
	case "grep", "findstr", "where", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "diff", "cmp", "test", "[", "[[", "which", "type", "command", "pgrep", "lsof":
		return true
	case "git":
		return slices.ContainsFunc(args, func(arg string) bool {
			return slices.Contains([]string{"grep", "diff", "check-ignore", "--is-ancestor", "--get"}, arg)
		})
	}
	return false
}

// MostImportant returns at most limit signals: corrections before failures, the latest first.
func MostImportant(signals []Signal, limit int) []Signal {
	slices.Reverse(signals)
	slices.SortStableFunc(signals, func(a, b Signal) int { return strings.Compare(a.Kind, b.Kind) })
	return signals[:min(limit, len(signals))]
}
