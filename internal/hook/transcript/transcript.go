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
const MaxRecordSize = 4 << 20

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

	// HiddenAgent is set once a sub-agent has ended whose records are missing, and that may have edited files or run commands.
	HiddenAgent bool

	// AfterGap is set if an edit or a command before this event may be missing, because its call or its result could not be read.
	AfterGap bool
}

// Skipped counts what a transcript held that led to no event, apart from the client's own bookkeeping.
type Skipped struct {
	Malformed int `json:"malformed"` // lines that are not a JSON object, such as a last line that was cut off
	TooLarge  int `json:"too_large"` // records over MaxRecordSize
	Unknown   int `json:"unknown"`   // records of an unknown type
	Repeated  int `json:"repeated"`  // records whose UUID appeared before
	Unpaired  int `json:"unpaired"`  // calls without a result, and results without a call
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
	return readMerged(input, nil, visit)
}

// readMerged is [Read] with the records of sub-agents put in their place in time.
func readMerged(input io.Reader, agents *agentFiles, visit func(Entry)) (Skipped, error) {
	c := newConversation(visit)
	err := new(lineReader).each(input, func(line string, _ int) bool {
		if r, ok := c.parse(line); ok {
			agents.addUntil(c, r.timestamp)
			c.add(r)
		}
		return true
	})
	if err != nil {
		return c.skipped, fmt.Errorf("reading the transcript: %w", err)
	}
	c.endTurn()
	agents.addUntil(c, endOfTime)
	c.skipped.Unpaired += len(c.pending)
	return c.skipped, nil
}

// tooLarge takes the place of a line that is over MaxRecordSize.
const tooLarge = "\n"

// A lineReader splits inputs into lines, and keeps its buffers from one input to the next.
type lineReader struct {
	buffered *bufio.Reader
	line     []byte
}

// each visits the lines that are not blank, each with the offset at which it starts, until visit returns false.
func (l *lineReader) each(input io.Reader, visit func(line string, offset int) bool) error {
	if l.buffered == nil {
		l.buffered = bufio.NewReaderSize(input, 64<<10)
	}
	l.buffered.Reset(input)
	for offset := 0; ; {
		length, err := l.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		text := tooLarge
		if length <= MaxRecordSize {
			text = string(bytes.TrimSpace(bytes.TrimPrefix(l.line, []byte("\xef\xbb\xbf"))))
		}
		if (text != "" && !visit(text, offset)) || err != nil {
			return nil
		}
		offset += length
	}
}

// next reads a line and returns its length. It stops keeping the line once that is over MaxRecordSize.
func (l *lineReader) next() (length int, err error) {
	l.line = l.line[:0]
	for {
		part, err := l.buffered.ReadSlice('\n')
		if length += len(part); length <= MaxRecordSize {
			l.line = append(l.line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return length, err
		}
	}
}
