// Package component finds the scripts in Vue and Svelte files.
package component

import (
	"strings"

	"chainguard/internal/project/languages"
)

// Is reports whether a file is a Vue or Svelte component.
func Is(path string) bool { return languages.Vue.Owns(path) || languages.Svelte.Owns(path) }

// A Script is the content of one of a component's own script elements.
type Script struct {
	// Start and End are offsets in the file. A script that is never closed runs to the end.
	Start, End int
	Closed     bool

	// Extension is that of a file with the same code: ".js", ".ts" or ".tsx". It is empty for any other language.
	Extension string
}

// Scripts leaves out the script elements of the markup, which belong to the page.
func Scripts(source string) (scripts []Script) {
	depth := 0
	for at := 0; ; {
		next := strings.IndexByte(source[at:], '<')
		if next < 0 {
			return scripts
		}
		at += next
		switch rest := source[at:]; {
		case strings.HasPrefix(rest, "<!--"):
			at += through(rest, "-->")
		case opens(rest, "template"), opens(rest, "svelte:head"):
			tag := rest[:tagLength(rest)]
			if at += len(tag); !strings.HasSuffix(tag, "/>") {
				depth++
			}
		case opens(rest, "/template"), opens(rest, "/svelte:head"):
			at, depth = at+1, max(depth-1, 0)
		case opens(rest, "script") && depth == 0 && isOutermost(source[:at]):
			tag := rest[:tagLength(rest)]
			if at += len(tag); !strings.HasSuffix(tag, "/>") {
				content, _, closed := strings.Cut(source[at:], "</script")
				scripts = append(scripts, Script{at, at + len(content), closed, extensionOf(tag)})
				at += len(content)
			}
		default:
			at++
		}
	}
}

// through is the length of text up to the end of mark, or all of it.
func through(text, mark string) int {
	_, after, _ := strings.Cut(text, mark)
	return len(text) - len(after)
}

func opens(text, name string) bool {
	rest, found := strings.CutPrefix(text[1:], name)
	return found && rest != "" && strings.IndexByte(" \t\n>", rest[0]) >= 0
}

// isOutermost reports whether an element starts a line, or follows another part of the component.
// Svelte's markup has no element around it, so an indented script may be part of that.
func isOutermost(before string) bool {
	if strings.HasSuffix(before, "\n") {
		return true
	}
	before = strings.TrimSpace(before)
	for _, end := range []string{"</script>", "</template>", "</style>", "-->"} {
		if strings.HasSuffix(before, end) {
			return true
		}
	}
	return before == ""
}

// tagLength allows for a ">" in quotes, as in generic="T extends Item<string>".
func tagLength(text string) int {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"', '\'':
			i += through(text[i+1:], text[i:i+1])
		case '>':
			return i + 1
		}
	}
	return len(text)
}

func extensionOf(tag string) string {
	language := ""
	for _, attribute := range strings.Fields(strings.TrimSuffix(tag, ">")) {
		if name, value, _ := strings.Cut(attribute, "="); name == "lang" || (name == "type" && language == "") {
			language = strings.TrimPrefix(strings.Trim(value, `"'`), "text/")
		}
	}
	switch language {
	case "", "js", "jsx", "javascript", "module", "babel":
		return ".js"
	case "ts", "typescript":
		return ".ts"
	case "tsx":
		return ".tsx"
	}
	return ""
}

// Only returns source with spaces in place of all but the scripts, which keep their lines and offsets.
func Only(source string, scripts ...Script) []byte {
	text := []byte(source)
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
	for _, script := range scripts {
		copy(text[script.Start:], source[script.Start:script.End])
	}
	return text
}

// Code returns a component's scripts as one module, and the extension of its language.
func Code(source string) (code, extension string) {
	extension = ".js"
	var readable []Script
	for _, script := range Scripts(source) {
		if script.Extension != "" {
			readable = append(readable, script)
			extension = max(extension, script.Extension) // ".tsx" reads ".ts", which reads ".js"
		}
	}
	text := Only(source, readable...)
	for _, script := range readable {
		if script.Closed {
			text[script.End] = ';'
		}
	}
	declareSnippets(source, text)
	return string(text), extension
}

// declareSnippets turns "{#snippet row(" in Svelte's markup into a variable, since scripts can use it.
func declareSnippets(source string, text []byte) {
	const mark = "{#snippet "
	for at := through(source, mark); at < len(source); at += through(source[at:], mark) {
		if length := strings.IndexAny(source[at:], "(<}\n"); length > 0 && text[at-len(mark)] == ' ' && source[at+length] != '\n' {
			copy(text[at-len("var "):], "var "+source[at:at+length]+";")
		}
	}
}
