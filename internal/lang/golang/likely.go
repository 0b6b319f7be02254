package golang

import (
	"strings"

	"chainguard/internal/lang/code"
)

// seemsToDeclare reports whether source, laid out as gofmt does, declares a name at the top level or as a method.
func seemsToDeclare(source, name string) bool {
	for from := 0; name != ""; {
		at := strings.Index(source[from:], name)
		if at < 0 {
			break
		}
		at += from
		from = at + len(name)
		after := source[from:]
		if (at > 0 && code.IsWordByte(source[at-1])) || after == "" || code.IsWordByte(after[0]) {
			continue
		}
		if declares(source[strings.LastIndexByte(source[:at], '\n')+1:at], after) {
			return true
		}
	}
	return false
}

// declares judges a name by what comes before it on its line, and after it.
func declares(before, after string) bool {
	switch keyword, rest, _ := strings.Cut(before, " "); keyword {
	case "func":
		isMethod := strings.HasPrefix(rest, "(") && strings.HasSuffix(rest, ") ")
		return (rest == "" || isMethod) && (after[0] == '(' || after[0] == '[')
	case "type", "var", "const":
		return rest == "" || (strings.HasSuffix(rest, ", ") && !strings.ContainsAny(rest, "=("))
	}
	// An entry of a group.
	return before == "\t" && strings.ContainsRune(" ,[\r\n", rune(after[0])) && !strings.HasPrefix(after, " :=")
}
