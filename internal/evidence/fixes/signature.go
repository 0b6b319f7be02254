package fixes

import (
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/project/filekind"
)

// signature is the words of an error without its paths, numbers and addresses.
func signature(message string) string {
	var kept []string
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`()[]{}<>,;=", r) }
	for _, field := range strings.FieldsFunc(message, separates) {
		if isPath(field) {
			continue
		}
		for _, word := range strings.FieldsFunc(strings.ToLower(field), words.Separates) {
			if !isNumber(word) {
				kept = append(kept, word)
			}
		}
	}
	return strings.Join(kept, " ")
}

// isPath also matches URLs, but not the names of packages and classes, which tell errors apart.
func isPath(field string) bool {
	file, _, _ := strings.Cut(strings.TrimRight(field, ".:"), ":")
	base := file[strings.LastIndexAny(file, `/\`)+1:]
	return filekind.IsSource(file) || strings.Contains(field, "://") || strings.Contains(field, `:\`) ||
		(strings.Contains(file, "/") && (strings.ContainsAny(file[:1], "/.~") || strings.Contains(base, ".")))
}

// isNumber matches 0x7f3a, 12ms and a hash, but not TS2345 or utf8.
func isNumber(word string) bool {
	const minHashLength = 4
	isHash := len(word) >= minHashLength && strings.Trim(word, "0123456789abcdef") == "" && strings.ContainsAny(word, "0123456789")
	return unicode.IsDigit(rune(word[0])) || (isHash && !isErrorCode(word))
}

// isErrorCode spots E0308 and F401.
func isErrorCode(word string) bool {
	return len(word) <= 5 && strings.Trim(word[1:], "0123456789") == ""
}

// commonWords are found in errors of every cause.
const commonWords = " " +
	"a an and are argument assert asserting assertion assertionerror at be been build but cannot code command could deep deeply " +
	"did differ does elifecycle equal equality equals err error errors exception exit exited expect expected actual fail failed " +
	"failing failure failures false fatal for found from got identical in invalid is it left line lint make matches nil no non none not " +
	"npm null object of on or panic panicked received result returned right run same script should status strictly string strings syntax " +
	"syntaxerror task test tests that the to tobe toequal true two undefined unexpected value values want wanted was with zero "

// isGeneric reports whether a signature says too little for an earlier fix to fit.
func isGeneric(signature string) bool {
	return !slices.ContainsFunc(strings.Fields(signature), func(word string) bool {
		return len(word) > 1 && !strings.Contains(commonWords, " "+word+" ")
	})
}

// errorLine picks the line of an output that names the cause.
func errorLine(output string) string {
	const half = 8 << 10
	if len(output) > 2*half {
		// Only whole lines, as half a secret would not be recognised.
		head, tail := output[:half], output[len(output)-half:]
		_, tail, _ = strings.Cut(tail, "\n")
		output = head[:strings.LastIndexByte(head, '\n')+1] + tail
	}
	all := slices.DeleteFunc(lines(redact.Text(withoutColours(output))), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(all) == 0 {
		return ""
	}
	// Python names the cause last; nearly all others name it first.
	candidates := slices.Clone(all)
	if strings.Contains(output, "Traceback (most recent call last)") {
		slices.Reverse(candidates)
	}
	for _, marks := range [][]string{
		{"error:", "error[", "exception:", "panic:", "fatal:", "error ts", "error cs"},
		{"error", "not found", "no such", "cannot", "can't", "denied", "refused", "undefined", "missing", "unknown", "invalid", "failed"},
	} {
		for _, line := range candidates {
			lower := strings.ToLower(line)
			if words.ContainsAny(lower, marks...) && !isGeneric(signature(line)) && !isQuotedCode(lower) {
				return line
			}
		}
	}
	return all[len(all)-1]
}

func isQuotedCode(line string) bool {
	line = strings.TrimSpace(line)
	return slices.ContainsFunc([]string{"throw ", "raise ", "at ", "file \"", "warning"},
		func(start string) bool { return strings.HasPrefix(line, start) })
}

func withoutColours(text string) string {
	parts := strings.Split(text, "\x1b[")
	for i := 1; i < len(parts); i++ {
		if rest := strings.TrimLeft(parts[i], "0123456789;?"); rest != "" {
			parts[i] = rest[1:]
		}
	}
	return strings.Join(parts, "")
}
