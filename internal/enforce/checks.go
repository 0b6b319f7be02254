package enforce

import (
	"context"
	"strings"

	"chainguard/internal/base/event"
	"chainguard/internal/base/textfile"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/project/journal"
	"chainguard/internal/project/shell"
	"chainguard/internal/task/session"
)

// Checks returns the checks that run before a tool call, in order. The first refusal ends the run.
// The hook appends permissions.Check, which this package's level does not allow it to import.
func Checks() []Check {
	return []Check{
		{Name: "rules", AppliesTo: notOwnTool, Run: checkRules},
		{Name: "scope", AppliesTo: (*PendingCall).MayWrite, Run: checkScope},
		{Name: "packages", AppliesTo: (*PendingCall).MayWrite, Run: checkPackages},
		{Name: "schema", AppliesTo: (*PendingCall).MayWrite, Run: checkSchema},
		{Name: "discard", AppliesTo: mayDiscard, Run: checkDiscard},
	}
}

// A Check judges a tool call before it runs. It only returns a verdict: the policy
// refuses, asks or warns, writes the history and applies observe_only.
type Check struct {
	// Name identifies the check in the debug log.
	Name string

	// AppliesTo selects the calls that Run is given.
	AppliesTo func(*PendingCall) bool

	// Run returns the zero Verdict to let the call pass. The verdict applies even with an error, which the user is shown once.
	Run func(context.Context, *PendingCall) (Verdict, error)

	// ForOwnProgram is set if Chainguard's own server or command line refuses to act until the
	// user has answered the check's requests. They are therefore asked under observe_only too.
	ForOwnProgram bool
}

// A Verdict is a check's answer: a refusal, requests for the user's approval, or a warning.
type Verdict = guard.Verdict

// A PendingCall is a tool call that is about to run.
type PendingCall struct {
	Session *session.Session
	Call    event.Call

	// Agent is the sub-agent that makes the call, or "".
	Agent string

	// Dir is the agent's working directory.
	Dir string

	// File is the absolute path that an [event.FileEdit] changes.
	File string

	// Script is the parsed command of an [event.Shell] call.
	Script shell.Script

	// Writes are the files that the edit or command is known to change.
	Writes []shell.Write

	// discarded is what the discard check has found and copied.
	discarded []journal.Step

	// limits loads the session's scope and protected paths on first use.
	limits func() (*guard.Rules, error)
}

// MayWrite reports whether the call is an edit, or a command that is not known to be read-only.
func (p *PendingCall) MayWrite() bool {
	return p.Call.Kind == event.FileEdit || (p.Call.Kind == event.Shell && !p.Script.ReadOnly())
}

// Edited returns what an edit will make of a file's text.
func (p *PendingCall) Edited(text string) string {
	if p.Call.Content != nil {
		return p.Call.Content.String()
	}
	for _, replacement := range p.Call.Replacements {
		times := 1
		if replacement.All {
			times = -1
		}
		old := textfile.Decode([]byte(replacement.Old.String())) // the file's text has been decoded too
		text = strings.Replace(text, string(old), replacement.New.String(), times)
	}
	return text
}

// checkScope judges the call's writes by the task's scope and the protected paths.
func checkScope(ctx context.Context, p *PendingCall) (Verdict, error) {
	limits, err := p.limits()
	verdict := limits.Judge(ctx, p.Writes, p.Call.Kind == event.Shell)
	if verdict.Refusal != "" && p.Session.CannotStore() {
		verdict.Refusal = ""
		verdict.Warning = "this call writes outside the task's scope. It is let through only because the scope cannot be changed now."
	}
	return verdict, err
}
