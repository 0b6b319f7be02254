package event

import "unicode/utf8"

// A Decision is the answer to an event. The zero value says nothing and lets the agent go on.
// There is no way to answer "allow", which would skip the user's own permission rules.
type Decision struct {
	// Refusal blocks the tool call, and tells the model why.
	Refusal string

	// Question makes the client ask the user before the call runs. A Refusal overrides it.
	Question string

	// Command, if set with a Question, replaces the command that runs once the user approves.
	Command string

	// Context is text for the model. At TurnEnd, it makes the turn continue.
	Context string

	// Notice is text for the user.
	Notice string
}

// Deny adds a line to the Refusal.
func (d *Decision) Deny(reason string) { addLine(&d.Refusal, reason) }

// Ask adds a line to the Question.
func (d *Decision) Ask(question string) { addLine(&d.Question, question) }

// Inform adds a line to the Context.
func (d *Decision) Inform(text string) { addLine(&d.Context, text) }

// Notify adds a line to the Notice.
func (d *Decision) Notify(text string) { addLine(&d.Notice, text) }

// Injected returns how many characters the decision adds to the model's context.
func (d *Decision) Injected() int {
	return utf8.RuneCountInString(d.Refusal) + utf8.RuneCountInString(d.Context)
}

func addLine(text *string, line string) {
	if *text != "" && line != "" {
		*text += "\n"
	}
	*text += line
}
