package index

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

// batchSize is how many files are saved at once, and so the most that a kill loses.
const batchSize = 64

// Costs are in the unit of an Allowance: bytes to parse.
const (
	// scanSpeedup is how much faster a file is searched than parsed, and fileCost the price of opening or saving one.
	scanSpeedup = 50
	fileCost    = 64

	// smallRemainder is so little that indexing it at once is cheaper than searching it in every run.
	smallRemainder = 32 << 10
)

// A record is what the index holds about a file. One without a stamp is deleted.
type record struct {
	path, stamp string
	size        int
	keys        []string

	// words is set while the file is known but not parsed.
	words wordSet
}

// Refresh makes the index's answers current, once for each workspace. It costs a stat of every file and
// a search of those that changed, so it is for when a name is about to be reported as missing.
// A file is parsed only when a name that it contains is looked up.
func (p *Project) Refresh() {
	p.openIndex()
	if p.names.fresh || p.names.refused || p.err != nil {
		return
	}
	changed, gone := p.outdated()
	if p.err != nil {
		return
	}
	bytes := 0
	for _, file := range changed {
		bytes += file.size
	}
	if !p.Workspace.Allowance.Afford(bytes/scanSpeedup + len(changed)*fileCost) {
		p.names.refused = true
		p.markIncomplete()
		return
	}
	p.names.fresh = true
	clear(p.names.answers)
	p.keep(gone, false)
	p.names.unparsed = map[string]*record{}
	for _, file := range changed {
		p.names.unparsed[file.path] = file
	}
	if cost := bytes + len(changed)*fileCost; cost <= smallRemainder && p.Workspace.Allowance.Has(cost) {
		p.index(changed)
		return
	}
	p.markIncomplete()
	p.each(len(changed), func(i int) {
		if text, err := textfile.Read(p.Abs(changed[i].path), maxSourceSize); err == nil {
			changed[i].words = wordsOf(p.extractor, string(text))
		}
	})
	// What has no words, or cannot be read, costs nothing to index.
	p.index(slices.DeleteFunc(changed, func(file *record) bool { return len(file.words) > 0 }))
}

// Complete indexes every file, which spares later runs the search of those that are not.
// At the deadline it keeps what it has done and fails the project.
func (p *Project) Complete() {
	p.Refresh()
	if p.index(p.unparsedWith(clueFor("", ""))); p.err == nil {
		_ = os.Remove(incompleteMark(p.Workspace, p.extractor.Language))
	}
}

// Incomplete reports whether a run has used the language's index while much was missing from it.
func Incomplete(ws *workspace.Workspace, language *languages.Language) bool {
	return ws.CacheDir != "" && textfile.Exists(incompleteMark(ws, language))
}

func incompleteMark(ws *workspace.Workspace, language *languages.Language) string {
	return filepath.Join(ws.CacheDir, "names-"+language.ID()+".incomplete")
}

func (p *Project) markIncomplete() {
	if p.Workspace.CacheDir != "" {
		_ = textfile.Write(incompleteMark(p.Workspace, p.extractor.Language), nil, 0o600) // without it, runs only go on searching
	}
}

// outdated returns the files whose records are missing or old, and the records of deleted files.
func (p *Project) outdated() (changed, gone []*record) {
	var files []*record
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
		return nil, nil
	}
	for _, file := range files {
		if saved := stamps[file.path]; file.stamp != saved || saved == unsettled {
			changed = append(changed, file)
		}
		delete(stamps, file.path)
	}
	for path := range stamps {
		gone = append(gone, &record{path: path})
		// What cannot be removed is only wasted space.
		_ = os.Remove(p.entryPath(p.Abs(path)))
	}
	return changed, gone
}

// stampFiles lists the language's files as they are now, without keys.
func (p *Project) stampFiles() ([]*record, error) {
	paths, err := worktree.Files(p.Workspace.Context, p.Workspace.Root)
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !p.extractor.Handles(path) || IsDependency(path) })
	files := make([]*record, len(paths))
	p.each(len(paths), func(i int) {
		if info, err := os.Stat(p.Workspace.Root + string(os.PathSeparator) + paths[i]); err == nil {
			files[i] = &record{path: paths[i], stamp: p.stamp(info), size: int(min(info.Size(), maxSourceSize))}
		}
	})
	return slices.DeleteFunc(files, func(file *record) bool { return file == nil }), p.Workspace.Context.Err()
}

