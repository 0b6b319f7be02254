package architecture

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// A role is what a folder or file is for, going by its name.
type role string

func roleOf(name string) role {
	name = strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
	switch name {
	case "model", "models", "entity", "entities":
		return "model"
	case "view", "views", "templates":
		return "view"
	case "controller", "controllers":
		return "controller"
	case "viewmodel", "viewmodels":
		return "viewmodel"
	case "handler", "handlers", "routes", "routers", "endpoints", "api":
		return "handler"
	case "service", "services", "business", "bll":
		return "service"
	case "repository", "repositories", "repo", "dao", "dal", "dataaccess", "persistence", "crud":
		return "repository"
	case "application", "usecase", "usecases", "interactors":
		return "application"
	case "infrastructure", "infra":
		return "infrastructure"
	case "port", "ports":
		return "port"
	case "adapter", "adapters":
		return "adapter"
	case "domain", "applicationcore", "features":
		return role(name)
	}
	return ""
}

// A place is a folder, with a final "/", or a file.
type place = string

// layout is the places of each role, shallowest first, and the frameworks in use.
type layout struct {
	places map[role][]place
	files  []string
	uses   []use
}

func newLayout(files []string, uses []use) *layout {
	l := &layout{places: map[role][]place{}, files: files, uses: uses}
	seen := map[place]bool{}
	add := func(r role, p place) {
		if r != "" && !seen[p] {
			seen[p] = true
			l.places[r] = append(l.places[r], p)
		}
	}
	for _, file := range files {
		isCode := filekind.IsSource(file) && !filekind.IsTest(file) && path.Base(file) != "__init__.py"
		if !isCode && !isTemplate(file) {
			continue
		}
		for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
			// A .NET project is named for its layer, as in Shop.Domain.
			name := path.Base(dir)
			if r := roleOf(name[strings.LastIndex(name, ".")+1:]); isCode || r == "view" {
				add(r, dir+"/")
			}
		}
		// Python has a module, and NestJS a suffix, where others have a folder.
		if stem := strings.TrimSuffix(path.Base(file), path.Ext(file)); isCode &&
			(languages.Python.Owns(file) || strings.Contains(stem, ".")) {
			add(roleOf(stem[strings.LastIndex(stem, ".")+1:]), file)
		}
	}
	for _, places := range l.places {
		slices.SortStableFunc(places, func(a, b place) int { return byDepth(parent(a), parent(b)) })
	}
	return l
}

func isTemplate(file string) bool {
	switch path.Ext(file) {
	case ".html", ".twig", ".cshtml", ".razor", ".erb", ".haml", ".ejs", ".pug", ".hbs", ".njk", ".edge", ".jinja", ".jinja2", ".j2",
		".tmpl", ".gohtml", ".templ", ".jsp", ".phtml", ".xaml", ".axaml", ".vue":
		return true
	}
	return false
}

func isContract(file string) bool {
	name := strings.ToLower(path.Base(file))
	switch path.Ext(name) {
	case ".yaml", ".yml", ".json":
		return strings.Contains(name, "openapi.") || strings.HasPrefix(name, "swagger.")
	case ".proto":
		return true
	}
	return name == "schema.graphql" || name == "schema.graphqls"
}

// parent is the folder that holds a place, with a final "/", or "" for the root.
func parent(p place) string {
	dir, _ := path.Split(strings.TrimSuffix(p, "/"))
	return dir
}

// together finds a place for each role, all at most reach folders below one
// folder. A role written "a|b" is met by either. It is nil if there are none.
func (l *layout) together(reach int, roles ...string) []place {
	near := make([]map[string]place, len(roles))
	var folders []string
	for i, choice := range roles {
		near[i] = map[string]place{}
		for r := range strings.SplitSeq(choice, "|") {
			for _, p := range l.places[role(r)] {
				for step, dir := 0, parent(p); step <= reach; step, dir = step+1, parent(dir) {
					if near[i][dir] == "" {
						near[i][dir] = p
						folders = append(folders, dir)
					}
				}
			}
		}
	}
	for _, dir := range folders {
		var found []place
		for _, places := range near {
			found = append(found, places[dir])
		}
		if !slices.Contains(found, "") {
			return found
		}
	}
	return nil
}

// using returns the first use of a framework that fits.
func (l *layout) using(fits func(known) bool) (use, bool) {
	if i := slices.IndexFunc(l.uses, func(u use) bool { return fits(u.known) }); i >= 0 {
		return l.uses[i], true
	}
	return use{}, false
}
