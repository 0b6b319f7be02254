package jsregexp

import (
	"errors"
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2/syntax"
)

// AsMeant undoes what happens to a pattern on its way into a file: YAML and JSON
// read "\b" as a backspace, and JavaScript writes a pattern between slashes.
func AsMeant(source string) string {
	source = strings.ReplaceAll(strings.TrimRight(source, "\n"), "\b", `\b`)
	inner, flags, wrapped := betweenSlashes(source)
	// Without flags it may be a folder, unless it has what no path has.
	isNoPath := strings.ContainsAny(inner, " ^$") || strings.Contains(inner, `\s`) || strings.Contains(inner, `\b`)
	if wrapped && (flags != "" || isNoPath) {
		return inner
	}
	return source
}

// InSlashes reports whether a pattern looks like /text/.
func InSlashes(source string) bool {
	_, _, wrapped := betweenSlashes(source)
	return wrapped
}

func betweenSlashes(source string) (inner, flags string, ok bool) {
	last := strings.LastIndexByte(source, '/')
	if last < 2 || source[0] != '/' {
		return "", "", false
	}
	inner = source[1:last]
	flags = source[last+1:]
	// Only the usual spellings, because /src/img and /src/ui are paths.
	usual := slices.Contains([]string{"", "i", "g", "m", "gi", "ig", "im", "gm", "gim"}, flags)
	hasSlash := strings.Contains(strings.ReplaceAll(inner, `\/`, ""), "/")
	return inner, flags, usual && (!hasSlash || (flags != "" && strings.Contains(inner, " ")))
}

// ErrCannotMatch is the error for a valid pattern that no text satisfies.
var ErrCannotMatch = errors.New(`it can match nothing; write \$ and \^ for the characters themselves`)

// Lint returns the parser's error for an invalid pattern, or ErrCannotMatch.
func Lint(source string) error {
	tree, err := syntax.Parse(source, syntax.ParseOptions{RegexOptions: syntax.ECMAScript})
	if failure := (*syntax.Error)(nil); errors.As(err, &failure) {
		cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), " in `")
		return errors.New(cause)
	}
	if err == nil && cannotMatch(tree.Root) {
		return ErrCannotMatch
	}
	return err
}

func cannotMatch(node *syntax.RegexNode) bool {
	switch node.T {
	case syntax.NtNothing:
		return true
	case syntax.NtCapture, syntax.NtGroup, syntax.NtAtomic:
		return cannotMatch(node.Children[0])
	case syntax.NtAlternate:
		return !slices.ContainsFunc(node.Children, func(child *syntax.RegexNode) bool { return !cannotMatch(child) })
	case syntax.NtConcatenate:
		return slices.ContainsFunc(node.Children, cannotMatch) || hasMisplacedAnchor(node.Children)
	}
	return false
}

// hasMisplacedAnchor reports whether text must come after the end, as in $HOME, or before the start.
func hasMisplacedAnchor(sequence []*syntax.RegexNode) bool {
	var ended, begun bool
	for _, node := range sequence {
		isText := (node.T == syntax.NtOne && node.Ch != '\n') || node.T == syntax.NtMulti
		if (isText && ended) || (node.T == syntax.NtBeginning && begun) {
			return true
		}
		begun = begun || isText
		ended = ended || node.T == syntax.NtEnd || node.T == syntax.NtEndZ
	}
	return false
}
