// Package shell says what a command line will do, as far as its text shows.
// It runs nothing.
package shell

import (
	"path/filepath"
	"time"

	"chainguard/internal/project"
)

// A Script is a parsed command line.
type Script struct {
	// Steps are its simple commands in the order they start, including those in
	// substitutions, subshells, loops and literal `sh -c` strings. A line that
	// does not parse is one step without Args and with the effect Unknown.
	Steps []Step
}

// An Effect is what a step may do to files.
type Effect int

const (
	// Unknown steps may write anywhere, besides their listed Writes.
	Unknown Effect = iota
	// ReadOnly steps change no file in a worktree.
	ReadOnly
	// Listed steps change their Writes and nothing else.
	Listed
)

// A Step is one simple command.
type Step struct {
	// Args are the words without quotes, and without wrappers such as env, time,
	// timeout or sudo. Launchers such as npx remain: see [Step.Launch].
	// A word that cannot be known keeps its source text and sets Dynamic.
	Args    []string
	Dynamic bool

	// Env holds the assignments, as NAME=value, that the script makes for this step.
	Env []string

	// Dir is the absolute folder it runs in, or empty if that cannot be known.
	Dir string

	Effect Effect
	Writes []Write

	// Background is set if the script does not wait for the step.
	Background bool

	// Piped is set if its standard output goes to another command or a
	// substitution, and Redirected if it goes to a file.
	Piped      bool
	Redirected bool

	// ProvenBySuccess is set if the script can exit 0 only after this step ran
	// and exited 0. OwnsFailure is set if a non-zero exit of the script is this
	// step's own, trivial steps such as cd and echo aside.
	ProvenBySuccess bool
	OwnsFailure     bool

	// OutputFile is the absolute path of the file whose content its standard output replaces, if that is known.
	OutputFile string

	// TimeLimit is the time after which the program timeout stops it, or 0.
	TimeLimit time.Duration

	// Echo is the line that it prints, if it is an echo whose text is known.
	Echo *Echo

	follows stepSet
}

// A Write is a file or folder that a step is known to change.
type Write struct {
	// Path is absolute and clean; symbolic links are not resolved.
	Path string

	// Remove is set if the path is deleted or moved away.
	Remove bool

	// Tree is set if everything below the path is affected too.
	Tree bool

	// Replace is set if the file's content is overwritten as a whole, and not edited or appended to.
	Replace bool

	// Reformat is set if only the layout changes.
	Reformat bool

	// Moved is set with Remove if the content lives on elsewhere. Source is the path that a move or a copy reads.
	Moved  bool
	Source string
}

// Resolve returns the file that the write really changes. Removing a link leaves its target alone.
func (w Write) Resolve() string {
	if w.Remove {
		return filepath.Join(project.Resolve(filepath.Dir(w.Path)), filepath.Base(w.Path))
	}
	return project.Resolve(w.Path)
}

// ReadOnly reports whether the whole script changes no file.
func (s Script) ReadOnly() bool {
	for _, step := range s.Steps {
		if step.Effect != ReadOnly {
			return false
		}
	}
	return true
}

// Writes lists the known writes of all steps.
func (s Script) Writes() []Write {
	var writes []Write
	for _, step := range s.Steps {
		writes = append(writes, step.Writes...)
	}
	return writes
}
