package golang

import (
	"slices"
	"strconv"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

// maxUnderlyingSteps stops a cycle of types that are defined in terms of each other.
const maxUnderlyingSteps = 16

// Step resolves composite types, and calls of values that have a function type.
func (r *rules) Step(scope *code.Def, e *code.Expr) (resolve.Answer, bool) {
	if r.home == nil {
		r.home = scope.File
	}
	switch {
	case e.Op == code.OpOwn && e.X == nil:
		value := resolve.Value{Def: r.predefinedType(e.Name)}
		for _, part := range e.Args {
			value.Args = append(value.Args, r.Eval(scope, part).AsInstance())
		}
		return resolve.Answer{Value: value}, true
	case e.Op == code.OpOwn:
		return resolve.Answer{Value: r.part(r.Eval(scope, e.X), e)}, true
	case e.Op == code.OpCall && r.Eval(scope, e.X).Instance:
		return resolve.Answer{Value: r.partOf(r.Eval(scope, e.X), 0, funcType)}, true
	}
	return resolve.Answer{}, false
}

func (r *rules) part(whole resolve.Value, e *code.Expr) resolve.Value {
	switch {
	case e.Name == resultStep:
		position, _ := strconv.Atoi(e.Tag)
		return r.partOf(whole, position, tupleType)
	case e.Name == keyStep:
		return r.partOf(whole, 0, mapType, chanType)
	case !whole.Instance:
		return whole // a generic function or type with its arguments
	}
	return r.partOf(whole, 1, sliceType, mapType, chanType)
}

// partOf returns a component type of the type that underlies whole, if that is one of the given kinds of composite.
func (r *rules) partOf(whole resolve.Value, position int, shapes ...string) resolve.Value {
	under := r.underlying(whole)
	if !under.Known() || !slices.Contains(shapes, under.Def.Name) || position >= len(under.Args) {
		return resolve.Value{}
	}
	part := under.Args[position]
	part.Uncertain = part.Uncertain || whole.Uncertain
	return part
}

func (r *rules) underlying(value resolve.Value) resolve.Value {
	for range maxUnderlyingSteps {
		if !value.Known() || value.Def.Value == nil {
			return value
		}
		value = r.Eval(value.Def, value.Def.Value)
	}
	return resolve.Value{}
}

// selectFrom looks for a field or method, then through embedded types, shallowest first.
func (r *rules) selectFrom(def *code.Def, name string) resolve.Answer {
	// A promoted member is in none of the files of the outer type's package, so they are all read only as a last resort.
	if answer := r.selectWith(def, name, false); answer.Verdict != resolve.Missing {
		return answer
	}
	return r.selectWith(def, name, true)
}

func (r *rules) selectWith(def *code.Def, name string, thorough bool) resolve.Answer {
	answer := resolve.Answer{Verdict: resolve.Missing, Searched: []*code.Def{def}}
	unknown := func() resolve.Answer { return resolve.Answer{} }
	for queue, i := []*code.Def{def}, 0; i < len(queue) && answer.Verdict != resolve.Found; i++ {
		named := queue[i]
		under := r.underlying(resolve.Value{Def: named}).Def
		if under == nil || !under.Kind.IsType() {
			answer = answer.Or(unknown).Or(func() resolve.Answer { return r.method(named, name, thorough) })
			continue
		}
		answer = answer.Or(func() resolve.Answer { return r.Own(under, name, resolve.Any) }).
			Or(func() resolve.Answer { return r.method(named, name, thorough) })
		for _, base := range under.Bases {
			if embedded := r.Eval(under, base).Def; embedded == nil {
				answer = answer.Or(unknown)
			} else if !slices.Contains(queue, embedded) {
				queue = append(queue, embedded)
			}
		}
	}
	return answer
}

// method looks for a method declared on def in any file of its package.
func (r *rules) method(def *code.Def, name string, thorough bool) resolve.Answer {
	if def.File == nil || (def.Parent != def.File.Root && def.File.Path != "") {
		return resolve.Answer{Verdict: resolve.Missing}
	}
	if def.File.Path == "" || def.Kind == code.Interface {
		return resolve.Answer{Verdict: resolve.Missing, Uncertain: def.File.Path == ""}
	}
	pkg := r.packageOf(def.File)
	var searched []*code.Def
	methodsOf := func(receiver string) func(*code.Def) []*code.Def {
		return func(scope *code.Def) (methods []*code.Def) {
			for _, extension := range scope.Extensions(receiver) {
				searched = append(searched, extension)
				methods = append(methods, code.Filter(extension.Lookup(name), isMethod)...)
			}
			return methods
		}
	}
	methods := methodsOf(def.Name)(def.Parent)
	if len(methods) == 0 {
		methods = r.gather(pkg, name, thorough, methodsOf(def.Name))
	}
	if len(methods) == 0 {
		for _, alias := range r.aliasesIn(pkg) {
			if r.Bound([]*code.Def{alias}).Value.Def == def {
				methods = append(methods, r.gather(pkg, name, thorough, methodsOf(alias.Name))...)
			}
		}
	}
	if len(methods) > 0 {
		return r.Bound(methods)
	}
	if !thorough {
		return resolve.Answer{Verdict: resolve.Missing}
	}
	return r.absentFrom(pkg, name, searched)
}

func isMethod(def *code.Def) bool { return def.Kind == code.Method }
