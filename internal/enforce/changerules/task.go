package changerules

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/evidence"
	"chainguard/internal/project/worktree"
	"chainguard/internal/rules"
	"chainguard/internal/rules/breach"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/history"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// maxInMidTurn bounds the breaches that one call looks into, since each costs a search. The rest wait for the end of the turn.
const maxInMidTurn = 5

// A taskChange is what a loaded task has changed. Its task is nil if there is none yet.
type taskChange struct {
	ctx     context.Context
	session *session.Session
	task    *task.Task
	tree    worktree.Tree
}

func openChange(ctx context.Context, s *session.Session, tree worktree.Tree) (taskChange, error) {
	tasks, err := task.AllOpen(s)
	c := taskChange{ctx, s, task.In(tasks, tree.Root), tree}
	if c.task != nil {
		err = c.task.Load(s)
	}
	return c, err
}

func sinceStart(change task.Change) worktree.Version { return change.Origin }

// sinceOthers is the file after the last edit by someone else. What a merge has mixed cannot be told apart afterwards.
func sinceOthers(change task.Change) worktree.Version {
	if change.Merged {
		return change.Latest
	}
	return change.Base
}

func everyChange(task.Change) bool { return true }

func notMerged(change task.Change) bool { return !change.Merged }

// files compares each changed file with a baseline. Those that the task answers for are judged, if they are wanted.
func (c taskChange) files(baseline func(task.Change) worktree.Version, wanted func(task.Change) bool) (files []breach.File) {
	if c.task == nil {
		return nil
	}
	for _, change := range c.task.Changes {
		if !change.Undone() {
			read := sync.OnceValue(func() breach.Content { return c.read(change.Path, baseline(change)) })
			files = append(files, breach.File{Path: change.Path, Judged: change.Certain && wanted(change), Read: read})
		}
	}
	return files
}

func (c taskChange) read(path string, before worktree.Version) breach.Content {
	now, after := c.tree.Read(path)
	if now == before && now != worktree.Unknown {
		return breach.Content{Unchanged: true}
	}
	earlier, kept := c.tree.Copy(before)
	if !kept && after != nil {
		earlier, _ = c.tree.Recover(c.ctx, path, before)
	}
	return breach.Content{Before: earlier, After: after, Created: before == worktree.Absent, Deleted: now == worktree.Absent}
}

// ownLines returns the forbidden lines that the task added. In a file that also has the work of
// others, those are the lines that were noted when the agent wrote them, and those added since lately.
func (c taskChange) ownLines(inForce []rules.InForce, wanted func(task.Change) bool,
	lately func(task.Change) worktree.Version) ([]Breach, error) {
	breaches, err := forbiddenLines(c.ctx, c.session, inForce, c.files(sinceStart, wanted))
	recent := sync.OnceValue(func() []Breach {
		found, _ := forbiddenLines(c.ctx, c.session, inForce, c.files(lately, wanted)) // the first run has any error
		return found
	})
	breaches = slices.DeleteFunc(breaches, func(b Breach) bool {
		change := c.task.Changes[slices.IndexFunc(c.task.Changes, func(change task.Change) bool { return change.Path == b.Path })]
		if c.task.Entry(task.Breach, b.ID()) != "" {
			return false
		}
		if now, _ := c.tree.Read(b.Path); now != change.Latest {
			return true
		}
		return lately(change) != change.Origin && !slices.ContainsFunc(recent(), func(other Breach) bool { return other.ID() == b.ID() })
	})
	return onceEach(withoutIgnored(c.ctx, c.tree, breaches)), err
}

