package memory

import (
	"bytes"
	"database/sql"
	"math"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/memory/terms"
)

// Limits on how much of a question is read, so that a pasted log costs no more than a sentence.
const (
	maxQuestionLength = 2000
	maxWords          = 28
	maxConcepts       = 64 // each concept is one bit of a conceptSet
)

// The weights of inexact matches. An exact match has weight 1.
const (
	relatedWeight = 0.7
	synonymWeight = 0.5
	foldedWeight  = 0.6
)

// The weights of the kinds of concept. The weights of words are normalized to sum to 1;
// those of symbols are added on top.
const (
	fillerWeight = 0.35
	pairWeight   = 0.35

	soleSymbolWeight = 1.2 // the question is one name
	codeNameWeight   = 0.3 // it contains a name such as applyCoupon
	capitalWeight    = 0.1 // it contains a word such as Cart
)

type conceptKind int

const (
	subjectWord conceptKind = iota
	fillerWord              // see terms.IsFiller
	wordPair                // two adjacent words, joined as in an identifier
	symbolName              // a token that may name a definition
)

// A concept is one word, word pair or symbol of a question, with all the terms that match it and their weights.
type concept struct {
	kind   conceptKind
	term   string
	forms  map[string]float64
	weight float64 // set by its kind, then scaled by its rarity
	lists  []list

	// looksLikeCode is set for a symbol that is written as code: in camelCase or snake_case,
	// in backticks, or as a call.
	looksLikeCode bool
}

// A list is the postings of one form in one segment.
type list struct {
	term     string
	weight   float64
	postings []byte
}

// match returns the weight with which a term matches the concept, or 0.
func (c *concept) match(term string) float64 {
	if weight, ok := c.forms[term]; ok || c.kind >= wordPair {
		return weight
	}
	if terms.Related(c.term, term) {
		return relatedWeight
	}
	return 0
}

type question struct {
	words    []string
	concepts []*concept

	// aboutCode is set if it sounds like a request for work on code.
	aboutCode bool

	// totalWeight is the sum of the weights of all words, whether or not they occur in the index.
	totalWeight float64

	// sources is the number of sources in the index.
	sources int
}

func parseQuestion(text string) *question {
	text = words.Clip(text, maxQuestionLength)
	q := &question{words: terms.Words(text)}
	tokens := slices.Collect(terms.Tokens(text))
	aboutGit := slices.ContainsFunc(q.words, terms.IsGitWord)
	for i, word := range q.words {
		stem := terms.Stem(word)
		q.aboutCode = q.aboutCode || terms.IsCue(stem)
		if terms.IsKeyword(word) && len(q.concepts) < maxWords {
			isBranch := aboutGit && terms.IsBranchName(word)
			q.addWord(word, terms.IsFiller(stem) || isBranch || (i > 0 && terms.IsFiller(terms.Stem(q.words[i-1]+word))))
		}
	}
	q.addSymbols(text, tokens)
	q.addPairs(tokens)
	return q
}

func (q *question) addSymbols(text string, tokens []string) {
	for i, token := range tokens {
		looksLikeCode := isCompound(token) || strings.Contains(text, "`"+token) || strings.Contains(text, token+"(")
		var weight float64
		switch {
		case len(tokens) == 1 || (i == len(tokens)-1 && !strings.Contains(strings.TrimSpace(text), " ")):
			weight = soleSymbolWeight
		case looksLikeCode:
			weight = codeNameWeight
		case i > 0 && (token != strings.ToLower(token) || strings.Contains(text, "."+token)) && terms.IsKeyword(strings.ToLower(token)):
			weight = capitalWeight
		default:
			continue
		}
		q.add(&concept{kind: symbolName, term: symbolTerm(token), weight: weight, looksLikeCode: looksLikeCode,
			forms: map[string]float64{symbolTerm(token): 1, foldedTerm(token): foldedWeight}})
	}
}

