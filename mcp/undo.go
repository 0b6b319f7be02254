package mcp

import (
	"chainguard/internal/task/approval"
	"chainguard/internal/tools/undo"
)

func undoChanges(c *call, order undo.Order) (string, error) {
	byHand := []string{"undo"}
	if order.Redo {
		byHand = append(byHand, "--redo")
	}
	if order.Force {
		byHand = append(byHand, "--force")
	}
	if order.Task != "" {
		byHand = append(byHand, "--task", order.Task)
	}
	approve := func(requests []approval.Request) error {
		return c.approveOr(append(byHand, order.Paths...), requests...)
	}
	result, err := undo.Run(c.ctx, c.Session, c.Session.Project.Start, order, approve)
	if err != nil {
		return "", err
	}
	const maxNames = 30
	return result.Text(maxNames), nil
}
