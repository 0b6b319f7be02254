package tokenizer

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/sjson"
)

const tinyUnigram = `{
  "added_tokens": [{"id": 7, "content": "<m>", "lstrip": true, "rstrip": true}],
  "pre_tokenizer": {"type": "Metaspace", "replacement": "▁"},
  "post_processor": {"type": "RobertaProcessing", "cls": ["<s>", 8], "sep": ["</s>", 9]},
  "model": {"type": "Unigram", "unk_id": 0, "vocab":
    [["<unk>", 0], ["▁", -1], ["a", -2], ["b", -2], ["▁a", -2.5], ["ab", -2], ["a▁b", -0.1]]}
}`

// changed returns tinyUnigram with the JSON at one path replaced.
func changed(t *testing.T, path, value string) string {
	t.Helper()
	file, err := sjson.SetRaw(tinyUnigram, path, value)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestOptionsOfTheFile(t *testing.T) {
	for _, c := range []struct {
		name, path, value, text string
		want                    []int32
	}{
		{"best sum, not longest first", "version", `"1.0"`, "ab", []int32{8, 1, 5, 9}},
		{"unknown characters fuse", "version", `"1.0"`, "axyb", []int32{8, 4, 0, 3, 9}},
		{"invalid UTF-8", "version", `"1.0"`, "a\xff\xc3", []int32{8, 4, 0, 9}},
		{"added token eats spaces", "version", `"1.0"`, "a  <m>  a", []int32{8, 4, 7, 4, 9}},
		{"no prefix", "pre_tokenizer.prepend_scheme", `"never"`, "a b", []int32{8, 2, 1, 3, 9}},
		{"no split", "pre_tokenizer.split", `false`, "a b", []int32{8, 1, 6, 9}},
		{"no frame", "post_processor", `null`, "a", []int32{4}},
		{
			"replacements in turn", "normalizer", `{"type": "Sequence", "normalizers": [
			{"type": "Replace", "pattern": {"String": "."}, "content": " "},
			{"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}]}`, "a. .b", []int32{8, 4, 1, 3, 9},
		},
	} {
		tokens, err := parse(changed(t, c.path, c.value))
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		if got := tokens.Encode(c.text, 100); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestRefusesWhatItWouldGetWrong(t *testing.T) {
	for file, want := range map[string]string{
		tinyUnigram[:200]:                                     "not valid JSON",
		"[]":                                                  `no "model"`,
		changed(t, "model.type", `"BPE"`):                     `model "BPE"`,
		changed(t, "model.unk_id", `70`):                      "unknown token",
		changed(t, "model.vocab.1", `["x"]`):                  "pieces with scores",
		changed(t, "model.byte_fallback", `true`):             "byte_fallback",
		changed(t, "model", `{"type": "WordPiece"}`):          "unknown token",
		changed(t, "normalizer.type", `"Nmt"`):                `normalizer "Nmt"`,
		changed(t, "normalizer.type", `"Precompiled"`):        "damaged",
		changed(t, "pre_tokenizer.type", `"ByteLevel"`):       `pre-tokenizer "ByteLevel"`,
		changed(t, "pre_tokenizer.prepend_scheme", `"first"`): "prepend_scheme",
		changed(t, "post_processor.type", `"ByteLevel"`):      "post-processor",
		changed(t, "added_tokens.0.single_word", `true`):      "single_word",
	} {
		if _, err := parse(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
