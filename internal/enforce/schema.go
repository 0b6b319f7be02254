package enforce

import (
	"context"
	"strings"

	"chainguard/internal/enforce/schemagate"
)

// checkSchema shows the agent the real tables when it changes the database schema or, if so configured, refuses until it has seen them.
func checkSchema(_ context.Context, p *PendingCall) (Verdict, error) {
	edit := func() schemagate.Edit {
		texts := []string{p.Call.Content.String(), p.Call.Command}
		var replaced []string
		for _, replacement := range p.Call.Replacements {
			texts = append(texts, replacement.New.String())
			replaced = append(replaced, replacement.Old.String())
		}
		return schemagate.Edit{Text: strings.Join(append(texts, replaced...), "\n") + "\n", Replaced: replaced}
	}
	notice, refusal := schemagate.BeforeWrites(p.Session, p.Agent, p.Writes, edit)
	return Verdict{Warning: notice, Refusal: refusal}, nil
}
