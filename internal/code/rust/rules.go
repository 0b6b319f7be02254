package rust

import (
	"chainguard/internal/code"
	"chainguard/internal/code/resolve"
)

// rules judge nothing yet.
type rules struct{}

func newRules(*resolve.Resolver) resolve.Rules { return rules{} }

func (rules) Name(*code.Def, *code.Expr) resolve.Answer   { return resolve.Answer{} }
func (rules) Module(*code.Def, *code.Expr) resolve.Answer { return resolve.Answer{} }
func (rules) Member(*code.Def, resolve.Value, *code.Expr) resolve.Answer {
	return resolve.Answer{}
}
