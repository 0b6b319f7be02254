package enforce

import (
	"context"
	"strings"

	"chainguard/internal/enforce/schemagate"
)

// checkSchema is the schema gate: it refuses a change to the database schema until the agent has seen the real one.
func checkSchema(_ context.Context, p *PendingCall) (Verdict, error) {
	callText := func() string {
		texts := []string{p.Call.Content.String(), p.Call.Command}
		for _, replacement := range p.Call.Replacements {
			texts = append(texts, replacement.New.String(), replacement.Old.String())
		}
		return strings.Join(texts, "\n") + "\n"
	}
	return Verdict{Refusal: schemagate.Refusal(p.Session, p.Writes, callText)}, nil
}
