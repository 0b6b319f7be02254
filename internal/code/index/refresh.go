package index

import (
	"os"
	"slices"
	"strings"

	"chainguard/internal/code"
	"chainguard/internal/textfile"
	"chainguard/internal/worktree"
)

// batchSize is how many files are saved at once, and so the most that a kill loses.
const batchSize = 64

// A record is what the index holds about a file. One without a stamp is deleted.
type record struct {
	path, stamp string
	keys        []string
}

// Refresh brings the index up to date, once for each workspace. It costs a stat
// of every file, so it is for when a name is about to be called missing. At the
// deadline it keeps what it has done and fails the project.
func (p *Project) Refresh() {
	p.openIndex()
	if p.names.fresh || p.err != nil {
		return
	}
	paths, err := worktree.Files(p.Context, p.Root)
	if err != nil {
		p.Fail(p.Context.Err())
		p.Fail(err)
		return
	}
	stamps := p.savedStamps()
	var batch []record
	for _, path := range paths {
		if !p.extractor.Handles(path) || IsDependency(path) {
			continue
		}
		if changed, ok := p.examine(path, stamps); ok {
			batch = append(batch, changed)
		}
		if p.Fail(p.Context.Err()); p.err != nil {
			p.keep(batch, false)
			return
		}
		if len(batch) == batchSize {
			p.keep(batch, false)
			batch = nil
		}
	}
	for path := range stamps {
		batch = append(batch, record{path: path})
		// What cannot be removed is only wasted space.
		_ = os.Remove(p.entryPath(p.Abs(path)))
	}
	p.keep(batch, len(p.names.unsaved) == 0)
	p.names.built, p.names.fresh = true, true
}

// examine returns a file's record if it has changed, and takes it off stamps.
func (p *Project) examine(path string, stamps map[string]string) (record, bool) {
	info, err := os.Stat(p.Abs(path))
	if err != nil {
		return record{}, false
	}
	stamp, saved := p.stamp(info), stamps[path]
	delete(stamps, path)
	if stamp == saved && stamp != unsettled {
		return record{}, false
	}
	file := p.Parse(p.Abs(path))
	return record{path, stamp, keysOf(file)}, p.err == nil
}

// Parse returns the full model of a file on disk, Broken if it cannot be read.
func (p *Project) Parse(path string) *code.File {
	content, err := textfile.ReadRaw(path, maxSourceSize)
	if err != nil {
		return unreadable(path)
	}
	file, err := p.extractor.Parse(p.Context, path, content)
	if err != nil {
		p.Fail(err)
		return unreadable(path)
	}
	return file
}

// keep saves records, or holds them in memory if the database will not.
func (p *Project) keep(batch []record, complete bool) {
	clear(p.names.answers)
	if len(batch) == 0 && (!complete || p.names.built) {
		return
	}
	if p.names.db != nil && p.save(batch, complete) == nil {
		return
	}
	for _, file := range batch {
		for _, key := range file.keys {
			p.names.unsaved[key] = append(p.names.unsaved[key], file.path)
		}
	}
}

// IsDependency spots installed packages in a project that does not ignore them.
func IsDependency(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(folder string) bool {
		return folder == "node_modules" || folder == "site-packages"
	})
}
