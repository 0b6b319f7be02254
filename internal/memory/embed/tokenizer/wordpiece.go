package tokenizer

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// wordPiece splits a word by repeatedly taking the longest known piece from its front.
type wordPiece struct {
	pieces     vocabulary
	ids        []int32 // by the piece's number
	unknown    int32
	continuing string // starts every piece but a word's first
	maxRunes   int
}

func parseWordPiece(spec gjson.Result) (model, error) {
	fields := spec.Map()
	w := &wordPiece{
		continuing: strings.Clone(fields["continuing_subword_prefix"].Str),
		maxRunes:   int(fields["max_input_chars_per_word"].Int()),
	}
	for piece, id := range fields["vocab"].ForEach {
		w.pieces.add(piece.Str)
		w.ids = append(w.ids, int32(id.Int()))
	}
	w.pieces.seal()
	n, ok := w.pieces.find(fields["unk_token"].Str)
	if !ok {
		return nil, errors.New("its vocabulary lacks the unknown token")
	}
	w.unknown = w.ids[n]
	return w, nil
}

func (w *wordPiece) appendIDs(ids []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > w.maxRunes {
		return append(ids, w.unknown)
	}
	first := len(ids)
	for prefix := ""; word != ""; prefix = w.continuing {
		id, length := w.longestPiece(prefix, word)
		if length == 0 {
			return append(ids[:first], w.unknown)
		}
		ids = append(ids, id)
		word = word[length:]
	}
	return ids
}

func (w *wordPiece) longestPiece(prefix, word string) (id int32, length int) {
	whole := prefix + word
	for end := min(len(whole), w.pieces.maxLength); end > len(prefix); end-- {
		if n, ok := w.pieces.find(whole[:end]); ok {
			return w.ids[n], end - len(prefix)
		}
	}
	return 0, 0
}
