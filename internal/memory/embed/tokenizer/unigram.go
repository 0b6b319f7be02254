package tokenizer

import (
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// An unknown character scores this much below the rarest piece.
const unknownPenalty = 10

// unigram cuts a word into the pieces whose scores have the highest sum.
type unigram struct {
	pieces       vocabulary
	scores       []float64
	unknown      int32
	unknownScore float64
}

func parseUnigram(spec gjson.Result) (model, error) {
	fields := spec.Map()
	if fields["byte_fallback"].Bool() {
		return nil, unsupported("Unigram option", "byte_fallback")
	}
	u := &unigram{unknown: int32(fields["unk_id"].Int())}
	for _, entry := range fields["vocab"].ForEach {
		for _, field := range entry.ForEach {
			if field.Type == gjson.String {
				u.pieces.add(field.Str)
			} else {
				u.scores = append(u.scores, field.Num)
			}
		}
		if len(u.scores) != len(u.pieces.ends) {
			return nil, errors.New("its vocabulary is not a list of pieces with scores")
		}
	}
	if fields["unk_id"].Type != gjson.Number || u.unknown < 0 || int(u.unknown) >= len(u.scores) {
		return nil, errors.New("its vocabulary lacks the unknown token")
	}
	u.pieces.seal()
	u.unknownScore = slices.Min(u.scores) - unknownPenalty
	return u, nil
}

// A step is the last piece of the best way to reach a position in a word.
type step struct {
	score  float64
	id     int32
	length int32 // in bytes; 0 while the position is unreached
}

func (u *unigram) appendIDs(ids []int32, word string) []int32 {
	best := u.bestSteps(word)
	first := len(ids)
	for end := len(word); end > 0; end -= int(best[end].length) {
		id := best[end].id
		continuesUnknown := id == u.unknown && len(ids) > first && ids[len(ids)-1] == id
		if !continuesUnknown {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[first:])
	return ids
}

// bestSteps is the Viterbi pass. On a tie the piece that starts earlier stays.
func (u *unigram) bestSteps(word string) []step {
	best := make([]step, len(word)+1)
	offer := func(start, end int, id int32, score float64) {
		if score += best[start].score; best[end].length == 0 || score > best[end].score {
			best[end] = step{score, id, int32(end - start)}
		}
	}
	for start, r := range word {
		next := start + utf8.RuneLen(r)
		for end := next; end <= min(len(word), max(next, start+u.pieces.maxLength)); end++ {
			if end < len(word) && !utf8.RuneStart(word[end]) {
				continue
			}
			if id, ok := u.pieces.find(word[start:end]); ok {
				offer(start, end, id, u.scores[id])
			} else if end == next {
				offer(start, end, u.unknown, u.unknownScore)
			}
		}
	}
	return best
}
