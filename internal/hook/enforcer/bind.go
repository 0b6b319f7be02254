package enforcer

import (
	"crypto/rand"
	"encoding/json"
	"slices"

	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// bindApproval marks a command that is put to the user while a job runs in the
// background. The job, which lacks the mark, then cannot pass for that command.
func (e *enforcer) bindApproval(call *session.Call) {
	var input map[string]json.RawMessage
	if !slices.ContainsFunc(e.Session.Calls.All(), func(other *session.Call) bool { return other.Job != "" && other.Running() }) ||
		json.Unmarshal([]byte(e.event.Get("tool_input").Raw), &input) != nil || input == nil {
		return
	}
	call.Mark = rand.Text()[:8]
	prefix := "export " + approval.MarkVariable + "=" + call.Mark + "; "
	if e.event.Tool == "PowerShell" {
		prefix = "$env:" + approval.MarkVariable + "='" + call.Mark + "'; "
	}
	input["command"], _ = json.Marshal(prefix + e.event.Input("command").Str) // a string always marshals
	e.reply.AskAbout(input)
}
