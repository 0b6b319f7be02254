package django

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check/orm/field"
	py "chainguard/internal/check/orm/pysource"
)

// A model is a subclass of django.db.models.Model.
type model struct {
	*py.Class
	*py.Lineage
	fields map[string]*modelField

	// managers are its own manager and queryset classes. hiddenManager is set if one of them cannot be read.
	managers      []*py.Class
	hiddenManager bool

	// open is set if it may have fields that cannot be seen.
	open bool
}

// A modelField is an attribute that may be a field.
type modelField struct {
	call py.Node

	// kind is the name of Django's own class that it derives from, or "" if that is unknown.
	kind string

	// spawns is set if it may add fields named after itself.
	spawns bool
}

func (f *modelField) isRelation() bool {
	return field.Among(f.kind, "ForeignKey OneToOneField ManyToManyField GenericRelation ForeignObject")
}

func (f *modelField) isMany() bool { return f.kind == "ManyToManyField" || f.kind == "GenericRelation" }

func (r *reader) lineage(class *py.Class) *py.Lineage { return class.Lineage(r.contribClass) }

func (r *reader) contribClass(target py.Target) *py.Class {
	if !strings.HasPrefix(target.Library, "django.contrib.") {
		return nil
	}
	return r.contrib().Defined(target.From("django")).AsClass()
}

// djangoBases lists the names of Django's classes that a class derives from, and reports whether it has no other unread base.
func (r *reader) djangoBases(class *py.Class) (names []string, complete bool) {
	complete = true
	for _, base := range r.lineage(class).Foreign {
		if base.Name() == "from_queryset" {
			base = base.Receiver()
		}
		name := base.Locate().From("django")
		names = append(names, name)
		complete = complete && name != ""
	}
	return names, complete
}

// modelOf returns nil for a class that is not known to be a model.
func (r *reader) modelOf(class *py.Class) *model {
	if m, known := r.models[class]; known || class == nil {
		return m
	}
	r.models[class] = nil
	bases, _ := r.djangoBases(class)
	m := &model{Class: class, Lineage: r.lineage(class), fields: map[string]*modelField{}}
	m.open = slices.ContainsFunc(bases, func(name string) bool { return name != "Model" })
	if !slices.Contains(bases, "Model") && !m.open {
		return nil
	}
	for _, ancestor := range m.Classes {
		m.open = m.open || ancestor.HidesMembers()
		for _, name := range ancestor.Names() {
			if m.fields[name] == nil {
				r.addMember(m, name, ancestor.Own(name))
			}
		}
	}
	// A class on an unread base is a model only if it has relations, which other models need to know of.
	if !slices.Contains(bases, "Model") && !m.hasRelations() {
		return nil
	}
	r.models[class] = m
	return m
}

func (m *model) hasRelations() bool {
	for _, f := range m.fields {
		if f.isRelation() {
			return true
		}
	}
	return false
}

func assigned(member py.Node) py.Node {
	for member.Kind() == "assignment" {
		member = member.Get("right")
	}
	return member
}

func (r *reader) addMember(m *model, name string, member py.Node) {
	value := assigned(member)
	switch value.Kind() {
	case "function_definition":
		if slices.ContainsFunc(value.Decorators(), func(d py.Node) bool { return words.ContainsAny(d.Name(), "quer", "annot", "hybrid") }) {
			m.fields[name] = &modelField{} // a property that can be queried
		}
	case "identifier", "attribute", "conditional_expression", "parenthesized_expression", "subscript":
		m.fields[name] = &modelField{}
	case "call":
		// django-taggit names a field like a manager.
		if callee := value.Field("function").Text(); !strings.Contains(callee, "Taggable") &&
			(name == "objects" || words.ContainsAny(callee, "Manager", "QuerySet", "_manager")) {
			r.addManagers(m, value)
		}
		if f := r.fieldOf(value); f.kind != "Manager" && name != "objects" {
			m.fields[name] = f
		}
	}
}

