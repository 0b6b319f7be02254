package eloquent

import (
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check/orm/field"
	"chainguard/internal/lang/code/tree"
)

// A value is what an expression is known to be: an object of a class of the project, or a query.
type value struct {
	isQuery bool

	// class is the object's, or the query's model if it has one.
	class *class

	// table is the query's, or "" if it is unknown. joined are the tables that its relation adds.
	table  string
	joined []string

	// outer is the query of which this is a subquery.
	outer *value

	// through is the code that the query has passed.
	through []node

	// received is set if the query is a parameter, and guessed if only a method's name suggests what it is.
	received, guessed bool
}

func (r *reader) queryOf(model *class) value {
	if !model.isModel() {
		return value{}
	}
	return value{isQuery: true, class: model, table: r.tableOf(model)}
}

func (v value) passing(code node) value {
	v.through = append(slices.Clip(v.through), code)
	return v
}

// either returns what all the values agree on.
func either(values []value) (all value) {
	for i, v := range values {
		if i == 0 {
			all = v
			continue
		}
		if v.isQuery != all.isQuery || v.class != all.class || v.table != all.table || v.outer != all.outer {
			return value{}
		}
		all.joined = slices.Compact(slices.Sorted(slices.Values(slices.Concat(all.joined, v.joined))))
		for _, code := range v.through {
			if !slices.Contains(all.through, code) {
				all = all.passing(code)
			}
		}
		all.received, all.guessed = all.received || v.received, all.guessed || v.guessed
	}
	return all
}

// A frame is the evaluation of one method for one receiver. The first frame is for the file being checked.
type frame struct {
	method node
	self   *class
	given  []value
	values map[node]value
	depth  int
}

// maxCalls is how many calls deep a result is followed.
const maxCalls = 5

func (r *reader) eval(n node) value {
	v, known := r.frame.values[n]
	if !known && n.Exists() {
		r.frame.values[n] = value{} // what a circular definition finds
		v = r.compute(n)
		r.frame.values[n] = v
	}
	return v
}

func (r *reader) compute(n node) value {
	switch n.Kind() {
	case "parenthesized_expression", "clone_expression", "object_creation_expression", "optional_type":
		return r.eval(n.at(n.Child(0)))
	case "named_type":
		v := r.eval(n.at(n.Child(0)))
		if v.class != nil && !v.isQuery {
			return r.instanceOf(v.class)
		}
		return v
	case "relative_scope":
		return r.self(n)
	case "name", "qualified_name":
		if field.Among(n.Text(), "self static") {
			return r.self(n)
		}
		return value{class: r.classNamed(n.file.qualify(n.Text()))}
	case "variable_name":
		return r.variable(n)
	case "conditional_expression":
		return either([]value{r.eval(n.get("body")), r.eval(n.get("alternative"))})
	case "member_access_expression", "nullsafe_member_access_expression":
		if object := r.eval(n.get("object")); object.class != nil && !object.isQuery {
			return r.propertyOf(object.class, n.name())
		}
	}
	if n.isCall() {
		return r.call(n)
	}
	return value{}
}

func (r *reader) propertyOf(c *class, name string) value {
	if declaration, _ := c.property(name); declaration.Exists() {
		return r.eval(declaration.get("type"))
	}
	if relation := c.method(name); c.isModel() && words.ContainsAny(relation.Text(), "belongsTo(", "hasOne(") {
		return value{class: r.result(relation, c).class}
	}
	return value{}
}

// self is the object or class that $this or static stands for.
func (r *reader) self(n node) value {
	c := r.frame.self
	if c == nil {
		if declaration := n.at(n.within("declaration_list").Parent()); declaration.Kind() == "class_declaration" {
			c = r.classOf(declaration)
		}
		if c == nil || (c.isModel() && r.isExtended(c)) {
			return value{}
		}
	}
	return r.instanceOf(c)
}

// instanceOf is a query if the class is a model's own builder.
func (r *reader) instanceOf(c *class) value {
	if comment := c.Previous(); comment.Kind() == "comment" && strings.HasSuffix(c.name(), "Builder") {
		if match := regexp.MustCompile(`@extends\s+\S*Builder<\\?([\w\\]+)>`).FindStringSubmatch(comment.Text()); match != nil {
			query := r.queryOf(r.classNamed(c.file.qualify(match[1])))
			query.received = true
			return query
		}
	}
	return value{class: c}
}

func (r *reader) variable(use node) value {
	if use.Text() == "$this" {
		return r.self(use)
	}
	for from := use; ; {
		function := from.within("method_declaration", "function_definition", "anonymous_function_creation_expression",
			"arrow_function", "program")
		var values []value
		bindings := field.Reaching(bindingsIn(function, use.Text()), from.Node)
		for _, binding := range bindings {
			values = append(values, r.bound(use.at(binding), function))
		}
		if len(bindings) > 0 || !function.isClosure() {
			return either(values)
		}
		from = function
	}
}

