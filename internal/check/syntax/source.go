package syntax

import (
	"bytes"
	"iter"
	"path"
	"path/filepath"
	"regexp"
	"unicode/utf8"

	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
)

// A source is the file being checked.
type source struct {
	*check.Pass

	text    []byte // UTF-8 with "\n" line ends
	dialect string // the usual extension of what it is written in
}

// line returns a line without its end, counting from 1.
func (s *source) line(number int) []byte {
	for line := range bytes.Lines(s.text) {
		if number--; number == 0 {
			return bytes.TrimSuffix(line, []byte("\n"))
		}
	}
	return nil
}

// near returns the problem's line, or of a minified line the part around the problem.
func (s *source) near(found *problem) []byte {
	const width = 1000
	if line := s.line(found.line); len(line) <= width {
		return line
	}
	return []byte(window(bytes.Runes(s.line(found.line)), found.column, width))
}

// problemAt places a problem by its byte offset in the text.
func (s *source) problemAt(offset int, message string) *problem {
	before := s.text[:min(max(offset, 0), len(s.text))]
	start := bytes.LastIndexByte(before, '\n') + 1
	return &problem{line: bytes.Count(before, []byte("\n")) + 1, column: utf8.RuneCount(before[start:]) + 1, message: message}
}

// problemInLine places a problem by its line and its byte offset in that line.
func (s *source) problemInLine(number, offset int, message string) *problem {
	line := s.line(number)
	return &problem{line: number, column: utf8.RuneCount(line[:min(max(offset, 0), len(line))]) + 1, message: message}
}

// folders yields the file's folder and those above it, up to the root.
func (s *source) folders() iter.Seq[string] {
	return func(yield func(string) bool) {
		for folder := path.Dir(s.Path); ; folder = path.Dir(folder) {
			if !yield(filepath.Join(s.Root, filepath.FromSlash(folder))) || folder == path.Dir(folder) {
				return
			}
		}
	}
}

// manifests yields the readable files of that name in folders, nearest first.
func (s *source) manifests(name string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for folder := range s.folders() {
			if text := readManifest(folder, name); text != nil && !yield(text) {
				return
			}
		}
	}
}

// nearest returns the first of manifests, or nil.
func (s *source) nearest(name string) []byte {
	for text := range s.manifests(name) {
		return text
	}
	return nil
}

// readManifest returns nil for a file that is missing or unreadable.
func readManifest(folder, name string) []byte {
	text, err := textfile.Read(filepath.Join(folder, name), 1<<20)
	if err != nil {
		return nil
	}
	return text
}

// matches compiles its pattern on each call, so use it only after a file has been rejected.
func matches(pattern string, text []byte) bool {
	return regexp.MustCompile(pattern).Match(text)
}

// blank overwrites everything but line ends with spaces, which keeps positions correct.
func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

// submatch returns the pattern's first group, or "". It compiles on each call, like matches.
func submatch(pattern string, text []byte) string {
	if groups := regexp.MustCompile(pattern).FindSubmatch(text); groups != nil {
		return string(groups[1])
	}
	return ""
}
