// Package textfile reads files as people really save them, and writes files so
// that a kill leaves either the old content or the new.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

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

// ReadStrict is like [Read] for text that is stored, shown or obeyed: it returns an error instead of replacing invalid bytes.
func ReadStrict(path string, limit int64) ([]byte, error) {
	raw, err := ReadRaw(path, limit)
	if err != nil {
		return nil, err
	}
	if _, err := DecodeStrict(raw); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return Decode(raw), nil
}
