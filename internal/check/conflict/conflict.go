// Package conflict finds the markers that git leaves in a file where a merge had a conflict.
package conflict

import (
	"bytes"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
)

// Check suits any kind of text, so it is run only on files that a merge changed: elsewhere, markers may be an example.
var Check = check.Check{
	Name:    "syntax",
	Doc:     "No conflict of a merge is left in the file.",
	Local:   true,
	Applies: func(string) bool { return true },
	Run: func(pass *check.Pass) ([]diagnostic.Finding, error) {
		line, marker := first(pass.Content)
		if line == 0 {
			return nil, nil
		}
		return []diagnostic.Finding{{Check: "syntax", Kind: Kind, Path: pass.Path, Line: line, Certain: true,
			Message: "a merge conflict is left in the file", Excerpt: marker}}, nil
	},
}

// Kind is the kind of this check's findings.
const Kind = "conflict"

// Marked reports whether content has a conflict marker.
func Marked(content []byte) bool {
	line, _ := first(content)
	return line > 0
}

// first looks at the outer markers only, because a row of equals signs also underlines headings.
func first(content []byte) (number int, marker string) {
	for line := range bytes.Lines(textfile.Decode(content)) {
		number++
		if bytes.HasPrefix(line, []byte("<<<<<<< ")) || bytes.HasPrefix(line, []byte(">>>>>>> ")) {
			return number, string(bytes.TrimSpace(line))
		}
	}
	return 0, ""
}
