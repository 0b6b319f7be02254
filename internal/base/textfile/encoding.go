package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// UTF8Mark is the byte order mark that some editors put at the start of a UTF-8 file.
const UTF8Mark = "\xef\xbb\xbf"

// ErrNotUTF8 is wrapped by the error for text in a legacy encoding, such as Latin-1.
var ErrNotUTF8 = errors.New("the text is not valid UTF-8; convert the file to UTF-8")

// Decode returns raw as UTF-8, without a byte order mark and with "\n" line ends. A file is UTF-8 unless its
// mark says UTF-16. Invalid bytes become U+FFFD, so text that will be saved again must come from [DecodeStrict] or [Unwrap].
func Decode(raw []byte) []byte {
	// Neither decoder can fail: they replace what is invalid.
	text, _, _ := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder()), raw)
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	if bytes.IndexByte(text, '\n') < 0 {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

// DecodeStrict is like [Decode], but keeps the line ends, and returns an error instead of replacing invalid bytes.
func DecodeStrict(raw []byte) ([]byte, error) {
	text, _, err := decodeLossless(raw)
	if err != nil {
		return nil, err
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) {
			return nil, fmt.Errorf("line %d: %w", number, ErrNotUTF8)
		}
	}
	return text, nil
}

// An Encoding is how a file's text was saved. The zero value is UTF-8 without a byte order mark.
type Encoding struct {
	mark  string
	utf16 encoding.Encoding // nil for UTF-8
}

func encodingOf(raw []byte) Encoding {
	switch {
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		return Encoding{mark: "\xff\xfe", utf16: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		return Encoding{mark: "\xfe\xff", utf16: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
	case bytes.HasPrefix(raw, []byte(UTF8Mark)):
		return Encoding{mark: UTF8Mark}
	}
	return Encoding{}
}

// Unwrap returns text to edit, and the encoding that turns it back into raw.
// Unlike [Decode] it loses nothing: line ends and invalid UTF-8 stay as they are.
func Unwrap(raw []byte) ([]byte, Encoding, error) {
	text, saved, err := decodeLossless(raw)
	if err == nil && IsBinary(text) {
		return nil, Encoding{}, errors.New("the file contains NUL bytes, so it is binary, or UTF-16 without a byte order mark")
	}
	return text, saved, err
}

func decodeLossless(raw []byte) ([]byte, Encoding, error) {
	saved := encodingOf(raw)
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	// UTF-32 starts with the same mark as UTF-16, and then decodes to NULs.
	if err != nil || (saved.utf16 != nil && (bytes.IndexByte(text, 0) >= 0 || !bytes.Equal(saved.Wrap(text), raw))) {
		return nil, Encoding{}, errors.New("the file has a UTF-16 byte order mark, but is not valid UTF-16 text")
	}
	return text, saved, nil
}

// Wrap undoes [Unwrap].
func (e Encoding) Wrap(text []byte) []byte {
	if e.utf16 != nil {
		text, _ = e.utf16.NewEncoder().Bytes(text) // UTF-16 can encode every character
	}
	return append([]byte(e.mark), text...)
}

// IsBinary applies git's test, a NUL byte near the start, except to UTF-16.
func IsBinary(raw []byte) bool {
	return bytes.IndexByte(raw[:min(len(raw), 8000)], 0) >= 0 && encodingOf(raw).utf16 == nil
}

// LineEnd returns the line end that text mostly uses, and "\n" if it has none.
func LineEnd(text []byte) string {
	lineFeeds := bytes.Count(text, []byte("\n"))
	switch {
	case 2*bytes.Count(text, []byte("\r\n")) > lineFeeds:
		return "\r\n"
	case lineFeeds == 0 && bytes.IndexByte(text, '\r') >= 0:
		return "\r"
	}
	return "\n"
}
