package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/event"
	"chainguard/internal/hook/transcript"
	"chainguard/internal/project/shell"
)

var changesManifest = regexp.MustCompile(`^(go get|go mod tidy|(bun|cargo|pnpm|poetry|uv|yarn) (add|remove)|npm (i|install) (-\S+ )*[\w@])`)

// An effect is what a recorded call did to the tree, apart from an edit, as far as its text shows.
type effect struct {
	moves   []move
	commits bool

	// unknown says why the tree cannot be known after the call, if that is so.
	unknown string
}

// A move renames a file or folder in the checkout, or removes it if to is empty.
type move struct{ from, to string }

// effectOf only parses a command. A program that does not name what it writes is assumed to write nothing.
func (c *checkout) effectOf(entry transcript.Entry) effect {
	if entry.HiddenEdits {
		return effect{unknown: "a sub-agent's edits are not recorded"}
	}
	var result effect
	if entry.Call.Kind != event.Shell {
		return result
	}
	for _, step := range shell.ParseFor(entry.Call.Tool, entry.Call.Command, entry.StartDir).Steps {
		_, inside := c.relative(step.Dir)
		switch {
		case inside && replacesFiles(step):
			return effect{unknown: "git replaced files"}
		case inside && changesManifest.MatchString(strings.Join(step.Args, " ")):
			return effect{unknown: "a command changed dependencies"}
		case inside && step.RunsGit("commit"):
			result.commits = !entry.Result.Failed
		default:
			moves, known := c.movesOf(step)
			if !known {
				return effect{unknown: "a command wrote source files"}
			}
			result.moves = append(result.moves, moves...)
		}
	}
	return result
}

// replacesFiles reports whether a step has git put other content in the working tree.
func replacesFiles(step shell.Step) bool {
	args := step.GitArgs()
	switch {
	case step.RunsGit("checkout", "switch"):
		branchesHere := len(args) == 3 && slices.Contains([]string{"-b", "-c"}, args[1])
		return !branchesHere
	case step.RunsGit("stash"):
		return !slices.Contains(args, "list") && !slices.Contains(args, "show")
	case step.RunsGit("reset"):
		return slices.Contains(args, "--hard")
	case step.RunsGit("restore"):
		return !slices.Contains(args, "--staged")
	}
	return step.RunsGit("merge", "pull", "rebase", "cherry-pick", "revert", "apply", "am")
}

// movesOf returns the removals or the one rename that a step makes, and false if it gives source files other content.
func (c *checkout) movesOf(step shell.Step) (moves []move, known bool) {
	var written []string
	for _, write := range step.Writes {
		path, inside := c.relative(write.Path)
		switch {
		case !inside || path == "." || slices.Contains(step.Args, "mkdir"):
		case write.Remove:
			moves = append(moves, move{from: path})
		default:
			written = append(written, path)
		}
	}
	if len(moves) == 1 && len(written) == 1 {
		return []move{{from: moves[0].from, to: written[0]}}, true
	}
	return moves, !slices.ContainsFunc(written, isSource)
}

// isSource is the replay's own rule for what a test run should follow. It must not change with the product's.
func isSource(path string) bool {
	const extensions = ".go .py .rs .ts .tsx .js .jsx .mjs .cjs .vue .svelte .php .cs .java .kt .rb .c .h .cpp .swift"
	return slices.Contains(strings.Fields(extensions), filepath.Ext(path))
}