// bindingsIn returns the parameters and assignments of a function that bind a variable, and its other uses as a target.
func bindingsIn(function node, name string) (found []tree.Node) {
	var visit func(tree.Node)
	visit = func(parent tree.Node) {
		for n := range parent.Children() {
			switch {
			case n.Kind() == "variable_name" && n.Text() == name && (parent.Kind() == "simple_parameter" || n.Role() == "left"):
				if parent.Kind() != "binary_expression" {
					found = append(found, parent)
				}
			case n.Kind() == "variable_name" && n.Text() == name && n != parent.Child(0) && parent.Kind() == "foreach_statement",
				n.Kind() == "variable_name" && n.Text() == name && field.Among(parent.Kind(), "pair list_literal by_ref"):
				found = append(found, n)
			case !function.at(n).isClosure() && n.Kind() != "declaration_list":
				visit(n)
			}
		}
	}
	visit(function.Node)
	return found
}

func (r *reader) bound(binding, function node) value {
	if binding.Kind() == "assignment_expression" {
		return r.eval(binding.get("right"))
	}
	if binding.Kind() != "simple_parameter" {
		return value{}
	}
	typed := r.eval(binding.get("type"))
	if typed.isPlainObject() {
		return typed
	}
	return orElse(r.queryParameter(binding, function), typed)
}

func (v value) isPlainObject() bool {
	return v.class != nil && !v.isQuery && !strings.HasSuffix(v.class.name(), "Builder")
}

// orElse prefers what was followed, which knows the code that a query has passed, to a declared builder.
func orElse(followed, declared value) value {
	if followed.class == nil && !followed.isQuery && declared.isQuery {
		return declared
	}
	return followed
}

func (r *reader) queryParameter(binding, function node) value {
	switch position := slices.Index(slices.Collect(binding.Parent().Children()), binding.Node); {
	case function == r.frame.method && position < len(r.frame.given):
		return r.frame.given[position]
	case position > 0:
	case function.isClosure():
		return r.given(function)
	case strings.HasPrefix(function.name(), "scope") || strings.Contains(function.Field("attributes").Text(), "Scope]"):
		query := r.queryOf(r.self(function).class)
		query.received = true
		return query
	}
	return value{}
}

// given returns the query that a closure is called with.
func (r *reader) given(closure node) value {
	call := closure.at(closure.Parent().Parent().Parent())
	relation := call.argument(0)
	if item := closure.Parent(); item.Kind() == "array_element_initializer" {
		call, relation = closure.at(call.Parent().Parent()), closure.at(item.Child(0))
	}
	if !call.isCall() {
		return value{}
	}
	query := r.receiver(call)
	switch name := call.name(); {
	case !query.isQuery:
	case field.Among(name, "when unless tap"), field.Among(name, "where orWhere whereNot orWhereNot") && !call.argument(1).Exists():
		return query
	case field.Among(name, takesRelation+" "+takesRelations) && relation.literal() != "":
		inner := query
		for step := range strings.SplitSeq(relationPath(relation.literal()), ".") {
			inner = r.relation(inner, step)
		}
		if !field.Among(name, "with load loadMissing") { // those run queries of their own
			inner.outer = &query
		}
		return inner
	}
	return value{}
}

func (r *reader) relation(query value, name string) value {
	if query.class == nil {
		return value{}
	}
	return r.result(query.class.method(name), query.class)
}

// receiver returns the query that a call is made on. A model starts one for any method that it does not define.
func (r *reader) receiver(call node) value {
	v := r.target(call)
	if !v.isQuery && v.class.isModel() && (!v.class.method(call.name()).Exists() || call.Field("scope").Text() == "parent") {
		return r.queryOf(v.class)
	}
	return v
}

func (r *reader) target(call node) value {
	if call.Kind() == "scoped_call_expression" {
		return r.eval(call.get("scope"))
	}
	return r.eval(call.get("object"))
}

const (
	startsRelation = "hasMany hasOne belongsTo morphMany morphOne"
	joinsRelation  = "belongsToMany morphToMany morphedByMany hasManyThrough hasOneThrough"
	yieldsModel    = "first firstOrFail find findOrFail firstOrCreate firstOrNew updateOrCreate create forceCreate sole firstWhere"
)

