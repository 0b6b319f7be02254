package javascript

import (
	"path/filepath"
	"slices"
	"strconv"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/languages"
)

type rules struct {
	*resolve.Resolver
	library   *library
	manifests *manifest.Reader

	// home is the folder of the file being checked. It determines the dependencies.
	home string

	// undefined is "this" at the top of an ES module.
	undefined *code.Def

	retagged map[spaced]*code.Expr
	surfaces map[side]*surface
	modules  map[request]resolve.Answer
	requests map[*code.Def]request // the request that resolved to each installed package
	ambients map[string][]*code.Def
	visiting map[exportKey]bool
}

type spaced struct {
	expr  *code.Expr
	space string
}

func newRules(r *resolve.Resolver) resolve.Rules {
	return &rules{
		Resolver: r, library: libraryFor(r.Project), manifests: manifest.For(r.Workspace),
		undefined: &code.Def{Kind: code.Variable, Name: "this"},
		retagged:  map[spaced]*code.Expr{}, surfaces: map[side]*surface{}, modules: map[request]resolve.Answer{},
		requests: map[*code.Def]request{}, ambients: map[string][]*code.Def{}, visiting: map[exportKey]bool{},
	}
}

func known(value resolve.Value) resolve.Answer { return resolve.Answer{Value: value} }

func (r *rules) Step(scope *code.Def, e *code.Expr) (resolve.Answer, bool) {
	if r.home == "" {
		r.home = filepath.Dir(scope.File.Path) // the first step is always in the file being checked
	}
	switch e.Op {
	case code.OpSelf:
		return known(r.this(scope, e.Tag)), true
	case code.OpTyped:
		return known(r.typed(scope, e.X)), true
	case code.OpCall:
		return known(r.result(r.unwrapModule(r.Eval(scope, e.X), spaceValue))), true
	case code.OpNew:
		return known(r.construct(r.unwrapModule(r.Eval(scope, e.X), spaceValue))), true
	case code.OpApply:
		generic := r.Eval(scope, e.X)
		if generic.Known() && isBuiltin(generic.Def) && len(e.Args) == 1 {
			generic.Args = []resolve.Value{r.typed(scope, e.Args[0])}
		}
		return known(generic), true
	case code.OpOwn:
		return known(r.ownStep(scope, e)), true
	}
	return resolve.Answer{}, false
}

func (r *rules) ownStep(scope *code.Def, e *code.Expr) resolve.Value {
	switch e.Tag {
	case stepBuiltin:
		return resolve.Value{Def: r.library.typeNamed(e.Name), Instance: true, Exact: true}
	case stepObject:
		for ; scope != nil; scope = scope.Parent {
			if scope.Has(flagObject) && isLexical(scope) && strconv.Itoa(scope.Line) == e.Name {
				return resolve.Value{Def: scope, Uncertain: true}
			}
		}
		return resolve.Value{}
	case stepNameless:
		if position, _ := strconv.Atoi(e.Name); position < len(namelessIn(scope)) {
			return resolve.Value{Def: namelessIn(scope)[position]}
		}
		return resolve.Value{}
	}
	operand := r.Eval(scope, e.X)
	if !operand.Known() {
		return operand
	}
	switch name := operand.Def.Name; e.Tag {
	case stepTypeOf:
		operand.Exact = true
		return operand
	case stepSuper:
		return r.super(operand)
	case stepPrototype:
		instance := r.construct(operand)
		instance.Exact = false
		return instance
	case stepAwait:
		if name == "Promise" || r.lookIn(r.surfaceOf(operand), "then", spaceValue).Verdict != resolve.Missing {
			return argumentOf(operand)
		}
		return operand
	case stepElement:
		if name == "Array" || name == "ReadonlyArray" {
			return argumentOf(operand)
		}
	}
	return resolve.Value{}
}

func argumentOf(generic resolve.Value) resolve.Value {
	if len(generic.Args) != 1 {
		return resolve.Value{}
	}
	argument := generic.Args[0]
	argument.Uncertain = argument.Uncertain || generic.Uncertain
	return argument
}

func (r *rules) this(scope *code.Def, tag string) resolve.Value {
	root := scope.File.Root
	switch {
	case tag == tagStatic:
		return resolve.Value{Def: r.Self(scope).Def}
	case tag != tagTopLevel:
		return r.Self(scope)
	case root.Has(flagESM):
		return resolve.Value{Def: r.undefined}
	}
	return resolve.Value{}
}

func (r *rules) super(self resolve.Value) resolve.Value {
	if len(self.Def.Bases) != 1 {
		return resolve.Value{}
	}
	base := r.unwrapModule(r.Eval(self.Def.Parent, self.Def.Bases[0]), spaceValue)
	if self.Instance {
		return r.construct(base)
	}
	return base
}

// typed returns a value of the type e. If e already evaluates to a value, it is a
// primitive or came from "typeof", which marks it Exact.
func (r *rules) typed(scope *code.Def, e *code.Expr) resolve.Value {
	value := r.unwrapModule(r.Eval(scope, e), spaceType)
	switch {
	case !value.Known() || (value.Def.Kind == code.Enum && !value.Exact):
		return resolve.Value{}
	case value.Instance || value.Exact:
		value.Exact = false
		return value
	}
	return value.AsInstance()
}

// result returns the type that a callee returns, if all its signatures agree.
func (r *rules) result(callee resolve.Value) resolve.Value {
	if callee.Instance {
		callee = r.signatures(callee, callSignature)
	}
	if !callee.Known() || !callee.Def.Kind.IsCallable() {
		return resolve.Value{}
	}
	result := r.typed(callee.Def, callee.Def.Type)
	for _, overload := range callee.Overloads {
		if !result.Known() {
			break
		}
		result = agree(result, r.typed(overload, overload.Type))
	}
	result.Uncertain = result.Uncertain || callee.Uncertain
	return result
}

