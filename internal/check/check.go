// Package check defines what a check is. Each check has a folder below it,
// and driver runs them.
package check

import (
	"errors"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/project/workspace"
)

// ErrCannotTell is Run's answer for content that it cannot judge at all. For
// the present file that means silence, and for the old one that there is no baseline.
var ErrCannotTell = errors.New("cannot tell")

// A Check looks for one kind of fault. Its Pass is all it knows, so the same
// value serves the hooks, the tools and the command line.
type Check struct {
	Name string
	Doc  string

	// Local says that the findings depend on the file's own content alone, so
	// they stand for as long as that content does.
	Local bool

	// Applies decides by the path, without touching the disk.
	Applies func(path string) bool

	// Run returns every fault in pass.Content, old or new; the caller runs it on
	// the baseline too and keeps the difference. "Fine" and "cannot tell" both
	// yield no finding. An error means that the check itself broke or ran out of time.
	Run func(pass *Pass) ([]diagnostic.Finding, error)

	// RunChange, if set, returns faults that only the step from before to
	// pass.Content can show, such as a removed definition that is still in use.
	// They may lie in other files. Content is nil for a deleted file and before
	// is nil for a new one.
	RunChange func(pass *Pass, before []byte) ([]diagnostic.Finding, error)
}

// A Pass is one file handed to one check.
type Pass struct {
	*workspace.Workspace

	// Path is relative to Root, with forward slashes.
	Path string

	// Content stands in for the file on disk, which may differ or be missing.
	Content []byte
}
