package syntax

import (
	"bytes"
	"strings"
)

// An iniDialect lists the extra requirements of the program that reads a file.
type iniDialect struct {
	needsSection, needsValue bool

	// indentContinues is Python's way: a line indented further than its key is part of the value.
	indentContinues bool
}

// parseUnit reads a systemd unit. Avahi and others use the same extensions for XML.
func parseUnit(src *source) *problem {
	if bytes.HasPrefix(bytes.TrimSpace(src.text), []byte("<")) {
		return nil
	}
	return iniDialect{needsSection: true, needsValue: true}.parse(src)
}

// An iniReader is the state between the lines of a file.
type iniReader struct {
	iniDialect
	inSection bool

	// keyIndent is that of the key whose value may continue, or -1.
	keyIndent int

	// continued is set after a backslash, and quotedSince is the line of a quote that is still open.
	continued   bool
	quotedSince int
}

// parse returns the first certain problem, or else the first uncertain one.
func (d iniDialect) parse(src *source) (uncertain *problem) {
	reader := iniReader{iniDialect: d, keyIndent: -1}
	for i, line := range strings.Split(string(src.text), "\n") {
		found := reader.read(i+1, line)
		if found != nil && found.caveat == "" {
			return found
		}
		if uncertain == nil {
			uncertain = found
		}
	}
	if reader.quotedSince > 0 && uncertain == nil {
		return &problem{line: reader.quotedSince, message: "the quote is never closed", caveat: "some readers treat it as text"}
	}
	return uncertain
}

func (r *iniReader) read(number int, line string) *problem {
	text := strings.TrimSpace(line)
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	switch {
	case isConflictMarker(line):
		return &problem{line: number, message: conflictMessage}
	case r.quotedSince > 0:
		if strings.Contains(text, `"`) {
			r.quotedSince = 0
		}
		return nil
	case text == "":
		r.continued = false
		return nil
	case text[0] == '#' || text[0] == ';':
		return nil
	}
	indented := r.keyIndent >= 0 && indent > r.keyIndent
	wasContinued := r.continued
	r.continued = !r.indentContinues && strings.HasSuffix(text, `\`)
	if wasContinued || (indented && (r.indentContinues || !r.needsValue)) {
		return nil
	}
	if text[0] == '[' {
		return r.header(number, text)
	}
	return r.setting(number, indent, text)
}

func (r *iniReader) header(number int, text string) *problem {
	r.inSection, r.keyIndent = true, -1
	if !strings.Contains(text, "]") {
		return &problem{line: number, message: "the section header lacks its closing ]"}
	}
	return nil
}

func (r *iniReader) setting(number, indent int, text string) *problem {
	at := strings.IndexAny(text, "=:")
	switch {
	case r.needsSection && !r.inSection:
		return &problem{line: number, message: "a setting appears before the first [section]"}
	case text[0] == '=':
		return &problem{line: number, message: "the value has no name"}
	case at < 0 && r.needsValue:
		return &problem{line: number, message: "expected name = value"}
	case at < 0 && strings.HasSuffix(text, "]") && !strings.Contains(text, "["):
		return &problem{line: number, message: "the section header lacks its opening ["}
	case at < 0 && strings.ContainsAny(text, " \t") && !strings.ContainsAny(text, "#;") && text[0] != '!' && text[0] != '.':
		return &problem{line: number, message: "expected name = value", caveat: "some readers accept a line without one"}
	case at < 0:
		return nil // a switch, as in my.cnf, or a host in an inventory
	}
	r.keyIndent = indent
	if value := strings.TrimSpace(text[at+1:]); !r.needsValue && strings.HasPrefix(value, `"`) && strings.Count(value, `"`) == 1 {
		r.quotedSince, r.continued = number, false
	}
	return nil
}
