package memory

import (
	"encoding/binary"
	"hash/crc32"
	"iter"
	"math"
	"strings"

	"chainguard/internal/memory/terms"
)

// The inverted index is written by hand because FTS5 ranks a common word far too slowly for a hook. Scores
// are computed when a file is indexed, so a query only has to add up one-byte scores.
//
// A row of the table postings holds the terms of one bucket:
//
//	row     = { text(term) text(list) }
//	list    = { uint32(source) text(posting) }
//	posting = marks strength { uvarint(document) strength }
//	text(x) = uvarint(length) x
const buckets = 1024

// bucketOf returns a term's bucket. Terms with the same prefix share a bucket, so that one
// read finds all related terms.
func bucketOf(term string) int {
	if !isMarked(term) {
		term = term[:min(len(term), terms.RelatedPrefix)]
	}
	return int(crc32.ChecksumIEEE([]byte(term)) % buckets)
}

// A posting's marks byte holds the source's role in its low bits, and these flags in its high bits.
const (
	roleMask = 0x0f
	inTitle  = 0x10
	inFolder = 0x20
	inAName  = 0x40
)

// nameMask selects the low bits of a document's strength. They are 0 if the term is not in the
// document's name, and otherwise 1 to 3: higher for a shorter, more specific name.
const nameMask = 3

func nameRank(part Part, words float64) byte {
	switch {
	case words > 4 || (part.Collection == Structure && part.StartLine == part.EndLine):
		return 1
	case words > 2:
		return 2
	}
	return 3
}

// symbolTerm returns the term for a definition's exact name. foldedTerm returns the term
// for that name without case or underscores.
func symbolTerm(name string) string { return "=" + name }
func foldedTerm(name string) string { return "~" + strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func isMarked(term string) bool { return term[0] == '=' || term[0] == '~' || term[0] == '+' }

func appendText[Text string | []byte](to []byte, text Text) []byte {
	return append(binary.AppendUvarint(to, uint64(len(text))), text...)
}

// cutText splits a length-prefixed text from the front of data. It returns nil if data is truncated.
func cutText(data []byte) (text, rest []byte) {
	length, n := binary.Uvarint(data)
	if n <= 0 || length > uint64(len(data)-n) {
		return nil, nil
	}
	return data[n : n+int(length)], data[n+int(length):]
}

func termsIn(row []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(term, list []byte) bool) {
		for len(row) > 0 {
			var term, list []byte
			term, row = cutText(row)
			if list, row = cutText(row); len(term) == 0 || !yield(term, list) {
				return
			}
		}
	}
}

func postingsIn(list []byte) iter.Seq2[int, []byte] {
	return func(yield func(source int, posting []byte) bool) {
		for len(list) > 4 {
			source := int(binary.LittleEndian.Uint32(list) & math.MaxInt32)
			length := int(list[4])
			var posting []byte
			// Nearly every length is one byte, and this loop is a query's main cost.
			if list = list[4:]; length < 0x80 && length < len(list) {
				posting, list = list[1:1+length], list[1+length:]
			} else {
				posting, list = cutText(list)
			}
			if len(posting) < 2 || !yield(source, posting) {
				return
			}
		}
	}
}

func documentsIn(posting []byte) iter.Seq2[int, byte] {
	return func(yield func(document int, strength byte) bool) {
		for rest := posting[2:]; len(rest) > 0; {
			document, n := binary.Uvarint(rest)
			if n <= 0 || n >= len(rest) || document >= MaxParts || !yield(int(document), rest[n]) {
				return
			}
			rest = rest[n+1:]
		}
	}
}

// MaxParts is the maximum number of parts of one source that are indexed.
const MaxParts = 20_000

// saturate is BM25's term frequency component, scaled to 0-255. The average length (usual)
// is a constant, so that a file's scores do not depend on other files.
func saturate(count, length, usual, k, b float64) byte {
	return byte(255 * count / (count + k*(1-b+b*length/usual)))
}

// An Entry is a source that is ready to be stored.
type Entry struct {
	source    Source
	documents string
	counts    map[Collection]int
	terms     []string
	postings  [][]byte
}

// Size returns the approximate size of the entry in bytes.
func (e Entry) Size() int { return len(e.documents) + 48*len(e.terms) + 200 }

// An Encoder converts sources to entries. It caches the terms of each token, and is not safe for concurrent use.
type Encoder struct {
	byToken map[string][]*termCount
	byTerm  map[string]*termCount

	inSource, inPart []*termCount
}

