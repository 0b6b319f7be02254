package django

import (
	"slices"
	"strings"

	"chainguard/internal/check/orm/field"
	py "chainguard/internal/check/orm/pysource"
)

type kind int

const (
	unknown kind = iota
	nothing      // None, which says nothing about the other values of a variable
	aClass
	anInstance
	rows // a manager or a queryset
)

// A value is what an expression is known to be.
type value struct {
	kind kind

	// models has each model that it may be of.
	models []*model

	// through is the code that the rows have passed, which may have annotated them.
	through []py.Node

	// loose is set if they come from code that was not followed, and guessed if only a name suggests what they are.
	loose, guessed bool
}

func of(k kind, models []*model) value {
	if len(models) == 0 || slices.ContainsFunc(models, func(m *model) bool { return isAbstract(m.Class) }) {
		return value{}
	}
	return value{kind: k, models: models}
}

func related(models []*model, many bool) value {
	if many {
		return of(rows, models)
	}
	return of(anInstance, models)
}

func (v value) as(k kind) value {
	if len(v.models) > 0 {
		v.kind = k
	}
	return v
}

func (v value) loosened() value {
	v.loose = true
	return v
}

func (v value) passing(code py.Node) value {
	v.through = append(slices.Clip(v.through), code)
	return v
}

// either returns the value that covers all of them.
func either(values []value) (all value) {
	for _, v := range values {
		switch {
		case v.kind == nothing:
		case v.kind == unknown, all.kind != unknown && v.kind != all.kind:
			return value{}
		default:
			all = value{v.kind, union(all.models, v.models), union(all.through, v.through), all.loose || v.loose, all.guessed || v.guessed}
		}
	}
	return all
}

func union[T comparable](a, b []T) []T {
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(slices.Clip(a), item)
		}
	}
	return a
}

// A frame is the evaluation of one method for one receiver. The first frame is for the file being checked.
type frame struct {
	method py.Node
	self   value
	first  value // the first argument of a plain function, which is where a helper takes its rows
	values map[py.Node]value
	depth  int
}

// maxCalls is how many calls deep a result is followed.
const maxCalls = 4

func (r *reader) eval(n py.Node) value {
	v, known := r.frame.values[n]
	if !known && n.Exists() {
		r.frame.values[n] = value{} // what a circular definition finds
		v = r.compute(n)
		r.frame.values[n] = v
	}
	return v
}

func (r *reader) evalAll(nodes []py.Node, eval func(py.Node) value) value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = eval(n)
	}
	return either(values)
}

func (r *reader) compute(n py.Node) value {
	switch n.Kind() {
	case "none":
		return value{kind: nothing}
	case "parenthesized_expression", "await":
		return r.eval(n.At(n.Child(0)))
	case "conditional_expression":
		return r.evalAll([]py.Node{n.At(n.Child(0)), n.At(n.Child(2))}, r.eval)
	case "binary_operator", "boolean_operator":
		return r.evalAll([]py.Node{n.Get("left"), n.Get("right")}, r.eval)
	case "subscript":
		if v := r.eval(n.Get("value")); v.kind == rows && n.Field("subscript").Kind() == "slice" {
			return v
		} else if v.kind == rows {
			return v.as(anInstance)
		}
	case "identifier":
		if bindings, local := n.Bindings(); local {
			return r.evalAll(bindings, func(binding py.Node) value { return r.bound(n, binding) })
		}
		return r.defined(n.Locate())
	case "attribute":
		if v := r.defined(n.Locate()); v.kind != unknown {
			return v
		}
		return r.attribute(n)
	case "call":
		return r.call(n)
	}
	return value{}
}

func (r *reader) defined(target py.Target) value {
	if target.Kind() == "assignment" {
		return r.eval(assigned(target.Node)).passing(target.Node)
	}
	class := target.AsClass()
	if class == nil {
		class = r.contribClass(target)
	}
	return of(aClass, list(r.modelOf(class)))
}

