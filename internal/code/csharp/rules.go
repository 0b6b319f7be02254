package csharp

import (
	"chainguard/internal/code"
	"chainguard/internal/code/resolve"
)

type rules struct{ *resolve.Resolver }

func newRules(r *resolve.Resolver) resolve.Rules { return &rules{r} }

func (r *rules) Name(scope *code.Def, e *code.Expr) resolve.Answer {
	if answer := r.Lexical(scope, e.Name, resolve.Any); answer.Verdict == resolve.Found {
		return answer
	}
	return resolve.Answer{}
}

func (r *rules) Module(*code.Def, *code.Expr) resolve.Answer { return resolve.Answer{} }

func (r *rules) Member(*code.Def, resolve.Value, *code.Expr) resolve.Answer { return resolve.Answer{} }