func (r *rules) signatures(value resolve.Value, name string) resolve.Value {
	found := r.lookIn(r.surfaceOf(value), name, spaceValue).Value
	found.Uncertain = value.Uncertain
	return found
}

func (r *rules) construct(class resolve.Value) resolve.Value {
	switch {
	case !class.Known():
		return class
	case class.Instance:
		instance := r.result(r.signatures(class, constructSignature))
		instance.Exact = instance.Instance && class.Exact
		return instance
	case class.Def.Kind == code.Class:
		return resolve.Value{Def: class.Def, Instance: true, Exact: true, Uncertain: class.Uncertain}
	case class.Def.Has(flagConstructs) && !class.Def.Has(flagReturns) && len(class.Overloads) == 0:
		return resolve.Value{Def: class.Def, Instance: true, Exact: true, Uncertain: true}
	}
	return resolve.Value{}
}

// inhabits reports whether a definition declares its name in the given declaration space.
func inhabits(def *code.Def, space string) bool {
	switch {
	case space == spaceAny || def.Kind == code.Import || def.Kind == code.Enum:
		return true
	case def.Kind == code.Class:
		return space != spaceNamespace
	case def.Kind == code.Interface || def.Kind == code.Alias || def.Kind == code.TypeParam:
		return space == spaceType
	case isNamespace(def):
		return space != spaceType
	}
	return space == spaceValue
}

func isNamespace(def *code.Def) bool { return def.Kind == code.Namespace && !def.Has(flagObject) }

// bound returns the answer for a name that all of defs define. Its value is known only if they agree.
func (r *rules) bound(defs []*code.Def, space string) resolve.Answer {
	if space == spaceAny {
		return resolve.Answer{Verdict: resolve.Found}
	}
	defs = code.Filter(defs, func(def *code.Def) bool { return !def.Has(flagUnset) })
	// A namespace only adds to the function, class or variable that it shares a name with.
	if primary := code.Filter(defs, func(def *code.Def) bool { return !isNamespace(def) }); len(primary) > 0 {
		defs = primary
	}
	var value resolve.Value
	for i, def := range defs {
		if i == 0 {
			value = r.valueOf(def, space)
		} else if value.Known() {
			value = agree(value, r.valueOf(def, space))
		}
	}
	return resolve.Answer{Verdict: resolve.Found, Value: value}
}

func (r *rules) valueOf(def *code.Def, space string) resolve.Value {
	scope := def.Parent
	if def.Origin != nil {
		scope = def.Origin
	}
	switch {
	case def.Has(code.Opaque) || def.Kind == code.TypeParam:
		return resolve.Value{}
	case def.Has(flagGetter):
		return r.typed(def, def.Type)
	case def.Kind.IsContainer() || def.Kind.IsCallable():
		return resolve.Value{Def: def}
	case def.Kind == code.Alias:
		return r.Eval(def, def.Value)
	case def.Kind == code.Import:
		return r.Eval(scope, r.retag(def.Value, space))
	case def.Type != nil:
		value := r.typed(scope, def.Type)
		// A declared variable such as Math is the only object of its type.
		value.Exact = value.Instance && def.Kind != code.Field && isDeclared(def)
		return value
	}
	return r.Eval(scope, def.Value)
}

// retag returns an import's target expression, restricted to one declaration space.
func (r *rules) retag(e *code.Expr, space string) *code.Expr {
	if e == nil || e.Tag == space || (e.Op != code.OpName && e.Op != code.OpMember) {
		return e
	}
	key := spaced{e, space}
	if r.retagged[key] == nil {
		r.retagged[key] = &code.Expr{Op: e.Op, Name: e.Name, X: e.X, Tag: space}
	}
	return r.retagged[key]
}

func agree(a, b resolve.Value) resolve.Value {
	a.Exact = a.Exact && b.Exact
	a.Uncertain = a.Uncertain || b.Uncertain
	switch {
	case !a.Known() || !b.Known() || a.Instance != b.Instance:
		return resolve.Value{}
	case a.Def.Kind.IsCallable() && b.Def.Kind.IsCallable() && !a.Instance:
		a.Overloads = slices.Concat(a.Overloads, []*code.Def{b.Def}, b.Overloads)
	case a.Def != b.Def && !areMerged(a.Def, b.Def):
		return resolve.Value{}
	}
	if len(a.Args) != len(b.Args) || (len(a.Args) > 0 && a.Args[0].Def != b.Args[0].Def) {
		a.Args = nil
	}
	return a
}

// areMerged reports whether TypeScript merges two declarations into one.
func areMerged(a, b *code.Def) bool {
	if a.Name == "" || a.Name != b.Name || a.Parent == nil || b.Parent == nil {
		return false
	}
	return a.Parent == b.Parent || (isBuiltinScope(a.Parent) && isBuiltinScope(b.Parent)) ||
		(a.Parent.Kind.IsContainer() && areMerged(a.Parent, b.Parent))
}

// isDeclared reports whether def is only a type declaration for code that is defined elsewhere.
func isDeclared(def *code.Def) bool { return isBuiltin(def) || isDeclaration(def.File.Path) }

// isPlainJS reports whether def is in a JavaScript file, where objects can gain members anywhere.
func isPlainJS(def *code.Def) bool { return !isBuiltin(def) && !languages.IsTypeScript(def.File.Path) }
