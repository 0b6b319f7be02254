package syntax

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/redact"
)

// A problem is the first error that a parser reports.
type problem struct {
	line, column int // from 1, the column in characters; 0 if the parser gives none
	message      string

	// caveat says why the error may be wrong. If it is empty, the error is certain.
	caveat string

	// name tells a problem with how the file is saved from an error in its text, so that neither hides the other.
	name string
}

// markUncertain adds a caveat, unless there already is one.
func (f *problem) markUncertain(reason string) {
	if f.caveat == "" {
		f.caveat = reason
	}
}

// nameWholeCharacter fixes the message of a parser that reads bytes, and so calls a no-break space "Â".
func (f *problem) nameWholeCharacter(src *source) {
	line := bytes.Runes(src.line(f.line))
	if f.column < 1 || f.column > len(line) || line[f.column-1] < utf8.RuneSelf {
		return
	}
	whole := line[f.column-1]
	if first := rune(string(whole)[0]); first != whole {
		name := fmt.Sprintf("%#U", whole)
		f.message = strings.NewReplacer(fmt.Sprintf("%#U", first), name, fmt.Sprintf("%q", first), name).Replace(f.message)
	}
}

func (f *problem) finding(src *source) diagnostic.Finding {
	const messageWidth = 200
	number := max(f.line, 1)
	column := f.column
	// An error at the end of the file is shown after the last thing in it.
	if last := bytes.Count(bytes.TrimSpace(src.text), []byte("\n")) + 1 + leadingBlankLines(src.text); number > last {
		number, column = last, len(src.text)+1
	}
	line := []rune(string(src.line(number)))
	if column == 0 {
		column = len(line) - utf8.RuneCountInString(strings.TrimLeft(string(line), " \t")) + 1
	}
	column = min(max(column, 1), len(line)+1)
	// Redact before truncating, because half a secret is not recognised. The parser's message may quote one too.
	secrets := redact.In(string(line))
	hide := func(text string) []rune { return []rune(redact.Text(secrets.Hide(text))) }
	message := strings.TrimSuffix(window(hide(f.message), 0, messageWidth), ".")
	if f.caveat != "" {
		message += " (" + f.caveat + ")"
	}
	const excerptWidth = 120
	return diagnostic.Finding{
		Check: checkName, Path: src.Path, Name: f.name, Line: number, Column: column,
		Message: message, Excerpt: window(hide(string(line)), len(hide(string(line[:column-1]))), excerptWidth), Certain: f.caveat == "",
	}
}

func leadingBlankLines(text []byte) int {
	rest := bytes.TrimLeftFunc(text, unicode.IsSpace)
	if len(rest) == 0 {
		return 0
	}
	return bytes.Count(text[:len(text)-len(rest)], []byte("\n"))
}

// window returns at most width characters around centre, as one printable line.
func window(text []rune, centre, width int) string {
	start := max(min(centre-width/2, len(text)-width), 0)
	end := min(start+width, len(text))
	shown := strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, string(text[start:end])))
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(text) {
		shown += "…"
	}
	return shown
}
