// Package memory stores what is known about a project and searches it. Notes are durable and shared by all
// worktrees. The index is a cache that belongs to one worktree and may be deleted at any time.
//
// It contains only storage and queries, so that hooks can import it. Its subpackages do the rest:
//
//	terms    splits text into search terms
//	outline  splits a file into documents
//	indexer  keeps the index up to date and computes its embeddings
//	embed    runs the embedding model
//	archive  exports and imports the memory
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

// Collections returns all collections.
func Collections() []Collection {
	return []Collection{Structure, Functions, Schema, Architecture, Learnings, Summaries}
}

// Check returns an error if c is not a known collection.
func (c Collection) Check() error {
	if slices.Contains(Collections(), c) {
		return nil
	}
	return fmt.Errorf("unknown collection %q; there are: %s", words.Clip(string(c), 40), strings.TrimSpace(joinCollections(Collections())))
}

// IsCode reports whether the collection's documents are locations in source files.
func (c Collection) IsCode() bool { return c == Structure || c == Functions || c == Summaries }

// A Document is the unit of search: a definition, a section, a file's summary or a note.
type Document struct {
	Collection Collection `json:"collection"`
	StartLine  int        `json:"start_line"`
	EndLine    int        `json:"end_line"`
	Name       string     `json:"name"` // qualified by its type, as in Cart.total
	Signature  string     `json:"signature"`
	Summary    string     `json:"summary"`
}

// Lines returns the line range, such as "12-40", or "" if there is none.
func (d Document) Lines() string {
	if d.StartLine == 0 {
		return ""
	}
	return fmt.Sprintf("%d-%d", d.StartLine, d.EndLine)
}

// A Part is a document with its full text. The text is indexed but not stored.
type Part struct {
	Document
	Text string

	// Defines is set if Name is a symbol defined here, rather than a heading.
	Defines bool

	// Exports are the names that are defined elsewhere and re-exported here.
	Exports []string
}

// A Source is a file or a note. It is indexed as a whole, and yields at most one hit in a search.
type Source struct {
	// Key is a file's path. The key of anything else starts with "/".
	Key  string
	Path string

	// Stamp is a cheap check for changes, from file metadata. Version is a hash of the content.
	Stamp, Version string

	// Changed is in Unix milliseconds.
	Changed int64

	// Parts starts with the document that describes the whole source. It is empty if the source is not indexed.
	Parts []Part
}

// IsFile reports whether a source's key names a file.
func IsFile(key string) bool { return !strings.HasPrefix(key, "/") }

// The maximum stored length of each field of a document, in characters.
const (
	maxNameLength      = 120
	maxSignatureLength = 160
	maxSummaryLength   = 400
)

// encodeDocuments writes one line for each part. Storing one row per file is several times faster than one per symbol.
func encodeDocuments(parts []Part) string {
	var text strings.Builder
	for _, part := range parts {
		fmt.Fprintf(&text, "%s\t%d\t%d\t%s\t%s\t%s\n", part.Collection, part.StartLine, part.EndLine,
			words.Line(part.Name, maxNameLength), words.Line(part.Signature, maxSignatureLength),
			words.Line(part.Summary, maxSummaryLength))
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

// CallsMark starts the list of calls in a summary that was generated because there is no doc comment.
const CallsMark = "; calls "

// Gist returns the text that is embedded for a document. Embedding is slow, so it is only
// the name, split into words, and the start of the summary.
func (d Document) Gist(path string) string {
	name, maxSummaryWords := d.Name, 14
	switch {
	case d.Collection == Summaries && path != "":
		title, folder := titleOf(path)
		name = filepath.Base("/"+folder) + " " + title
		maxSummaryWords = 24
	case !d.Collection.IsCode():
		maxSummaryWords = 80
	}
	name = strings.Join(terms.Words(name), " ")
	summary, _, _ := strings.Cut(d.Summary, CallsMark)
	if strings.HasSuffix(name, strings.ToLower(strings.TrimSuffix(summary, "."))) {
		return name
	}
	fields := strings.Fields(summary)
	return strings.TrimPrefix(name+": "+InWords(strings.Join(fields[:min(len(fields), maxSummaryWords)], " ")), ": ")
}

// InWords splits the identifiers in a text into words, which a sentence model understands better.
func InWords(text string) string {
	fields := strings.Fields(text)
	for i, word := range fields {
		if parts := terms.Words(word); len(parts) > 1 && utf8.RuneCountInString(word) == len(word) {
			fields[i] = strings.Join(parts, " ")
		}
	}
	return strings.Join(fields, " ")
}
