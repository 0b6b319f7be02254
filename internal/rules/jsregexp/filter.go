package jsregexp

import (
	"slices"
	"strings"
	"unicode"

	"github.com/dlclark/regexp2/v2/syntax"
)

// A Filter rules out texts that cannot match a pattern, without compiling the pattern. It is a list of
// conditions that must all hold. Each condition is a set of literals, one of which must occur in the
// text. It is encoded as one line of text so that it can be cached as it is.
type Filter string

const (
	orLiteral    = "\x1d"
	andCondition = "\x1e"
	orPattern    = "\x1f"
)

// FilterOf returns a filter that passes every text that one of the patterns could match.
func FilterOf(sources ...string) Filter {
	var filters []string
	for _, source := range sources {
		source = strings.TrimPrefix(source, AnyCase) // a filter ignores case anyway
		conditions := literal(source)
		if tree, err := syntax.Parse(source, syntax.ParseOptions{RegexOptions: syntax.ECMAScript}); err == nil {
			conditions = required(tree.Root)
		}
		// The condition with the longest literals is tested first, because it is the most likely to fail.
		slices.SortStableFunc(conditions, func(a, b string) int { return minLiteralLength(b) - minLiteralLength(a) })
		filters = append(filters, strings.Join(conditions, andCondition))
	}
	return Filter(strings.Join(filters, orPattern))
}

func minLiteralLength(condition string) int {
	return len(slices.MinFunc(strings.Split(condition, orLiteral), func(a, b string) int { return len(a) - len(b) }))
}

func literal(text string) []string { return strings.FieldsFunc(fold(text), unicode.IsControl) }

// required returns the conditions that every match of node meets.
func required(node *syntax.RegexNode) (conditions []string) {
	switch node.T {
	case syntax.NtMulti:
		return literal(string(node.Str))
	case syntax.NtOne:
		return literal(string(node.Ch))
	case syntax.NtLoop, syntax.NtLazyloop:
		if node.M > 0 {
			return required(node.Children[0])
		}
	case syntax.NtConcatenate, syntax.NtCapture, syntax.NtGroup, syntax.NtAtomic, syntax.NtPosLook:
		for _, child := range node.Children {
			conditions = append(conditions, required(child)...)
		}
	case syntax.NtAlternate:
		var choices []string
		for _, child := range node.Children {
			own := required(child)
			if len(own) == 0 {
				return nil
			}
			choices = append(choices, slices.MaxFunc(own, func(a, b string) int { return minLiteralLength(a) - minLiteralLength(b) }))
		}
		return []string{strings.Join(choices, orLiteral)}
	}
	return conditions
}

func fold(text string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text)
}

// A Haystack is a text that is preprocessed so that many filters can be tested against it quickly.
type Haystack struct {
	folded string

	// triples is a Bloom filter of the text's three-byte sequences. It avoids most searches of a long text.
	triples [1 << 10]uint64
}

// NewHaystack prepares a text.
func NewHaystack(text string) *Haystack {
	h := &Haystack{folded: fold(text)}
	for i := 0; i+3 <= len(h.folded); i++ {
		word, bit := triple(h.folded[i:])
		h.triples[word] |= bit
	}
	return h
}

func triple(text string) (word uint32, bit uint64) {
	hash := (uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16) * 2654435761 >> 16
	return hash >> 6, 1 << (hash & 63)
}

func (h *Haystack) contains(literal string) bool {
	for i := 0; i+3 <= len(literal); i++ {
		if word, bit := triple(literal[i:]); h.triples[word]&bit == 0 {
			return false
		}
	}
	return strings.Contains(h.folded, literal)
}

// Passes reports whether the text may match one of the filter's patterns.
func (h *Haystack) Passes(filter Filter) bool {
	for conditions := range strings.SplitSeq(string(filter), orPattern) {
		if h.meetsAll(conditions) {
			return true
		}
	}
	return false
}

func (h *Haystack) meetsAll(conditions string) bool {
	for condition := range strings.SplitSeq(conditions, andCondition) {
		met := false
		for literal := range strings.SplitSeq(condition, orLiteral) {
			met = met || h.contains(literal)
		}
		if !met {
			return false
		}
	}
	return true
}