// AfterChanges judges what a call has just changed, and returns what to tell the agent.
// before has the earlier version of each file that the call changed, other than by a merge. call may be nil.
func AfterChanges(ctx context.Context, s *session.Session, call *session.Call, tree worktree.Tree,
	before map[string]worktree.Version) ([]string, error) {
	inForce := rules.AboutChanges(s, instinct.Forbid)
	if len(inForce) == 0 {
		return nil, nil
	}
	c, err := openChange(ctx, s, tree)
	if c.task == nil || err != nil {
		return nil, err
	}
	// The review reports what could not be checked.
	isNew := func(change task.Change) bool { return before[change.Path] != worktree.Unknown }
	breaches, _ := c.ownLines(inForce, isNew, func(change task.Change) worktree.Version {
		if change.Merged && isNew(change) {
			return before[change.Path]
		}
		return sinceOthers(change)
	})
	var fresh, told []Breach
	var ops []session.Op
	for _, b := range breaches {
		if c.task.Entry(task.Breach, b.ID()) != "" {
			continue
		}
		fresh = append(fresh, b)
		ops = append(ops, c.task.Ref().Set(task.Breach, b.ID(), b.String()))
		switch {
		case approval.AskedIn(call, b.Rule.CallRequest(s)):
			ops = append(ops, c.task.Ref().Set(task.Waiver, b.ID(), "the user allowed the call"))
		case len(fresh) > maxInMidTurn || ctx.Err() != nil || b.mayBeMoving(ctx, tree):
		case b.Rule.Approved:
			told = append(told, b)
			ops = append(ops, history.Add(s, history.Found, b.Finding().Position(), b.Finding().Message), note.RuleUses.Add(s, b.Rule.ID, 1))
		default:
			b.tellUser(s)
		}
	}
	return Describe(told), s.Write(ops...)
}

// OfTask returns the breaches in a loaded task's change as it is now. The error says what could not be checked.
func OfTask(ctx context.Context, s *session.Session, t *task.Task, runs *evidence.Assessor) ([]Breach, error) {
	inForce := rules.AboutChanges(s)
	if len(inForce) == 0 {
		return nil, nil
	}
	c := taskChange{ctx, s, t, s.Project.TreeAt(t.Worktree)}
	breaches, err := c.ownLines(inForce, everyChange, sinceOthers)
	files := c.withoutIgnoredFiles(inForce, c.files(sinceStart, notMerged))
	for _, rule := range inForce {
		if b, missing := missingChange(rule, files); missing && len(rule.Spec().Unaccompanied(append(c.aroundTask(), files...))) > 0 {
			breaches = append(breaches, b)
		}
		paths := commandPaths(rule, files)
		if len(paths) > 0 && (rule.Before != instinct.Commit || c.committedUnseen(rule, paths)) {
			if b, unproven := unprovenCommand(s, rule, paths, runs); unproven {
				breaches = append(breaches, b)
			}
		}
	}
	breaches = onceEach(breaches)
	var ops []session.Op
	for _, b := range breaches {
		if !b.Rule.Approved && t.Entry(task.Waiver, b.ID()) == "" {
			b.tellUser(s)
		}
		if t.State == task.Open && t.Entry(task.Breach, b.ID()) == "" {
			ops = append(ops, t.Ref().Set(task.Breach, b.ID(), b.String()))
		}
	}
	_ = s.Write(ops...) // only the wording of a later question depends on it, so a read-only home is no failure
	return breaches, errors.Join(err, ctx.Err())
}

// withoutIgnoredFiles stops judging the new files that git ignores, such as a draft script, if a rule about whole files covers them.
func (c taskChange) withoutIgnoredFiles(inForce []rules.InForce, files []breach.File) []breach.File {
	const maxAsked = 20
	asked := 0
	for n, file := range files {
		covers := func(rule rules.InForce) bool { return len(rule.Spec().Forbid) == 0 && rule.Spec().Covers(file.Path) }
		if file.Judged && asked < maxAsked && slices.ContainsFunc(inForce, covers) && file.Read().Created {
			asked++
			files[n].Judged = !c.tree.Ignored(c.ctx, file.Path)
		}
	}
	return files
}

// aroundTask returns the other files that a pull request would hold: those not committed, and those of the branch's own commits.
func (c taskChange) aroundTask() (files []breach.File) {
	_, paths, _ := c.tree.Status(c.ctx) // outside git there are none
	args := []string{"for-each-ref", "--format=%(refname)", "refs/remotes/origin/HEAD"}
	for _, name := range []string{"main", "master", "develop", "trunk"} {
		args = append(args, "refs/heads/"+name, "refs/remotes/*/"+name)
	}
	if trunks, _ := c.tree.Ask(c.ctx, args...); trunks != "" {
		args = []string{"log", "-z", "--name-only", "--no-renames", "--no-show-signature", "--format=", "-n", "200", "HEAD", "--not"}
		committed, _ := c.tree.Ask(c.ctx, slices.Concat(args, strings.Fields(trunks), []string{"--"})...)
		paths = append(paths, strings.FieldsFunc(committed, func(r rune) bool { return r == 0 })...)
	}
	for _, path := range paths {
		files = append(files, breach.File{Path: path, Read: func() breach.Content {
			return breach.Content{Deleted: c.tree.ChangeTime(path).IsZero()}
		}})
	}
	return files
}
