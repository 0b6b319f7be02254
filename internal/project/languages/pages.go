package languages

import "path"

// IsPage reports whether a file of the project is HTML or a template for it, and so may load scripts.
func IsPage(name string) bool {
	switch path.Ext(name) {
	case ".html", ".htm", ".php", ".phtml", ".twig", ".ejs", ".erb", ".cshtml",
		".razor", ".hbs", ".j2", ".jinja", ".njk", ".liquid", ".jsp", ".tmpl":
		return !InDependencyDir(name)
	}
	return false
}
