package consent

import (
	"strings"

	"chainguard/internal/kanban"
	"chainguard/internal/kanban/tie"
	"chainguard/internal/session"
	"chainguard/internal/trust"
)

// Move is the parameters of the kanban_move tool.
type Move struct {
	CardID   string `json:"card_id" need:"true"`
	ToColumn string `json:"to_column" need:"true"`
}

// forBoardCommand is given what follows `chainguard board`.
func forBoardCommand(s *session.Session, operands []string) []trust.Request {
	if len(operands) < 3 || operands[0] != "move" {
		return nil
	}
	return tie.MoveRequests(s, kanban.Nearest(s.Project), operands[1], strings.Join(operands[2:], " "))
}
