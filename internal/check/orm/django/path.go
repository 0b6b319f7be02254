package django

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/check/orm/field"
	py "chainguard/internal/check/orm/pysource"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/workspace"
)

// afterRelation are the lookups that a relation accepts, and the names of aggregates, as in book__count.
const afterRelation = "exact iexact in isnull gt gte lt lte range contains icontains startswith istartswith endswith iendswith " +
	"regex iregex ne count sum avg min max stddev variance"

// judgePath follows a path such as author__name__icontains. What comes after a plain field is left alone, since anyone can add lookups.
func (q query) judgePath(at py.Node, path string, use usage) {
	if !field.IsName(path) || path[0] == '_' || at.File != q.Checked.File {
		return
	}
	models := q.rows.models
	steps := strings.Split(path, "__")
	for i, name := range steps {
		var next []value
		for _, m := range models {
			if v, found := q.step(m, name, use); found {
				next = append(next, v.as(rows))
			}
		}
		if len(next) == 0 {
			q.report(at, models, steps[i:], i == 0, use)
			return
		}
		if models = either(next).models; len(models) == 0 {
			return
		}
	}
}

// step reports whether a model has a name, and returns the rows that it leads to, if any.
func (q query) step(m *model, name string, use usage) (next value, found bool) {
	if f := m.fields[name]; f != nil {
		return of(rows, q.targets(m, f)), true
	}
	if m.hasImplicit(name) || (use&settings != 0 && m.isSettable(name)) || (use&accessors != 0 && m.Member(name).Exists()) {
		return value{}, true
	}
	if next, found = q.reverseOf(m, name, use&accessors != 0); found {
		return next, true
	}
	return value{}, m.open
}

// report adds a miss for the first of the steps, unless something outside the models may explain it.
func (q query) report(at py.Node, models []*model, steps []string, first bool, use usage) {
	name := steps[0]
	miss := field.Miss{At: at.Node, Name: name, Kind: "field", Doubtful: q.rows.guessed}
	if name == "" || q.isAddedElsewhere(models, name) || (!first && field.Among(name, afterRelation)) ||
		q.isAnnotation(name, first, &miss) {
		return
	}
	var owners []string
	for _, m := range models {
		if q.isShared(m) && use&settings == 0 {
			if q.isInstalled(name, &miss) || (miss.Doubtful && (use&accessors != 0 || isRelationPath(steps))) {
				return
			}
		}
		miss.Doubtful = miss.Doubtful || m.isFromPackage() ||
			slices.ContainsFunc(m.Classes, func(class *py.Class) bool { return len(class.Decorators()) > 0 })
		owners = append(owners, m.Name)
		miss.Known = append(miss.Known, m.fieldNames()...)
	}
	miss.Owner = strings.Join(owners, "` or `")
	q.misses = append(q.misses, miss)
}

func isRelationPath(steps []string) bool {
	return len(steps) > 1 && (steps[1] == "isnull" || !field.Among(steps[1], afterRelation))
}

// isAddedElsewhere reports whether code outside the class may add a field or a lookup of that name.
func (q query) isAddedElsewhere(models []*model, name string) bool {
	return slices.ContainsFunc(q.catalogue().sources, func(source field.Source) bool {
		if words.ContainsAny(source.Text, "add_to_class", "contribute_to_class", "lookup_name") &&
			words.ContainsAny(source.Text, `"`+name+`"`, `'`+name+`'`) {
			return true
		}
		return slices.ContainsFunc(models, func(m *model) bool {
			_, rest, adds := strings.Cut(source.Text, m.Name+".add_to_class(")
			isComputed := adds && !words.HasAnyPrefix(strings.TrimSpace(rest), `"`, "'")
			return isComputed || (words.ContainsAny(source.Text, "modeltrans") &&
				slices.ContainsFunc(m.fieldNames(), func(translated string) bool { return strings.HasPrefix(name, translated+"_") }))
		})
	})
}

// isAnnotation reports whether the code that the rows have passed may give them a name.
func (q query) isAnnotation(name string, first bool, miss *field.Miss) bool {
	around := q.call.Within("expression_statement")
	for function := q.call.Within("function_definition"); function.Exists(); function = function.Within("function_definition") {
		around = function
	}
	code := append(slices.Clip(q.rows.through), around)
	loose := q.rows.loose
	for _, m := range q.rows.models {
		for _, manager := range m.managers {
			for _, class := range q.lineage(manager).Classes {
				code = append(code, class.Node)
			}
		}
		loose = loose || q.managerMethod(m, "get_queryset").Exists()
	}
	for _, part := range code {
		if named, computed := annotates(part, name); named || (computed && first) {
			return true
		}
	}
	if !loose {
		return false
	}
	for _, source := range q.Search(".py", "annotate(", "alias(", ".extra(", "to_attr") {
		// A name that is put together, as f"score_{year}" is, starts with its first word.
		stem, _, _ := strings.Cut(name, "_")
		mayCompute := first && words.ContainsAny(source.Text, `"`+name+`"`, "'"+name+"'", `"`+stem+"_{", "'"+stem+"_{")
		if mayCompute || strings.Contains(source.Text, name) {
			named, computed := annotates(q.Module(source), name)
			if named {
				return true
			}
			miss.Doubtful = miss.Doubtful || (computed && mayCompute)
		}
	}
	return false
}

// annotates reports whether some call in the code adds a name to rows, and whether one adds names that are computed.
func annotates(code py.Node, name string) (named, computed bool) {
	for call := range code.Below("call") {
		named = named || call.Keyword("to_attr").Literal() == name
		if call.Name() == "extra" {
			named, computed = named || field.HasWord(call.Text(), name), true
		}
		if !field.Among(call.Name(), "annotate alias values aggregate") {
			continue
		}
		for argument := range call.Arguments() {
			named = named || slices.Contains(strings.Split(argument.Field("name").Text(), "__"), name)
			computed = computed || argument.Kind() == "dictionary_splat"
		}
	}
	return named, computed
}

// isInstalled reports whether an installed application may point to a model by that name. Without an environment, the miss is doubtful.
func (q query) isInstalled(name string, miss *field.Miss) bool {
	name = strings.TrimSuffix(name, "_set")
	environment := manifest.For(q.Workspace).PythonEnv(filepath.Dir(q.File.Path))
	if environment == nil || environment.SystemSite {
		miss.Doubtful = true
		return field.Among(name, installedRelations)
	}
	type installedModels struct{ folder string }
	text := workspace.Shared(q.Workspace, installedModels{environment.SitePackages}, func() string {
		var all strings.Builder
		for _, pattern := range []string{"*/*models.py", "*/models/*.py", "*/*/*models.py", "*/*/models/*.py", "*/*/*/models.py"} {
			paths, _ := filepath.Glob(filepath.Join(environment.SitePackages, pattern)) // the patterns are valid
			for _, path := range paths {
				if text, _ := textfile.Read(path, workspace.MaxFileSize); strings.Contains(string(text), "django") {
					all.WriteString(strings.ToLower(string(text)))
				}
			}
		}
		return strings.NewReplacer(" ", "", "'", `"`).Replace(all.String())
	})
	// A name such as oauth2_provider_accesstoken ends in that of a class.
	class := name[strings.LastIndexByte(name, '_')+1:]
	return words.ContainsAny(text, `_name="`+name+`"`, "\nclass"+class+"(") || field.Among(name, installedRelations)
}
