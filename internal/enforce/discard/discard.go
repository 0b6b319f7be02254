// Package discard finds the uncommitted content that a tool call is about to destroy, keeps
// a copy of it, and says which of it the agent did not write.
package discard

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/project/copies"
	"chainguard/internal/project/journal"
	"chainguard/internal/project/scope"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// timeLimit leaves the hook the time to ask. Files that are not copied by then are named in the question.
const timeLimit = 12 * time.Second

// A threat is a file whose content a call would remove or replace.
type threat struct {
	path string

	// repository is the root of the repository that has the file, or empty outside git.
	repository string

	// base is the git object that holds what is safe of the file, or empty if there is none.
	base string

	// object is set if the content is not in the file but in git's index or in a stash, and mode is then its mode.
	object, mode string
	stash        string

	// replacement, if not nil, returns a text with the lines that survive.
	replacement func() []byte

	// harmless is set for what is worth a copy but no question, and aside as in [journal.Step].
	harmless, aside bool
}

// Findings are what a call would discard.
type Findings struct {
	// Steps hold the state of each file, whose copy is stored.
	Steps []journal.Step

	// Requests has the question for the user, if their work is at stake.
	Requests []approval.Request
}

type finder struct {
	ctx     context.Context
	session *session.Session
	log     journal.Log
	command string

	threats []threat
	errs    []error

	// saved says what earlier steps of the line have stashed or committed, by repository.
	saved map[string]saving

	// additions return the files that each earlier git add stages.
	additions []func() map[string]bool

	// losesHistory is set if the call removes the project's .git folder with commits that no remote has.
	losesHistory bool

	indexes map[string][]byte
	history map[string][]journal.Step
}

func newFinder(ctx context.Context, s *session.Session) *finder {
	return &finder{ctx: ctx, session: s, log: journal.Of(s.Project), saved: map[string]saving{}, indexes: map[string][]byte{}}
}

// ByWrite judges an edit that replaces the whole of a file with content.
func ByWrite(ctx context.Context, s *session.Session, path string, content func() []byte) (Findings, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	f := newFinder(ctx, s)
	f.addFiles([]target{{path: project.Resolve(path), replacement: content}})
	return f.conclude()
}

// ByCommand judges a command line.
func ByCommand(ctx context.Context, s *session.Session, command string, script shell.Script) (Findings, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	f := newFinder(ctx, s)
	f.command = command
	for i, step := range script.Steps {
		f.addStep(step, script.Steps[:i])
	}
	return f.conclude()
}

// conclude copies the threatened files and writes the question.
func (f *finder) conclude() (Findings, error) {
	var findings Findings
	var users, uncopied []string
	copied := map[[2]string]int{}
	room := int64(f.session.Project.Config.Undo.MaxMB) << 20 / 2
	for _, t := range f.threats {
		step, content := f.read(t, min(room, copies.Limit))
		if !step.Before.Exists() || (len(content) == 0 && !step.Before.Unread()) {
			continue
		}
		step.Loss = journal.AgentsWork
		if !t.harmless && f.isUsers(t, step.Before, content) {
			step.Loss = journal.UsersWork
		} else if t.replacement != nil && t.stash == "" {
			continue // an ordinary change, which undo reverts
		}
		room -= int64(len(content))
		kept := !step.Before.Unread() && f.log.Store.Add(step.Before.Version, content) == nil
		if name := f.name(t); step.Loss == journal.UsersWork && !scope.MatchListed(f.session.Project.Config.Trust.Paths, name) {
			users = append(users, name)
			if !kept {
				uncopied = append(uncopied, name)
			}
		}
		key := [2]string{t.path, t.stash}
		if index, again := copied[key]; again && step.Loss == journal.UsersWork {
			findings.Steps[index] = step
		} else if !again {
			copied[key] = len(findings.Steps)
			findings.Steps = append(findings.Steps, step)
		}
	}
	if f.losesHistory {
		const history = ".git (commits that no remote has)"
		users = append(users, history)
		uncopied = append(uncopied, history)
	}
	if len(users) > 0 && f.session.Project.Config.Undo.AskBeforeDiscard {
		findings.Requests = []approval.Request{f.request(users, uncopied)}
	}
	return findings, errors.Join(f.errs...)
}

// read returns the step that would discard a threatened file, and the content at stake.
func (f *finder) read(t threat, limit int64) (journal.Step, []byte) {
	step := journal.Step{Path: t.path, Expected: t.base, Stash: t.stash, Aside: t.aside}
	if _, _, inside := f.session.Project.Locate(t.path); !inside {
		step.Aside = true
	}
	if f.ctx.Err() != nil {
		limit = -1
	}
	var content []byte
	if t.object == "" {
		step.Before, content = copies.Look(t.path, limit)
		return step, content
	}
	step.Aside = true
	content = f.objectContent(t, t.object)
	step.Before = copies.File{Version: worktree.VersionOf(content), Mode: fileMode(t.mode)}
	if t.stash != "" {
		step.After = copies.Absent()
		if t.base != "" {
			base := f.objectContent(t, t.base)
			step.After = copies.File{Version: worktree.VersionOf(base), Mode: step.Before.Mode}
			f.note(f.log.Store.Add(step.After.Version, base))
		}
	}
	return step, content
}

func (f *finder) name(t threat) string {
	name, inside := project.Within(f.session.Project.Tree.Root, t.path)
	if !inside {
		name = filepath.ToSlash(t.path)
	}
	if t.stash != "" {
		name += " (stashed)"
	}
	return name
}

func (f *finder) request(users, uncopied []string) approval.Request {
	list := func(names []string) string {
		slices.Sort(names)
		return words.Line(words.Some(slices.Compact(names), 20, ", "), 1500)
	}
	question := fmt.Sprintf("This would discard uncommitted work that may be yours, in %s. Allow it?", list(slices.Clone(users)))
	if len(uncopied) > 0 {
		question += fmt.Sprintf(" No copy could be kept of %s, so that would be lost for good.", list(slices.Clone(uncopied)))
	}
	if len(uncopied) < len(users) {
		question += " `chainguard undo --redo` brings back what was copied."
	}
	return approval.Request{Kind: "discard", Subject: strings.Join(users, "\n"), Question: question}
}

// note keeps the first error. The check goes on, so that one failure does not hide other files.
func (f *finder) note(err error) {
	if err != nil && len(f.errs) == 0 {
		f.errs = append(f.errs, fmt.Errorf("cannot tell whether a call discards uncommitted work: %w", err))
	}
}
