package csharp

import (
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/csharp/assembly"
)

// Step resolves calls, whose results may be generic, and the steps that are specific to C#.
func (r *rules) Step(scope *code.Def, e *code.Expr) (resolve.Answer, bool) {
	if r.file == nil {
		r.file = scope.File
		r.build = buildFor(r.Project, scope.File.Path)
	}
	if e.Op != code.OpCall && e.Op != code.OpOwn {
		return resolve.Answer{}, false
	}
	operand := r.Eval(scope, e.X)
	if !operand.Known() {
		return resolve.Answer{}, true
	}
	if e.Op == code.OpCall && e.X.Op == code.OpMember {
		// If none of the type's own overloads fits the arguments, an extension method is called instead.
		if receiver := r.Eval(scope, e.X.X); receiver.Instance {
			if extensions := r.extensions(scope, receiver, e.X.Name); len(extensions) > 0 {
				operand.Overloads = append(slices.Clip(operand.Overloads), extensions...)
				operand.Args = nil
			}
		}
	}
	value := r.apply(e, operand)
	value.Uncertain = value.Uncertain || operand.Uncertain
	return resolve.Answer{Value: value}, true
}

func (r *rules) apply(e *code.Expr, operand resolve.Value) resolve.Value {
	def := operand.Def
	switch {
	case e.Op == code.OpCall && def.Kind.IsCallable():
		return r.declaredType(append([]*code.Def{def}, operand.Overloads...), operand.Args)
	case e.Tag == stepNullable && !def.Has(assembly.ValueType):
		return operand
	case e.Tag == stepBase:
		if f := r.hierarchyOf(def); !f.open && len(f.ancestors) > len(f.parts) {
			return resolve.Value{Def: f.ancestors[len(f.parts)], Uncertain: f.uncertain}.AsInstance()
		}
	case len(operand.Args) != 1 || !isCompiled(def):
	case e.Tag == stepAwait && (def.Name == "Task" || def.Name == "ValueTask"),
		e.Tag == stepElement && (def.Name == "Array" || strings.HasPrefix(def.Parent.Name, "System.Collections")):
		return operand.Args[0]
	}
	return resolve.Value{}
}

// bound returns the answer for a name that all of defs define, as members of the receiver if there is one.
func (r *rules) bound(defs []*code.Def, receiver resolve.Value) resolve.Answer {
	if len(defs) == 0 {
		return resolve.Answer{}
	}
	var arguments []resolve.Value
	if receiver.Known() && !slices.ContainsFunc(defs, func(def *code.Def) bool { return def.Parent != receiver.Def }) {
		arguments = receiver.Args
	}
	answer := resolve.Answer{Verdict: resolve.Found}
	all := func(test func(*code.Def) bool) bool { return len(code.Filter(defs, test)) == len(defs) }
	switch {
	case all(func(def *code.Def) bool { return def.Kind.IsCallable() }):
		answer.Value = resolve.Value{Def: defs[0], Overloads: defs[1:], Args: arguments}
	case all(isType) && (len(defs) == 1 || all(func(def *code.Def) bool { return slices.Contains(r.partsOf(defs[0]), def) })):
		answer.Value.Def = defs[0]
	case all(func(def *code.Def) bool { return def.Kind == code.Field || def.Kind == code.Parameter }):
		answer.Value = r.declaredType(defs, arguments)
	}
	return answer
}

// declaredType is an instance of the type that all of defs declare, given the
// type arguments of their owner.
func (r *rules) declaredType(defs []*code.Def, arguments []resolve.Value) (agreed resolve.Value) {
	for i, def := range defs {
		value := r.instantiate(def, def.Type, arguments)
		switch {
		case !value.Known() || (i > 0 && value.Def != agreed.Def):
			return resolve.Value{}
		case i > 0 && !slices.EqualFunc(value.Args, agreed.Args, isSamePlainType):
			value.Args = nil
		}
		value.Uncertain = value.Uncertain || agreed.Uncertain
		agreed = value
	}
	return agreed
}

// isSamePlainType reports whether a and b are the same type, without type arguments.
func isSamePlainType(a, b resolve.Value) bool { return a.Def == b.Def && len(a.Args)+len(b.Args) == 0 }

func (r *rules) instantiate(member *code.Def, e *code.Expr, arguments []resolve.Value) resolve.Value {
	if e == nil {
		return resolve.Value{}
	}
	switch position, isParameter := parameterPosition(member, e); {
	case isParameter && position < len(arguments):
		return arguments[position]
	case e.Op == code.OpApply:
		value := r.instantiate(member, e.X, nil)
		for _, argument := range e.Args {
			value.Args = append(slices.Clip(value.Args), r.instantiate(member, argument, arguments))
		}
		return value
	case e.Op == code.OpOwn:
		if value := r.instantiate(member, e.X, arguments); value.Known() {
			return r.apply(e, value)
		}
		return resolve.Value{}
	}
	return r.Eval(member, e).AsInstance()
}

// parameterPosition reports whether e names a type parameter of the member's owner.
func parameterPosition(member *code.Def, e *code.Expr) (int, bool) {
	if e.Op != code.OpName || len(member.Lookup(e.Name)) > 0 {
		return 0, false
	}
	if isCompiled(member) {
		position, err := strconv.Atoi(e.Name)
		return position, err == nil
	}
	for _, def := range member.Parent.Lookup(e.Name) {
		if def.Kind == code.TypeParam {
			return assembly.Number(def), true
		}
	}
	return 0, false
}
