package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A version is a language's major and minor version. The zero value means unknown.
type version struct{ major, minor int }

func (v version) String() string { return fmt.Sprintf("%d.%d", v.major, v.minor) }

func (v version) known() bool { return v != version{} }

func (v version) compare(other version) int {
	return cmp.Or(cmp.Compare(v.major, other.major), cmp.Compare(v.minor, other.minor))
}

func (v version) before(other version) bool { return v.compare(other) < 0 }

// versionIn reads the first version in a text such as "go1.26.8" or "^8.1".
func versionIn(text string) version {
	const digits = "0123456789"
	start := strings.IndexAny(text, digits)
	if start < 0 {
		return version{}
	}
	number := func(text string) (int, string) {
		rest := strings.TrimLeft(text, digits)
		value, _ := strconv.Atoi(text[:len(text)-len(rest)]) // no digits mean 0
		return value, rest
	}
	major, rest := number(text[start:])
	if rest, found := strings.CutPrefix(rest, "."); found {
		minor, _ := number(rest)
		return version{major, minor}
	}
	return version{major, 0}
}

// minVersionOf returns the oldest version that a Composer, Poetry or PEP 440 constraint allows.
func minVersionOf(constraint string) version {
	var minVersion version
	for _, alternative := range strings.FieldsFunc(constraint, func(r rune) bool { return r == '|' }) {
		var lowest version
		for clause := range strings.SplitSeq(alternative, ",") {
			clause = strings.TrimSpace(clause)
			if bound := versionIn(clause); lowest.before(bound) && clause[0] != '<' && clause[0] != '!' {
				lowest = bound
			}
		}
		if !minVersion.known() || lowest.before(minVersion) {
			minVersion = lowest
		}
	}
	return minVersion
}

// A syntaxFeature was added to the language in version since. Older parsers reject it.
type syntaxFeature struct {
	since   version
	pattern string
}

// usesNewerSyntax reports whether text seems to use syntax that came after the given version.
func usesNewerSyntax(features []syntaxFeature, after version, text []byte) bool {
	for _, candidate := range features {
		if after.before(candidate.since) && matches("(?m)"+candidate.pattern, text) {
			return true
		}
	}
	return false
}

func mismatch(language string, parser, project version) string {
	return fmt.Sprintf("checked as %s %s, but the project asks for %s", language, parser, project)
}

// allowForVersion drops or softens an error if the parser may be too old for the file, in which an older parser
// often stumbles far from the new syntax. The tree-sitter grammar, which knows most of that syntax, gives a second opinion.
func allowForVersion(src *source, found *problem, language string, features []syntaxFeature, used, wanted version) *problem {
	if wanted.known() && !used.before(wanted) {
		return found
	}
	if usesNewerSyntax(features, used, src.text) {
		around := slices.Concat(src.line(found.line-1), []byte("\n"), src.line(found.line))
		doubt, _ := grammarHint(src) // without time there is no second opinion
		if doubt == nil && (wanted.known() || usesNewerSyntax(features, used, around)) {
			return nil
		}
		if doubt == nil || usesNewerSyntax(features, used, around) {
			found = cmp.Or(doubt, found)
			found.caveat = fmt.Sprintf("a %s newer than %s may accept this", language, used)
		}
	}
	if wanted.known() {
		found.markUncertain(mismatch(language, used, wanted))
	}
	return found
}
