package javascript

import (
	"regexp"
	"strings"
	"sync"
)

// A rewrite respells syntax that the grammar rejects. Its pattern is compiled
// only for a file that has the hint.
type rewrite struct {
	hint, replacement string
	pattern           func() *regexp.Regexp
}

var rewrites = sync.OnceValue(func() []rewrite {
	rule := func(hint, pattern, replacement string) rewrite {
		return rewrite{hint, replacement, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
	}
	return []rewrite{
		rule("export type *", `export type \*`, "export      *"),
		rule("import defer *", `import defer \*`, "import       *"),
		rule("global {", `^(\s*)global \{`, "${1}declare global {"),
		rule("using ", `^(\s*(?:for \()?)(?:await )?using ([\w$]+ (?:=|of))`, "${1}const $2"),
		rule("out ", `(^\s*|[<,] ?)(?:in )?out ([A-Z]\w*(?:[,>]| extends| =|\s*$))`, "$1$2"),
		rule("in ", `(^\s*|[<,] ?)in ([A-Z]\w*(?:[,>]| extends| =))`, "$1$2"),
	}
})

func prepare(source string) string {
	for _, rule := range rewrites() {
		source = rule.apply(source)
	}
	return source
}

// apply tries the pattern only on lines with the hint at the start of a word.
func (r rewrite) apply(source string) string {
	var out strings.Builder
	copied := 0
	for from := 0; ; {
		at := strings.Index(source[from:], r.hint)
		if at < 0 {
			break
		}
		at += from
		from = at + len(r.hint)
		if !startsClause(source[:at]) {
			continue
		}
		start := strings.LastIndexByte(source[:at], '\n') + 1
		line, _, _ := strings.Cut(source[start:], "\n")
		out.WriteString(source[copied:start])
		out.WriteString(r.pattern().ReplaceAllString(line, r.replacement))
		from, copied = start+len(line), start+len(line)
	}
	if copied == 0 {
		return source
	}
	return out.String() + source[copied:]
}

// startsClause keeps prose and "key in object" away from the patterns.
func startsClause(before string) bool {
	before = strings.TrimSuffix(strings.TrimRight(before, " \t"), "await")
	before = strings.TrimRight(before, " \t")
	return before == "" || strings.Contains("\n<,(;", before[len(before)-1:]) || strings.HasSuffix(before, "in")
}
