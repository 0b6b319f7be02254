package memory

import (
	"cmp"
	"database/sql"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"chainguard/internal/base/words"
	"chainguard/internal/memory/terms"
)

const (
	// maxMentionedText is how much of a prompt is read for names. A plan or a log has them throughout.
	maxMentionedText = 30_000

	// maxMentions is how many files, and how many definitions, are looked up.
	maxMentions = 40

	// maxDefiners is how many files may define a name before it points to none of them.
	maxDefiners = 2

	// fileMentionWeight is what the mention of a file counts for, when that of a definition counts 1.
	fileMentionWeight = 2
)

// A mention is a file or a definition that a prompt names.
type mention struct {
	name        string
	line, count int

	// lookup finds the sources that may be meant.
	lookup *concept
}

type mentions struct{ files, symbols []*mention }

func mentionsIn(text string) (m mentions) {
	// Python, PHP and C# have their own ways to name a line in a stack trace.
	text = strings.NewReplacer(`", line `, ":", " on line ", ":", ":line ", ":").Replace(words.Clip(text, maxMentionedText))
	inPath := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(`/\._-:`, r)
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !inPath(r) || terms.IsUnspaced(string(r)) }) {
		if file, line := asFile(word); file != "" {
			m.files = withMention(m.files, file, line, titleTerm(file))
		}
	}
	for token := range terms.Tokens(text) {
		if isCompound(token) {
			m.symbols = withMention(m.symbols, token, 0, symbolTerm(token))
		}
	}
	return m
}

// isCompound reports whether a token is written as code, such as applyCoupon or apply_coupon.
func isCompound(token string) bool { return token[0] < 0x80 && len(terms.Split(token)) > 1 }

// asFile reads a word such as "src/cart.py:12". It returns "" for one without an extension.
func asFile(word string) (file string, line int) {
	word = strings.ReplaceAll(word, `\`, "/")
	folder, name := path.Split(word)
	name, place, _ := strings.Cut(name, ":")
	name = strings.TrimRight(name, ".-")
	if extension := path.Ext(name); len(extension) < 2 || !unicode.IsLetter(rune(extension[1])) {
		return "", 0
	}
	line, _ = strconv.Atoi(place[:len(place)-len(strings.TrimLeft(place, "0123456789"))]) // 0 if there is none
	return path.Clean(folder + name), line
}

// titleTerm returns one of the terms under which a file's name is indexed, or "".
func titleTerm(file string) (term string) {
	title, _ := titleOf(file)
	for token := range terms.Tokens(title) {
		if found := terms.Of(token); len(found) > 0 && !strings.HasPrefix(term, "+") {
			term = found[len(found)-1]
		}
	}
	return term
}

func withMention(all []*mention, name string, line int, term string) []*mention {
	if i := slices.IndexFunc(all, func(m *mention) bool { return m.name == name }); i >= 0 {
		all[i].count++
		all[i].line = cmp.Or(all[i].line, line)
	} else if len(all) < maxMentions && term != "" {
		all = append(all, &mention{name, line, 1, &concept{kind: symbolName, term: term, forms: map[string]float64{term: 1}}})
	}
	return all
}

// A place is a file that a prompt points to.
type place struct {
	hit    Hit
	source int

	// A line that was named, or else document, says where in the file to look.
	line, document int
}

// mentioned returns the files that are named or define a name, the most mentioned first.
func (x *Index) mentioned(m mentions) ([]Hit, error) {
	places, err := x.placesOf(m)
	if err != nil {
		return nil, err
	}
	var found []*place
	credit := func(p *place, weight float64) {
		if p.hit.Score == 0 {
			found = append(found, p)
		}
		p.hit.Score += weight
	}
	for _, file := range m.files {
		if p := file.fileAmong(places); p != nil {
			credit(p, fileMentionWeight*float64(file.count))
			p.line = cmp.Or(p.line, file.line)
		}
	}
	for _, symbol := range m.symbols {
		definers := symbol.definersAmong(places)
		for _, p := range slices.SortedFunc(maps.Keys(definers), func(a, b *place) int { return cmp.Compare(a.hit.key, b.hit.key) }) {
			credit(p, float64(symbol.count)/float64(len(definers)))
			p.document = cmp.Or(p.document, definers[p])
		}
	}
	slices.SortStableFunc(found, func(a, b *place) int { return cmp.Compare(b.hit.Score, a.hit.Score) })
	var hits []Hit
	for _, p := range found[:min(len(found), maxRecalled)] {
		lines, err := x.documentsOf(p.source)
		if err != nil {
			return nil, err
		}
		if documents := decodeDocuments(lines); p.document < len(documents) {
			p.hit.Document = p.choose(documents)
			hits = append(hits, p.hit)
		}
	}
	return hits, nil
}

// placesOf returns the files that any mention may mean, by source id.
func (x *Index) placesOf(m mentions) (map[int]*place, error) {
	var lookups question
	for _, each := range slices.Concat(m.files, m.symbols) {
		lookups.concepts = append(lookups.concepts, each.lookup)
	}
	if len(lookups.concepts) == 0 {
		return nil, nil
	}
	if err := x.read(&lookups); err != nil {
		return nil, err
	}
	var ids []int
	for i, c := range lookups.concepts {
		for _, l := range c.lists {
			for source, posting := range postingsIn(l.postings) {
				if i >= len(m.files) || posting[0]&inTitle != 0 {
					ids = append(ids, source)
				}
			}
		}
	}
	places := map[int]*place{}
	return places, x.db.Each(func(rows *sql.Rows) error {
		p := &place{}
		err := rows.Scan(&p.source, &p.hit.key, &p.hit.Path, &p.hit.changed)
		if IsFile(p.hit.key) {
			places[p.source] = p
		}
		return err
	}, "SELECT id, key, path, changed FROM sources WHERE id IN (SELECT value FROM json_each(?))", jsonList(ids))
}

// fileAmong returns nil unless one file is meant. The mention may be the end of its path, or begin outside the project.
func (m *mention) fileAmong(places map[int]*place) (meant *place) {
	var endAlike []*place
	for _, p := range places {
		if strings.HasSuffix("/"+m.name, "/"+p.hit.Path) && (meant == nil || len(p.hit.Path) > len(meant.hit.Path)) {
			meant = p
		} else if strings.HasSuffix(p.hit.Path, "/"+m.name) {
			endAlike = append(endAlike, p)
		}
	}
	if meant == nil && len(endAlike) == 1 {
		return endAlike[0]
	}
	return meant
}

// definersAmong returns the document that defines a name in each file, or nothing if too many do.
func (m *mention) definersAmong(places map[int]*place) map[*place]int {
	definers := map[*place]int{}
	for _, l := range m.lookup.lists {
		for source, posting := range postingsIn(l.postings) {
			for document := range documentsIn(posting) {
				// Document 0 only re-exports it.
				if p := places[source]; p != nil && document > 0 {
					definers[p] = cmp.Or(definers[p], document)
				}
			}
		}
	}
	if len(definers) > maxDefiners {
		return nil
	}
	return definers
}

// choose returns the innermost definition around the line that was named, or else the place's document.
func (p *place) choose(documents []Document) Document {
	chosen := documents[p.document]
	for _, d := range documents[1:] {
		if d.StartLine <= p.line && p.line <= d.EndLine && p.line > 0 {
			chosen = d
		}
	}
	return chosen
}