// bound returns the value that one binding gives to a local name.
func (r *reader) bound(name, binding py.Node) value {
	if method, isSelf := py.SelfOf(binding); isSelf {
		return r.self(method, binding.Text() == "cls")
	}
	parent := binding.At(binding.Parent())
	switch {
	case binding.Kind() == "assignment":
		if v := r.eval(assigned(binding)); v.kind != unknown {
			return v
		}
		return r.typed(binding.Get("type"))
	case binding.Kind() == "augmented_assignment":
		return r.evalAll([]py.Node{binding.Get("left"), binding.Get("right")}, r.eval)
	case parent.Kind() == "parameters":
		return r.parameter(name.Text(), binding)
	case parent.Kind() == "for_statement", parent.Kind() == "for_in_clause":
		if v := r.eval(parent.Get("right")); v.kind == rows {
			return v.as(anInstance)
		}
	case parent.Kind() == "pattern_list" && parent.Child(0) == binding.Node:
		if call := parent.At(parent.Parent()).Get("right"); strings.HasSuffix(call.Name(), "_or_create") {
			return r.eval(call.Receiver()).as(anInstance)
		}
	case binding.Kind() != "identifier":
		return r.defined(name.Locate())
	}
	return value{}
}

func (r *reader) parameter(name string, binding py.Node) value {
	function := binding.Within("function_definition")
	if function == r.frame.method && r.frame.first.kind != unknown && binding.Parent().Child(0) == binding.Node {
		return r.frame.first
	}
	if v := r.typed(binding.Get("type")); v.kind != unknown {
		return v
	}
	if function.Owner() == nil {
		return r.passed(function, name, slices.Index(slices.Collect(function.Get("parameters").Parts()), binding))
	}
	if name == "queryset" {
		return r.administered(function.Owner()).as(rows).loosened()
	}
	return value{}
}

// passed returns what the calls in its own module give to a parameter of a private function.
func (r *reader) passed(function py.Node, name string, position int) value {
	callee := function.Field("name").Text()
	if !strings.HasPrefix(callee, "_") || function.Parent().Kind() != "module" {
		return value{}
	}
	var arguments []py.Node
	for use := range function.At(function.Parent()).Below("identifier") {
		if use.Text() != callee || use.Role() == "name" {
			continue
		}
		call := use.At(use.Parent())
		argument := call.Keyword(name)
		if !argument.Exists() {
			argument = call.At(call.Field("arguments").Child(position))
		}
		if use.Role() != "function" {
			return value{} // it is handed on, and called from elsewhere
		}
		arguments = append(arguments, argument)
	}
	return r.evalAll(arguments, r.eval).loosened()
}

// typed returns the value that an annotation promises: Model, QuerySet[Model] or type[Model], perhaps optional or quoted.
func (r *reader) typed(annotation py.Node) value {
	names := strings.FieldsFunc(annotation.Text(), func(c rune) bool { return strings.ContainsRune("[]|,\"' \n", c) })
	names = slices.DeleteFunc(names, func(name string) bool { return name == "None" || name == "Optional" })
	if len(names) == 0 || len(names) > 2 {
		return value{}
	}
	class := r.defined(annotation.Global(names[len(names)-1]))
	switch {
	case class.kind != aClass:
	case len(names) == 1:
		return class.as(anInstance)
	case strings.HasSuffix(names[0], "QuerySet"), strings.HasSuffix(names[0], "Manager"):
		return class.as(rows).loosened()
	}
	return value{}
}

func (r *reader) self(method py.Node, isClass bool) value {
	if method == r.frame.method && r.frame.self.kind != unknown {
		if isClass {
			return r.frame.self.as(aClass)
		}
		return r.frame.self
	}
	class := method.Owner()
	switch m := r.modelOf(class); {
	case m != nil && !isClass:
		return of(anInstance, list(m))
	case m != nil && !class.IsExtended(r.catalogue().sources):
		return of(aClass, list(m))
	case m == nil && r.isManager(class) && !class.IsExtended(r.Search(".py", "Manager", "QuerySet")):
		users := r.declared(func(d declaration) bool { return strings.Contains(d.source.Text, class.Name) })
		return of(rows, slices.DeleteFunc(users, func(m *model) bool { return !slices.Contains(m.managers, class) })).loosened()
	}
	return value{}
}