// each calls work with 0 to count-1 on all processors, until the deadline. A panic is passed on to the caller.
func (p *Project) each(count int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	causes := make([]any, min(count, runtime.GOMAXPROCS(0)))
	for worker := range causes {
		workers.Go(func() {
			defer func() { causes[worker] = recover() }()
			for i := int(next.Add(1)) - 1; i < count && p.Workspace.Context.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
	for _, cause := range causes {
		if cause != nil {
			panic(cause)
		}
	}
}

// unparsedWith returns the files that are not indexed yet and may have what a clue stands for.
func (p *Project) unparsedWith(clue uint32) (files []*record) {
	for _, file := range p.names.unparsed {
		if file.words.has(clue) {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b *record) int { return strings.Compare(a.path, b.path) })
	return files
}

// index parses files and saves their keys, as far as the allowance goes.
func (p *Project) index(files []*record) {
	files = slices.DeleteFunc(slices.Clone(files), func(file *record) bool { return !p.Workspace.Allowance.Afford(file.size + fileCost) })
	for batch := range slices.Chunk(files, batchSize) {
		errs := make([]error, len(batch))
		p.each(len(batch), func(i int) {
			var file *code.File
			if file, errs[i] = p.parse(p.Abs(batch[i].path)); errs[i] == nil {
				batch[i].keys = keysOf(file)
			}
		})
		done := slices.DeleteFunc(slices.Clone(batch), func(file *record) bool { return file.keys == nil })
		for _, file := range done {
			delete(p.names.unparsed, file.path)
		}
		p.keep(done, false)
		if p.Fail(cmp.Or(append(errs, p.Workspace.Context.Err())...)); p.err != nil {
			return
		}
	}
	if p.Fail(p.Workspace.Context.Err()); p.err == nil && p.names.fresh && len(p.names.unparsed) == 0 && !p.names.built {
		p.keep(nil, len(p.names.unsaved) == 0)
		p.names.built = true
	}
}

// ParseAll yields the full models of files on disk, as far as the allowance goes. It parses a few at a time, on all processors.
func (p *Project) ParseAll(paths []string) iter.Seq[*code.File] {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !p.affords(path) })
	return func(yield func(*code.File) bool) {
		for batch := range slices.Chunk(paths, 2*runtime.GOMAXPROCS(0)) {
			files := make([]*code.File, len(batch))
			errs := make([]error, len(batch))
			p.each(len(batch), func(i int) { files[i], errs[i] = p.parse(batch[i]) })
			p.Fail(cmp.Or(append(errs, p.Workspace.Context.Err())...))
			for _, file := range files {
				if p.err != nil || !yield(file) {
					return
				}
			}
		}
	}
}

func (p *Project) affords(path string) bool {
	info, err := os.Stat(path)
	return err != nil || p.Workspace.Allowance.Afford(int(min(info.Size(), maxSourceSize)))
}

// Parse returns the full model of a file on disk, Broken if it cannot be read.
func (p *Project) Parse(path string) *code.File {
	if !p.affords(path) {
		return unreadable(path)
	}
	file, err := p.parse(path)
	p.Fail(err)
	return file
}

func (p *Project) parse(path string) (*code.File, error) {
	content, err := textfile.ReadRaw(path, maxSourceSize)
	if err != nil {
		return unreadable(path), nil
	}
	file, err := p.extractor.Parse(p.Workspace.Context, path, content)
	if err != nil {
		return unreadable(path), err
	}
	return file, nil
}

// keep saves records, or holds them in memory if the database will not.
func (p *Project) keep(batch []*record, complete bool) {
	if len(batch) == 0 && !complete {
		return
	}
	for _, file := range batch {
		for _, key := range file.keys {
			delete(p.names.answers, key)
		}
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
