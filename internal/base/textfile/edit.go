package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf16"
)

// maxLinks bounds a chain of symbolic links, which may be a circle.
const maxLinks = 40

// An Encoding is how a file's text was saved. The zero value is UTF-8 without a mark.
type Encoding struct {
	mark  []byte
	order binary.ByteOrder
}

// Unwrap returns text to edit, and the encoding that turns it back into raw.
// Unlike Decode it loses nothing: line ends and invalid UTF-8 stay as they are.
func Unwrap(raw []byte) ([]byte, Encoding, error) {
	if IsBinary(raw) {
		return nil, Encoding{}, errors.New("it holds NUL bytes, so it is no text, or UTF-16 without a byte order mark")
	}
	order := utf16Order(raw)
	if order == nil {
		text := bytes.TrimPrefix(raw, []byte("\xef\xbb\xbf"))
		return text, Encoding{mark: raw[:len(raw)-len(text)]}, nil
	}
	text, encoding := fromUTF16(raw, order), Encoding{mark: raw[:2], order: order}
	if bytes.IndexByte(text, 0) >= 0 || !bytes.Equal(encoding.Wrap(text), raw) {
		return nil, Encoding{}, errors.New("it begins like UTF-16, but is not valid UTF-16 text")
	}
	return text, encoding, nil
}

// Wrap undoes Unwrap.
func (e Encoding) Wrap(text []byte) []byte {
	raw := bytes.Clone(e.mark)
	if e.order == nil {
		return append(raw, text...)
	}
	raw, _ = binary.Append(raw, e.order, utf16.Encode(bytes.Runes(text)))
	return raw
}

// LineEnd returns the line end that text mostly uses, and "\n" if it has none.
func LineEnd(text []byte) string {
	feeds, pairs := bytes.Count(text, []byte("\n")), bytes.Count(text, []byte("\r\n"))
	switch {
	case pairs*2 > feeds:
		return "\r\n"
	case feeds == 0 && bytes.IndexByte(text, '\r') >= 0:
		return "\r"
	}
	return "\n"
}

// Target returns the file that a write to path changes, even if a link on the
// way leads to a file that does not exist yet.
func Target(path string) string {
	for range maxLinks {
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(folder, filepath.Base(path))
		}
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(path), next)
		}
		path = next
	}
	return path
}

// Rewrite is Write for a file that a user owns: a link stays a link, the
// permissions stay, and a read-only file is refused. mode is for a new file.
func Rewrite(path string, content []byte, mode fs.FileMode) error {
	path = Target(path)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode().Perm(); mode&0o200 == 0 {
			return fmt.Errorf("%s is read-only, and is left as it was", path)
		}
	}
	// New folders can be entered by whoever may read the file.
	if err := os.MkdirAll(filepath.Dir(path), mode|0o700|(mode&0o044)>>2); err != nil {
		return err
	}
	return Write(path, content, mode)
}
