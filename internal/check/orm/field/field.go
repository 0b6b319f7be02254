// Package field holds what the readers of all ORMs share: their contract, and a search of the project's files.
package field

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/check"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

// A Reader understands the queries of one ORM.
type Reader struct {
	Language *languages.Language

	// MayQuery is a quick test of a file's text. It is all that a file without queries pays.
	MayQuery func(text string) bool

	// Misses leaves out whatever it cannot tell.
	Misses func(*Project) []Miss
}

// A Miss is a name that a model or table lacks.
type Miss struct {
	At          tree.Node
	Name, Owner string

	// Kind is "field", "column" or "relation".
	Kind string

	// Known is what the owner has instead.
	Known []string

	// Doubtful is set if something that was not read could supply the name.
	Doubtful bool
}

// A Project is the file being checked, and the way to the others.
type Project struct {
	*check.Pass
	File *code.File

	// Err is the first failure to read, which makes the run's misses invalid.
	Err error
}

// A Source is a file's text. Its path is relative to the root, unless it lies outside.
type Source struct{ Path, Text string }

// Fail records an error, which may be nil.
func (p *Project) Fail(err error) {
	if p.Err == nil {
		p.Err = err
	}
}

// Paths lists the project's files.
func (p *Project) Paths() []string {
	type listing struct {
		paths []string
		err   error
	}
	found := workspace.Shared(p.Workspace, (*listing)(nil), func() (l listing) {
		l.paths, l.err = worktree.Files(p.Context, p.Root)
		return l
	})
	p.Fail(found.err)
	return found.paths
}

// Read returns a file of the project. One that cannot be read is empty.
func (p *Project) Read(path string) Source {
	if path == p.Path {
		return Source{path, string(textfile.Decode(p.Content))}
	}
	text, _ := textfile.Read(filepath.Join(p.Root, filepath.FromSlash(path)), workspace.MaxFileSize)
	return Source{path, string(text)}
}

// Search returns the files with an extension whose text or path has any of the marks.
// It reads them all, once for each list of marks, so a reader calls it as late as it can.
func (p *Project) Search(extension string, marks ...string) []Source {
	type search struct{ extension, marks string }
	return workspace.Shared(p.Workspace, search{extension, strings.Join(marks, "\n")}, func() (found []Source) {
		for _, path := range p.Paths() {
			if !strings.HasSuffix(path, extension) || p.Context.Err() != nil {
				continue
			}
			if source := p.Read(path); words.ContainsAny(source.Text, marks...) || words.ContainsAny(path, marks...) {
				found = append(found, source)
			}
		}
		return found
	})
}

// Parse returns the syntax tree of a source, which is kept for the run's other files.
func (p *Project) Parse(source Source) tree.Node {
	return workspace.Shared(p.Workspace, source, func() tree.Node {
		root, err := parsers.For(source.Path).Tree(p.Context, source.Path, source.Text)
		p.Fail(err)
		return root
	})
}

// HasWord reports whether text has a name that is not part of a longer one.
func HasWord(text, name string) bool {
	for from := 0; name != ""; {
		at := strings.Index(text[from:], name)
		if at < 0 {
			break
		}
		at += from
		from = at + len(name)
		if (at == 0 || !code.IsWordByte(text[at-1])) && (from == len(text) || !code.IsWordByte(text[from])) {
			return true
		}
	}
	return false
}

// IsName reports whether text is one word of ASCII letters, digits and underscores.
func IsName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r > 127 || !code.IsWordByte(byte(r)) })
}

// Among reports whether a name is in a list that spaces separate.
func Among(name, list string) bool { return slices.Contains(strings.Fields(list), name) }

// Enclosing returns the nearest node around n that has one of the kinds.
func Enclosing(n tree.Node, kinds ...string) tree.Node {
	for n = n.Parent(); n.Exists() && !slices.Contains(kinds, n.Kind()); {
		n = n.Parent()
	}
	return n
}

// Contains reports whether inner lies within outer.
func Contains(outer, inner tree.Node) bool {
	return outer.Start() <= inner.Start() && inner.End() <= outer.End()
}

// Reaching returns the bindings of a variable whose value a use may see: those before it, back to one that always runs.
// They must be in the order of the source. One runs always if it is a statement of a block around the use.
func Reaching(bindings []tree.Node, use tree.Node) (found []tree.Node) {
	for _, binding := range slices.Backward(bindings) {
		if binding.End() > use.Start() {
			continue
		}
		found = append(found, binding)
		if statement := binding.Parent(); statement.Kind() == "expression_statement" && Contains(statement.Parent(), use) {
			break
		}
	}
	return found
}
