package embed

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"
)

var errClosed = errors.New("the embedder is closed")

// An Embedder loads its model on first use and unloads it when idle. It is safe for concurrent use,
// and calls run in parallel, so a query does not wait for background work.
type Embedder struct {
	options Options

	mu      sync.Mutex
	current *loaded // nil while unloaded
	idle    *time.Timer
	closed  bool
}

// A loaded model is freed once it is no longer current and its last user is done.
type loaded struct {
	*model
	stamp    string
	users    int
	lastUsed time.Time
}

// New returns an Embedder. It reads no file, so the model may be installed later.
func New(o Options) *Embedder {
	o.Idle = cmp.Or(o.Idle, defaultIdle)
	return &Embedder{options: o}
}

// Embed returns a vector of length 1 for each text, in the texts' order.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if err := ctx.Err(); err != nil || len(texts) == 0 {
		return nil, err
	}
	m, err := e.acquire()
	if err != nil {
		return nil, err
	}
	defer e.release(m)
	return m.embed(ctx, texts)
}

// Loaded reports whether the model is in memory.
func (e *Embedder) Loaded() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.current != nil
}

// Close unloads the model permanently. Running calls finish first.
func (e *Embedder) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	e.retire()
}

func (e *Embedder) acquire() (*loaded, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, errClosed
	}
	stamp, err := e.options.stamp()
	if err != nil {
		return nil, err
	}
	// Reload the model if its files were replaced, so that the vectors match [Embedder.ID].
	if e.current == nil || e.current.stamp != stamp {
		e.retire()
		m, err := loadModel(e.options.library(), e.options.modelDir(), e.options)
		if err != nil {
			return nil, err
		}
		e.current = &loaded{model: m, stamp: stamp}
		e.idle = time.AfterFunc(e.options.Idle, e.unloadIfIdle)
	}
	e.current.users++
	return e.current, nil
}

func (e *Embedder) release(m *loaded) {
	e.mu.Lock()
	defer e.mu.Unlock()
	m.users--
	m.lastUsed = time.Now()
	switch {
	case m == e.current:
		e.idle.Reset(e.options.Idle)
	case m.users == 0:
		m.close()
	}
}

func (e *Embedder) unloadIfIdle() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if m := e.current; m != nil && m.users == 0 && time.Since(m.lastUsed) >= e.options.Idle {
		e.retire()
	}
}

func (e *Embedder) retire() {
	m := e.current
	if m == nil {
		return
	}
	e.current = nil
	e.idle.Stop()
	if m.users == 0 {
		m.close()
	}
}
