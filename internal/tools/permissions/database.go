package permissions

import (
	"strings"

	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/database/target"
)

// forDatabase returns what `chainguard db` needs for the given operands.
func forDatabase(s *session.Session, operands []string, fromEnv bool) []approval.Request {
	if len(operands) == 0 || operands[0] == "forget" {
		return nil
	}
	choice := target.Choice{FromEnv: fromEnv}
	if operands[0] == "connect" {
		choice.Database = strings.Join(operands[1:], "")
	}
	return approval.Missing(s, nil, choice.Requests(s.Project))
}
