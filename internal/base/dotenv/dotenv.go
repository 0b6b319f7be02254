// Package dotenv reads .env files. The libraries for this compile regular expressions at start-up, which
// a hook cannot afford, and expand the process's environment, which a file in a repository must not read.
package dotenv

import (
	"cmp"
	"iter"
	"strings"
)

// maxExpandedSize stops variables that double each other from filling the memory.
const maxExpandedSize = 1 << 16

// An Entry is one NAME=value, with its quotes removed and its references not expanded.
type Entry struct {
	Name, Value string

	// Literal is set for a value in single quotes, in which ${NAME} is not expanded.
	Literal bool

	// CommentedOut is set for an assignment after a #.
	CommentedOut bool
}

// Entries yields the assignments of a file in order. It skips one whose quote is never closed.
func Entries(text string) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for rest := text; rest != ""; {
			var entry Entry
			var ok bool
			if entry, rest, ok = nextEntry(rest); ok && !yield(entry) {
				return
			}
		}
	}
}

func nextEntry(text string) (entry Entry, rest string, ok bool) {
	line, rest, _ := strings.Cut(text, "\n")
	name, value, assigns := strings.Cut(line, "=")
	if !assigns {
		return entry, rest, false
	}
	entry.Name = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), "export "))
	entry.CommentedOut = strings.HasPrefix(entry.Name, "#")
	quoted := strings.TrimLeft(value, " \t")
	if !strings.HasPrefix(quoted, `"`) && !strings.HasPrefix(quoted, "'") {
		value, _, _ = strings.Cut(strings.ReplaceAll(value, "\t#", " #"), " #")
		entry.Value = strings.TrimSpace(value)
		return entry, rest, true
	}
	entry.Literal = quoted[0] == '\''
	if entry.CommentedOut {
		entry.Value, _, ok = unquote(quoted)
		return entry, rest, ok
	}
	// A quoted value may span several lines.
	var after string
	if entry.Value, after, ok = unquote(text[len(line)-len(quoted):]); ok {
		_, rest, _ = strings.Cut(after, "\n")
	}
	return entry, rest, ok
}

func unquote(text string) (inside, after string, closed bool) {
	var value strings.Builder
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return value.String(), text[i+1:], true
		}
		if text[0] == '"' && text[i] == '\\' && i+1 < len(text) && strings.IndexByte(`"\$`, text[i+1]) >= 0 {
			i++
		}
		value.WriteByte(text[i])
	}
	return "", "", false
}

// Parse adds a file's variables to values. References are expanded from values alone.
func Parse(text string, values map[string]string) {
	for entry := range Entries(text) {
		switch {
		case entry.CommentedOut:
		case entry.Literal:
			values[entry.Name] = entry.Value
		default:
			values[entry.Name] = expand(entry.Value, values)
		}
	}
}

// expand replaces ${NAME} and ${NAME:-default}. A bare $ is common in passwords, so it is kept.
func expand(text string, values map[string]string) string {
	var result strings.Builder
	for result.Len() < maxExpandedSize {
		before, rest, _ := strings.Cut(text, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !closed {
			break
		}
		name, fallback, _ := strings.Cut(inside, ":-")
		result.WriteString(before + cmp.Or(values[name], fallback))
		text = after
	}
	return result.String() + text
}
