package csharp

import (
	"bytes"
	"slices"
	"strings"
)

// The markers that prepare leaves in the source for the extractor.
const (
	markIf        = "//#"
	markEndIf     = "//#end"
	markScript    = "//#:" // a "#:" directive of a file-based app
	extensionWord = "extension"
	// extensionClass replaces extensionWord, and has the same length.
	extensionClass = "class __x"
	// emptyBody is a one-byte placeholder, which prepare finally replaces with "{}".
	emptyBody = "\x01"
)

// A draft is source that is being rewritten in place, together with its [mask].
type draft struct{ text, masked []byte }

// prepare removes preprocessor lines, which the grammar allows in few places, and
// rewrites newer syntax as older syntax with the same names, in the same places.
func prepare(source string) string {
	d := draft{[]byte(source), mask(source)}
	d.removeDirectives()
	for at := 0; at < len(d.masked); {
		end := at
		for end < len(d.masked) && isWordByte(d.masked[end]) {
			end++
		}
		if end > at {
			d.rewriteWord(at, end)
		} else {
			d.rewriteSign(at)
		}
		at = max(end, at+1)
	}
	return strings.ReplaceAll(string(d.text), emptyBody, "{}")
}

func isWordByte(c byte) bool {
	return c == '_' || c == '@' || c >= 0x80 || (c >= '0' && c <= '9') || (c|0x20 >= 'a' && c|0x20 <= 'z')
}

func (d draft) replace(start, end int, with string) {
	for _, text := range [][]byte{d.text[start:end], d.masked[start:end]} {
		fill(text, ' ')
		copy(text, with)
	}
}

func (d draft) before(at int) []byte { return bytes.TrimRight(d.masked[:at], " \t\r\n") }

func (d draft) following(at int) []byte { return bytes.TrimLeft(d.masked[at:], " \t\r\n") }

func endsIn(text []byte, signs string) bool {
	return len(text) == 0 || strings.IndexByte(signs, text[len(text)-1]) >= 0
}

func endsInWord(text []byte, words ...string) bool {
	start := len(text)
	for start > 0 && isWordByte(text[start-1]) {
		start--
	}
	return slices.Contains(words, string(text[start:]))
}

