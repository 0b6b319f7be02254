package alchemy

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check/orm/field"
	py "chainguard/internal/check/orm/pysource"
)

// A model is a mapped class, all of whose bases are known.
type model struct {
	*py.Class
	*py.Lineage

	// pydantic is set for one of SQLModel's.
	pydantic bool
}

const (
	// provided is what the libraries' bases give to every model. Names that start with "_" or "model_" are never judged.
	provided = "metadata registry query query_class awaitable_attrs type_annotation_map mro is_active is_authenticated is_anonymous get_id"

	providedByPydantic = "Config construct copy dict from_orm json parse_file parse_obj parse_raw schema schema_json sqlmodel_update " +
		"update_forward_refs validate"
)

// modelOf returns nil for a class that is not mapped, or may have attributes that cannot be seen.
func (r *reader) modelOf(class *py.Class) *model {
	if m, known := r.models[class]; known || class == nil {
		return m
	}
	r.models[class] = nil
	lineage := class.Lineage(nil)
	m := &model{Class: class, Lineage: &py.Lineage{Classes: slices.Clone(lineage.Classes)}}
	mapped := false
	for _, base := range lineage.Foreign {
		maps, known := m.addBase(base)
		if !known {
			return nil
		}
		mapped = mapped || maps
	}
	hides := func(class *py.Class) bool {
		return class.HidesMembers() || class.Own("__table__").Exists() || strings.Contains(class.Own("__table_args__").Text(), "autoload")
	}
	if !mapped || slices.ContainsFunc(m.Classes, hides) || class.Own("__abstract__").Exists() {
		return nil
	}
	r.models[class] = m
	return m
}

// addBase reports whether a base that is not a class statement maps its subclasses, and whether it is known at all.
func (m *model) addBase(base py.Node) (maps, known bool) {
	target := base.Locate()
	switch name := target.From("sqlalchemy") + target.From("sqlmodel") + target.From("flask_login"); name {
	case "SQLModel":
		m.pydantic = true
		return true, true
	case "DeclarativeBase", "DeclarativeBaseNoMeta":
		return true, true
	case "AsyncAttrs", "MappedAsDataclass", "UserMixin":
		return false, true
	}
	if base.Kind() == "attribute" && base.Name() == "Model" {
		target = base.Get("object").Locate()
	}
	call := target.Get("right")
	factory := call.Get("function").Locate()
	if factory.From("sqlalchemy") != "declarative_base" && factory.From("flask_sqlalchemy") != "SQLAlchemy" {
		return false, false
	}
	for _, option := range []string{"cls", "model_class"} {
		if value := call.Keyword(option); value.Exists() && !m.addMixin(value.Locate().AsClass()) {
			return false, false
		}
	}
	return true, !call.Keyword("metaclass").Exists()
}

func (m *model) addMixin(class *py.Class) (known bool) {
	if class == nil {
		return false
	}
	m.Classes = append(m.Classes, class.Lineage(nil).Classes...)
	return !slices.ContainsFunc(class.Lineage(nil).Foreign, func(base py.Node) bool {
		target := base.Locate()
		return target.From("flask_sqlalchemy") != "Model" && !field.Among(target.From("sqlalchemy"), "DeclarativeBase MappedAsDataclass")
	})
}

// has reports whether a model has an attribute, or something in the project may give it one.
func (r *reader) has(m *model, name string) bool {
	if m.Member(name).Exists() || words.HasAnyPrefix(name, "_", "model_") || field.Among(name, provided) ||
		(m.pydantic && field.Among(name, providedByPydantic)) {
		return true
	}
	for _, source := range r.Search(".py", "backref", "relationship(", "column_property(", "olumn(", "setattr(", "_property") {
		if strings.Contains(source.Text, "backref") && field.HasWord(source.Text, name) && addsBackref(r.Module(source), m, name) {
			return true
		}
		for _, class := range m.Classes {
			if assigns(source.Text, name, class.Name, "cls", "class_") ||
				words.ContainsAny(source.Text, "setattr("+class.Name+",", "setattr(class_,", "add_property(") {
				return true
			}
		}
	}
	return assigns(r.Checked.Text(), name, m.Name)
}

// assigns reports whether text sets an attribute on one of the owners. A comparison with == does not.
func assigns(text, name string, owners ...string) bool {
	for _, owner := range owners {
		for _, after := range strings.Split(text, owner+"."+name)[1:] {
			if after = strings.TrimLeft(after, " "); strings.HasPrefix(after, "=") && !strings.HasPrefix(after, "==") {
				return true
			}
		}
	}
	return false
}

// addsBackref reports whether a relationship in a module may point to m, and give it a name.
func addsBackref(module py.Node, m *model, name string) bool {
	for call := range module.Below("call") {
		if !strings.Contains(call.Field("arguments").Text(), "backref") || !field.HasWord(call.Field("arguments").Text(), name) {
			continue
		}
		backref := call.Keyword("backref")
		if backref.Kind() == "call" {
			backref = backref.First()
		}
		if backref.Literal() != "" && backref.Literal() != name {
			continue
		}
		target := call.First().Literal()
		if class := call.First().Locate().AsClass(); class != nil {
			target = class.Name
		}
		if !field.IsName(target) || slices.ContainsFunc(m.Classes, func(class *py.Class) bool { return class.Name == target }) {
			return true
		}
	}
	return false
}

// fieldNames are offered in place of a missing one.
func (m *model) fieldNames() (names []string) {
	for _, class := range m.Classes {
		for _, name := range class.Names() {
			if class.Own(name).Kind() == "assignment" && !words.HasAnyPrefix(name, "_", "model_") && name != "query_class" {
				names = append(names, name)
			}
		}
	}
	return names
}
