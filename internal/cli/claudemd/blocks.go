package claudemd

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

const endMarker = "<!-- chainguard:end -->"

func startMarker(template string) string { return "<!-- chainguard:start " + template + " -->" }

// markerLine matches a marker that has a line to itself: ours, or that of Chainguard 6.x.
var markerLine = regexp.MustCompile(`(?m)^ {0,3}(<!--[ \t]*(chainguard:|CHAINGUARD-MANDATORY-)(start|end|START|END)\b[ \t]*([^\n>]*?)[ \t]*-->)[ \t]*$`)

// A block reaches from the first byte of its start marker to the last of its end marker.
type block struct {
	from, to int
	legacy   bool
	template string
}

// findBlocks refuses markers that do not pair up, since our text could then not be told apart from the user's.
func findBlocks(source []byte) ([]block, error) {
	// Offsets stay the same, and every kind of line end becomes one that the parsers know.
	source = bytes.ReplaceAll(bytes.ReplaceAll(source, []byte("\r\n"), []byte(" \n")), []byte("\r"), []byte("\n"))
	matches := markerLine.FindAllSubmatchIndex(source, -1)
	if len(matches) == 0 {
		return nil, nil
	}
	unpaired := func(at int, lacks string) error {
		return fmt.Errorf("line %d: this Chainguard marker has no %s marker on a line of its own; add that, or remove this one",
			1+bytes.Count(source[:at], []byte("\n")), lacks)
	}
	var blocks []block
	var open *block
	fenced := fencedLineEnds(source)
	for _, match := range matches {
		group := func(n int) []byte { return source[match[2*n]:match[2*n+1]] }
		legacy, starts := group(2)[0] == 'C', bytes.EqualFold(group(3), []byte("start"))
		switch {
		case fenced[match[1]]:
		case open == nil && starts:
			open = &block{from: match[2], legacy: legacy, template: string(group(4))}
		case open == nil:
			return nil, unpaired(match[2], "start")
		case starts || legacy != open.legacy:
			return nil, unpaired(open.from, "end")
		default:
			open.to = match[3]
			blocks = append(blocks, *open)
			open = nil
		}
	}
	if open != nil {
		return nil, unpaired(open.from, "end")
	}
	return blocks, nil
}

// fencedLineEnds returns the offsets at which lines of fenced code end. A marker there is an example.
func fencedLineEnds(source []byte) map[int]bool {
	ends := map[int]bool{}
	// Only block structure is parsed, because some inline markup takes quadratic time.
	_ = ast.Walk(parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && node.Kind() == ast.KindFencedCodeBlock {
			for _, line := range node.Lines().Sliced(0, node.Lines().Len()) {
				ends[len(bytes.TrimSuffix(source[:line.Stop], []byte("\n")))] = true
			}
		}
		return ast.WalkContinue, nil
	})
	return ends
}

// without takes a block's lines out, with the blank line that was put before them.
func without(source []byte, b block) []byte {
	before := bytes.TrimRight(source[:b.from], " ")
	after := bytes.TrimLeft(source[b.to:], " \t")
	rest := trimFirstLineEnd(after)
	if len(after) == 0 {
		return trimLastLineEnd(trimLastLineEnd(before))
	}
	// If more text follows, that blank line still separates two paragraphs.
	if shorter := trimLastLineEnd(before); endsLine(shorter) && (len(rest) == 0 || len(trimFirstLineEnd(rest)) < len(rest)) {
		before = shorter
	}
	return append(bytes.Clone(before), rest...)
}

func endsLine(text []byte) bool { return len(trimLastLineEnd(text)) < len(text) }

func trimLastLineEnd(text []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("\n")), []byte("\r"))
}

func trimFirstLineEnd(text []byte) []byte {
	return bytes.TrimPrefix(bytes.TrimPrefix(text, []byte("\r")), []byte("\n"))
}
