// Package workspace holds what the checks of one run share: the worktree, its
// cache folders and the values that are built once.
package workspace

import (
	"context"
	"errors"
	"io"
	"slices"
)

// MaxFileSize is the largest file that is checked. Larger ones are only tracked.
const MaxFileSize = 2 << 20

// A Workspace is what the passes of one run share. It lives for one hook event,
// tool call or command, and is not safe for concurrent use.
type Workspace struct {
	// Context carries the run's deadline.
	Context context.Context

	// Root is the absolute path of the worktree.
	Root string

	// StateDir holds what is known about the project. It may be empty.
	StateDir string

	// CacheDir holds what can be rebuilt about this worktree, and SharedCacheDir
	// what can be rebuilt about toolchains and dependencies. Either may be
	// missing or read-only; a check then works without it.
	CacheDir       string
	SharedCacheDir string

	// InHook is set if the agent is waiting, so that a search may leave out unlikely places.
	InHook bool

	// Allowance is set in mid-turn, where what does not fit is left for the end of the turn.
	Allowance *Allowance

	// AfterEdit is set if only what later edits cannot settle is wanted now.
	AfterEdit bool

	// Notices are for the user, who is shown each distinct text once.
	Notices []string

	shared map[any]any
}

// Notify queues a notice, such as the name of an unreadable manifest.
func (w *Workspace) Notify(text string) {
	if !slices.Contains(w.Notices, text) {
		w.Notices = append(w.Notices, text)
	}
}

// Shared returns the workspace's value for key, building it on first use.
// Values that implement io.Closer are closed with the workspace.
func Shared[T any](w *Workspace, key any, build func() T) T {
	if value, ok := w.shared[key]; ok {
		typed, _ := value.(T)
		return typed
	}
	value := build()
	if w.shared == nil {
		w.shared = map[any]any{}
	}
	w.shared[key] = value
	return value
}

// Close releases the shared values.
func (w *Workspace) Close() error {
	var errs []error
	for _, value := range w.shared {
		if closer, ok := value.(io.Closer); ok {
			errs = append(errs, closer.Close())
		}
	}
	w.shared = nil
	return errors.Join(errs...)
}
