// Package conflict finds the markers that git leaves in a file where a merge had a conflict.
package conflict

import (
	"bytes"
	"path"
	"slices"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/filekind"
)

// Kind is the kind of this package's findings.
const Kind = "conflict"

// Find returns the first conflict in any kind of text, if there is one. Unless a merge is known to have
// changed the file, markers may be an example, so only a whole conflict outside a code fence is certain.
func Find(file string, content []byte, merged bool) []diagnostic.Finding {
	m := first(content)
	if m.line == 0 || (!merged && (m.isEditFormat() || holdsExamples(file))) {
		return nil
	}
	found := diagnostic.Finding{Check: "syntax", Kind: Kind, Path: file, Line: m.line, Certain: true,
		Message: "a merge conflict is left in the file", Excerpt: m.text}
	if !merged && (!m.whole || m.fenced || filekind.IsFixture(file)) {
		found = AsHint(found)
	}
	return []diagnostic.Finding{found}
}

// AsHint is for a conflict that may be there on purpose.
func AsHint(found diagnostic.Finding) diagnostic.Finding {
	found.Certain = false
	found.Message += " (unless it is an example)"
	return found
}

// Marked reports whether content has a conflict marker.
func Marked(content []byte) bool { return first(content).line > 0 }

func holdsExamples(file string) bool {
	return slices.Contains([]string{".patch", ".diff", ".rej", ".orig", ".snap", ".golden", ".txtar", ".log"}, path.Ext(file))
}

type marker struct {
	line int
	text string

	// whole says that the other two markers follow, and fenced that it is in a block of code in a document.
	whole, fenced bool
}

// isEditFormat recognises the blocks in which prompts ask a model for edits.
func (m marker) isEditFormat() bool {
	return m.text == "<<<<<<< SEARCH" || m.text == "<<<<<<< ORIGINAL"
}

// first goes by the outer markers, because a row of equals signs also underlines headings.
func first(content []byte) marker {
	const start, middle, end = "<<<<<<< ", "=======", ">>>>>>> "
	if bytes.IndexByte(content, 0) < 0 && !bytes.Contains(content, []byte(start)) && !bytes.Contains(content, []byte(end)) {
		return marker{}
	}
	text := textfile.Decode(content)
	var m marker
	for line := range bytes.Lines(text) {
		m.line++
		text = text[len(line):]
		if bytes.HasPrefix(line, []byte(start)) || bytes.HasPrefix(line, []byte(end)) {
			_, theirs, _ := bytes.Cut(append([]byte("\n"), text...), []byte("\n"+middle))
			m.text = string(bytes.TrimSpace(line))
			m.whole = line[0] == '<' && bytes.Contains(theirs, []byte("\n"+end))
			return m
		}
		m.fenced = m.fenced != (bytes.HasPrefix(line, []byte("```")) || bytes.HasPrefix(line, []byte("~~~")))
	}
	return marker{}
}
