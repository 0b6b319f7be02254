// Package transcript reads the JSONL file in which Claude Code records a session,
// and reports the events that the hooks would have received.
//
// The format is not documented. A record that cannot be understood is skipped and counted.
package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"chainguard/internal/base/event"
)

// MaxRecordSize is the size in bytes of the largest record that is read. It bounds the memory that reading takes.
const MaxRecordSize = 16 << 20

// An Entry is an event together with what only a transcript knows about it.
type Entry struct {
	event.Event

	// ID is the UUID of the record that holds the prompt, the call's result or the last message.
	// A forked session repeats the records of its parent under the same IDs.
	ID   string
	Time time.Time

	// StartDir is set after a call. It is the folder in which the call started, which a command may have left.
	StartDir string

	// FileContent is set after a call that read the whole file at Call.Path.
	FileContent event.Text

	// HiddenEdits is set after a call to a sub-agent that reports edits which this transcript does not show.
	HiddenEdits bool
}

// Skipped counts what a transcript held that led to no event, apart from the client's own bookkeeping.
type Skipped struct {
	Malformed int // lines that are not a JSON object, such as a last line that was cut off
	TooLarge  int // records over MaxRecordSize
	Unknown   int // records of an unknown type
	Repeated  int // records whose UUID appeared before
	Unpaired  int // calls without a result, and results without a call
}

// Add adds other's counts to s.
func (s *Skipped) Add(other Skipped) {
	s.Malformed += other.Malformed
	s.TooLarge += other.TooLarge
	s.Unknown += other.Unknown
	s.Repeated += other.Repeated
	s.Unpaired += other.Unpaired
}

// Read streams a transcript to visit, in order. It fails only if the input cannot be read.
//
// Both events of a call are reported when its result is reached, so calls never overlap. A call that the
// user rejected has only the first event, and one that the client found invalid has none.
// A turn that the user interrupted has no [event.TurnEnd].
func Read(input io.Reader, visit func(Entry)) (Skipped, error) {
	c := newConversation(visit)
	lines := bufio.NewReaderSize(input, 64<<10)
	var line []byte
	for {
		var err error
		line, err = nextLine(lines, line[:0])
		if err != nil && !errors.Is(err, io.EOF) {
			return c.skipped, fmt.Errorf("reading the transcript: %w", err)
		}
		if len(line) > MaxRecordSize {
			c.skipped.TooLarge++
		} else if text := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\xef\xbb\xbf"))); len(text) > 0 {
			c.addLine(string(text))
		}
		if err != nil {
			c.finish()
			return c.skipped, nil
		}
	}
}

// nextLine appends the next line to buffer, but stops keeping it once it is over MaxRecordSize.
func nextLine(lines *bufio.Reader, buffer []byte) ([]byte, error) {
	for {
		part, err := lines.ReadSlice('\n')
		if len(buffer) <= MaxRecordSize {
			buffer = append(buffer, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return buffer, err
		}
	}
}
