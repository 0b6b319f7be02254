package indexer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/textfile"
	"chainguard/internal/memory"
	"chainguard/internal/memory/outline"
	"chainguard/internal/project/worktree"
)

// A job is a file whose stamp has changed. Its Version is still the old one.
type job = memory.Source

// plan returns the files that need to be read, and the files in known that no longer exist. It skips symbolic links.
func (r *refresh) plan(paths []string, known map[string]memory.Source) (jobs []job, removed []string) {
	for _, path := range paths {
		info, err := os.Lstat(r.Project.Tree.Abs(path))
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || (err == nil && !info.Mode().IsRegular()) {
			continue
		}
		old := known[path]
		if delete(known, path); err != nil {
			r.fail(path, err)
		} else if stamp := worktree.Stamp(info); stamp == "" || stamp != old.Stamp {
			jobs = append(jobs, job{Key: path, Path: path, Stamp: stamp, Version: old.Version, Changed: info.ModTime().UnixMilli()})
		}
	}
	for key := range known {
		if memory.IsFile(key) {
			removed = append(removed, key)
		}
	}
	return jobs, removed
}

// An outcome is the result of a job: an error, an entry, or neither if the content is unchanged.
type outcome struct {
	job   job
	entry *memory.Entry
	err   error
}

// read parses the jobs in parallel, and passes the results to w.
func (r *refresh) read(ctx context.Context, jobs []job, w *writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	workers := min(runtime.GOMAXPROCS(0), len(jobs))
	if r.Background {
		workers = 1
	}
	var next atomic.Int64
	var running sync.WaitGroup
	outcomes := make(chan outcome, 256)
	for range workers {
		running.Go(func() {
			if r.Background {
				lowerPriority()
			}
			var encoder memory.Encoder
			for i := next.Add(1); i <= int64(len(jobs)) && ctx.Err() == nil; i = next.Add(1) {
				entry, err := r.readOne(ctx, &encoder, jobs[i-1])
				outcomes <- outcome{jobs[i-1], entry, err}
			}
		})
	}
	go func() {
		running.Wait()
		close(outcomes)
	}()
	done := 0
	for o := range outcomes {
		switch done++; {
		case o.err != nil:
			r.fail(o.job.Path, o.err)
		case o.entry == nil:
			w.Touched = append(w.Touched, o.job)
		default:
			if err := w.add(*o.entry); err != nil {
				cancel(err)
			}
		}
		r.Progress("Indexing", done, len(jobs))
	}
	return context.Cause(ctx)
}

// parseLimit stops a parser that loops on a file.
const parseLimit = time.Minute

func (r *refresh) readOne(ctx context.Context, encoder *memory.Encoder, source job) (entry *memory.Entry, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			debuglog.Panic("indexing a file", cause)
			*encoder = memory.Encoder{}
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	content, err := textfile.ReadRaw(r.Project.Tree.Abs(source.Path), int64(r.Project.Config.Memory.MaxFileKB)<<10)
	if err != nil && !errors.Is(err, textfile.ErrTooLarge) && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	version := string(worktree.VersionOf(content))
	if version == source.Version {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, parseLimit)
	defer cancel()
	source.Version = version
	if source.Parts, err = outline.Of(ctx, source.Path, content, r.secrets); err != nil {
		return nil, err
	}
	return new(encoder.Encode(source)), nil
}

// A batch is stored when it reaches this size or age, which limits memory use and the work lost if the process is
// killed. The first batches are stored sooner, so that there is something to search early.
const (
	maxBatch    = 8 << 20
	maxBatchAge = 15 * time.Second
)

// A writer stores entries in batches.
type writer struct {
	memory.Batch
	index  *memory.Index
	size   int
	stored int
	begun  time.Time
}

func (w *writer) add(entry memory.Entry) error {
	if len(w.Entries) == 0 {
		w.begun = time.Now()
	}
	w.Entries = append(w.Entries, entry)
	w.size += entry.Size()
	if w.size < maxBatch && time.Since(w.begun) < min(time.Second<<min(w.stored, 8), maxBatchAge) {
		return nil
	}
	w.stored++
	return w.flush()
}

func (w *writer) flush() error {
	batch := w.Batch
	w.Batch = memory.Batch{}
	w.size = 0
	return w.index.Store(batch)
}
