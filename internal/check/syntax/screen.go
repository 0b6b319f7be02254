package syntax

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/languages"
)

// SeemsValid is a quick test for a language whose exact parser is another program, which takes longer to start than all
// other checks together. It is true if tree-sitter, or for Terraform the lexer, accepts the file, and the file has none of
// the mistakes that tree-sitter is known to overlook. That is no proof: [Check] must still run before the work counts as done.
func SeemsValid(ctx context.Context, path string, content []byte) bool {
	var screen func(root tree.Node, text string) bool
	switch languages.For(path) {
	case &languages.Python:
		screen = screenPython
	case &languages.PHP:
		screen = screenPHP
	case &languages.Rust:
		screen = screenRust
	default:
		return extensionOf(path) == ".tf" && utf8.Valid(content) && !nestsTooDeeply(content) &&
			hclHint(&source{text: textfile.Decode(content)}) == nil
	}
	text := strings.ReplaceAll(string(content), "\r\n", "\n")
	if content == nil || !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\r\f\u00a0\u200b\ufeff") || nestsTooDeeply(content) {
		return false
	}
	root, err := parsers.For(path).Tree(ctx, path, text)
	return err == nil && !root.HasError() && screen(root, text)
}

// isOneOf reports whether a word is in a list that has a space before and after each entry.
func isOneOf(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// enclosing returns the nearest node around n that is of one of the kinds.
func enclosing(n tree.Node, kinds ...string) tree.Node {
	for n = n.Parent(); n.Exists() && !slices.Contains(kinds, n.Kind()); {
		n = n.Parent()
	}
	return n
}

// A nameSet finds repeated names.
type nameSet map[string]bool

// add reports whether the name is new.
func (s nameSet) add(name string) bool {
	isNew := !s[name]
	s[name] = true
	return isNew
}

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }
