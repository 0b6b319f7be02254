package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ParseDocument returns the one document of a file, or nil if the file has only comments. Empty documents
// around it are ignored. An error about the syntax starts with its line number.
func ParseDocument(text []byte) (*yaml.Node, error) {
	if line := conflictLine(text); line > 0 {
		return nil, fmt.Errorf("line %d: a git conflict marker; resolve the merge first", line)
	}
	var document *yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		next := &yaml.Node{}
		switch err := decoder.Decode(next); {
		case errors.Is(err, io.EOF):
			return document, nil
		case err != nil:
			return nil, syntaxError(text, err)
		case document == nil || IsNull(document.Content[0]):
			document = next
			if err := CheckAliases(document); err != nil {
				return nil, err
			}
		case !IsNull(next.Content[0]):
			return nil, fmt.Errorf("line %d: a second document begins; the file must have only one", next.Line)
		}
	}
}

func conflictLine(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if start := string(line[:min(len(line), 7)]); start == "<<<<<<<" || start == "=======" || start == ">>>>>>>" {
			return number
		}
	}
	return 0
}

// syntaxError finds the first line at which the text fails with the same error.
// The parser itself gives no line, or the start of the list around the mistake.
func syntaxError(text []byte, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if position, cause, found := strings.Cut(message, ": "); found && strings.HasPrefix(position, "line ") {
		message = cause
	}
	offsets := []int{0} // line n is text[offsets[n-1]:offsets[n]]
	for line := range bytes.Lines(text) {
		offsets = append(offsets, offsets[len(offsets)-1]+len(line))
	}
	number, _ := slices.BinarySearchFunc(offsets, err.Error(), func(end int, want string) int {
		if err := yaml.Unmarshal(text[:end], new(yaml.Node)); err != nil && err.Error() == want {
			return 1
		}
		return -1
	})
	number = min(number, len(offsets)-1)
	previous := string(text[offsets[max(number-2, 0)]:offsets[number-1]])
	line := string(text[offsets[number-1]:offsets[number]])
	return fmt.Errorf("line %d: %s%s", number, message, hint(previous, line, message))
}

// hint explains the common mistakes for which the parser's own message is of no help.
func hint(previous, line, message string) string {
	switch {
	case strings.Contains(previous+line, "\u00a0"):
		return " (replace the no-break space, U+00A0, in this line or the one above with a space)"
	case strings.Contains(message, "escape character") || strings.Contains(message, "hexdecimal"):
		return " (put a value with backslashes in single quotes)"
	case strings.HasPrefix(line, "```"):
		return " (remove the Markdown code fence)"
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return " (indent with spaces, not tabs)"
	case strings.Contains(line, "*") && strings.Contains(message, "alphabetic or numeric"):
		return " (put a value that starts with * in quotes)"
	}
	return ""
}
