package task

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

const (
	maxNamedFiles = 200

	// maxNamingPrompt is how much of a prompt is searched for names, in bytes.
	maxNamingPrompt = 50_000
)

// isKnownByStem reports whether people call a file by this name alone, as in "add a README".
func isKnownByStem(name string) bool {
	return slices.Contains([]string{"readme", "changelog", "license", "contributing", "makefile", "dockerfile", "gemfile", "justfile"}, name)
}

// nameKey is stored instead of a name, because no text of a prompt is kept.
func nameKey(name string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(name)))
	return hex.EncodeToString(sum[:6])
}

// NoteNamedFiles remembers the files that a prompt names. It forgets those that the prompt asks to leave alone.
func NoteNamedFiles(s *session.Session, prompt string) error {
	var named, excluded []string
	clauses := strings.NewReplacer(". ", "\n", "; ", "\n", "! ", "\n", "? ", "\n", " but ", "\n", "’", "'")
	for clause := range strings.Lines(clauses.Replace(prompt[:min(len(prompt), maxNamingPrompt)])) {
		list := &named
		for _, word := range strings.FieldsFunc(clause, endsWord) {
			if isProhibition(strings.ToLower(word)) {
				list = &excluded
			} else if name := fileName(s, word); name != "" {
				*list = append(*list, nameKey(name))
			}
		}
	}
	if len(named)+len(excluded) == 0 {
		return nil
	}
	var known []string
	note.NamedFiles.Load(s, &known)
	slices.Sort(named)
	keys := slices.DeleteFunc(slices.Clone(known), func(key string) bool { return slices.Contains(named, key) })
	keys = slices.DeleteFunc(append(keys, slices.Compact(named)...), func(key string) bool { return slices.Contains(excluded, key) })
	if slices.Equal(keys, known) {
		return nil
	}
	return s.Write(note.NamedFiles.Set(s, keys[max(0, len(keys)-maxNamedFiles):]))
}

func endsWord(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",()[]<>`\"“”*", r) }

func isProhibition(word string) bool {
	return strings.HasSuffix(word, "n't") ||
		slices.Contains([]string{"not", "dont", "never", "without", "except", "avoid", "leave", "nicht", "ohne"}, word)
}

// fileName returns the path or name that a word of a prompt may be, or "".
func fileName(s *session.Session, word string) string {
	if strings.Contains(word, "://") {
		return ""
	}
	word = strings.TrimLeft(strings.TrimRight(word, ".:;!?'"), "@'")
	if filepath.IsAbs(word) {
		word, _ = project.Within(s.Project.Tree.Root, word)
	}
	word, _, _ = strings.Cut(strings.ReplaceAll(word, `\`, "/"), ":") // a line number
	word, _, _ = strings.Cut(word, "#")
	extension := strings.TrimPrefix(path.Ext(word), ".")
	hasExtension := extension != "" && unicode.IsLetter(rune(extension[0])) && !strings.ContainsFunc(extension, words.Separates)
	if !hasExtension && !isKnownByStem(strings.ToLower(path.Base(word))) {
		return ""
	}
	return path.Clean(word)
}

// NamedByUser reports whether a prompt of the session named a file of the project, by the end of its path.
func NamedByUser(s *session.Session, file string) bool {
	var known []string
	if path.IsAbs(file) || filepath.IsAbs(file) || !note.NamedFiles.Load(s, &known) {
		return false
	}
	for rest, more := file, true; more; _, rest, more = strings.Cut(rest, "/") {
		stem := strings.ToLower(strings.TrimSuffix(rest, path.Ext(rest)))
		if slices.Contains(known, nameKey(rest)) || (isKnownByStem(path.Base(stem)) && slices.Contains(known, nameKey(stem))) {
			return true
		}
	}
	return false
}
