package mcp

import (
	"errors"
	"fmt"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/history"
)

// unanswered is a question that the client must put to the user before the call can go on.
type unanswered struct{ id, question string }

func (u *unanswered) Error() string { return u.question }

func (u *unanswered) result(redactor *redact.Redactor) *protocol.CallToolResult {
	return server.NewInputRequestBuilder("").Elicit(u.id, protocol.ElicitationParams{
		Message: "Chainguard: " + redactor.Text(u.question),
		RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{
			"approve": map[string]any{"type": "boolean", "title": "Approve", "default": true}}},
	}).ToolResult()
}

// approve returns nil if the user has approved requests: earlier, at the
// hook's question before this call, or by elicitation. The tool is run again
// from its start with the answer, so it must call this before it changes anything.
func (c *call) approve(requests ...approval.Request) error { return c.approveOr(nil, requests...) }

// approveOr is approve for a step that `chainguard trust` does not cover. byHand
// is the arguments with which the user takes it, if the client cannot ask.
func (c *call) approveOr(byHand []string, requests ...approval.Request) error {
	missing := approval.Missing(c.Session, c.record, requests)
	if len(missing) == 0 {
		return approval.Grant(c.Session, requests)
	}
	// The id holds the hashes, so an answer does not count for text that has changed since.
	question := &unanswered{question: approval.Questions(missing)}
	for _, request := range missing {
		question.id += request.Hash()
	}
	answer := server.ElicitationResponse(c.request.Params.InputResponses, question.id)
	switch {
	case answer != nil && accepted(answer):
		return approval.Grant(c.Session, requests)
	case answer != nil:
		return c.refuse(errors.New("the user did not approve. Go on without it, or ask them what they want instead"))
	case c.canElicit():
		return question
	}
	return c.refuse(fmt.Errorf("this needs the user's approval, and this client cannot ask for it:\n%s\n%s", question.question,
		c.remedy(byHand, missing[0])))
}

func (c *call) remedy(byHand []string, request approval.Request) string {
	switch {
	case len(byHand) > 0:
		command := c.Session.Project.Command()
		for _, word := range byHand {
			command += " " + words.ShellWord(word)
		}
		return "The user can do it in a terminal: " + command
	case request.Kind == approval.KindHost:
		return endpoint.HowToApprove(c.Session, request.Subject)
	case request.Lasting:
		return "The user can approve it in a terminal: " + c.Session.Project.Command() + " trust\nCall again when they have."
	}
	return "Ask the user to do it themselves"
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
	return errors.Join(refusal, c.Session.Write(history.Add(c.Session, history.Refused, c.request.Params.Name, refusal.Error())))
}
