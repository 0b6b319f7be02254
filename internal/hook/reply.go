package hook

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
)

// A Reply collects a hook's answer. There is no way to answer "allow", which
// would skip the user's own permission rules.
type Reply struct {
	denials, questions, context, notices []string

	input map[string]json.RawMessage
}

// Deny refuses the tool call. The model reads the reason.
func (r *Reply) Deny(reason string) { r.denials = append(r.denials, reason) }

// Ask has the client ask the user, unless the call is denied.
func (r *Reply) Ask(question string) { r.questions = append(r.questions, question) }

// AskAbout replaces the input of a call that is put to the user.
func (r *Reply) AskAbout(input map[string]json.RawMessage) { r.input = input }

// Inform tells the model. At Stop, that continues the turn.
func (r *Reply) Inform(text string) {
	if text != "" {
		r.context = append(r.context, text)
	}
}

// Notify tells the user.
func (r *Reply) Notify(text string) {
	if text != "" {
		r.notices = append(r.notices, text)
	}
}

type specificOutput struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Context  string `json:"additionalContext,omitempty"`

	Input map[string]json.RawMessage `json:"updatedInput,omitempty"`
}

// encode returns nil if there is nothing to say, and how many characters the
// model gets. A question is never cut: the user approves the exact text.
func (r *Reply) encode(event string, budget int) (encoded []byte, injected int) {
	join := func(texts []string) string { return redact.Text(strings.Join(texts, "\n")) }
	specific := specificOutput{Event: event, Context: words.Clip(join(r.context), budget)}
	if len(r.denials) > 0 {
		specific.Decision, specific.Reason = "deny", words.Clip(join(r.denials), budget)
		specific.Context, injected = "", utf8.RuneCountInString(specific.Reason)
	} else if len(r.questions) > 0 {
		specific.Decision, specific.Reason, specific.Input = "ask", join(r.questions), r.input
	}
	output := struct {
		Notice   string         `json:"systemMessage,omitempty"`
		Specific specificOutput `json:"hookSpecificOutput,omitzero"`
	}{Notice: words.Clip(join(r.notices), EventBudget)}
	if specific.Decision != "" || specific.Context != "" {
		output.Specific = specific
	} else if output.Notice == "" {
		return nil, 0
	}
	encoded, _ = json.Marshal(output) // strings always marshal
	return append(encoded, '\n'), injected + utf8.RuneCountInString(specific.Context)
}