// closing returns the offset just past the bracket that closes the one at start, or 0.
func (d draft) closing(start int) int {
	const maxDistance, maxDepth = 1 << 16, 100
	depth := 0
	for at := start; at < min(len(d.masked), start+maxDistance) && depth < maxDepth; at++ {
		switch d.masked[at] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return 0
}

func (d draft) rewriteWord(start, end int) {
	switch string(d.masked[start:end]) {
	case "params":
		d.replace(start, end, "")
	case "class", "struct", "interface":
		if before := d.before(start); len(before) == 0 || !endsIn(before, ":,") {
			d.addBody(end)
		}
	case "async":
		// The grammar does not accept "async" as a variable name.
		if next := d.following(end); len(next) > 0 && endsIn(next[:1], "),;=?&|:.") {
			d.replace(start, end, "asynC")
		}
	case "ref":
		if bytes.HasPrefix(d.following(end), []byte("partial ")) {
			d.replace(start, end, "")
		}
	case "allows":
		if rest := " ref struct"; bytes.HasPrefix(d.masked[end:], []byte(rest)) {
			d.replace(start, end+len(rest), "class")
		}
	case extensionWord:
		d.rewriteExtension(start, end)
	}
}

// rewriteExtension turns an extension block into a class with a primary constructor.
func (d draft) rewriteExtension(start, end int) {
	if next := d.following(end); !endsIn(d.before(start), "{};") || len(next) == 0 || (next[0] != '(' && next[0] != '<') {
		return
	}
	open := end + max(0, bytes.IndexByte(d.masked[end:], '('))
	closed := d.closing(open)
	if rest := d.following(closed); closed == 0 || (!bytes.HasPrefix(rest, []byte("{")) && !bytes.HasPrefix(rest, []byte("where"))) {
		return
	}
	d.replace(start, end, extensionClass)
	// A block of static members need not name its receiver.
	if words := bytes.Fields(d.masked[open+1 : closed-1]); len(words) < 2 || !endsInName(words[len(words)-1]) {
		d.replace(open+1, closed-1, "")
	}
}

func endsInName(text []byte) bool { return isWordByte(text[len(text)-1]) }

// addBody adds an empty body to a type declaration that ends in a semicolon.
func (d draft) addBody(from int) {
	if length := bytes.IndexAny(d.masked[from:], "{};"); length >= 0 && d.masked[from+length] == ';' {
		d.text[from+length] = emptyBody[0]
	}
}

func (d draft) rewriteSign(at int) {
	switch rest := d.masked[at:]; {
	case len(rest) > 2 && rest[0] == '?' && rest[1] == '.' && (rest[2] < '0' || rest[2] > '9'):
		// The grammar cannot assign through "?.", and binds it more loosely than a cast.
		d.replace(at, at+1, "")
	case bytes.HasPrefix(rest, []byte("..")) && bytes.HasPrefix(d.following(at+2), []byte("var ")):
		d.replace(at, at+2, "")
	case rest[0] == '[' && bytes.HasPrefix(d.following(at+1), []byte("]")) && d.startsValue(at):
		d.replace(at, d.closing(at), "0")
	case rest[0] == '[' && d.startsValue(at):
		// The grammar parses some collection expressions, such as "[type]", as attributes. It
		// never does that with a tuple.
		end := d.closing(at)
		if next := d.following(end); end > 0 && len(next) > 0 && endsIn(next[:1], ",);") && !endsIn(d.before(end-1), ",") {
			d.text[at], d.text[end-1] = '(', ')'
		}
	}
}

func (d draft) startsValue(at int) bool {
	before := d.before(at)
	return endsIn(before, "=(,:[{") || bytes.HasSuffix(before, []byte("=>")) || bytes.HasSuffix(before, []byte("??")) ||
		bytes.HasSuffix(before, []byte(" ?")) || endsInWord(before, "return", "in")
}

// A branch is the code between two lines of one #if.
type branch struct {
	start, end int
	never      bool // #if false
}

func (d draft) removeDirectives() {
	var open [][]branch
	var end int
	for start := 0; start < len(d.masked); start = end + 1 {
		line, _, _ := bytes.Cut(d.masked[start:], []byte("\n"))
		end = start + len(line)
		directive, found := bytes.CutPrefix(bytes.TrimSpace(line), []byte("#"))
		if !found {
			continue
		}
		words := string(bytes.TrimSpace(directive))
		d.replace(start, end, "")
		last := len(open) - 1
		switch {
		case strings.HasPrefix(words, ":"):
			copy(d.text[start:end], markScript)
		case strings.HasPrefix(words, "if"):
			copy(d.text[start:end], markIf)
			open = append(open, []branch{{start: end, never: words == "if false"}})
		case last >= 0 && strings.HasPrefix(words, "el"):
			open[last][len(open[last])-1].end = start
			open[last] = append(open[last], branch{start: end})
		case last >= 0 && strings.HasPrefix(words, "endif"):
			copy(d.text[start:end], markEndIf)
			open[last][len(open[last])-1].end = start
			d.keepBranches(open[last])
			open = open[:last]
		}
	}
}

// keepBranches keeps every branch of an #if if each consists of complete statements or members. If
// they are fragments, such as two headers for one body, it keeps only the first.
func (d draft) keepBranches(branches []branch) {
	whole := endsIn(d.before(branches[0].start), ";{}]") && !slices.ContainsFunc(branches, func(b branch) bool {
		text := bytes.TrimSpace(d.masked[b.start:b.end])
		isBody := bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(text, []byte("=")) ||
			bytes.HasPrefix(text, []byte("else")) || bytes.HasPrefix(text, []byte("namespace"))
		return !b.never && (isBody || !endsIn(text, ";}") || !isBalanced(text))
	})
	kept := false
	for _, b := range branches {
		if b.never || (kept && !whole) {
			d.replace(b.start, b.end, "")
		} else {
			kept = true
		}
	}
}

// conditionalLines reports for each line, counted from 1, whether it is inside an #if. It
// returns nil if there is no #if.
func conditionalLines(text string, firstLine int) []bool {
	if !strings.Contains(text, markIf) {
		return nil
	}
	lines := make([]bool, firstLine)
	depth := 0
	for line := range strings.Lines(text) {
		switch strings.TrimSpace(line) {
		case markIf:
			depth++
		case markEndIf:
			depth--
		}
		lines = append(lines, depth > 0)
	}
	return lines
}
