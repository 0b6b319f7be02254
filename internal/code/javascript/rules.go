package javascript

import (
	"chainguard/internal/code"
	"chainguard/internal/code/resolve"
)

type rules struct{ *resolve.Resolver }

func newRules(r *resolve.Resolver) resolve.Rules { return &rules{r} }

func (r *rules) Name(scope *code.Def, e *code.Expr) resolve.Answer {
	if _, defs := declaring(scope, e.Name); len(defs) > 0 {
		return resolve.Answer{Verdict: resolve.Found}
	}
	return resolve.Answer{}
}

func (r *rules) Module(*code.Def, *code.Expr) resolve.Answer { return resolve.Answer{} }

func (r *rules) Member(*code.Def, resolve.Value, *code.Expr) resolve.Answer { return resolve.Answer{} }
