package permissions

import (
	"strings"

	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/kanban"
	"chainguard/internal/tools/kanban/cardtask"
)

// Move is the parameters of the kanban_move tool.
type Move struct {
	CardID   string `json:"card_id" need:"true"`
	ToColumn string `json:"to_column" need:"true"`
}

// forBoardCommand is given what follows `chainguard board`.
func forBoardCommand(s *session.Session, operands []string) []approval.Request {
	if len(operands) < 3 || operands[0] != "move" {
		return nil
	}
	return cardtask.MoveRequests(s, kanban.Nearest(s.Project), operands[1], strings.Join(operands[2:], " "))
}
