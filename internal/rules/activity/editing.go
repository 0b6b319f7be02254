package activity

import (
	"regexp"
	"strings"
	"sync"
)

var (
	// A program without a space must look like one, or it may be a file.
	editingProgram = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^-].* |^s[/|#,].*[/|#,].*[/|#,]|^/.*/[dp]?$`) })

	// sed and Perl run text with e; awk and Perl with system, backticks or a pipe.
	sedRuns = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[^A-Za-z\\-])[gipIM]*e+[gipIM]*($|[\s;}'"])`) })
	awkRuns = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("system|exec|qx|getline|`|print.*\\|") })
)

// onlyEdits reports whether a word is a stream editor's program that finds or replaces text, and runs none.
func onlyEdits(program, word string) bool {
	switch program {
	case "sed", "gsed":
		return editingProgram().MatchString(word) && !sedRuns().MatchString(word)
	case "awk", "gawk":
		return editingProgram().MatchString(word) && !awkRuns().MatchString(word)
	case "perl":
		word = strings.TrimLeft(strings.TrimPrefix(word, quoted), `'"`)
		return strings.HasPrefix(word, "s/") && !sedRuns().MatchString(word) && !awkRuns().MatchString(word)
	}
	return false
}
