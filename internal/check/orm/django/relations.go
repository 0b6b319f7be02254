package django

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check/orm/field"
	py "chainguard/internal/check/orm/pysource"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/project/workspace"
)

// A declaration is a class statement in a file that may hold models. It was found without parsing.
type declaration struct {
	name   string
	source field.Source
}

// A catalogue is what a search of the project's text says about its models.
type catalogue struct {
	sources      []field.Source
	declarations []declaration

	// computed has the paths of the files in which the name of a relation is not a constant.
	computed map[string]bool

	// users are the values of AUTH_USER_MODEL.
	users []string
}

func (r *reader) catalogue() *catalogue {
	return workspace.Shared(r.Workspace, (*catalogue)(nil), func() *catalogue {
		c := &catalogue{computed: map[string]bool{}}
		classes := regexp.MustCompile(`(?m)^[ \t]*class (\w+)`)
		computed := regexp.MustCompile(`related(_query)?_name ?= ?[^"' N]`)
		user := regexp.MustCompile(`(?m)^[ \t]*AUTH_USER_MODEL\b[^=\n]*= *["']?([\w.]+)`)
		hasSettings := false
		for _, source := range r.Search(".py", "models.py", "models/", "Model)", "ForeignKey", "OneToOne", "ManyToMany", "related_name",
			"GenericRelation", "add_to_class", "contribute_to_class", "AUTH_USER_MODEL", "INSTALLED_APPS", "lookup_name") {
			if dbschema.IsMigration(source.Path) {
				continue
			}
			c.sources = append(c.sources, source)
			c.computed[source.Path] = computed.MatchString(source.Text)
			hasSettings = hasSettings || strings.Contains(source.Text, "django.contrib.sessions")
			for _, match := range classes.FindAllStringSubmatch(source.Text, -1) {
				c.declarations = append(c.declarations, declaration{match[1], source})
			}
			for _, match := range user.FindAllStringSubmatch(source.Text, -1) {
				if match[1] != "getattr" && !strings.HasPrefix(match[1], "settings.") && !slices.Contains(c.users, match[1]) {
					c.users = append(c.users, match[1])
				}
			}
		}
		if len(c.users) == 0 && hasSettings {
			c.users = []string{"auth.User"}
		}
		return c
	})
}

// declared returns the models among the declarations that are wanted. Only their files are parsed.
func (r *reader) declared(wanted func(declaration) bool) (found []*model) {
	for _, d := range r.catalogue().declarations {
		if !wanted(d) {
			continue
		}
		module := r.Module(d.source)
		class := module.Defined(d.name).AsClass()
		for nested := range module.Below("class_definition") {
			if class != nil || d.name == "Meta" {
				break
			} else if nested.Field("name").Text() == d.name {
				class = nested.AsClass()
			}
		}
		if m := r.modelOf(class); m != nil && !slices.Contains(found, m) {
			found = append(found, m)
		}
	}
	return found
}

// named returns the models that "app.Model" or "Model" may mean. from is where the name appears.
func (r *reader) named(label string, from py.Node) []*model {
	app, name, qualified := strings.Cut(label, ".")
	if !qualified {
		if m := r.modelOf(from.Defined(label).AsClass()); m != nil {
			return []*model{m}
		}
		name = label
	}
	found := r.declared(func(d declaration) bool {
		return strings.EqualFold(d.name, name) && (!qualified || strings.Contains("/"+d.source.Path, "/"+app+"/"))
	})
	if len(found) == 0 && field.Among(app, contribApps) {
		return list(r.modelOf(r.contrib().Defined(name).AsClass()))
	}
	return found
}

func list(m *model) []*model {
	if m == nil {
		return nil
	}
	return []*model{m}
}

func (r *reader) users() []*model {
	if labels := r.catalogue().users; len(labels) == 1 && strings.Contains(labels[0], ".") {
		return r.named(labels[0], r.Checked)
	}
	return nil
}

// targets returns the models that a field of m may point to, or none if that is unknown.
func (r *reader) targets(m *model, f *modelField) []*model {
	to := f.call.Keyword("to")
	if !to.Exists() {
		to = f.call.First()
	}
	switch {
	case !f.isRelation() && f.kind != "":
		return nil
	case to.Literal() == "self":
		return list(m)
	case to.Literal() != "" && (f.isRelation() || strings.Contains(to.Literal(), ".")):
		return r.named(to.Literal(), to)
	case to.Name() == "AUTH_USER_MODEL":
		return r.users()
	}
	if value := r.eval(to); value.kind == aClass {
		return value.models
	}
	return nil
}

