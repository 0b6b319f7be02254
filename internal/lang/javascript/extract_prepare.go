package javascript

import (
	"bytes"
	"strings"

	"chainguard/internal/lang/code/tree"
)

// prepare rewrites valid syntax that the grammar rejects, line by line.
func prepare(source string) string {
	var out strings.Builder
	out.Grow(len(source))
	previous := "" // the last line of code
	for line := range strings.Lines(source) {
		text := strings.TrimSpace(line)
		opensComment := strings.HasPrefix(text, "/*") && !strings.Contains(text, "*/")
		if text == "" || text[0] == '*' || strings.HasPrefix(text, "//") || opensComment {
			out.WriteString(line)
			continue
		}
		if startsSignature(text) && endsType(previous) {
			line = strings.Replace(line, "<", ";<", 1)
		}
		out.WriteString(hideImportTypes(dropVariance(rewriteStatement(line, text))))
		if !strings.HasPrefix(text, "/*") {
			previous = text
		}
	}
	return out.String()
}

func rewriteStatement(line, text string) string {
	starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	switch {
	case starts("export type *"):
		return strings.Replace(line, "type", "    ", 1)
	case starts("import defer *"):
		return strings.Replace(line, "defer", "     ", 1)
	case starts("global {"):
		return strings.Replace(line, "global", "declare global", 1)
	case starts("abstract:") || starts("abstract?:"):
		return strings.Replace(line, "abstract", `"abstract"`, 1)
	case starts("using ") || starts("await using "):
		if _, rest, _ := strings.Cut(text, "using "); strings.HasPrefix(strings.TrimLeftFunc(rest, isNamePart), " =") {
			return strings.Replace(strings.Replace(line, "await using", "      using", 1), "using", "const", 1)
		}
	case starts("export default function (") || starts("export default function <") || starts("export default function("):
		// A signature without a body needs a name.
		if strings.HasSuffix(text, ";") || strings.HasSuffix(text, "): {") {
			return strings.Replace(line, "function", "function _default", 1)
		}
	}
	return line
}

func isNamePart(r rune) bool { return !separatesNames(r) }

// startsSignature reports whether a line starts a generic call signature. Without a semicolon before it,
// the grammar would parse it as the type arguments of the previous line's type.
func startsSignature(text string) bool {
	rest, generic := strings.CutPrefix(text, "<")
	if !generic || rest == "" {
		return generic
	}
	rest = strings.TrimLeftFunc(strings.TrimPrefix(rest, "const "), isNamePart)
	opensParameters := strings.Contains(rest, ">(") && !strings.Contains(rest, "</") && !strings.Contains(rest, "=>(")
	return strings.HasPrefix(rest, " extends ") || (len(rest) < len(text)-1 && opensParameters)
}

func endsType(text string) bool {
	if text == "" || strings.HasSuffix(text, "=>") || strings.HasPrefix(text, "export ") {
		return false
	}
	last := rune(text[len(text)-1])
	return isNamePart(last) || strings.ContainsRune(">]})'\"", last)
}

// dropVariance blanks "in" and "out" before a type parameter.
func dropVariance(line string) string {
	for _, word := range [...]string{"in ", "out "} {
		for from := 0; ; {
			at := strings.Index(line[from:], word)
			if at < 0 {
				break
			}
			at += from
			from = at + len(word)
			before := strings.TrimRight(line[:at], " \t")
			after := strings.TrimPrefix(line[from:], "out ")
			rest := strings.TrimLeftFunc(after, isNamePart)
			endsParameter := strings.HasPrefix(rest, ",") || strings.HasPrefix(rest, ">") || strings.HasPrefix(rest, " extends ") ||
				strings.HasPrefix(rest, " = ") || (word == "out " && strings.TrimSpace(rest) == "")
			if (before == "" || strings.HasSuffix(before, "<") || strings.HasSuffix(before, ",")) && isCapitalised(after) && endsParameter {
				line = line[:at] + "    "[:len(word)] + line[from:]
			}
		}
	}
	return line
}

// hideImportTypes replaces the import("m") in import("m").Type with an unknown name of the
// same length, in the places where the grammar cannot parse it.
func hideImportTypes(line string) string {
	if !strings.Contains(line, "import(") {
		return line
	}
	text := []byte(line)
	for from := 0; ; {
		at := strings.Index(line[from:], "import(")
		if at < 0 {
			return string(text)
		}
		at += from
		length := strings.IndexByte(line[at:], ')') + 1
		if length == 0 {
			return string(text)
		}
		from = at + length
		rest := strings.TrimLeftFunc(line[from:], func(r rune) bool { return r == '.' || isNamePart(r) })
		isType := strings.ContainsAny(line[from-2:from-1], `"'`) && strings.HasPrefix(line[from:], ".") &&
			!strings.HasPrefix(line[from:], ".then") && !strings.HasPrefix(rest, "(")
		isPlain := strings.HasPrefix(rest, ";") && strings.HasSuffix(line[:at], ": ")
		isArgument := (strings.HasSuffix(line[:at], "<typeof ") && strings.HasPrefix(line[from:], ">(")) ||
			(strings.TrimSpace(line[:at]) == "typeof" && strings.TrimSpace(line[from:]) == "")
		if (isType && !isPlain) || isArgument {
			copy(text[at:], bytes.Repeat([]byte("_"), length))
		}
	}
}

// hidesNames reports whether a parse error under n may have lost a definition or a scope.
// An error that is confined to a string or a type cannot.
func hidesNames(n tree.Node) bool {
	switch n.Kind() {
	case "string", "type_annotation", "type_arguments", "type_parameters", "index_signature", "method_signature", "property_signature":
		return errorSpreads(n)
	case "ERROR":
		isAmpersand := n.Parent().Kind() == "jsx_element" && strings.HasPrefix(n.Text(), "&")
		return !isAmpersand || strings.ContainsAny(n.Text(), "{<")
	}
	childHasError := false
	for child := range n.All() {
		if child.HasError() {
			if hidesNames(child) {
				return true
			}
			childHasError = true
		}
	}
	return !childHasError
}

// errorSpreads reports whether a parse error under n continues past its line or includes a brace.
func errorSpreads(n tree.Node) bool {
	if n.Kind() == "ERROR" || n.Text() == "" {
		return n.Text() == "" || strings.ContainsAny(n.Text(), "\n{}")
	}
	for child := range n.All() {
		if child.HasError() && errorSpreads(child) {
			return true
		}
	}
	return false
}
