package tokenizer

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"
)

func parseNormalizer(spec gjson.Result) (func(string) string, error) {
	if !spec.IsObject() {
		return inTurn(nil), nil
	}
	switch kind := spec.Get("type").Str; kind {
	case "Sequence":
		var steps []func(string) string
		for _, part := range spec.Get("normalizers").Array() {
			step, err := parseNormalizer(part)
			if err != nil {
				return nil, err
			}
			steps = append(steps, step)
		}
		return inTurn(steps), nil
	case "Precompiled":
		chars, err := parseCharsmap(spec.Get("precompiled_charsmap").Str)
		if err != nil {
			return nil, err
		}
		return chars.normalize, nil
	case "BertNormalizer":
		return bertNormalizer(spec), nil
	case "Replace":
		return replacer(spec)
	default:
		return nil, unsupported("normalizer", kind)
	}
}

func inTurn(steps []func(string) string) func(string) string {
	return func(text string) string {
		for _, step := range steps {
			text = step(text)
		}
		return text
	}
}

func replacer(spec gjson.Result) (func(string) string, error) {
	source := spec.Get("pattern.Regex").Str
	if source == "" {
		source = regexp.QuoteMeta(spec.Get("pattern.String").Str)
	}
	pattern, err := regexp.Compile(strings.Clone(source))
	if err != nil {
		return nil, fmt.Errorf("the Replace normalizer: %w", err)
	}
	with := strings.Clone(spec.Get("content").Str)
	return func(text string) string { return pattern.ReplaceAllLiteralString(text, with) }, nil
}

func bertNormalizer(spec gjson.Result) func(string) string {
	var steps []func(string) string
	if spec.Get("clean_text").Bool() {
		steps = append(steps, dropControls)
	}
	if spec.Get("handle_chinese_chars").Bool() {
		steps = append(steps, spaceIdeographs)
	}
	lower := spec.Get("lowercase").Bool()
	strip := spec.Get("strip_accents")
	if strip.Bool() || (strip.Type == gjson.Null && lower) {
		steps = append(steps, stripAccents)
	}
	if lower {
		steps = append(steps, lowercase)
	}
	return inTurn(steps)
}

func dropControls(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t', r == '\n', r == '\r':
			return ' '
		case r == unicode.ReplacementChar, unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co):
			return -1
		case unicode.IsSpace(r):
			return ' '
		}
		return r
	}, text)
}

func spaceIdeographs(text string) string {
	var out strings.Builder
	for _, r := range text {
		if isIdeograph(r) {
			out.WriteString(" " + string(r) + " ")
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// isIdeograph uses the ranges of Hugging Face's implementation, which differ slightly from Unicode's.
func isIdeograph(r rune) bool {
	return (0x3400 <= r && r <= 0x4DBF) || (0x4E00 <= r && r <= 0x9FFF) || (0xF900 <= r && r <= 0xFAFF) ||
		(0x20000 <= r && r <= 0x2A6DF) || (0x2A700 <= r && r <= 0x2B81F) ||
		(0x2B920 <= r && r <= 0x2CEAF) || (0x2F800 <= r && r <= 0x2FA1F)
}

func stripAccents(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}

// lowercase is strings.ToLower, except for İ, the one letter whose lower case is two characters.
func lowercase(text string) string {
	return strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307"))
}