// administered returns the model for which a class is registered with the admin site.
func (r *reader) administered(class *py.Class) value {
	if class == nil {
		return value{}
	}
	for _, decorator := range class.Decorators() {
		if decorator.Get("function").Locate().From("django") == "register" {
			models := slices.DeleteFunc(slices.Collect(decorator.Arguments()), func(n py.Node) bool {
				return n.Kind() == "keyword_argument"
			})
			return r.evalAll(models, r.eval)
		}
	}
	return value{}
}

// classOfSelf returns the class around n, if n is its self or cls, or super().
func classOfSelf(n py.Node) *py.Class {
	if !field.Among(n.Text(), "self cls") && (n.Kind() != "call" || n.Field("function").Text() != "super") {
		return nil
	}
	return n.Within("class_definition").AsClass()
}

func (r *reader) attribute(n py.Node) value {
	name := n.Name()
	object := n.Get("object")
	switch owner := r.eval(object); {
	case owner.kind == rows && name == "model":
		return of(aClass, owner.models)
	case owner.kind == aClass, owner.kind == anInstance:
		values := make([]value, len(owner.models))
		for i, m := range owner.models {
			values[i] = r.member(owner, m, name)
		}
		return either(values)
	case name == "user" && object.Name() == "request":
		return of(anInstance, r.users())
	}
	if class := classOfSelf(object); class != nil {
		if v := r.stored(class, name); v.kind != unknown {
			return v
		}
	}
	return r.byAccessor(n)
}

func (r *reader) member(owner value, m *model, name string) value {
	member := m.Member(name)
	switch f := m.fields[name]; {
	case name == "__class__":
		return value{}
	case owner.kind == aClass:
		if field.Among(name, "objects _default_manager _base_manager") || (assigned(member).Kind() == "call" && r.isManagerCall(member)) {
			return of(rows, list(m))
		}
	case f != nil:
		if f.isRelation() {
			return related(r.targets(m, f), f.isMany())
		}
	case member.Kind() == "function_definition":
		return r.result(member, owner)
	case !member.Exists() || !assigned(member).Exists(): // an annotation alone only describes a relation
		v, _ := r.reverseOf(m, name, true)
		return v
	}
	return value{}
}

func (r *reader) isManagerCall(member py.Node) bool {
	call := assigned(member)
	class := call.Get("function").Locate()
	return call.Name() == "as_manager" || call.Name() == "from_queryset" || class.From("django") == "Manager" ||
		(class.AsClass() != nil && slices.Contains([]string{"Manager", "BaseManager"}, r.fieldOf(call).kind))
}

// stored returns what a class that is not a model keeps in an attribute.
func (r *reader) stored(class *py.Class, name string) value {
	var values []value
	for _, ancestor := range r.lineage(class).Classes {
		if member := ancestor.Own(name); member.Kind() == "function_definition" {
			return r.result(member, value{})
		} else if member.Kind() == "assignment" && ancestor == class && !class.IsExtended(r.Search(".py", class.Name)) {
			values = append(values, r.eval(assigned(member)).loosened())
		}
		for assignment := range ancestor.Below("assignment") {
			if left := assignment.Get("left"); left.Kind() == "attribute" && left.Name() == name && classOfSelf(left.Get("object")) != nil {
				values = append(values, r.eval(assigned(assignment)).loosened())
			}
		}
	}
	return either(values)
}

