// Package check defines the contracts for checks: a [Check] looks at one file, and a [ChangeCheck] at a whole change.
// Each check has a folder below this one. Package driver lists and runs them.
package check

import (
	"errors"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/project/workspace"
)

// ErrCannotTell is Run's answer for content that it cannot judge at all. For the current
// content it means that nothing is reported, and for the old content that there is no baseline.
var ErrCannotTell = errors.New("cannot tell")

// A Check looks for one kind of problem in one file. Its Pass is all it knows, so the same
// value serves the hooks, the tools and the command line.
type Check struct {
	Name string
	Doc  string

	// Local says that the findings depend on the file's own content alone, so
	// they are valid until that content changes.
	Local bool

	// Applies decides by the path, without touching the disk.
	Applies func(path string) bool

	// Run returns every problem in pass.Content, old or new; the caller runs it on
	// the baseline too and keeps the difference. "Fine" and "cannot tell" both
	// yield no finding. An error means that the check itself broke or ran out of time.
	Run func(pass *Pass) ([]diagnostic.Finding, error)

	// RunChange, if set, returns problems that only the change from before to
	// pass.Content can show, such as a removed definition that is still in use.
	// They may be in other files. Content is nil for a deleted file and before
	// is nil for a new one.
	RunChange func(pass *Pass, before []byte) ([]diagnostic.Finding, error)
}

// A Pass is one file handed to one check.
type Pass struct {
	*workspace.Workspace

	// Path is relative to Root, with forward slashes.
	Path string

	// Content is used instead of the file on disk, which may differ or be missing.
	Content []byte

	// Earlier, if set, is the content before the change. A check that may not get through the file starts with the new lines.
	Earlier []byte

	// Names, if set, are the only names whose findings are wanted. A check may return others too.
	Names []string

	// StaleSchema is set by a check that left queries unchecked, because the schema snapshot is out of date.
	StaleSchema bool
}
