package consent

import (
	"strings"

	"chainguard/internal/database/target"
	"chainguard/internal/session"
	"chainguard/internal/trust"
)

// forDatabase returns what `chainguard db` needs for the given operands.
func forDatabase(s *session.Session, operands []string, fromEnv bool) []trust.Request {
	if len(operands) == 0 || operands[0] == "forget" {
		return nil
	}
	choice := target.Choice{FromEnv: fromEnv}
	if operands[0] == "connect" {
		choice.Database = strings.Join(operands[1:], "")
	}
	return trust.Missing(s, nil, choice.Requests(s.Project))
}
