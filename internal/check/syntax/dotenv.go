package syntax

import (
	"strings"
	"unicode"
)

// dotenvProblem accepts whatever Compose, a dotenv library or a shell accepts.
// Its messages quote nothing, since the file contains secrets.
func dotenvProblem(src *source) *problem {
	text := string(src.text)
	for offset := 0; offset < len(text); {
		line, _, _ := strings.Cut(text[offset:], "\n")
		length, message := dotenvEntry(line, text[offset:])
		if message != "" && isShellScript(text) {
			return nil
		}
		if message != "" {
			return src.problemAt(offset, message)
		}
		offset += length + 1
	}
	return nil
}

// dotenvEntry returns how much of rest belongs to the entry that starts with line, or what is wrong with it.
func dotenvEntry(line, rest string) (length int, message string) {
	entry := strings.TrimSpace(line)
	if entry == "" || entry[0] == '#' {
		return len(line), ""
	}
	if isConflictMarker(line) {
		return 0, conflictMessage
	}
	at := strings.IndexAny(line, "=:#")
	if at < 0 {
		at = len(line)
	}
	name := strings.Fields(line[:at])
	if len(name) > 1 && name[0] == "export" {
		name = name[1:]
	}
	assigns := at < len(line) && line[at] != '#'
	switch {
	case len(name) == 0:
		return 0, "the value has no name"
	case len(name) > 1 && assigns:
		return 0, "a name cannot contain a space"
	case len(name) > 1 || strings.ContainsFunc(strings.Trim(name[0], "'"), isInvalidInName):
		return 0, "expected NAME=value"
	case !assigns:
		return len(line), "" // Docker passes such a variable through
	}
	return dotenvValue(line, rest, len(line)-len(strings.TrimLeft(line[at+1:], " \t")))
}

func isInvalidInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-[]", r)
}

// dotenvValue follows a quoted value, which starts at start, over as many lines as it has.
func dotenvValue(line, rest string, start int) (length int, message string) {
	if start == len(line) || (line[start] != '"' && line[start] != '\'') {
		for length = len(line); strings.HasSuffix(rest[:length], `\`) && length < len(rest); {
			next, _, _ := strings.Cut(rest[length+1:], "\n")
			length += 1 + len(next)
		}
		return length, ""
	}
	quote := line[start]
	// Readers differ on backslashes, so a line that ends in its quote is complete for at least one of them.
	if value := strings.TrimSpace(line[start+1:]); strings.HasSuffix(value, string(quote)) &&
		(quote == '\'' || strings.Count(value, `"`) == 1) {
		return len(line), ""
	}
	for i := start + 1; i < len(rest); i++ {
		if rest[i] == '\\' {
			i++
		} else if rest[i] == quote {
			after, _, _ := strings.Cut(rest[i+1:], "\n")
			// A later entry's opening quote does not end this value.
			if tail := strings.TrimSpace(after); i > len(line) && rest[i-1] == '=' && tail != "" && tail[0] != '#' {
				break
			}
			return i + 1 + len(after), ""
		}
	}
	return 0, "the quote is never closed"
}

// isShellScript reports whether the file is meant to be sourced, and so may contain any command.
func isShellScript(text string) bool {
	return matches(`(?m)^\s*(#!/|(source|\.|set|unset|if|for|case|alias|eval|declare|readonly|function) [^=]|[\w-]+\(\)|\[\[? )`+
		`|=\(|=\$\([^)]*$`, []byte(text))
}
