package indexer

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"path/filepath"
	"runtime"
	"sync"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/memory"
	"chainguard/internal/memory/embed"
	"chainguard/internal/project"
)

// ModelOptions returns the options of the embedding model that a project uses.
func ModelOptions(p *project.Project) embed.Options {
	return embed.Options{Home: p.Home, Model: p.Config.Memory.Model, ReadOnly: p.Tree.ReadOnly}
}

// model returns the project's embedder and its identity, or an error that wraps embed.ErrNotInstalled.
func (e *Engine) model(p *project.Project) (*embed.Embedder, string, error) {
	e.mutex.Lock()
	if options := ModelOptions(p); e.embedder == nil || options != e.options {
		if e.embedder != nil {
			go e.embedder.Close() // Close waits for running calls
		}
		e.embedder = embed.New(options)
		e.options = options
	}
	embedder := e.embedder
	e.mutex.Unlock()
	id, err := embedder.ID()
	return embedder, id, err
}

// The maximum number of vectors for one file, and in a project's cache.
const (
	maxEmbedded = 400
	maxCached   = 300_000
)

// A VectorCache stores vectors by the hash of their text, so that a moved function,
// another branch or another worktree needs no new embedding.
type VectorCache struct {
	db    *sqlite.DB
	model string
}

// Vectors opens the cache of the project's model.
func (e *Engine) Vectors(p *project.Project) (*VectorCache, error) {
	_, id, err := e.model(p)
	if err != nil {
		return nil, err
	}
	schema := []string{"CREATE TABLE vectors(hash BLOB UNIQUE, vector BLOB)"}
	db, err := sqlite.OpenCache(filepath.Join(p.Tree.StateDir, "cache", "vectors.db"), schema)
	if err != nil {
		return nil, err
	}
	return &VectorCache{db, id}, nil
}

// Close releases the cache.
func (c *VectorCache) Close() { _ = c.db.Close() }

func (c *VectorCache) hash(text string) []byte {
	sum := sha256.Sum256([]byte(c.model + "\x00" + text))
	return sum[:16]
}

// Get returns a text's vector, or nil.
func (c *VectorCache) Get(text string) memory.Vector {
	var vector []byte
	// A read error counts as a cache miss.
	_ = c.db.Each(func(rows *sql.Rows) error { return rows.Scan(&vector) }, "SELECT vector FROM vectors WHERE hash = ?", c.hash(text))
	return vector
}

func (c *VectorCache) put(text string, vector memory.Vector) {
	// If the write fails, the vector is just computed again later.
	_ = c.db.WriteNow(sqlite.Do("INSERT OR IGNORE INTO vectors VALUES(?, ?)", c.hash(text), []byte(vector)),
		sqlite.Do("DELETE FROM vectors WHERE rowid <= last_insert_rowid() - ?", maxCached))
}

// Embed computes the vectors that are missing from the index. It does nothing if no model is installed. If ctx ends,
// the work done so far is kept. It uses only the options SkipIfLocked, Background and Progress.
func (e *Engine) Embed(ctx context.Context, p *project.Project, o Options) error {
	embedder, id, err := e.model(p)
	if errors.Is(err, embed.ErrNotInstalled) || !memory.HasIndex(p) {
		return nil
	} else if err != nil {
		return err
	}
	unlock, err := memory.Lock(ctx, memory.Dir(p), "embed", !o.SkipIfLocked)
	if unlock == nil {
		return err
	}
	defer unlock()
	x, err := memory.OpenToWrite(p)
	if err != nil {
		return err
	}
	defer x.Close()
	if err := x.UseModel(id); err != nil {
		return err
	}
	cache, err := e.Vectors(p)
	if err != nil {
		return err
	}
	defer cache.Close()
	return (&embedding{Options: o, index: x, cache: cache, embedder: embedder}).run(ctx)
}

// An embedding is one run of Embed.
type embedding struct {
	Options
	index    *memory.Index
	cache    *VectorCache
	embedder *embed.Embedder
}

func (m *embedding) run(ctx context.Context) error {
	total := 0
	if m.Progress != nil {
		counts, err := m.index.Counts()
		if total = counts.Unembedded; err != nil {
			return err
		}
	}
	for after, done := 0, 0; ; {
		sources, err := m.index.Unembedded(after)
		if err != nil || len(sources) == 0 {
			return err
		}
		for _, source := range sources {
			vectors, err := m.vectors(ctx, gists(source))
			if err != nil {
				return err
			}
			if err := m.index.SetVectors(source.ID, vectors); err != nil {
				return err
			}
			if after, done = source.ID, done+1; m.Progress != nil {
				m.Progress("Embedding", done, max(total, done))
			}
		}
	}
}

func gists(source memory.Stored) []string {
	limit := maxEmbedded
	if memory.IsMinor(source.Key) {
		limit = 1
	}
	var texts []string
	for _, document := range source.Documents[:min(len(source.Documents), limit)] {
		texts = append(texts, document.Gist(source.Path))
	}
	return texts
}

// vectors takes the vectors that it can from the cache, and computes the rest in parallel.
func (m *embedding) vectors(ctx context.Context, texts []string) ([]memory.Vector, error) {
	vectors := make([]memory.Vector, len(texts))
	places := map[string][]int{}
	for i, text := range texts {
		if vectors[i] = m.cache.Get(text); vectors[i] == nil {
			places[text] = append(places[text], i)
		}
	}
	missing := make(chan string, len(places))
	for text := range places {
		missing <- text
	}
	close(missing)
	workers := min(runtime.GOMAXPROCS(0), 8)
	if m.Background {
		workers = 1
	}
	errs := make([]error, min(workers, len(places)))
	var running sync.WaitGroup
	var writing sync.Mutex
	for worker := range errs {
		running.Go(func() {
			if m.Background {
				lowerPriority()
			}
			for text := range missing {
				var computed [][]float32
				if computed, errs[worker] = m.embedder.Embed(ctx, []string{text}); errs[worker] != nil {
					return
				}
				vector := memory.Quantise(computed[0])
				for _, i := range places[text] {
					vectors[i] = vector
				}
				writing.Lock()
				m.cache.put(text, vector)
				writing.Unlock()
			}
		})
	}
	running.Wait()
	return vectors, errors.Join(append(errs, ctx.Err())...)
}