// A termCount counts one term in the current source and the current part.
type termCount struct {
	term             string
	inSource, inPart float64
	named            bool
	marks            byte
	documents        []byte
}

// maxCachedTerms limits an Encoder's memory use.
const maxCachedTerms = 100_000

// nameWeight is how many mentions a word in a definition's name counts for.
const nameWeight = 3

// Encode scores the terms of a source.
func (e *Encoder) Encode(source Source) Entry {
	if e.byTerm == nil || len(e.byTerm) > maxCachedTerms {
		e.byToken = map[string][]*termCount{}
		e.byTerm = map[string]*termCount{}
	}
	parts := source.Parts[:min(len(source.Parts), MaxParts)]
	source.Parts = nil
	entry := Entry{source: source, documents: encodeDocuments(parts), counts: map[Collection]int{}}
	length := 0.0
	for i, part := range parts {
		entry.counts[part.Collection]++
		if i == 0 {
			title, folder := titleOf(source.Path)
			e.count(title, 1, inTitle)
			e.count(folder, 0.5, inFolder)
		}
		length += e.encodePart(i, part)
	}
	role := roleOf(source.Key)
	size := 0
	for _, t := range e.inSource {
		size += 2 + len(t.documents)
	}
	all := make([]byte, 0, size)
	entry.terms = make([]string, len(e.inSource))
	entry.postings = make([][]byte, len(e.inSource))
	for i, t := range e.inSource {
		start := len(all)
		all = append(append(all, t.marks|byte(role), saturate(t.inSource, length, 800, 3, 0.25)), t.documents...)
		entry.terms[i], entry.postings[i] = t.term, all[start:]
		t.inSource, t.marks, t.documents = 0, 0, t.documents[:0]
	}
	e.inSource = e.inSource[:0]
	return entry
}

func (e *Encoder) encodePart(index int, part Part) (length float64) {
	owner, name := "", part.Name
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 && part.Defines {
		owner, name = name[:dot], name[dot+1:]
	}
	length = e.count(part.Text, 1, 0)
	e.count(owner, 0.5, 0)
	var rank byte
	if part.Collection != Summaries {
		rank = nameRank(part, e.count(name, nameWeight, inAName))
	}
	for _, name := range part.Exports {
		e.post(e.counterFor(symbolTerm(name)), index, 170, 1)
	}
	for _, t := range e.inPart {
		strength := saturate(t.inPart, length, 60, 1.2, 0.4) &^ nameMask
		if t.named {
			strength |= rank
		}
		e.post(t, index, strength, t.inPart)
		t.inPart, t.named = 0, false
	}
	e.inPart = e.inPart[:0]
	if part.Defines && name != "" {
		// Among definitions with the same name, a type ranks first, then a function, then a member.
		strength := byte(200)
		if owner != "" {
			strength = 130
		} else if part.Collection == Structure && part.EndLine > part.StartLine {
			strength = 254
		}
		e.post(e.counterFor(symbolTerm(name)), index, strength, 1)
		e.post(e.counterFor(foldedTerm(name)), index, strength, 1)
	}
	return length
}

func (e *Encoder) post(t *termCount, document int, strength byte, count float64) {
	if t.inSource == 0 {
		e.inSource = append(e.inSource, t)
	}
	t.inSource += count
	t.documents = append(binary.AppendUvarint(t.documents, uint64(document)), strength)
}

// count adds the terms of text to the current part, and returns the length of text in words.
func (e *Encoder) count(text string, weight float64, marks byte) (length float64) {
	for token := range terms.Tokens(text) {
		counters, known := e.byToken[token]
		if !known {
			token = strings.Clone(token) // or the map would keep the whole file alive
			for _, term := range terms.Of(token) {
				counters = append(counters, e.counterFor(term))
			}
			e.byToken[token] = counters
		}
		for _, t := range counters {
			if t.inPart == 0 {
				e.inPart = append(e.inPart, t)
			}
			t.inPart += weight
			t.marks |= marks
			t.named = t.named || marks == inAName
		}
		length += float64((len(counters) + 1) / 2)
	}
	return length
}

func (e *Encoder) counterFor(term string) *termCount {
	t := e.byTerm[term]
	if t == nil {
		t = &termCount{term: term}
		e.byTerm[term] = t
	}
	return t
}
