package client

import (
	"fmt"
	"strings"
	"testing"
)

// A Turn is all that followed from one prompt, until the client was idle again.
type Turn struct {
	*Lane                // the main conversation
	Agents    []*Lane    // the sub-agents, in the order they were started
	Shown     Text       // notices to the user, one a line
	Questions []Question // what the user was asked
}

// A Question is a permission prompt or a server's elicitation.
type Question struct {
	Tool string // empty for an elicitation
	Text Text   // the reason for asking, or the server's message
}

// A Lane is one conversation with the model: the main one or a sub-agent's.
type Lane struct {
	t        testing.TB
	name     string
	steps    []Step
	requests []request
}

// request is one request to the model, as plain text.
type request struct {
	fresh string // what follows the model's last reply
	whole string // the system prompt and every message
}

// Requests counts the requests to the model: one for each step, and one more
// whenever the client went on after the script's end.
func (l *Lane) Requests() int { return len(l.requests) }

// Opening is what the model was sent before its first step: the prompt and any context.
func (l *Lane) Opening() Text {
	l.t.Helper()
	return Text{l.t, "the opening of " + l.name, l.request(0).fresh}
}

// After is what the model was sent in answer to a step, counted from 0: the
// tool's result and what hooks added, or the reason a Stop hook continued the turn.
func (l *Lane) After(step int) Text {
	l.t.Helper()
	return Text{l.t, fmt.Sprintf("what followed step %d of %s", step, l.name), l.request(step + 1).fresh}
}

// Context is all that the model could see in the lane's last request, earlier turns included.
func (l *Lane) Context() Text {
	l.t.Helper()
	return Text{l.t, "the context of " + l.name, l.request(len(l.requests) - 1).whole}
}

func (l *Lane) request(n int) request {
	l.t.Helper()
	if n < 0 || n >= len(l.requests) {
		l.t.Fatalf("%s ended after %d requests to the model:\n%s", l.name, len(l.requests), l.log())
	}
	return l.requests[n]
}

func (l *Lane) log() string {
	var log strings.Builder
	for i, r := range l.requests {
		fmt.Fprintf(&log, "--- request %d\n%s\n", i, r.fresh)
	}
	return log.String()
}
