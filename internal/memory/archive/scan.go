package archive

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"chainguard/internal/base/textfile"
)

// Size limits. maxExpansion is a ratio and the others are in bytes. Real exports compress to about a tenth.
const (
	maxFile       = 1 << 30
	maxDocument   = 4 << 20
	maxExpansion  = 100
	freeExpansion = 8 << 20
)

var errLargeDocument = fmt.Errorf("a document is larger than %d MB", maxDocument>>20)

// scan streams an export. It reads JSON and JSONL alike, as a sequence of objects. Each object is a
// header, a document, or a container with a header and a list of documents.
func scan(ctx context.Context, path string, onHeader func(header), onDocument func(document) error) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return textfile.ErrNotRegular
	case info.Size() > maxFile:
		return fmt.Errorf("the file is larger than %d MB", maxFile>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	input, err := unpack(file)
	if err != nil {
		return err
	}
	decoded := transform.NewReader(input, unicode.BOMOverride(transform.Nop))
	s := &scanner{onHeader: onHeader, onDocument: onDocument, input: lineTracker{ctx: ctx, line: 1, from: decoded}}
	s.decoder = json.NewDecoder(&s.input)
	if err = s.all(); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file is cut off")
	}
	if err != nil {
		return fmt.Errorf("line %d: %w", s.input.line, err)
	}
	return nil
}

// A counter counts the bytes read through it.
type counter struct {
	io.Reader
	bytes int64
}

func (c *counter) Read(buffer []byte) (int, error) {
	n, err := c.Reader.Read(buffer)
	c.bytes += int64(n)
	return n, err
}

// An unpacker reads a compressed file, and fails as soon as it has expanded too far.
type unpacker struct{ packed, plain *counter }

func (u unpacker) Read(buffer []byte) (int, error) {
	if u.plain.bytes > min(freeExpansion+maxExpansion*u.packed.bytes, maxFile) {
		return 0, fmt.Errorf("the file expands more than %d times, or to over %d MB", maxExpansion, maxFile>>20)
	}
	return u.plain.Read(buffer)
}

func unpack(file io.Reader) (io.Reader, error) {
	packed := &counter{Reader: file}
	buffered := bufio.NewReader(packed)
	if magic, _ := buffered.Peek(2); string(magic) != "\x1f\x8b" {
		return buffered, nil
	}
	plain, err := gzip.NewReader(buffered)
	return unpacker{packed, &counter{Reader: plain}}, err
}

// A lineTracker is a reader that tracks the line number of the current JSON value and limits its size.
type lineTracker struct {
	ctx  context.Context
	from io.Reader

	// ahead holds the bytes read after the mark. offset and line are the position of the mark.
	ahead  []byte
	offset int64
	line   int
}

func (m *lineTracker) Read(buffer []byte) (int, error) {
	if len(m.ahead) > maxDocument {
		return 0, errLargeDocument
	}
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	// Fill the whole buffer, because after each read the decoder scans all pending white space again.
	n, err := 0, error(nil)
	for room := min(len(buffer), 256<<10); n < room && err == nil; {
		var more int
		more, err = m.from.Read(buffer[n:room])
		n += more
	}
	m.ahead = append(m.ahead, buffer[:n]...)
	return n, err
}

// mark moves the mark to the first value at or after offset.
func (m *lineTracker) mark(offset int64) {
	for len(m.ahead) > 0 && (m.offset < offset || m.ahead[0] <= ' ' || m.ahead[0] == ',') {
		if m.ahead[0] == '\n' {
			m.line++
		}
		m.ahead, m.offset = m.ahead[1:], m.offset+1
	}
}

type scanner struct {
	input      lineTracker
	decoder    *json.Decoder
	onHeader   func(header)
	onDocument func(document) error
}

// more reports whether another value follows, and marks it.
func (s *scanner) more() bool {
	more := s.decoder.More()
	s.input.mark(s.decoder.InputOffset())
	return more
}

func (s *scanner) expect(delimiter json.Delim, what string) error {
	token, err := s.decoder.Token()
	if err == nil && token != delimiter {
		return fmt.Errorf("expected %s", what)
	}
	return err
}

func (s *scanner) all() error {
	if !s.decoder.More() {
		if _, err := s.decoder.Token(); errors.Is(err, io.EOF) {
			return errors.New("the file is empty")
		}
	}
	for s.more() {
		if err := s.object(); err != nil {
			return err
		}
	}
	if _, err := s.decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.Join(err, errors.New("the file is not an export"))
	}
	return nil
}

func (s *scanner) object() error {
	if err := s.expect('{', "a JSON object"); err != nil {
		return err
	}
	fields := map[string]json.RawMessage{}
	isContainer := false
	for s.decoder.More() {
		token, err := s.decoder.Token()
		if err != nil {
			return err
		}
		if key, _ := token.(string); key == "documents" {
			isContainer = true
			err = s.documents()
		} else {
			var value json.RawMessage
			err = s.decoder.Decode(&value)
			fields[key] = value
		}
		if err != nil {
			return err
		}
	}
	if err := s.expect('}', "the end of the object"); err != nil {
		return err
	}
	head := fields["_metadata"]
	if isContainer {
		head = fields["metadata"]
	}
	if head != nil {
		var h header
		err := json.Unmarshal(head, &h)
		s.onHeader(h)
		return err
	} else if isContainer {
		return nil
	}
	delete(fields, "embedding")
	whole, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	return s.document(whole)
}

func (s *scanner) documents() error {
	if err := s.expect('[', `"documents" to be a list`); err != nil {
		return err
	}
	for s.more() {
		var whole json.RawMessage
		if err := s.decoder.Decode(&whole); err != nil {
			return err
		}
		s.input.mark(s.decoder.InputOffset() - int64(len(whole)))
		if err := s.document(whole); err != nil {
			return err
		}
	}
	return s.expect(']', "the end of the list")
}

func (s *scanner) document(whole []byte) error {
	if len(whole) > maxDocument {
		return errLargeDocument
	}
	if !utf8.Valid(whole) {
		return textfile.ErrNotUTF8
	}
	var d document
	err := json.Unmarshal(whole, &d)
	if mismatch := (*json.UnmarshalTypeError)(nil); errors.As(err, &mismatch) {
		return fmt.Errorf("a document's %q cannot be a %s", mismatch.Field, mismatch.Value)
	} else if err != nil {
		return err
	}
	return s.onDocument(d)
}