// byAccessor recognises the rows of a relation by its name alone, as in anything.book_set.
func (r *reader) byAccessor(n py.Node) value {
	if n.Parent().Kind() != "attribute" || n.Role() != "object" {
		return value{}
	}
	isDefault := strings.HasSuffix(n.Name(), "_set")
	if !isDefault && !field.Among(n.At(n.Parent()).Name(), "filter exclude order_by values_list select_related prefetch_related annotate") {
		return value{}
	}
	var values []value
	for _, relation := range r.reverses(n.Name(), true) {
		values = append(values, related(list(relation.from), relation.many))
	}
	for _, m := range r.declared(func(d declaration) bool { return !isDefault && field.HasWord(d.source.Text, n.Name()) }) {
		if member := m.Member(n.Name()); assigned(member).Exists() {
			values = append(values, r.member(value{kind: anInstance, models: list(m)}, m, n.Name()))
		}
	}
	v := either(values)
	v.guessed = !isDefault
	return v
}

const (
	keepsRows = "all filter exclude order_by values values_list annotate alias only defer select_related prefetch_related distinct " +
		"reverse none using select_for_update union intersection difference extra get_queryset db_manager iterator select_subclasses"
	yieldsRow = "get aget create acreate first afirst last alast latest earliest"
)

func (r *reader) call(n py.Node) value {
	callee := n.Get("function")
	switch target := callee.Locate(); {
	case target.From("django") == "get_user_model":
		return of(aClass, r.users())
	case target.From("django") == "get_object_or_404":
		return r.eval(n.First()).as(anInstance)
	case target.Kind() == "function_definition":
		return r.result(target.Node, value{}, r.eval(n.First()))
	case callee.Text() == "super":
		if v := r.self(n.Within("function_definition"), false); v.kind == rows {
			return v
		}
		return value{}
	}
	receiver := r.eval(n.Receiver())
	if receiver.kind == rows {
		return r.rowsMethod(receiver, n)
	}
	if len(receiver.models) == 1 && receiver.models[0].Member(n.Name()).Kind() == "function_definition" {
		return r.result(receiver.models[0].Member(n.Name()), receiver)
	}
	if class := classOfSelf(n.Receiver()); class != nil && receiver.kind == unknown {
		return r.ownMethod(class, n)
	}
	if class := r.eval(callee); class.kind == aClass {
		return class.as(anInstance)
	}
	return value{}
}

func (r *reader) rowsMethod(receiver value, call py.Node) value {
	switch name := call.Name(); {
	case field.Among(name, keepsRows):
		return receiver
	case field.Among(name, yieldsRow):
		return receiver.as(anInstance)
	}
	values := make([]value, len(receiver.models))
	for i, m := range receiver.models {
		values[i] = r.result(r.managerMethod(m, call.Name()), receiver)
	}
	return either(values)
}

// ownMethod returns the result of a call on self or super() in a view, or in another class that is not a model.
func (r *reader) ownMethod(class *py.Class, call py.Node) value {
	if method := r.lineage(class).Member(call.Name()); method.Kind() == "function_definition" && call.Receiver().Kind() != "call" {
		return r.result(method, value{}).loosened()
	}
	subject := r.administered(class)
	for _, name := range []string{"model", "queryset"} {
		if member := class.Own(name); member.Exists() {
			subject = r.eval(assigned(member))
		}
	}
	switch call.Name() {
	case "get_queryset":
		return subject.as(rows).loosened()
	case "get_object":
		return subject.as(anInstance)
	}
	return value{}
}

// result returns what a function returns when it is called on self.
func (r *reader) result(function py.Node, self value, first ...value) value {
	if function.Kind() != "function_definition" || r.frame.depth >= maxCalls {
		return value{}
	}
	if slices.ContainsFunc(function.Decorators(), func(d py.Node) bool {
		return !field.Among(d.Name(), "property cached_property classmethod staticmethod atomic override")
	}) {
		return value{}
	}
	outer := r.frame
	r.frame = frame{method: function, self: self, first: either(first), values: map[py.Node]value{}, depth: outer.depth + 1}
	defer func() { r.frame = outer }()
	if v := r.evalAll(function.Returns(), r.eval); v.kind != unknown {
		return v.passing(function)
	}
	return r.typed(function.Get("return_type"))
}
