// Package textfile reads files as people really save them, and writes files so
// that a kill leaves either the old content or the new.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf16"
	"unicode/utf8"

	"chainguard/internal/base/platform"
)

// ErrTooLarge is wrapped by the error for a file past the caller's limit.
var ErrTooLarge = errors.New("file is too large")

// ErrNotRegular is wrapped by the error for a folder, a pipe or a device.
var ErrNotRegular = errors.New("not a regular file")

// ReadRaw returns the bytes of a regular file of at most limit bytes.
func ReadRaw(path string, limit int64) ([]byte, error) {
	// Stat comes first because opening a named pipe would block.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: %w", path, ErrNotRegular)
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("%s: %w (%d bytes; the limit is %d)", path, ErrTooLarge, info.Size(), limit)
	}
	file, err := platform.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = buffer.ReadFrom(io.LimitReader(file, limit))
	return buffer.Bytes(), err
}

// Read is ReadRaw followed by Decode.
func Read(path string, limit int64) ([]byte, error) {
	raw, err := ReadRaw(path, limit)
	if err != nil {
		return nil, err
	}
	return Decode(raw), nil
}

// Decode returns UTF-8 without a byte order mark and with "\n" line ends. It
// takes UTF-16 by its mark, and other invalid UTF-8 as Latin-1.
func Decode(raw []byte) []byte {
	text := bytes.TrimPrefix(raw, []byte("\xef\xbb\xbf"))
	if order := utf16Order(raw); order != nil {
		text = fromUTF16(raw, order)
	} else if !utf8.Valid(text) {
		text = repair(text)
	}
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	if bytes.IndexByte(text, '\n') < 0 {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

func fromUTF16(raw []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, 0, len(raw)/2)
	for i := 2; i+1 < len(raw); i += 2 {
		units = append(units, order.Uint16(raw[i:]))
	}
	return []byte(string(utf16.Decode(units)))
}

func repair(text []byte) []byte {
	repaired := make([]byte, 0, len(text)+len(text)/8)
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			r = rune(text[0])
		}
		repaired, text = utf8.AppendRune(repaired, r), text[size:]
	}
	return repaired
}

func utf16Order(raw []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		return binary.LittleEndian
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		return binary.BigEndian
	}
	return nil
}

// IsBinary applies git's test, a NUL byte near the start, but spares UTF-16.
func IsBinary(raw []byte) bool {
	return utf16Order(raw) == nil && bytes.IndexByte(raw[:min(len(raw), 8000)], 0) >= 0
}

// Write replaces path in one step. Missing folders are created, private to the user.
func Write(path string, content []byte, mode fs.FileMode) error {
	dir, pattern := filepath.Dir(path), "."+filepath.Base(path)+".*"+DraftSuffix
	temp, err := os.CreateTemp(dir, pattern)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(dir, 0o700); err == nil {
			temp, err = os.CreateTemp(dir, pattern)
		}
	}
	if err != nil {
		return err
	}
	_, err = temp.Write(content)
	if err = errors.Join(err, temp.Chmod(mode), temp.Close()); err == nil {
		err = platform.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}
