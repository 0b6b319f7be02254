package index

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/project/worktree"
)

// batchSize is how many files are saved at once, and so the most that a kill loses.
const batchSize = 64

// minFilesPerWorker keeps small projects from starting more goroutines than they gain from.
const minFilesPerWorker = 256

// A record is what the index holds about a file. One without a stamp is deleted.
type record struct {
	path, stamp string
	keys        []string
}

// Refresh brings the index up to date, once for each workspace. It costs a stat
// of every file, so it is for when a name is about to be reported as missing. At the
// deadline it keeps what it has done and fails the project.
func (p *Project) Refresh() {
	p.openIndex()
	if p.names.fresh || p.err != nil {
		return
	}
	var files []record
	listed := make(chan error)
	go func() {
		var err error
		files, err = p.stampFiles()
		listed <- err
	}()
	stamps := p.savedStamps()
	if err := <-listed; err != nil {
		p.Fail(p.Workspace.Context.Err())
		p.Fail(err)
		return
	}
	var batch []record
	for _, file := range files {
		saved := stamps[file.path]
		delete(stamps, file.path)
		if file.stamp == saved && saved != unsettled {
			continue
		}
		if file.keys = keysOf(p.Parse(p.Abs(file.path))); p.err == nil {
			batch = append(batch, file)
		}
		if p.Fail(p.Workspace.Context.Err()); p.err != nil {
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

// stampFiles lists the language's files as they are now, without keys. Most of
// the time goes in system calls, so they are spread over the processors.
func (p *Project) stampFiles() ([]record, error) {
	paths, err := worktree.Files(p.Workspace.Context, p.Workspace.Root)
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !p.extractor.Handles(path) || IsDependency(path) })
	files := make([]record, len(paths))
	var workers sync.WaitGroup
	for share := range slices.Chunk(files, max(minFilesPerWorker, len(files)/runtime.GOMAXPROCS(0)+1)) {
		own := paths[:len(share)]
		paths = paths[len(share):]
		workers.Go(func() {
			for i := 0; i < len(own) && p.Workspace.Context.Err() == nil; i++ {
				if info, err := os.Stat(p.Workspace.Root + string(os.PathSeparator) + own[i]); err == nil {
					share[i] = record{path: own[i], stamp: p.stamp(info)}
				}
			}
		})
	}
	workers.Wait()
	return slices.DeleteFunc(files, func(file record) bool { return file.stamp == "" }), p.Workspace.Context.Err()
}

// Parse returns the full model of a file on disk, Broken if it cannot be read.
func (p *Project) Parse(path string) *code.File {
	content, err := textfile.ReadRaw(path, maxSourceSize)
	if err != nil {
		return unreadable(path)
	}
	file, err := p.extractor.Parse(p.Workspace.Context, path, content)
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
	for folder := range strings.SplitSeq(path, "/") {
		if folder == "node_modules" || folder == "site-packages" {
			return true
		}
	}
	return false
}
