package tokenizer

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// A charsmap is SentencePiece's table of replacements: a Darts double-array trie
// whose leaves are offsets into a run of NUL-terminated strings.
type charsmap struct {
	units        []uint32
	replacements string
}

func parseCharsmap(encoded string) (*charsmap, error) {
	damaged := errors.New("its precompiled_charsmap is damaged")
	blob, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(blob) < 4 {
		return nil, damaged
	}
	size := int(binary.LittleEndian.Uint32(blob))
	blob = blob[4:]
	if size < 4 || size > len(blob) {
		return nil, damaged
	}
	c := &charsmap{units: make([]uint32, size/4), replacements: string(blob[size:])}
	for i := range c.units {
		c.units[i] = binary.LittleEndian.Uint32(blob[4*i:])
	}
	return c, nil
}

// normalize follows Hugging Face's implementation rather than SentencePiece's: a short grapheme is replaced as a whole
// by the entry of its shortest known prefix. Any other grapheme is replaced character by character.
func (c *charsmap) normalize(text string) string {
	const shortGrapheme = 5 // bytes
	var out strings.Builder
	out.Grow(len(text))
	for state := -1; text != ""; {
		var grapheme string
		grapheme, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		if len(grapheme) <= shortGrapheme {
			if replacement, ok := c.lookup(grapheme); ok {
				out.WriteString(replacement)
				continue
			}
		}
		for at, r := range grapheme {
			if replacement, ok := c.lookup(grapheme[at : at+utf8.RuneLen(r)]); ok {
				out.WriteString(replacement)
			} else {
				out.WriteRune(r)
			}
		}
	}
	return out.String()
}

// lookup returns the replacement for the shortest prefix of key that has one.
func (c *charsmap) lookup(key string) (string, bool) {
	const valueFlag, leafFlag = 1 << 31, 1 << 8
	node := childOffset(c.unit(0))
	for i := 0; i < len(key) && key[i] != 0; i++ {
		node ^= uint32(key[i])
		unit := c.unit(node)
		if unit&(valueFlag|0xFF) != uint32(key[i]) {
			break
		}
		node ^= childOffset(unit)
		if unit&leafFlag != 0 {
			start := min(int(c.unit(node)&^valueFlag), len(c.replacements))
			replacement, _, _ := strings.Cut(c.replacements[start:], "\x00")
			return replacement, true
		}
	}
	return "", false
}

// unit returns 0 for a node past the end, so that a damaged table cannot cause a panic.
func (c *charsmap) unit(node uint32) uint32 {
	if node >= uint32(len(c.units)) {
		return 0
	}
	return c.units[node]
}

func childOffset(unit uint32) uint32 {
	const wideFlag = 1 << 9
	if unit&wideFlag != 0 {
		return unit >> 10 << 8
	}
	return unit >> 10
}