// A reverse is a relation seen from the model that it points to.
type reverse struct {
	from *model
	many bool

	// to is empty if it is unknown.
	to []*model
}

// reverses returns the relations that give some model a name: for queries, or with accessor set, on its instances.
func (r *reader) reverses(name string, accessor bool) []reverse {
	key := reverseKey{name, accessor}
	if found, known := r.reversed[key]; known {
		return found
	}
	r.reversed[key] = nil
	mentions := map[string]bool{}
	for _, source := range r.catalogue().sources {
		mentions[source.Path] = r.catalogue().computed[source.Path] ||
			(strings.Contains(source.Text, "related_") && words.ContainsAny(source.Text, name+`"`, name+"'"))
	}
	models := r.declared(func(d declaration) bool {
		return mentions[d.source.Path] || strings.Contains(name, strings.ToLower(d.name))
	})
	for _, class := range []string{"User", "Group", "Permission", "LogEntry"} {
		models = append(models, r.modelOf(r.contrib().Defined(class).AsClass()))
	}
	var found []reverse
	for _, m := range models {
		if strings.EqualFold(m.Name, name) && len(r.tables(m)) > 1 {
			found = append(found, reverse{from: m, to: list(m)}) // a child's table is linked to its parent's
		}
		for _, declared := range slices.Sorted(maps.Keys(m.fields)) {
			f := m.fields[declared]
			if matches, _ := path.Match(reverseName(m, f, accessor), name); matches && mayRelate(f) {
				found = append(found, reverse{from: m, many: f.kind != "OneToOneField", to: r.targets(m, f)})
			}
		}
	}
	r.reversed[key] = found
	return found
}

type reverseKey struct {
	name     string
	accessor bool
}

func mayRelate(f *modelField) bool {
	return f.isRelation() || (f.kind == "" && (f.call.Keyword("related_name").Exists() || f.call.Keyword("on_delete").Exists() ||
		f.call.Keyword("through").Exists() || strings.Contains(f.call.Name(), "Key") || strings.Contains(f.call.Name(), "Many")))
}

// reverseName is the pattern of the name that a field gives to the model that it points to.
func reverseName(m *model, f *modelField, accessor bool) string {
	class := strings.ToLower(m.Name)
	options := []py.Node{f.call.Keyword("related_query_name"), f.call.Keyword("related_name")}
	for _, ancestor := range m.Classes {
		options = append(options, meta(ancestor, "default_related_name"))
	}
	if accessor {
		options = options[1:]
	}
	for _, option := range options {
		if option.Exists() && option.Kind() != "none" {
			placeholders := strings.NewReplacer("%(class)s", class, "%(model_name)s", class, "%(app_label)s", "*")
			return placeholders.Replace(cmp.Or(option.Literal(), "*"))
		}
	}
	if accessor && f.kind != "OneToOneField" {
		return class + "_set"
	}
	return class
}

// reverseOf looks for a name among the relations that point to m. Its value is known only if all of them are.
func (r *reader) reverseOf(m *model, name string, accessor bool) (result value, found bool) {
	own := r.tables(m)
	isOwn := func(other *model) bool {
		return slices.ContainsFunc(r.tables(other), func(class *py.Class) bool { return slices.Contains(own, class) })
	}
	var values []value
	for _, relation := range r.reverses(name, accessor) {
		switch {
		case len(relation.to) > 0 && !slices.ContainsFunc(relation.to, isOwn):
		case len(relation.to) == 0, isAbstract(relation.from.Class):
			return value{}, true
		default:
			values = append(values, related(list(relation.from), relation.many))
		}
	}
	return either(values), len(values) > 0
}

// isShared reports whether installed applications may point to the model, and so give it names.
func (r *reader) isShared(m *model) bool {
	return slices.Contains(r.users(), m) || m.isFromPackage() ||
		slices.ContainsFunc(m.Classes, func(class *py.Class) bool { return class.File == r.contrib().File })
}

// isFromPackage reports whether an installed package owns one of the model's tables. It may add fields as it starts.
func (m *model) isFromPackage() bool {
	return slices.ContainsFunc(m.Classes, func(class *py.Class) bool {
		return strings.Contains(filepath.ToSlash(class.File.Path), "/site-packages/") && !isAbstract(class)
	})
}
