package kanban

import (
	"bytes"
	"unicode/utf8"

	"chainguard/internal/base/yamlfile"

	"go.yaml.in/yaml/v3"
)

// A source finds where nodes lie in their text. The parser gives only the line
// and column at which each begins.
type source struct {
	text  []byte
	lines []int

	// last is the latest position found, so that a board on one line takes linear time.
	last struct{ line, column, offset int }
}

func newSource(text []byte) *source {
	s := &source{text: text, lines: []int{0}}
	for i, r := range string(text) {
		// These are the line breaks that the parser counts.
		if r == '\n' || (r == '\r' && s.at(i+1) != '\n') || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			s.lines = append(s.lines, i+utf8.RuneLen(r))
		}
	}
	return s
}

// at is 0 outside the text.
func (s *source) at(offset int) byte {
	if offset < 0 || offset >= len(s.text) {
		return 0
	}
	return s.text[offset]
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\r' || b == '\n' }

func isFlow(node *yaml.Node) bool { return node != nil && node.Style&yaml.FlowStyle != 0 }

func (s *source) start(node *yaml.Node) int {
	if node.Line > len(s.lines) {
		return len(s.text)
	}
	at := &s.last
	if at.line != node.Line {
		at.line = node.Line
		at.column = 1
		at.offset = s.lines[node.Line-1]
	}
	for ; at.column < node.Column; at.column++ {
		_, size := utf8.DecodeRune(s.text[at.offset:])
		at.offset += size
	}
	for ; at.column > node.Column; at.column-- {
		_, size := utf8.DecodeLastRune(s.text[:at.offset])
		at.offset -= size
	}
	return at.offset
}

// body is start past an anchor and a tag.
func (s *source) body(node *yaml.Node) int {
	offset := s.start(node)
	for s.at(offset) == '&' || s.at(offset) == '!' {
		for offset < len(s.text) && !isSpace(s.text[offset]) {
			offset++
		}
		offset = s.nextToken(offset)
	}
	return offset
}

// end is the offset after a node's last character.
func (s *source) end(node *yaml.Node) int {
	switch {
	case node.Kind == yaml.AliasNode:
		return s.start(node) + len("*") + len(node.Value)
	case node.Kind == yaml.ScalarNode:
		return s.scalarEnd(node)
	case len(node.Content) == 0:
		return s.closed(s.body(node) + 1)
	case isFlow(node):
		return s.closed(s.end(node.Content[len(node.Content)-1]))
	}
	return s.end(node.Content[len(node.Content)-1])
}

// closed returns the offset after the bracket that follows a collection's last item.
func (s *source) closed(offset int) int {
	if offset = s.nextToken(offset); s.at(offset) == ',' {
		offset = s.nextToken(offset + 1)
	}
	return min(offset+1, len(s.text))
}

func isEmpty(node *yaml.Node) bool { return yamlfile.IsNull(node) && node.Value == "" }

func (s *source) scalarEnd(node *yaml.Node) int {
	if isEmpty(node) {
		return s.start(node)
	}
	offset := s.body(node)
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return s.quotedEnd(offset)
	}
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		offset = s.lineEnd(offset)
	}
	// Without quotes, a value differs from its text only in white space.
	for _, b := range []byte(node.Value) {
		if !isSpace(b) {
			offset = min(s.skipSpace(offset)+1, len(s.text))
		}
	}
	return offset
}

func (s *source) quotedEnd(open int) int {
	quote := s.at(open)
	for i := open + 1; i < len(s.text); i++ {
		switch b := s.text[i]; {
		case quote == '"' && b == '\\', quote == '\'' && b == quote && s.at(i+1) == quote:
			i++
		case b == quote:
			return i + 1
		}
	}
	return len(s.text)
}

func (s *source) skipSpace(offset int) int {
	for isSpace(s.at(offset)) {
		offset++
	}
	return offset
}

func (s *source) skipSpaceBack(offset int) int {
	for isSpace(s.at(offset - 1)) {
		offset--
	}
	return offset
}

// nextToken skips white space and comments.
func (s *source) nextToken(offset int) int {
	for offset = s.skipSpace(offset); s.at(offset) == '#'; {
		offset = s.skipSpace(s.lineEnd(offset))
	}
	return offset
}

func (s *source) lineStart(offset int) int { return bytes.LastIndexByte(s.text[:offset], '\n') + 1 }

// lineEnd is the offset of the line's break.
func (s *source) lineEnd(offset int) int {
	if length := bytes.IndexAny(s.text[offset:], "\r\n"); length >= 0 {
		return offset + length
	}
	return len(s.text)
}

// nextLine is the offset after the line's break.
func (s *source) nextLine(offset int) int {
	if length := bytes.IndexByte(s.text[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(s.text)
}

func (s *source) indent(offset int) int { return offset - s.lineStart(offset) }

// afterColon is the offset after the colon that follows a key.
func (s *source) afterColon(key *yaml.Node) int { return min(s.nextToken(s.end(key))+1, len(s.text)) }

// dash is the offset of the dash before an item of a block list.
func (s *source) dash(list *yaml.Node, index int) int {
	if index == 0 {
		return s.body(list)
	}
	return s.nextToken(s.end(list.Content[index-1]))
}

// itemEnd is the start of the line after an item of a block list and the comments indented under it.
func (s *source) itemEnd(list *yaml.Node, index int) int {
	offset := s.nextLine(s.end(list.Content[index]))
	depth := s.indent(s.dash(list, 0))
	for {
		next := s.skipSpace(offset)
		if s.at(next) != '#' || next != offset+s.indent(next) || s.indent(next) <= depth || s.marker(offset) != "" {
			return offset
		}
		offset = s.nextLine(next)
	}
}