func (q *question) addPairs(tokens []string) {
	for i := 1; i < min(len(q.words), 2*maxWords); i++ {
		first, second := q.words[i-1], q.words[i]
		if (terms.IsKeyword(first) && terms.IsKeyword(second)) || slices.ContainsFunc(tokens, joins(first, second)) {
			pair := terms.Joined(first + second)
			forms := map[string]float64{pair: 1, terms.Stem(first + second): 1}
			q.add(&concept{kind: wordPair, term: pair, weight: pairWeight, forms: forms})
		}
	}
}

func joins(first, second string) func(token string) bool {
	return func(token string) bool {
		return len(token) >= len(first)+len(second) && strings.Contains(foldedTerm(token), first+second)
	}
}

func (q *question) addWord(word string, isFiller bool) {
	stem := terms.Stem(word)
	c := &concept{kind: subjectWord, term: stem, weight: 1, forms: map[string]float64{}}
	if isFiller {
		c.kind, c.weight = fillerWord, fillerWeight
	} else {
		for _, synonym := range terms.Synonyms(stem) {
			c.forms[synonym] = synonymWeight
		}
	}
	c.forms[stem], c.forms[terms.Joined(word)] = 1, 1
	q.add(c)
}

func (q *question) add(c *concept) {
	if len(q.concepts) < maxConcepts && !slices.ContainsFunc(q.concepts, func(other *concept) bool { return other.term == c.term }) {
		q.concepts = append(q.concepts, c)
	}
}

// hasSubject reports whether the question has something to search for. It is false for small talk.
func (q *question) hasSubject() bool {
	return q.aboutCode || slices.ContainsFunc(q.concepts, func(c *concept) bool { return c.kind == subjectWord || c.looksLikeCode })
}

// read fetches the postings of every concept.
func (x *Index) read(q *question) error {
	wanted := map[int][]*concept{}
	var numbers []int
	for _, c := range q.concepts {
		for form := range c.forms {
			bucket := bucketOf(form)
			if wanted[bucket] == nil {
				numbers = append(numbers, bucket)
			}
			if !slices.Contains(wanted[bucket], c) {
				wanted[bucket] = append(wanted[bucket], c)
			}
		}
	}
	slices.Sort(numbers)
	return x.db.Each(func(rows *sql.Rows) error {
		var bucket int
		var row sql.RawBytes
		err := rows.Scan(&bucket, &row)
		concepts := wanted[bucket]
		for term, postings := range termsIn(row) {
			for _, c := range concepts {
				if weight := c.match(string(term)); weight > 0 {
					c.lists = append(c.lists, list{string(term), weight, bytes.Clone(postings)})
				}
			}
		}
		return err
	}, "SELECT value, terms FROM json_each(?1) CROSS JOIN postings ON slot >= value << ?2 AND slot < (value + 1) << ?2",
		jsonList(numbers), segmentBits)
}

// weigh scales each concept by its inverse document frequency, so that rare ones count for
// more. live says which sources still exist.
func (q *question) weigh(sources int, live []bool) {
	q.sources = sources
	rarity := func(count int) float64 {
		// The smoothing keeps a small project's common words from counting for nothing.
		return math.Log(1 + (float64(sources)+5)/(float64(count)+1.5))
	}
	for _, c := range q.concepts {
		counts := map[string]int{}
		maxCount := 0
		for _, l := range c.lists {
			count := counts[l.term]
			for source := range postingsIn(l.postings) {
				if source < len(live) && live[source] {
					count++
				}
			}
			if counts[l.term] = count; l.weight >= relatedWeight || counts[c.term] == 0 {
				maxCount = max(maxCount, count)
			}
		}
		if c.kind == symbolName {
			continue
		}
		if own := max(counts[c.term], counts[terms.Joined(c.term)]); own > 0 {
			maxCount = own
		}
		c.weight *= rarity(maxCount)
		for i, l := range c.lists {
			c.lists[i].weight *= min(1, rarity(counts[l.term])/rarity(maxCount))
		}
		if c.kind != wordPair {
			q.totalWeight += c.weight
		}
	}
	q.totalWeight = max(q.totalWeight, 1e-9)
	for _, c := range q.concepts {
		if c.kind != symbolName {
			c.weight /= q.totalWeight
		}
	}
}
