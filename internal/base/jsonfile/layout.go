package jsonfile

import (
	"bytes"
	"encoding/json"
	"strings"

	"chainguard/internal/base/textfile"
)

const space = " \t\r\n"

// A layout is how a file is formatted. Both fields are empty for a file on a single line.
type layout struct{ lineEnd, indent string }

func layoutOf(text []byte) layout {
	object := strings.TrimSpace(string(text))
	gap := gapAfterOpening(object)
	switch lineStart := strings.LastIndexAny(gap, "\r\n"); {
	case isEmpty(object):
		return layout{textfile.LineEnd(text), "  "}
	case lineStart >= 0:
		return layout{textfile.LineEnd(text), gap[lineStart+1:]}
	}
	return layout{}
}

// line begins a line at a depth of nesting.
func (l layout) line(depth int) string { return l.lineEnd + strings.Repeat(l.indent, depth) }

func (l layout) colon() string {
	if l.lineEnd == "" {
		return ":"
	}
	return ": "
}

func (l layout) encode(value any, depth int) (string, error) {
	if raw, ok := value.(json.RawMessage); ok {
		return string(raw), nil
	}
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", l.indent)
	err := encoder.Encode(value)
	return strings.ReplaceAll(strings.TrimSpace(buffer.String()), "\n", l.line(depth)), err
}

// extend adds a last element to an object or list. sjson would join it to the closing bracket.
func (l layout) extend(container, element string, depth int) string {
	container = strings.TrimSpace(container)
	last := len(container) - 1
	if isEmpty(container) {
		return container[:1] + l.line(depth+1) + element + l.line(depth) + container[last:]
	}
	gap := gapAfterOpening(container)
	if gap == "" && l.lineEnd != "" {
		gap = " "
	}
	end := len(strings.TrimRight(container[:last], space))
	return container[:end] + "," + gap + element + container[end:]
}

// closeUp removes the space that a deleted element left at the start of its container.
func closeUp(before, after string) string {
	if isEmpty(after) {
		return after[:1] + after[len(after)-1:]
	}
	return after[:1] + gapAfterOpening(before) + strings.TrimLeft(after[1:], space)
}

func gapAfterOpening(container string) string {
	return container[1 : len(container)-len(strings.TrimLeft(container[1:], space))]
}

func isEmpty(container string) bool { return len(gapAfterOpening(container)) == len(container)-2 }
