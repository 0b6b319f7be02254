package process

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

const maxProgressLine = 200

// An output keeps the start and the end of what is written to it.
type output struct {
	headSize, tailSize int

	mu         sync.Mutex
	head, tail []byte
	total      int64
	tee        io.Writer
}

// newOutput gives the end the larger share, because that is where summaries are.
func newOutput(limit int) *output {
	if limit <= 0 {
		limit = defaultMaxOutput
	}
	return &output{headSize: limit / 4, tailSize: limit - limit/4}
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.tee != nil {
		_, _ = o.tee.Write(p) // a failing reader must not stall the command
	}
	o.total += int64(len(p))
	room := min(len(p), o.headSize-len(o.head))
	o.head = append(o.head, p[:room]...)
	o.tail = append(o.tail, p[room:]...)
	if len(o.tail) > 2*o.tailSize {
		o.tail = append(o.tail[:0], last(o.tail, o.tailSize)...)
	}
	return len(p), nil
}

func (o *output) endTee() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tee = nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	head := o.head
	tail := last(o.tail, o.tailSize)
	if int64(len(head)+len(tail)) == o.total {
		return string(head) + string(tail)
	}
	// Half a line can read as another: "1 failed, 2 passed" as "2 passed".
	if end := bytes.LastIndexByte(head, '\n'); end >= 0 {
		head = head[:end]
	}
	if start := bytes.IndexByte(tail, '\n'); start >= 0 && start < len(tail)-1 {
		tail = tail[start+1:]
	}
	dropped := o.total - int64(len(head)+len(tail))
	return strings.ToValidUTF8(fmt.Sprintf("%s\n... [%d bytes truncated] ...\n%s", head, dropped, tail), "")
}

func (o *output) lastLine() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	recent := slices.Concat(last(o.head, maxProgressLine), last(o.tail, maxProgressLine))
	recent = bytes.TrimSpace(last(recent, maxProgressLine))
	return strings.ToValidUTF8(string(recent[bytes.LastIndexAny(recent, "\r\n")+1:]), "")
}

func last(data []byte, n int) []byte { return data[max(0, len(data)-n):] }
