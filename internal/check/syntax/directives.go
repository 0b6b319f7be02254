package syntax

import (
	"bytes"
	"strings"
)

// firstBranches blanks the directives and all but the first branch of each #if.
// Branches often open the same block twice, so together they do not parse.
func firstBranches(original []byte) []byte {
	text := bytes.Clone(original)
	depth, skippingFrom := 0, 0
	for line := range bytes.Lines(text) {
		directive, isDirective := bytes.CutPrefix(bytes.TrimSpace(line), []byte("#"))
		directive = bytes.TrimSpace(directive)
		switch {
		case !isDirective:
		case bytes.HasPrefix(directive, []byte("if")):
			if depth++; skippingFrom == 0 && string(directive) == "if false" {
				skippingFrom = depth
			}
		case bytes.HasPrefix(directive, []byte("el")) && skippingFrom == 0:
			skippingFrom = depth
		case bytes.HasPrefix(directive, []byte("endif")):
			if skippingFrom == depth {
				skippingFrom = 0
			}
			depth--
		}
		// A line of a multi-line string may start with "#" too, and may end that string.
		if skippingFrom > 0 || (isDirective && (!bytes.Contains(line, []byte(`"`)) || takesText(directive))) {
			blank(line)
		}
	}
	return text
}

func takesText(directive []byte) bool {
	return matches(`^(region|endregion|pragma|line|error|warning)\b`, directive)
}

// branchesWhere blanks the directives of C or Swift, and of each #if all but the first branch whose condition holds.
func branchesWhere(original []byte, holds func(word, condition string) bool) []byte {
	text := bytes.Clone(original)
	depth, skippingFrom, taken := 0, 0, false // taken is about the #if at skippingFrom
	continued := false
	for line := range bytes.Lines(text) {
		word, condition := directiveIn(line)
		switch {
		case continued:
		case strings.HasPrefix(word, "if"):
			if depth++; skippingFrom == 0 && !holds(word, condition) {
				skippingFrom, taken = depth, false
			}
		case strings.HasPrefix(word, "el") && skippingFrom == 0:
			skippingFrom, taken = depth, true
		case strings.HasPrefix(word, "el") && skippingFrom == depth && !taken && (word == "else" || holds(word, condition)):
			skippingFrom = 0
		case word == "endif":
			if skippingFrom == depth {
				skippingFrom = 0
			}
			depth--
		}
		isDirective := continued || word != ""
		continued = isDirective && bytes.HasSuffix(bytes.TrimSpace(line), []byte(`\`))
		if skippingFrom > 0 {
			blank(line)
		} else if isDirective {
			blank(withoutOpenComment(line))
		}
	}
	return text
}

func mayBeTrue(_, condition string) bool {
	first, _, _ := strings.Cut(condition, " ")
	return first != "0" && first != "false"
}

// holdsWithoutMacros leads to most of the #else branches, and still enters a header's guard.
func holdsWithoutMacros(word, condition string) bool {
	return strings.HasSuffix(word, "ndef") || strings.HasPrefix(condition, "!")
}

func directiveIn(line []byte) (word, rest string) {
	after, found := bytes.CutPrefix(bytes.TrimSpace(line), []byte("#"))
	if !found {
		return "", ""
	}
	directive := string(bytes.TrimSpace(after))
	rest = strings.TrimLeft(directive, "abcdefghijklmnopqrstuvwxyz_")
	word = directive[:len(directive)-len(rest)]
	if !isOneOf(" if ifdef ifndef elif elifdef elifndef elseif else endif define undef include include_next import embed pragma"+
		" error warning line ", word) {
		return "", ""
	}
	return word, strings.TrimSpace(rest)
}

// withoutOpenComment leaves out the start of a comment that ends on a later line.
func withoutOpenComment(line []byte) []byte {
	at := bytes.LastIndex(line, []byte("/*"))
	if at < 0 || bytes.Contains(line[at:], []byte("*/")) || bytes.Count(line[:at], []byte(`"`))%2 == 1 ||
		bytes.Contains(line[:at], []byte("//")) || bytes.HasSuffix(bytes.TrimSpace(line), []byte(`\`)) {
		return line
	}
	return line[:at]
}
