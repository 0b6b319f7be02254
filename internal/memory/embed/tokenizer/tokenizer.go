// Package tokenizer turns text into a model's token ids, as Hugging Face's
// tokenizers library does for the same tokenizer.json. It knows the Unigram and
// WordPiece families and refuses a file with a part that it does not know.
package tokenizer

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/nesting"
	"chainguard/internal/base/textfile"
)

const maxFileSize = 64 << 20

// A Tokenizer is safe for concurrent use.
type Tokenizer struct {
	raw, normalized []addedToken // matched before and after normalising
	normalize       func(string) string
	split           splitter
	model           model
	opening         []int32
	closing         []int32
	maxTokens       int
}

// A model appends the ids of one word.
type model interface {
	appendIDs(ids []int32, word string) []int32
}

// Load reads a tokenizer.json.
func Load(path string) (*Tokenizer, error) {
	content, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	t, err := parse(string(content))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// parse copies every string that it keeps, so that the file's text can be freed.
func parse(content string) (*Tokenizer, error) {
	if !nesting.ValidJSON(content) {
		return nil, errors.New("not valid JSON")
	}
	file := gjson.Parse(content).Map()
	t := &Tokenizer{maxTokens: int(file["truncation"].Get("max_length").Int())}
	var err error
	if t.model, err = parseModel(file["model"]); err != nil {
		return nil, err
	}
	if t.normalize, err = parseNormalizer(file["normalizer"]); err != nil {
		return nil, err
	}
	if t.split, err = parseSplitter(file["pre_tokenizer"]); err != nil {
		return nil, err
	}
	if err := t.parseAdded(file["added_tokens"]); err != nil {
		return nil, err
	}
	if err := t.parseFrame(file["post_processor"]); err != nil {
		return nil, err
	}
	return t, nil
}

func parseModel(spec gjson.Result) (model, error) {
	if !spec.IsObject() {
		return nil, errors.New(`it has no "model"`)
	}
	// Older files leave the type out.
	switch kind := spec.Get("type").Str; {
	case kind == "Unigram", kind == "" && spec.Get("unk_id").Exists():
		return parseUnigram(spec)
	case kind == "WordPiece", kind == "" && spec.Get("max_input_chars_per_word").Exists():
		return parseWordPiece(spec)
	default:
		return nil, unsupported("model", kind)
	}
}

func unsupported(part, kind string) error {
	return fmt.Errorf("the tokenizer's %s %q is not supported", part, kind)
}

// parseFrame reads the special tokens that are added before and after every text.
func (t *Tokenizer) parseFrame(spec gjson.Result) error {
	if !spec.IsObject() {
		return nil
	}
	switch kind := spec.Get("type").Str; kind {
	case "BertProcessing", "RobertaProcessing":
		t.opening = []int32{int32(spec.Get("cls.1").Int())}
		t.closing = []int32{int32(spec.Get("sep.1").Int())}
	case "TemplateProcessing":
		special := spec.Get("special_tokens").Map()
		side := &t.opening
		for _, item := range spec.Get("single").Array() {
			if item.Get("Sequence").Exists() {
				side = &t.closing
				continue
			}
			for _, id := range special[item.Get("SpecialToken.id").Str].Get("ids").Array() {
				*side = append(*side, int32(id.Int()))
			}
		}
	default:
		return unsupported("post-processor", kind)
	}
	return nil
}

// MaxTokens returns the truncation length that the file specifies, or 0.
func (t *Tokenizer) MaxTokens() int { return t.maxTokens }

// Encode returns the ids of text between the model's special tokens, cutting
// the text so that there are at most limit in all. Invalid UTF-8 reads as U+FFFD.
func (t *Tokenizer) Encode(text string, limit int) []int32 {
	room := max(limit-len(t.closing), len(t.opening))
	ids := append([]int32(nil), t.opening...)
	for piece := range t.pieces(strings.ToValidUTF8(text, "\uFFFD")) {
		if piece.added {
			ids = append(ids, piece.id)
		} else {
			ids = t.model.appendIDs(ids, piece.text)
		}
		if len(ids) >= room {
			ids = ids[:room]
			break
		}
	}
	return append(ids, t.closing...)
}

// pieces yields the added tokens of text and the normalised words between them.
func (t *Tokenizer) pieces(text string) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		word := func(w string) bool { return yield(piece{text: w}) }
		cutAdded(text, t.raw, yield, func(between string) bool {
			return cutAdded(t.normalize(between), t.normalized, yield, func(normal string) bool {
				return t.split(normal, word)
			})
		})
	}
}
