package tokenizer

import (
	"slices"
	"testing"

	"chainguard/internal/base/testenv"
)

const tinyWordPiece = `{"normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "lowercase": true},
"pre_tokenizer": {"type": "BertPreTokenizer"}, "added_tokens": [{"id": 4, "content": "[M]", "normalized": true}],
"post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 8], "sep": ["[SEP]", 9]},
"model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": {"[UNK]": 0, "a": 1, "##b": 2}}}`

// The input is both a text and, if it can be read as one, a tokenizer's file.
func FuzzTokenizer(f *testing.F) {
	testenv.Seed(f, tinyUnigram, tinyWordPiece, "Áb  <m> [m]日本\xff ab")
	var known []*Tokenizer
	for _, file := range []string{tinyUnigram, tinyWordPiece} {
		tokens, err := parse(file)
		if err != nil {
			f.Fatal(err)
		}
		known = append(known, tokens)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if tokens, err := parse(text); err == nil {
			if ids := tokens.Encode("Áb  <m> [m]日本 ab", 6); len(ids) > max(6, len(tokens.opening)+len(tokens.closing)) {
				t.Errorf("%d ids", len(ids))
			}
		}
		for _, tokens := range known {
			whole := tokens.Encode(text, 512)
			cut := tokens.Encode(text, 6)
			if last := len(cut) - 1; last > 5 || cut[0] != 8 || cut[last] != 9 || !slices.Equal(cut[:last], whole[:last]) ||
				slices.Min(whole) < 0 || slices.Max(whole) > 9 {
				t.Errorf("%v is cut to %v", whole, cut)
			}
		}
	})
}
