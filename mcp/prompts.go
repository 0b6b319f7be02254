package mcp

import (
	"context"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"chainguard/internal/task"
)

const statusURI = "chainguard://status"

func (h *host) addStatusResource() {
	resource := protocol.NewResource(statusURI, "status",
		protocol.WithResourceDescription("The open task and what is proven about it"), protocol.WithMIMEType("text/plain"))
	h.mcp.AddResource(resource, func(ctx context.Context, _ protocol.ReadResourceRequest) ([]protocol.ResourceContents, error) {
		c, _, err := h.begin(ctx, protocol.CallToolRequest{}, "", true)
		if err != nil {
			return nil, err
		}
		defer c.Session.Close()
		// No hook announces a read of a resource, so the session may not be known yet.
		if own, _ := task.Current(c.Session); own == nil && !c.watched() {
			c.Session.ID = ""
		}
		text, err := taskContext(c, none{})
		return []protocol.ResourceContents{protocol.TextResourceContents{URI: statusURI, MIMEType: "text/plain",
			Text: fit(c.Session.Project.Redactor(), text, "")}}, err
	})
}

func (h *host) addPrompts() {
	h.addInstillPrompt()
	h.addPrompt(protocol.NewPrompt("start", protocol.WithPromptDescription("Start a task with a scope and criteria"),
		protocol.WithArgument("task", protocol.ArgumentDescription("What is to be done"))),
		func(arguments map[string]string) string {
			text := "Look at the code concerned, then call chainguard_set_scope with a one-line description, the modules that must change, " +
				"and a checklist of what must be true at the end, bound to commands where you can. Then do the work."
			if arguments["task"] == "" {
				return "Ask me what the task is. " + text
			}
			return "The task: " + arguments["task"] + "\n\n" + text
		})
	h.addPrompt(protocol.NewPrompt("check", protocol.WithPromptDescription("Say where the task stands")), func(map[string]string) string {
		return "Call chainguard_context and tell me briefly what is changed, what is proven, what is only claimed and what is open."
	})
	h.addPrompt(protocol.NewPrompt("finish", protocol.WithPromptDescription("Prove and close the task")), func(map[string]string) string {
		return "Run the tests and the bound checks; without hooks, only chainguard_run_tests and chainguard_run_checklist count. " +
			"Deal with what is open, then call chainguard_finish and show me the receipt. " +
			"Use force only if I agree to close the task as unproven."
	})
}

func (h *host) addPrompt(prompt protocol.Prompt, text func(arguments map[string]string) string) {
	h.mcp.AddPrompt(prompt, func(_ context.Context, request protocol.GetPromptRequest) (*protocol.GetPromptResult, error) {
		message := protocol.NewPromptMessage(protocol.RoleUser, protocol.NewTextContent(text(request.Params.Arguments)))
		return protocol.NewGetPromptResult(prompt.Description, []protocol.PromptMessage{message}), nil
	})
}
