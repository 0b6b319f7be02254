// Package memory keeps what is known about a project, and finds what fits a
// question. Notes are durable and shared by worktrees. The index belongs to one
// worktree and may be deleted at any time.
//
// It holds data and queries only, so hooks can link it. The packages below it do the rest:
//
//	terms    the words that texts are matched by
//	outline  a file as documents
//	engine   keeps the index up to date, and embeds
//	archive  export and import
package memory

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"chainguard/internal/base/words"
	"chainguard/internal/memory/terms"
)

// A Collection is a kind of document.
type Collection string

// The collections.
const (
	Structure    Collection = "code_structure" // types, and sections of other text
	Functions    Collection = "functions"
	Schema       Collection = "database_schema"
	Architecture Collection = "architecture"
	Learnings    Collection = "learnings"
	Summaries    Collection = "code_summaries" // one for each file
)

// Collections lists them all.
func Collections() []Collection {
	return []Collection{Structure, Functions, Schema, Architecture, Learnings, Summaries}
}

// Check returns an error for a name that is no collection's.
func (c Collection) Check() error {
	if slices.Contains(Collections(), c) {
		return nil
	}
	return fmt.Errorf("unknown collection %q; there are: %s", words.Clip(string(c), 40), strings.TrimSpace(joinCollections(Collections())))
}

// IsCode reports whether the collection's documents are places in files.
func (c Collection) IsCode() bool { return c == Structure || c == Functions || c == Summaries }

// A Document is one thing that can be found.
type Document struct {
	Collection Collection `json:"collection"`
	StartLine  int        `json:"start_line"`
	EndLine    int        `json:"end_line"`
	Name       string     `json:"name"` // with its type's, as in Cart.total
	Signature  string     `json:"signature"`
	Summary    string     `json:"summary"`
}

// Lines is the span, as in "12-40", or "" if there is none.
func (d Document) Lines() string {
	if d.StartLine == 0 {
		return ""
	}
	return fmt.Sprintf("%d-%d", d.StartLine, d.EndLine)
}

// A Part is a document with the text that it is found by, which is not stored.
type Part struct {
	Document
	Text string

	// Defines is set if the name is defined here, not just a heading.
	Defines bool

	// Exports are names that are defined elsewhere and offered here.
	Exports []string
}

// A Source is a file or a note: what is replaced as a whole, and gives at most one hit.
type Source struct {
	// Key is a file's path, or starts with "/" for what is no file.
	Key  string
	Path string

	// Stamp tells cheaply, and Version for certain, whether it has changed.
	Stamp, Version string

	// Changed is in Unix milliseconds.
	Changed int64

	// Parts starts with the one about the whole. What is not indexed has none.
	Parts []Part
}

// IsFile reports whether a source's key names a file.
func IsFile(key string) bool { return !strings.HasPrefix(key, "/") }

// The most characters that are stored of a document.
const (
	longestName      = 120
	longestSignature = 160
	longestSummary   = 400
)

// encodeDocuments writes one line for each. One row a file builds several times faster than one a symbol.
func encodeDocuments(parts []Part) string {
	var text strings.Builder
	for _, part := range parts {
		fmt.Fprintf(&text, "%s\t%d\t%d\t%s\t%s\t%s\n", part.Collection, part.StartLine, part.EndLine,
			words.Line(part.Name, longestName), words.Line(part.Signature, longestSignature), words.Line(part.Summary, longestSummary))
	}
	return text.String()
}

func decodeDocument(line string) Document {
	var fields [6]string
	copy(fields[:], strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	start, _ := strconv.Atoi(fields[1])
	end, _ := strconv.Atoi(fields[2])
	return Document{Collection(fields[0]), start, end, fields[3], fields[4], fields[5]}
}

func decodeDocuments(text string) []Document {
	var documents []Document
	for line := range strings.Lines(text) {
		documents = append(documents, decodeDocument(line))
	}
	return documents
}

// CallsMark starts the list of calls in a summary that was made for want of a doc comment.
const CallsMark = "; calls "

// Gist is the short text that stands for a document in a search by meaning.
// Embedding is slow, so it is the name in words and the start of the summary.
func (d Document) Gist(path string) string {
	name, most := d.Name, 14
	switch {
	case d.Collection == Summaries && path != "":
		title, folder := titleOf(path)
		name = filepath.Base("/"+folder) + " " + title
		most = 24
	case !d.Collection.IsCode():
		most = 80
	}
	name = strings.Join(terms.Words(name), " ")
	summary, _, _ := strings.Cut(d.Summary, CallsMark)
	if strings.HasSuffix(name, strings.ToLower(strings.TrimSuffix(summary, "."))) {
		return name
	}
	said := strings.Fields(summary)
	return strings.TrimPrefix(name+": "+InWords(strings.Join(said[:min(len(said), most)], " ")), ": ")
}

// InWords spells out the identifiers in a text, which a sentence model reads better.
func InWords(text string) string {
	said := strings.Fields(text)
	for i, word := range said {
		if parts := terms.Words(word); len(parts) > 1 && utf8.RuneCountInString(word) == len(word) {
			said[i] = strings.Join(parts, " ")
		}
	}
	return strings.Join(said, " ")
}
