package claudecode

import (
	"encoding/json"
	"fmt"
	"io"

	"chainguard/internal/base/event"
)

type output struct {
	Notice   string         `json:"systemMessage,omitempty"`
	Specific specificOutput `json:"hookSpecificOutput,omitzero"`
}

type specificOutput struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Context  string `json:"additionalContext,omitempty"`

	Input map[string]json.RawMessage `json:"updatedInput,omitempty"`
}

// Write encodes the decision on an event. It writes nothing for the zero Decision.
func Write(w io.Writer, e *event.Event, decision event.Decision) error {
	if decision == (event.Decision{}) {
		return nil
	}
	specific := specificOutput{Event: EventName(e), Context: decision.Context}
	switch {
	case decision.Refusal != "":
		specific.Decision = "deny"
		specific.Reason = decision.Refusal
	case decision.Question != "":
		specific.Decision = "ask"
		specific.Reason = decision.Question
		specific.Input = withCommand(e.Call.Input, decision.Command)
	}
	reply := output{Notice: decision.Notice}
	if specific.Decision != "" || specific.Context != "" {
		reply.Specific = specific
	}
	if err := json.NewEncoder(w).Encode(reply); err != nil {
		return fmt.Errorf("writing the hook's answer: %w", err)
	}
	return nil
}

// ReadDecision is the reverse of Write, without a changed command.
func ReadDecision(reply []byte) event.Decision {
	var decoded output
	_ = json.Unmarshal(reply, &decoded) // the zero Decision is written as nothing
	decision := event.Decision{Notice: decoded.Notice, Context: decoded.Specific.Context}
	switch decoded.Specific.Decision {
	case "deny":
		decision.Refusal = decoded.Specific.Reason
	case "ask":
		decision.Question = decoded.Specific.Reason
	}
	return decision
}

// withCommand returns a shell tool's input with another command, or nil to leave the input as it is.
func withCommand(input, command string) (fields map[string]json.RawMessage) {
	if command == "" || json.Unmarshal([]byte(input), &fields) != nil || fields == nil {
		return nil
	}
	fields["command"], _ = json.Marshal(command) // a string always marshals
	return fields
}