func isBuilderMethod(name string) bool {
	return words.HasAnyPrefix(name, "where", "orWhere", "orderBy", "having", "groupBy", "select") || strings.HasSuffix(name, "Join") ||
		field.Among(name, takesRelation+" "+takesRelations+" query newQuery newModelQuery getQuery toBase join addSelect latest oldest "+
			"limit take skip offset forPage distinct when unless tap clone reorder inRandomOrder lockForUpdate sharedLock scopes "+
			"withTrashed onlyTrashed withoutTrashed withoutGlobalScope withoutGlobalScopes withPivot withTimestamps withDefault without "+
			"withCasts using as")
}

func (r *reader) call(n node) value {
	name := n.name()
	if name == "table" && field.Among(shortName(n.Field("scope").Text()), "DB Capsule") && field.IsName(n.argument(0).literal()) {
		return value{isQuery: true, table: n.argument(0).literal()}
	}
	if field.Among(name, "exists unique") && shortName(n.Field("scope").Text()) == "Rule" { // validation rules take conditions too
		if table := n.argument(0).literal(); field.IsName(table) {
			return value{isQuery: true, table: table}
		}
		return r.queryOfConstant(n.argument(0))
	}
	if field.Among(name, startsRelation+" "+joinsRelation) {
		return r.related(n)
	}
	switch receiver := r.receiver(n); {
	case receiver.isQuery:
		return r.queryMethod(receiver, name)
	case receiver.class != nil && n.Field("scope").Text() != "parent":
		var given []value
		for _, argument := range n.arguments() {
			given = append(given, r.eval(argument))
		}
		return r.result(receiver.class.method(name), receiver.class, given...)
	}
	return r.byName(n)
}

// queryOfConstant returns a query of the model that Model::class names.
func (r *reader) queryOfConstant(n node) value {
	if n.Kind() != "class_constant_access_expression" || n.Child(1).Text() != "class" {
		return value{}
	}
	return r.queryOf(r.eval(n.at(n.Child(0))).class)
}

func (r *reader) related(call node) value {
	query := r.queryOfConstant(call.argument(0))
	if !query.isQuery || field.Among(call.name(), startsRelation) {
		return query
	}
	pivot := ""
	if owner := r.target(call).class; call.name() == "belongsToMany" && call.Field("arguments").Child(1).Exists() {
		pivot = call.argument(1).literal()
	} else if call.name() == "belongsToMany" && owner != nil {
		pivot = strings.Join(slices.Sorted(slices.Values([]string{snake(owner.name()), snake(query.class.name())})), "_")
	}
	query.joined = []string{pivot}
	return query
}

func (r *reader) queryMethod(query value, name string) value {
	switch {
	case isBuilderMethod(name):
		return query
	case query.class == nil:
		return value{}
	case field.Among(name, yieldsModel):
		return value{class: query.class}
	}
	for _, scope := range []node{query.class.method("scope" + name), r.builderMethod(query.class, name)} {
		if returns := scope.Field("return_type").Text(); scope.Exists() &&
			(field.Among(returns, "self static void") || strings.HasSuffix(returns, "Builder") || (returns == "" && scope.name() != name)) {
			return query.passing(scope)
		}
	}
	return value{}
}

// builderMethod returns a method of the builder class that a model names as its own.
func (r *reader) builderMethod(model *class, name string) node {
	for _, maker := range []string{"newEloquentBuilder", "query"} {
		returned := model.method(maker).get("return_type")
		if builder := r.eval(returned.at(returned.Child(0))).class; builder != nil {
			return builder.method(name)
		}
	}
	return node{}
}

// byName recognises a query on an unknown object, as in $anything->posts()->where(), if every method of that name returns it.
func (r *reader) byName(call node) value {
	if call.Role() != "object" || call.Kind() == "scoped_call_expression" || isBuilderMethod(call.name()) || !field.IsName(call.name()) ||
		call.Field("arguments").Child(0).Exists() || !isBuilderMethod(call.at(call.Parent()).name()) {
		return value{}
	}
	var values []value
	for _, method := range r.methodsNamed(call.name()) {
		values = append(values, r.result(method, nil))
	}
	query := either(values)
	query.guessed = true
	return query
}

// result returns what a method returns when it is called on self, which is nil if that is unknown.
func (r *reader) result(method node, self *class, given ...value) value {
	if !method.Exists() || r.frame.depth >= maxCalls {
		return value{}
	}
	outer := r.frame
	r.frame = frame{method: method, self: self, given: given, values: map[node]value{}, depth: outer.depth + 1}
	defer func() { r.frame = outer }()
	typed := r.eval(method.get("return_type"))
	if typed.isPlainObject() {
		return typed
	}
	var values []value
	for n := range method.Descendants() {
		if n.Kind() == "return_statement" && method.at(n).within("method_declaration", "anonymous_function_creation_expression") == method {
			values = append(values, r.eval(method.at(n.Child(0))))
		}
	}
	return orElse(either(values), typed).passing(method)
}
