package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"
)

// maxLine bounds a message on standard input. It leaves room for a tool's own refusal of large arguments.
const maxLine = 16 << 20

// A lineReader passes on whole lines. It answers an oversized line itself, with an error.
type lineReader struct {
	input   *bufio.Reader
	output  io.Writer
	waiting []byte
}

func boundLines(input io.Reader, output io.Writer) io.Reader {
	return &lineReader{input: bufio.NewReader(input), output: output}
}

func (r *lineReader) Read(buffer []byte) (n int, err error) {
	for len(r.waiting) == 0 && err == nil {
		r.waiting, err = r.line()
	}
	if n = copy(buffer, r.waiting); n == 0 {
		return 0, err
	}
	r.waiting = r.waiting[n:]
	return n, nil
}

func (r *lineReader) line() (line []byte, err error) {
	const tailSize = 200
	var tail []byte
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = r.input.ReadSlice('\n'); len(line) <= maxLine {
			line = append(line, part...)
		}
		tail = append(tail[max(0, len(tail)-tailSize):], part[max(0, len(part)-tailSize):]...)
	}
	if len(line) <= maxLine {
		return line, err
	}
	_, unwritten := fmt.Fprintf(r.output, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32600,"message":"the limit for a message is %d MB"}}`+"\n", requestID(line, tail), maxLine>>20)
	return nil, cmp.Or(err, unwritten)
}

// requestID finds the id in the start of a message, or in its end, where some clients put it.
func requestID(start, end []byte) string {
	const key = `"id":`
	id := gjson.GetBytes(start, "id")
	if at := bytes.LastIndex(end, []byte(key)); !id.Exists() && at >= 0 {
		id = gjson.ParseBytes(end[at+len(key):])
	}
	if (id.Type != gjson.Number && id.Type != gjson.String) || !gjson.Valid(id.Raw) {
		return "null"
	}
	return id.Raw
}
