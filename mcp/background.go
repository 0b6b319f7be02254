package mcp

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/check/checkers"
	"chainguard/internal/check/driver"
	"chainguard/internal/project"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/upkeep"
)

// A worker does slow work between tool calls, so that no hook waits for it. A round must
// cost next to nothing when there is nothing to do, and end with ctx.
type worker struct {
	name  string
	every time.Duration
	round func(ctx context.Context, s *session.Session) error
}

// workers is the table of background work.
func (h *host) workers() []worker {
	return []worker{
		{"memory", time.Second, h.memory.Maintain},
		{"checkers", checkers.Interval, checkers.Round},
		{"index of names", 5 * time.Second, driver.FinishIndexes},
		bridgeWorker(),
		{"upkeep", time.Hour, func(ctx context.Context, s *session.Session) error {
			upkeep.Run(ctx, s)
			return nil
		}},
	}
}

// work runs the workers until the returned function is called, which waits for them.
func (h *host) work(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, w := range h.workers() {
		running.Go(func() {
			for pause := time.Duration(0); sleep(ctx, pause); {
				if err := h.round(ctx, w); err == nil || ctx.Err() != nil {
					pause = w.every
				} else {
					fmt.Fprintf(os.Stderr, "chainguard: %s: %v\n", w.name, err)
					pause = min(max(2*pause, 30*time.Second), time.Hour) // back off, so that a failure is not retried in a tight loop
				}
			}
		})
	}
	return func() {
		cancel()
		running.Wait()
	}
}

func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// round reads the project afresh, so that a changed config or a pause takes effect.
func (h *host) round(ctx context.Context, w worker) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			debuglog.Panic("working in the background", cause)
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	p, err := h.place.orNone()
	if err != nil || p.Paused() || project.SwitchedOff() {
		return err
	}
	s := session.NewBlocking(p, "")
	defer s.Close()
	return w.round(ctx, s)
}
