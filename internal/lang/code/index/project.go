// Package index reads the files around the one being checked: their outlines,
// cached by content, and an index of the names in the project.
//
// Paths are absolute. Lookups return no errors: what could not be read is Broken,
// and a deadline is kept for Err.
package index

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/project"
	"chainguard/internal/project/workspace"
)

// A Project is a workspace as one language sees it.
type Project struct {
	Workspace *workspace.Workspace
	extractor *code.Extractor
	version   string
	err       error

	outlines map[string]*code.File
	refused  map[string]bool // the outlines that the allowance was too small for
	texts    map[string]string
	folders  map[string][]string
	names    names
	pruned   map[string]bool // the cache folders looked at in this run

	// guessing is set while quick answers will do, and guessed once one was given.
	guessing, guessed bool

	// The file being checked, which is used in place of the one on disk. Nil if deleted.
	standIn     *code.File
	standInPath string
}

// For returns the workspace's project for a language.
func For(ws *workspace.Workspace, extractor *code.Extractor) *Project {
	return workspace.Shared(ws, extractor, func() *Project {
		return &Project{
			Workspace: ws, extractor: extractor, version: extractor.Version(),
			outlines: map[string]*code.File{}, folders: map[string][]string{}, pruned: map[string]bool{},
			refused: map[string]bool{}, texts: map[string]string{},
		}
	})
}

// StandIn begins a run in which file replaces what is at path. Nil means deleted.
func (p *Project) StandIn(path string, file *code.File) {
	p.standInPath = path
	p.standIn = file
	p.names.consulted = false
	maps.DeleteFunc(p.names.matches, func(s search, _ []*code.Def) bool { return s.file.Syntax.Exists() })
}

// Fail records that a lookup could not finish, which makes the run's answers invalid.
func (p *Project) Fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// Err returns the first failure.
func (p *Project) Err() error { return p.err }

// Abs turns a slash-separated path from the root into an absolute one.
func (p *Project) Abs(path string) string {
	return filepath.Join(p.Workspace.Root, filepath.FromSlash(path))
}

// Rel is the reverse of Abs. It reports false for a path outside the root.
func (p *Project) Rel(path string) (string, bool) {
	return project.Within(p.Workspace.Root, path)
}

// Outline returns the outline of a file in the project or outside it, or nil if
// there is no such file.
func (p *Project) Outline(path string) *code.File {
	if path == p.standInPath {
		return p.standIn
	}
	file, known := p.outlines[path]
	if !known {
		refusals := p.Workspace.Allowance.Refusals()
		file = p.load(path)
		if p.Workspace.Allowance.Refusals() > refusals {
			p.refused[path] = true
		}
		p.outlines[path] = file
	} else if p.refused[path] {
		p.Workspace.Allowance.Refuse()
	}
	return file
}

// Grant adds to the allowance, and lets the outlines that it was too small for be tried again.
func (p *Project) Grant(bytes int) {
	p.Workspace.Allowance.Grant(bytes)
	for path := range p.refused {
		delete(p.outlines, path)
	}
	clear(p.refused)
}

// Unparsed returns the text of a file whose outline would take a parse, so that the caller can first see if it is needed.
func (p *Project) Unparsed(path string) (text string, unparsed bool) {
	if _, loaded := p.outlines[path]; loaded || path == p.standInPath {
		return "", false
	}
	text, known := p.texts[path]
	if !known {
		if _, err := os.Stat(p.entryPath(path)); err == nil {
			return "", false
		}
		content, _ := textfile.Read(path, maxSourceSize) // a file that cannot be read has nothing
		text = string(content)
		p.texts[path] = text
	}
	return text, true
}

// List returns the names in a folder, sorted, or none if it cannot be read.
func (p *Project) List(folder string) []string {
	names, known := p.folders[folder]
	if !known {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		p.folders[folder] = names
	}
	name, inside := strings.CutPrefix(p.standInPath, folder+string(filepath.Separator))
	if !inside || strings.ContainsRune(name, filepath.Separator) {
		return names
	}
	switch at, listed := slices.BinarySearch(names, name); {
	case listed && p.standIn == nil:
		return slices.Delete(slices.Clone(names), at, at+1)
	case !listed && p.standIn != nil:
		return slices.Insert(slices.Clone(names), at, name)
	}
	return names
}

// Close releases the index.
func (p *Project) Close() error {
	if p.names.db == nil {
		return nil
	}
	return p.names.db.Close()
}
