package packages

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

// The kinds of finding.
const (
	kindUndeclared = "undeclared" // installed, but in no manifest
	kindUnknown    = "unknown"    // nothing here provides it
)

// An imported is a module, namespace or crate as a file names it.
type imported struct {
	name string
	node tree.Node

	// optional is set if the code allows for its absence.
	optional bool

	// typeOnly is set if nothing is loaded at run time.
	typeOnly bool

	// mayBeType is set for a C# directive that can name a type in a namespace.
	mayBeType bool

	// In Rust a path may start with a crate anywhere, not only in a statement
	// that imports. It is shadowable if a glob import could supply its start.
	statement, shadowable bool
}

// A problem is an import that nothing provides.
type problem struct {
	name      string
	manifest  string // the path of the file that should declare it
	installed bool
	certain   bool

	// standard is set if only the standard library could provide it.
	standard bool

	// near is the name that was probably meant, and provider the package to
	// declare, where that differs from name.
	near, provider string

	// reason replaces the usual words after the name.
	reason string
}

// A site is the file whose imports are checked.
type site struct {
	*check.Pass
	reader    *manifest.Reader
	file, dir string // absolute
}

func newSite(pass *check.Pass) site {
	file := filepath.Join(pass.Root, filepath.FromSlash(pass.Path))
	return site{Pass: pass, reader: manifest.For(pass.Workspace), file: file, dir: filepath.Dir(file)}
}

func (s site) finding(imp imported, f *problem) diagnostic.Finding {
	kind := kindUnknown
	message := fmt.Sprintf("`%s` is not standard, local or declared in %s", f.name, s.reader.Rel(f.manifest))
	if f.installed {
		kind = kindUndeclared
		message = fmt.Sprintf("`%s` is installed but not declared in %s", f.name, s.reader.Rel(f.manifest))
	}
	if f.reason != "" {
		message = fmt.Sprintf("`%s` %s", f.name, f.reason)
	}
	switch {
	case f.provider != "" && f.provider != f.name:
		message += fmt.Sprintf("; it comes from `%s`.", f.provider)
	case f.near != "" && !f.installed:
		message += fmt.Sprintf("; did you mean `%s`?", f.near)
	default:
		message += "."
	}
	return diagnostic.Finding{
		Check: checkName, Path: s.Path, Line: imp.node.Line(), Column: imp.node.Column(),
		Name: f.name, Kind: kind, Message: message, Certain: f.certain, External: f.standard,
	}
}

// suggest returns the near name among the declared ones, else among the well-known.
func suggest(ecosystem manifest.Ecosystem, name string, declared []string) string {
	canonical := canonicalizer(ecosystem)
	popular, lookalikes := knownNames(ecosystem)
	if slices.ContainsFunc(append(lookalikes, popular...), func(known string) bool { return canonical(known) == canonical(name) }) {
		return ""
	}
	if near := closest(name, declared, canonical); near != "" {
		return near
	}
	return closest(name, popular, canonical)
}

// projectFiles lists the worktree's files. That starts a process, so it is the
// last resort before a finding. Whole is false if the list could not be made.
func (s site) projectFiles() (files []string, whole bool) {
	type listing struct {
		files []string
		err   error
	}
	type key struct{}
	list := workspace.Shared(s.Workspace, key{}, func() listing {
		files, err := worktree.Files(s.Context, s.Root)
		return listing{files, err}
	})
	return list.files, list.err == nil
}

// mayDefine reports whether a line of this file, or of another that wanted
// accepts, passes the test. It looks only at lines with word in them. It also
// says yes if the search could not be finished.
func (s site) mayDefine(word string, wanted func(file string) bool, test func(line string) bool) bool {
	if wanted(s.Path) && hasLine(s.Content, word, test) {
		return true
	}
	files, whole := s.projectFiles()
	// A definition is usually in a file or folder of its name.
	for _, likely := range []bool{true, false} {
		for _, file := range files {
			if file == s.Path || strings.Contains(file, word) != likely || !wanted(file) {
				continue
			}
			text, _ := textfile.Read(filepath.Join(s.Root, filepath.FromSlash(file)), workspace.MaxFileSize)
			if s.Context.Err() != nil || hasLine(text, word, test) {
				return true
			}
		}
	}
	return !whole
}

func hasLine(text []byte, word string, test func(line string) bool) bool {
	for {
		at := bytes.Index(text, []byte(word))
		if at < 0 || word == "" {
			return false
		}
		line, _, _ := bytes.Cut(text[bytes.LastIndexByte(text[:at], '\n')+1:], []byte("\n"))
		if test(string(line)) {
			return true
		}
		_, text, _ = bytes.Cut(text[at:], []byte("\n"))
	}
}

// identifiers splits a line into names, which may also contain the characters in also.
func identifiers(line, also string) []string {
	return strings.FieldsFunc(line, func(r rune) bool {
		return r < 0x80 && r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') && !strings.ContainsRune(also, r)
	})
}

// follows reports whether a name that passes the test comes right after one of the keywords.
func follows(names []string, test func(name string) bool, keywords ...string) bool {
	for i := 1; i < len(names); i++ {
		if slices.Contains(keywords, names[i-1]) && test(names[i]) {
			return true
		}
	}
	return false
}

func withExtension(extensions ...string) func(string) bool {
	return func(file string) bool { return slices.Contains(extensions, path.Ext(file)) }
}

// stem is a file's name up to its first dot.
func stem(name string) string {
	name, _, _ = strings.Cut(name, ".")
	return name
}
