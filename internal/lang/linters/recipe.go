package linters

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/words"
)

// A Recipe says how to run a linter. A marker is a file's name or pattern, then optionally a colon and text that it must hold.
type Recipe struct {
	// extensions are those of the files that it checks, separated by spaces.
	extensions string

	// configs are the markers of a folder that has it configured. It runs in the nearest one above a file,
	// unless a folder has one of workspaces. With needsNoConfig it runs in the root when there is neither.
	configs, workspaces []string
	needsNoConfig       bool

	// writes are the markers with which it may write into its folder, whatever options it is given.
	writes []string

	// programs are the names of its program, and folders returns where to look for them, best first. By default that is the PATH.
	programs []string
	folders  func(c *Checker) []string

	// loadsCode is set if it may run code that the project chooses, such as a plugin or a config that is a script.
	loadsCode bool

	// arguments follow the program in the command that the user approves, and env is added to its environment.
	arguments string
	env       []string

	// adapt, if set, changes a checker for its project once it has been found.
	adapt func(c *Checker)

	// calls returns the runs that cover a job. If it is nil, the checker is given the job's files.
	calls func(j Job) []Call

	// read turns the output of one run into problems. It reports whether the output held a report.
	read func(output string, exit int) ([]Problem, bool)
}

// A Job is a checker's work in one tree.
type Job struct {
	*Checker

	// Tree is the project's root, or that of a copy. Cache is a folder outside it that lasts between runs.
	Tree, Cache string

	// Paths are the files to check that exist in Tree, relative to the checker's folder.
	Paths []string

	// Others lists all the project's files, relative to its root.
	Others func() []string
}

// A Call is what one run adds to the checker's command.
type Call struct{ Arguments, Env []string }

// maxPaths keeps a command line within what systems accept.
const maxPaths = 200

// withPaths returns calls that share out the paths, each after the options.
func withPaths(paths []string, options ...string) (calls []Call) {
	for some := range slices.Chunk(paths, maxPaths) {
		call := Call{Arguments: slices.Clone(options)}
		for _, path := range some {
			call.Arguments = append(call.Arguments, "./"+path) // so that it cannot be taken for an option
		}
		calls = append(calls, call)
	}
	return calls
}

func once(Job) []Call { return []Call{{}} }

// Folder is where the job's commands run.
func (j Job) Folder() string { return filepath.Join(j.Tree, j.Dir) }

// Calls returns the runs that the job needs.
func (j Job) Calls() []Call {
	if j.recipe.calls == nil {
		return withPaths(j.Paths)
	}
	return j.recipe.calls(j)
}

// Line returns the command line and the added environment of a call.
func (j Job) Line(call Call) (line string, env []string) {
	line = j.lineWith(j.program)
	for _, argument := range call.Arguments {
		line += " " + words.ShellWord(filepath.ToSlash(argument))
	}
	return line, slices.Concat([]string{"NO_COLOR=1", "PYTHONDONTWRITEBYTECODE=1"}, j.recipe.env, call.Env)
}

// A Level says what a problem means for the task.
type Level int

// The levels. Doubtful is an error that may be due to what is installed here, such as an import that was not found.
const (
	Style Level = iota
	Doubtful
	Error
)

// A Problem is one entry of a linter's report.
type Problem struct {
	// Path is as the linter gave it: absolute, or relative to its folder.
	Path         string
	Line, Column int
	Code, Text   string
	Level        Level

	// Halts is set if the linter leaves other code unchecked because of it, as after a syntax error.
	Halts bool
}

// Read turns the output of one run into problems. It reports whether the output held a report.
func (c *Checker) Read(output string, exit int) ([]Problem, bool) { return c.recipe.read(output, exit) }

func errorIf(condition bool) Level {
	if condition {
		return Error
	}
	return Style
}

func isOneOf(word, choices string) bool { return slices.Contains(strings.Fields(choices), word) }
