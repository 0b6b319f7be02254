// Package breach finds where a change breaks a rule about changes. It reads only the files that it is
// given, so the change may be one edit, a task, a branch, a past commit or an example.
package breach

import (
	"bytes"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/scope"
)

// A Spec says which files a rule is about, and what it demands of a change to them.
type Spec struct {
	// Paths and Except are read as in .gitignore. No Paths means all code.
	Paths, Except []string

	// Forbid are the patterns that no added line may match. InComments makes them count in comments and documents too.
	Forbid     []string
	InComments bool

	// NeedsChange are the paths of which one must change too.
	NeedsChange []string
}

// A File is one changed file.
type File struct {
	Path string

	// Judged is set if the change answers for the file. The others only show what was moved, or what else changed.
	Judged bool

	// Read is called only if the content is needed, and maybe more than once.
	Read func() Content
}

// Content is a file before and after a change. A version that is missing, binary or too large is nil.
type Content struct {
	Before, After    []byte
	Created, Deleted bool

	// Unchanged is set, and nothing else, if someone has put the file back.
	Unchanged bool
}

// Edit returns a judged file whose two versions are known.
func Edit(path, before, after string) File {
	return File{Path: path, Judged: true, Read: func() Content { return Content{Before: []byte(before), After: []byte(after)} }}
}

// Covers reports whether a change to a file concerns the rule.
func (s Spec) Covers(path string) bool {
	switch {
	case strings.HasPrefix(path, ".chainguard/") || scope.MatchListed(s.Except, path) || scope.MatchListed(s.NeedsChange, path):
		return false
	case len(s.Forbid) > 0 && !s.InComments && filekind.IsProse(path) && !filekind.IsCode(path):
		// A README next to the code only talks about the pattern.
		return scope.MatchListed(slices.DeleteFunc(slices.Clone(s.Paths), func(p string) bool { return !namesDocuments(p) }), path)
	case len(s.Paths) == 0:
		return len(s.Forbid) > 0 || filekind.IsCode(path)
	}
	return scope.MatchListed(s.Paths, path)
}

func namesDocuments(pattern string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(pattern), func(r rune) bool { return strings.ContainsRune("/.{,}", r) }),
		func(part string) bool { return part == "doc" || part == "docs" || filekind.IsProse("."+part) })
}

// Concerned returns the judged files that the rule covers.
func (s Spec) Concerned(files []File) []File {
	return slices.DeleteFunc(slices.Clone(files), func(file File) bool {
		return !file.Judged || !s.Covers(file.Path) || file.Read().Unchanged
	})
}

// Unaccompanied returns the files whose change lacks the other change that it needs. A file that was only moved needs none.
func (s Spec) Unaccompanied(files []File) (paths []string) {
	accompanies := func(file File) bool {
		return scope.MatchListed(s.NeedsChange, file.Path) && !file.Read().Deleted && !file.Read().Unchanged
	}
	if len(s.NeedsChange) == 0 || slices.ContainsFunc(files, accompanies) {
		return nil
	}
	for _, file := range s.Concerned(files) {
		content := file.Read()
		isOtherEnd := func(other File) bool { return isMove(content, other.Read()) || isMove(other.Read(), content) }
		if (!content.Created && !content.Deleted) || !slices.ContainsFunc(files, isOtherEnd) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func isMove(from, to Content) bool {
	return from.Deleted && to.Created && from.Before != nil && to.After != nil && bytes.Equal(from.Before, to.After)
}

func decode(content []byte) string { return string(textfile.Decode(content)) }