func (r *reader) fieldOf(call py.Node) *modelField {
	target := call.Get("function").Locate()
	f := &modelField{call: call, kind: target.From("django")}
	if class := target.AsClass(); class != nil {
		bases, complete := r.djangoBases(class)
		f.spawns = !complete || r.lineage(class).Member("contribute_to_class").Exists()
		for _, f.kind = range bases {
			if f.isRelation() {
				break
			}
		}
	} else if f.kind == "" {
		f.spawns = true
	}
	return f
}

// addManagers notes the classes behind a manager, such as both of Manager.from_queryset(Rows)().
func (r *reader) addManagers(m *model, value py.Node) {
	for name := range value.Below("identifier") {
		if name.Role() == "attribute" {
			name = name.At(name.Parent())
		}
		target := name.Locate()
		switch class := target.AsClass(); {
		case class != nil && r.isManager(class) && !slices.Contains(m.managers, class):
			m.managers = append(m.managers, class)
			r.addManagers(m, class.Node)
		case target.Kind() == "assignment" && value.Kind() == "call" && !field.Contains(target.Node.Node, value.Node):
			r.addManagers(m, target.Node)
		case target == py.Target{} && name.Role() != "name" && isManagerName(name.Name()) && !field.Among(name.Name(), plainManagers):
			m.hiddenManager = true
		}
	}
}

func isManagerName(name string) bool {
	return name != "" && name[0] < 'a' && name[0] != '_' && words.ContainsAny(name, "Manager", "QuerySet", "Queryset")
}

func (r *reader) isManager(class *py.Class) bool {
	bases, _ := r.djangoBases(class)
	return isManagerName(class.Name) || slices.ContainsFunc(bases, isManagerName)
}

// managerMethod returns a method that the model's own managers define.
func (r *reader) managerMethod(m *model, name string) py.Node {
	for _, class := range m.managers {
		if method := r.lineage(class).Member(name); method.Exists() {
			return method
		}
	}
	return py.Node{}
}

func meta(class *py.Class, option string) py.Node {
	return assigned(class.Own("Meta").AsClass().Own(option))
}

func isAbstract(class *py.Class) bool {
	return meta(class, "abstract").Exists() && meta(class, "abstract").Text() != "False"
}

// tables returns the classes of the model's lineage that are models with rows.
func (r *reader) tables(m *model) []*py.Class {
	return slices.DeleteFunc(slices.Clone(m.Classes), func(class *py.Class) bool { return isAbstract(class) || r.modelOf(class) == nil })
}

// hasImplicit reports whether Django adds a field to the model by itself.
func (m *model) hasImplicit(name string) bool {
	if owner, isKey := strings.CutSuffix(name, "_id"); isKey && m.fields[owner] != nil {
		return m.fields[owner].isRelation() || m.fields[owner].kind == ""
	}
	hasKey := false
	for declared, f := range m.fields {
		hasKey = hasKey || f.call.Keyword("primary_key").Text() == "True"
		if f.spawns && strings.HasPrefix(strings.TrimPrefix(name, "_"), declared+"_") {
			return true
		}
	}
	parent, isLink := strings.CutSuffix(strings.TrimSuffix(name, "_id"), "_ptr")
	return name == "pk" || name == "_order" || (name == "id" && !hasKey) ||
		(isLink && slices.ContainsFunc(m.Classes, func(class *py.Class) bool { return strings.EqualFold(class.Name, parent) }))
}

// isSettable reports whether the constructor takes a name that is not a field's.
func (m *model) isSettable(name string) bool {
	return slices.ContainsFunc(m.Classes, func(class *py.Class) bool {
		constructor := class.Own("__init__").Text()
		computed := strings.Count(constructor, ".pop(") > strings.Count(constructor, `.pop("`)+strings.Count(constructor, ".pop('")
		return strings.Contains(class.Text(), name+".setter") || field.HasWord(constructor, name) || computed ||
			strings.Contains(constructor, "in kwargs")
	})
}

// fieldNames are offered in place of a missing one.
func (m *model) fieldNames() (names []string) {
	for name, f := range m.fields {
		if f.kind != "" || strings.HasSuffix(f.call.Name(), "Field") {
			names = append(names, name)
		}
	}
	return names
}
