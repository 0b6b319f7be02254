package syntax

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// placeholder matches one tag of Jinja, Go, Handlebars, ERB, EJS and similar engines.
const placeholder = `\{\{.*?\}\}|\{%.*?%\}|<%.*?%>`

// isTemplate reports whether a rejected file is a template that generates a file in its language.
func isTemplate(src *source, found *problem) bool {
	if strings.Contains(src.Path, "{{") || strings.Contains(src.Path, "{%") {
		return true // Cookiecutter and Copier
	}
	line := src.near(found)
	// Two braces are ordinary code in most languages, so they count only where templates are kept.
	if inTemplateFolder(src.Path) && matches(`\{\{[-#/]? ?[\w.$]+( ?\}\}|[ |][^:=]*\}\}| ?\| ?\w+[:(].*\}\})|\{%|<%|\$\{?\w+[}$]`, line) {
		return true
	}
	return matches(`\{%-? .*%\}|<%[-=_]? .*%>|\{\{-? ?(\w+ )?\.[A-Z][\w.]* ?-?\}\}`, withoutStrings(line)) ||
		((src.dialect == ".js" || src.dialect == ".json") && bytes.HasPrefix(src.text, []byte("---\n"))) // Jekyll's front matter
}

func inTemplateFolder(file string) bool {
	return matches(`(?i)(^|[/._-])(templates?|tmpl|tpl|skeletons?|scaffolds?|stubs|blueprints|boilerplate)[/._-]`, []byte(file))
}

func withoutStrings(line []byte) []byte {
	return regexp.MustCompile(`"(\\.|[^"\\])*"|'[^']*'`).ReplaceAll(line, nil)
}

// parseData runs the parser of a data format, and drops a rejection that a template's tags explain.
// A tag inside a string, as in an Ansible playbook, explains nothing and so hides no error.
func parseData(src *source, parse func(*source) *problem) *problem {
	found := parse(src)
	if found == nil || !containsAny(src.text, "{{", "{%", "{#", "<%", "${", "($", "@") {
		return found
	}
	// A tag that opens a line can add or remove any structure.
	if containsAny(src.text, "{{", "{%", "{#", "<%", "($") &&
		matches(`(?m)^[ \t]*(\{\{[-#/ ]*[\w.$(*].*\}\}|\{\{-|\{%|<%|\{#|#(if|foreach) ?\(\$)`, src.text) && !isWorkflow(src.Path) {
		return nil
	}
	filled := *src
	filled.text = regexp.MustCompile(`\$?(`+placeholder+`)|\$\{[\w.:-]+\}|@[\w.-]+@`).ReplaceAllFunc(src.text, func(tag []byte) []byte {
		if bytes.HasPrefix(tag, []byte("${{")) {
			return tag // GitHub's expressions are plain YAML
		}
		return bytes.Repeat([]byte("1"), len(tag))
	})
	if bytes.Equal(filled.text, src.text) {
		return found
	}
	remaining := parse(&filled)
	if remaining == nil || remaining.line != found.line {
		return nil
	}
	if matches(`(^|[^$])(`+placeholder+`)`, withoutStrings(src.near(found))) {
		found.markUncertain("the file may be a template")
	}
	return found
}

// containsAny is a quick test that avoids a slow regular expression on large files.
func containsAny(text []byte, marks ...string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(text, []byte(mark)) })
}

func isWorkflow(file string) bool { return strings.HasPrefix(file, ".github/workflows/") }
