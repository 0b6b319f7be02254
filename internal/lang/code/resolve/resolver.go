package resolve

import (
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
)

// maxDepth ends a chain of lookups that loops, and maxSteps one
// that also branches.
const (
	maxDepth = 96
	maxSteps = 50_000
)

// A Resolver answers lookups for one state of the project.
type Resolver struct {
	*index.Project
	rules        Rules
	answers      map[*code.Expr]Answer
	depth, steps int
}

// New returns a resolver with nothing remembered.
func New(project *index.Project, language *Language) *Resolver {
	r := &Resolver{Project: project, answers: map[*code.Expr]Answer{}}
	r.rules = language.Rules(r)
	return r
}

// Rules returns the language's rules.
func (r *Resolver) Rules() Rules { return r.rules }

// Judge answers a reference.
func (r *Resolver) Judge(ref code.Ref) Answer {
	r.steps = 0
	answer := r.Resolve(ref.Scope, ref.Expr)
	if answer.Verdict == Missing && (ref.Guarded || ref.Scope.File.Broken) {
		return Answer{}
	}
	return answer
}

// Resolve answers the last step of e, which appears in scope. Answers are
// remembered by e's address, so an Expr must not be shared between scopes.
func (r *Resolver) Resolve(scope *code.Def, e *code.Expr) Answer {
	if r.steps++; e == nil || r.depth > maxDepth || r.steps > maxSteps {
		return Answer{}
	}
	answer, known := r.answers[e]
	if !known {
		r.answers[e] = Answer{} // what a circular definition will find
		r.depth++
		answer = r.step(scope, e)
		r.depth--
		r.answers[e] = answer
	}
	return answer
}

// Eval returns what e refers to.
func (r *Resolver) Eval(scope *code.Def, e *code.Expr) Value { return r.Resolve(scope, e).Value }

func (r *Resolver) step(scope *code.Def, e *code.Expr) Answer {
	if own, ok := r.rules.(StepRules); ok {
		if answer, handled := own.Step(scope, e); handled {
			return answer
		}
	}
	switch e.Op {
	case code.OpName:
		return r.rules.Name(scope, e)
	case code.OpModule:
		return r.rules.Module(scope, e)
	case code.OpSelf:
		return Answer{Value: r.Self(scope)}
	}
	operand := r.Eval(scope, e.X)
	if !operand.Known() {
		return Answer{}
	}
	if e.Op != code.OpMember {
		return Answer{Value: r.derive(scope, operand, e)}
	}
	answer := r.rules.Member(scope, operand, e)
	answer.Uncertain = answer.Uncertain || operand.Uncertain
	answer.Value.Uncertain = answer.Value.Uncertain || operand.Uncertain
	return answer
}

func (r *Resolver) derive(scope *code.Def, operand Value, e *code.Expr) Value {
	switch e.Op {
	case code.OpCall:
		return r.Result(operand)
	case code.OpNew:
		return construct(operand)
	case code.OpTyped:
		return operand.AsInstance()
	case code.OpApply:
		operand.Args = nil
		for _, arg := range e.Args {
			operand.Args = append(operand.Args, r.Eval(scope, arg).AsInstance())
		}
		return operand
	}
	return Value{}
}

func construct(class Value) Value {
	if class.Instance {
		return Value{}
	}
	instance := class.AsInstance()
	instance.Exact = instance.Known()
	return instance
}

// Self is the instance of the type around scope, or of the Type of an extension.
func (r *Resolver) Self(scope *code.Def) Value {
	owner := scope.Enclosing(func(kind code.Kind) bool { return kind.IsType() || kind == code.Extension })
	if owner != nil && owner.Kind == code.Extension {
		return r.Eval(owner, owner.Type).AsInstance()
	}
	return Value{Def: owner}.AsInstance()
}

// Result is the value of a call: an instance of a class, or of the return type
// that all overloads declare.
func (r *Resolver) Result(callee Value) Value {
	if !callee.Known() || !callee.Def.Kind.IsCallable() {
		return construct(callee)
	}
	result := r.Eval(callee.Def, callee.Def.Type).AsInstance()
	for _, overload := range callee.Overloads {
		result = unify(result, r.Eval(overload, overload.Type).AsInstance())
	}
	result.Uncertain = result.Uncertain || callee.Uncertain
	return result
}

// Bound answers a name that defs all bind. Its value is known only if they agree.
func (r *Resolver) Bound(defs []*code.Def) Answer {
	value := r.valueOf(defs[0])
	for _, def := range defs[1:] {
		if !value.Known() {
			break
		}
		value = unify(value, r.valueOf(def))
	}
	return Answer{Verdict: Found, Value: value, Def: defs[0]}
}

func (r *Resolver) valueOf(def *code.Def) Value {
	scope := def.Parent
	if def.Origin != nil {
		scope = def.Origin
	}
	switch {
	case def.Has(code.Opaque) || def.Kind == code.TypeParam:
		return Value{}
	case def.Kind.IsContainer() || def.Kind.IsCallable():
		return Value{Def: def}
	case def.Type != nil:
		return r.Eval(scope, def.Type).AsInstance()
	}
	return r.Eval(scope, def.Value)
}

func unify(a, b Value) Value {
	a.Exact = a.Exact && b.Exact
	a.Uncertain = a.Uncertain || b.Uncertain
	switch {
	case !a.Known() || !b.Known() || a.Instance != b.Instance:
		return Value{}
	case a.Def.Kind.IsCallable() && b.Def.Kind.IsCallable():
		a.Overloads = append(append([]*code.Def{b.Def}, a.Overloads...), b.Overloads...)
	case a.Def != b.Def:
		return Value{}
	}
	for i, arg := range a.Args {
		if i >= len(b.Args) || arg.Def != b.Args[i].Def {
			a.Args = nil
		}
	}
	return a
}
