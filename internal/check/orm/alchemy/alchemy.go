// Package alchemy checks the attributes that SQLAlchemy and SQLModel queries name against the mapped classes.
package alchemy

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check/orm/field"
	py "chainguard/internal/check/orm/pysource"
	"chainguard/internal/project/languages"
)

// Reader is SQLAlchemy's line in the table of ORMs.
var Reader = field.Reader{Language: &languages.Python, MayQuery: mayQuery, Misses: misses}

func mayQuery(text string) bool {
	return words.ContainsAny(text, "sqlalchemy", "sqlmodel", ".filter_by(", "db.session", "db.Model", "session.query(", "db.query(") ||
		(strings.Contains(text, "models") && words.ContainsAny(text, ".query.", ".query(", "select("))
}

type reader struct {
	*py.Project
	models  map[*py.Class]*model
	queries map[py.Node][]*model
	misses  []field.Miss
}

func misses(project *field.Project) []field.Miss {
	r := &reader{Project: py.Open(project), models: map[*py.Class]*model{}, queries: map[py.Node][]*model{}}
	for attribute := range r.Checked.Below("attribute") {
		// What is called is left to the symbol check.
		if attribute.Role() != "function" && (attribute.Role() != "left" || attribute.Parent().Kind() != "assignment") {
			r.judge(attribute.Get("attribute"), r.class(attribute.Get("object")))
		}
	}
	for call := range r.Checked.Below("call") {
		if name := call.Name(); name != "filter_by" && name != "values" {
			continue
		}
		for argument := range call.Arguments() {
			if argument.Kind() == "keyword_argument" {
				r.judge(argument.Get("name"), r.subjects(call.Receiver()))
			}
		}
	}
	return r.misses
}

// judge reports a name that none of the models has.
func (r *reader) judge(name py.Node, models []*model) {
	if len(models) == 0 || slices.ContainsFunc(models, func(m *model) bool { return r.has(m, name.Text()) }) ||
		name.IsGuarded() || name.Parent().HasError() {
		return
	}
	miss := field.Miss{At: name.Node, Name: name.Text(), Kind: "field", Owner: models[0].Name}
	for _, m := range models {
		miss.Known = append(miss.Known, m.fieldNames()...)
		miss.Doubtful = miss.Doubtful || slices.ContainsFunc(m.Classes, func(class *py.Class) bool {
			return slices.ContainsFunc(class.Decorators(), func(d py.Node) bool {
				return !field.Among(d.Name(), "dataclass total_ordering final")
			})
		})
	}
	r.misses = append(r.misses, miss)
}

// class returns the model that an expression is, if any: its name, an alias of it, or cls.
func (r *reader) class(n py.Node) []*model {
	var class *py.Class
	switch name := n.Name(); {
	case name == "cls":
		bindings, _ := n.Bindings()
		if len(bindings) != 1 {
			return nil
		}
		if method, isSelf := py.SelfOf(bindings[0]); isSelf && r.modelOf(method.Owner()) != nil &&
			!method.Owner().IsExtended(r.Search(".py", method.Owner().Name)) {
			class = method.Owner()
		}
	case n.Kind() == "call" || name == "":
	case name[0] < 'a':
		class = n.Locate().AsClass()
	}
	if class == nil && n.Kind() == "identifier" && strings.Contains(r.Checked.Text(), "aliased(") {
		if call := n.Locate().Get("right"); call.Name() == "aliased" {
			class = call.First().Locate().AsClass()
		}
	}
	if m := r.modelOf(class); m != nil {
		return []*model{m}
	}
	return nil
}

// entities returns the models of the classes and columns that a call selects.
func (r *reader) entities(call py.Node) (all []*model) {
	for argument := range call.Arguments() {
		models := r.class(argument)
		if models == nil {
			models = r.class(argument.Get("object"))
		}
		if models == nil {
			return nil
		}
		all = append(all, models...)
	}
	return all
}

const keepsSubject = "filter filter_by where order_by group_by having options limit offset distinct execution_options " +
	"with_for_update populate_existing autoflush params returning values add_columns"

// subjects returns the models that the keywords of filter_by or values on a query may belong to, or none if that is unknown.
func (r *reader) subjects(query py.Node) []*model {
	models, known := r.queries[query]
	if !known {
		r.queries[query] = nil // what a circular definition finds
		models = r.findSubjects(query)
		r.queries[query] = models
	}
	return models
}

func (r *reader) findSubjects(query py.Node) []*model {
	name := query.Name()
	switch kind := query.Kind(); {
	case kind == "parenthesized_expression":
		return r.subjects(query.At(query.Child(0)))
	case kind == "identifier":
		var all []*model
		bindings, _ := query.Bindings()
		for _, binding := range bindings {
			models := r.subjects(binding.Get("right"))
			if models == nil {
				return nil
			}
			all = slices.Compact(append(all, models...))
		}
		return all
	case kind == "attribute" && name == "query":
		return r.class(query.Get("object"))
	case kind != "call":
		return nil
	case field.Among(name, keepsSubject):
		return r.subjects(query.Receiver())
	case field.Among(name, "join outerjoin"):
		return both(r.subjects(query.Receiver()), r.class(query.First()))
	case name == "select_from":
		return r.class(query.First())
	case name == "with_entities":
		return both(r.subjects(query.Receiver()), r.entities(query))
	case field.Among(name, "query select update delete insert"):
		return r.entities(query)
	}
	return nil
}

func both(a, b []*model) []*model {
	if a == nil || b == nil {
		return nil
	}
	return slices.Concat(b, a)
}
