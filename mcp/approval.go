package mcp

import (
	"errors"
	"fmt"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"chainguard/internal/endpoint"
	"chainguard/internal/history"
	"chainguard/internal/redact"
	"chainguard/internal/trust"
)

// unanswered is a question that the client must put to the person before the call can go on.
type unanswered struct{ id, question string }

func (u *unanswered) Error() string { return u.question }

func (u *unanswered) result() *protocol.CallToolResult {
	return server.NewInputRequestBuilder("").Elicit(u.id, protocol.ElicitationParams{
		Message: "Chainguard: " + redact.Text(u.question),
		RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{
			"approve": map[string]any{"type": "boolean", "title": "Approve", "default": true}}},
	}).ToolResult()
}

// approve returns nil if the person has approved requests: earlier, at the
// hook's question before this call, or by elicitation. The tool is run again
// from its start with the answer, so it must call this before it changes anything.
func (c *call) approve(requests ...trust.Request) error {
	missing := trust.Missing(c.Session, c.record, requests)
	if len(missing) == 0 {
		return trust.Grant(c.Session, requests)
	}
	// The id holds the hashes, so an answer does not count for text that has changed since.
	question := &unanswered{question: trust.Questions(missing)}
	for _, request := range missing {
		question.id += request.Hash()
	}
	answer := server.ElicitationResponse(c.request.Params.InputResponses, question.id)
	switch {
	case answer != nil && accepted(answer):
		return trust.Grant(c.Session, requests)
	case answer != nil:
		return c.refuse(errors.New("the person did not approve. Go on without it, or ask them what they want instead"))
	case c.canElicit():
		return question
	}
	remedy := "Ask the person to do it themselves"
	if missing[0].Kind == trust.KindHost {
		remedy = endpoint.HowToApprove(c.Session, missing[0].Subject)
	} else if missing[0].Lasting {
		remedy = "The person can approve it in a terminal: " + c.Command() + " trust"
	}
	if c.request.Params.Name == "approve_instinct" && !missing[0].Lasting {
		remedy = "The person can approve it in a terminal: " + c.Command() + " instinct approve " + missing[0].Subject
	}
	return c.refuse(fmt.Errorf("this needs the person's approval, and this client cannot ask for it:\n%s\n%s", question.question, remedy))
}

func accepted(answer *protocol.ElicitationResult) bool {
	form, _ := answer.Content.(map[string]any)
	return answer.Action == protocol.ElicitationResponseActionAccept && form["approve"] != false
}

func (c *call) canElicit() bool {
	if info := server.RequestProtocolInfoFromContext(c.ctx); info != nil && info.ClientCapabilities != nil {
		return info.ClientCapabilities.Elicitation != nil
	}
	client, ok := server.ClientSessionFromContext(c.ctx).(server.SessionWithClientInfo)
	return ok && client.GetClientCapabilities().Elicitation != nil
}

// refuse records a refusal for `chainguard why`, and returns it.
func (c *call) refuse(refusal error) error {
	return errors.Join(refusal, c.Write(history.Add(c.Session, history.Refused, c.request.Params.Name, refusal.Error())))
}
