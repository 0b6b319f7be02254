package indexer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"chainguard/internal/memory"
	"chainguard/internal/memory/archive"
	"chainguard/internal/project"
)

// Summarize refreshes the index and returns the documents of one file, starting with its
// summary. With force, the file is read even if it seems unchanged.
func Summarize(ctx context.Context, p *project.Project, file string, force bool) ([]memory.Document, error) {
	path, inside := project.Within(p.Tree.Root, project.Resolve(project.Absolute(p.Start, file)))
	if !inside {
		return nil, fmt.Errorf("%s is outside the project", file)
	}
	o := Options{Asked: true}
	if force {
		o.Again = []string{path}
	}
	if err := Refresh(ctx, p, o); err != nil {
		return nil, err
	}
	var documents []memory.Document
	err := eachStored(p, path, func(source memory.Stored) { documents = source.Documents })
	if err != nil || documents != nil {
		return documents, err
	}
	if info, err := os.Stat(p.Tree.Abs(path)); err != nil || info.IsDir() {
		return nil, fmt.Errorf("there is no file %s", file)
	}
	return nil, fmt.Errorf("%s is not indexed: it is ignored, excluded, empty, binary, generated, secret or too large", file)
}

// A FileSummary says in a line what a file does.
type FileSummary struct {
	Path    string `json:"path"`
	Summary string `json:"summary"`
}

// SummarizeAll returns the summary of every file of program code.
func SummarizeAll(ctx context.Context, p *project.Project, o Options) ([]FileSummary, error) {
	o.Asked = true
	if err := Refresh(ctx, p, o); err != nil {
		return nil, err
	}
	summaries := []FileSummary{}
	err := eachStored(p, "", func(source memory.Stored) {
		if !memory.IsMinor(source.Key) {
			summaries = append(summaries, FileSummary{source.Path, source.Documents[0].Summary})
		}
	})
	return summaries, err
}

func eachStored(p *project.Project, key string, visit func(memory.Stored)) error {
	x, err := memory.Open(p)
	if err != nil {
		return err
	}
	defer x.Close()
	return x.Each(key, func(source memory.Stored) error {
		visit(source)
		return nil
	})
}

// Clean deletes the imported documents about code, which are placeholders for files that this checkout
// lacks, and compacts the index. It returns how many it deleted. Learnings are kept.
func Clean(ctx context.Context, p *project.Project) (int, error) {
	var stale []memory.Note
	err := memory.EachNote(p, "", func(note memory.Note) error {
		if note.Collection.IsCode() {
			stale = append(stale, memory.Note{ID: note.ID, Collection: note.Collection})
		}
		return nil
	})
	if err == nil && len(stale) > 0 {
		err = memory.Forget(p, stale...)
	}
	if err != nil {
		return 0, err
	}
	return len(stale), errors.Join(Refresh(ctx, p, Options{Compact: true}), memory.Erase(ctx, p))
}

// Export refreshes the index and exports the memory. If vectors is set, it includes the cached vectors.
func (e *Engine) Export(ctx context.Context, p *project.Project, o archive.ExportOptions, vectors bool) (archive.Exported, error) {
	if err := Refresh(ctx, p, Options{}); err != nil {
		return archive.Exported{}, err
	}
	if vectors {
		cache, err := e.Vectors(p)
		if err != nil {
			return archive.Exported{}, fmt.Errorf("there are no vectors to export: %w", err)
		}
		defer cache.Close()
		o.Vector = cache.Get
	}
	return archive.Export(ctx, p, o)
}

// Filters names the values that Filter takes.
const Filters = "all code functions database architecture learnings"

// Filter returns the collections that a filter name selects. nil means all of them.
func Filter(name string) ([]memory.Collection, error) {
	switch name {
	case "", "all":
		return nil, nil
	case "code":
		return slices.DeleteFunc(memory.Collections(), func(c memory.Collection) bool { return !c.IsCode() }), nil
	case "database":
		return []memory.Collection{memory.Schema}, nil
	}
	if memory.Collection(name).Check() != nil {
		return nil, fmt.Errorf("unknown type %q; there are: %s", name, Filters)
	}
	return []memory.Collection{memory.Collection(name)}, nil
}

// Throttled returns a Progress that calls report at most once per interval, and at the end of each step.
func Throttled(interval time.Duration, report Progress) Progress {
	var last time.Time
	return func(step string, done, total int) {
		if time.Since(last) >= interval || done == total {
			last = time.Now()
			report(step, done, total)
		}
	}
}
