package architecture

import (
	"path"
	"slices"
	"strings"
)

// findPatterns lists the patterns with evidence, the most specific first.
func findPatterns(l *layout) (patterns []Pattern) {
	for _, rule := range []struct {
		name     string
		evidence func(*layout) []string
	}{
		{"hexagonal", hexagonal}, {"clean", clean}, {"MVVM", mvvm}, {"MVC", mvc}, {"MVT", mvt},
		{"layered", layered}, {"API-first", apiFirst}, {"feature-based", featureBased},
	} {
		if evidence := rule.evidence(l); evidence != nil {
			patterns = append(patterns, Pattern{rule.name, strings.Join(evidence, ", ")})
		}
	}
	return patterns
}

func hexagonal(l *layout) []string {
	return l.together(2, "port", "adapter", "domain|application|service")
}

func clean(l *layout) []string {
	for _, roles := range [][]string{
		{"domain|model", "application", "infrastructure|adapter"},
		{"domain", "application", "repository"},
		{"applicationcore|domain", "infrastructure"},
	} {
		if found := l.together(0, roles...); found != nil {
			return found
		}
	}
	return nil
}

// mvvm needs a user interface that binds, since web applications also have "view models".
func mvvm(l *layout) []string {
	found := l.together(2, "viewmodel", "view")
	_, hasApp := l.using(func(k known) bool { return k.kind == App })
	if hasApp || len(l.places["controller"]) == 0 {
		return found
	}
	return nil
}

func mvc(l *layout) []string {
	return l.together(2, "controller", "model", "view")
}

// mvt is Django's form of MVC, in which the controllers are called views.
func mvt(l *layout) []string {
	django, found := l.using(func(k known) bool { return k.name == "Django" })
	modules := l.together(0, "model", "view")
	templates := slices.IndexFunc(l.places["view"], func(p place) bool { return path.Base(p) == "templates" })
	if !found || modules == nil || templates < 0 {
		return nil
	}
	return slices.Compact(append(modules, l.places["view"][templates], django.evidence()))
}

func layered(l *layout) []string {
	if found := l.together(1, "controller|handler", "service", "repository"); found != nil {
		return found
	}
	return l.together(0, "controller|handler", "service", "model")
}

// apiFirst is a server with a written contract, or with routes and nothing that renders pages.
func apiFirst(l *layout) []string {
	server, found := l.using(func(k known) bool { return k.kind == Server })
	if !found {
		return nil
	}
	if i := slices.IndexFunc(l.files, isContract); i >= 0 {
		return []string{l.files[i], server.evidence()}
	}
	_, hasPages := l.using(func(k known) bool { return k.kind == Browser || k.name == "WordPress" })
	routes := slices.DeleteFunc(slices.Concat(l.places["controller"], l.places["handler"]), func(p place) bool {
		return !strings.HasPrefix(p, parent(server.file))
	})
	if hasPages || len(routes) == 0 || len(l.places["view"]) > 0 {
		return nil
	}
	return []string{routes[0], server.evidence(), "no views or templates"}
}

// featureBased is a user interface with a folder for each of several features.
func featureBased(l *layout) []string {
	for _, folder := range l.places["features"] {
		ui := slices.IndexFunc(l.uses, func(u use) bool {
			return (u.kind == Browser || u.kind == App) && strings.HasPrefix(folder, parent(u.file))
		})
		if ui < 0 {
			continue
		}
		var features []string
		for _, file := range l.files {
			if rest, inside := strings.CutPrefix(file, folder); inside && strings.Contains(rest, "/") {
				features = append(features, rest[:strings.Index(rest, "/")])
			}
		}
		if features = slices.Compact(features); len(features) > 1 {
			return []string{folder + " with " + some(features), l.uses[ui].evidence()}
		}
	}
	return nil
}

func (u use) evidence() string { return u.sign + " in " + u.file }
