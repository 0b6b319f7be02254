package track

import (
	"errors"
	"path"
	"slices"
	"sync"
	"time"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/check/packages"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// maxSavedByHand is how many files of one kind a user is taken to save during one call. More are a program's work.
const maxSavedByHand = 5

// attribute picks the differences that are, or may be, the call's. It returns apart those that git brought in.
func attribute(s *session.Session, tree worktree.Tree, call *session.Call, differences []worktree.Difference,
	hints Hints) (observations []Observation, brought []worktree.Difference) {
	if len(differences) == 0 {
		return nil, nil
	}
	// The calls are read first: one that ends meanwhile has stored its changes by then.
	overlapped, claimed := concurrentCalls(s, call)
	// Another session's change may still wait in the spool, so the spool is checked before the database.
	overlapped = overlapped || s.DB.Behind()
	theirs, err := task.ByOthers(s, tree.Root, call.Started)
	overlapped = overlapped || errors.Is(err, sqlite.ErrLocked)
	// The margin covers the hooks around the command on a busy machine.
	began := time.Now().Add(-hints.Duration - 5*time.Second)
	fetches := writesOnlyThrough(hints.Script, bringsHistory)
	stashed := writesOnlyThrough(hints.Script, stashes)
	commits := slices.ContainsFunc(hints.Script.Steps, func(step shell.Step) bool { return step.RunsGit("commit") })
	cause := newCause(s, tree, call, differences, hints)
	for _, d := range differences {
		absolute := tree.Abs(d.Path)
		_, named := call.Files[absolute]
		left, shared := theirs[d.Path]
		switch {
		// Boards and trackers write their own files. Only an edit that names one counts as the task's change.
		case named || claimed[absolute] || (shared && left == d.After) || filekind.IsTracker(d.Path) || s.Project.IsScratch(absolute):
		case d.Brought || (d.Conflicted && call.RunsGit) || (fetches && (d.WasClean || commits)):
			brought = append(brought, d)
		default:
			// While the client waited for permission, any change was the user's.
			duringTheWait := hints.Duration > 0 && !d.Touched.IsZero() && d.Touched.Before(began)
			alone := !overlapped && !shared && !duringTheWait
			certain := alone && cause.explains(d)
			observations = append(observations, Observation{Tree: tree, Path: d.Path, Before: d.Before, After: d.After,
				Certain: certain, Suspect: alone && !certain && call.Job == "", Stashed: stashed})
		}
	}
	return observations, brought
}

// A cause decides whether a call is the likely cause of a change that it did not name.
// The other candidate is always the user, who can save a file at any moment.
type cause struct {
	session  *session.Session
	call     *session.Call
	jobEnded bool
	alike    map[changeShape]int
	mentions func() []string
	task     func() *task.Task
}

type changeShape struct {
	extension string
	created   bool
}

func shapeOf(d worktree.Difference) changeShape {
	return changeShape{path.Ext(d.Path), d.Before == worktree.Absent}
}

func newCause(s *session.Session, tree worktree.Tree, call *session.Call, differences []worktree.Difference, hints Hints) cause {
	c := cause{session: s, call: call, jobEnded: hints.JobEnded, alike: map[changeShape]int{}}
	for _, d := range differences {
		c.alike[shapeOf(d)]++
	}
	c.mentions = sync.OnceValue(func() []string { return append(Mentions(hints.Command, hints.Script), call.Mentions...) })
	c.task = sync.OnceValue(func() *task.Task {
		tasks, _ := task.AllOpen(s) // without it, any uncommitted work counts as the user's
		return task.In(tasks, tree.Root)
	})
	return c
}

func (c cause) explains(d worktree.Difference) bool {
	mentioned := func() bool { return slices.Contains(c.mentions(), path.Base(d.Path)) }
	switch {
	case c.call.Job != "":
		// A job is watched for the rest of the turn, so there is much more time for the user to save.
		return c.jobEnded && c.call.Rewrites && mentioned()
	case c.alike[shapeOf(d)] > maxSavedByHand:
		return true
	case c.call.Shell && filekind.IsLock(d.Path):
		return true
	case packages.IsManifest(d.Path) && (c.call.Installs || c.call.Rewrites):
		return true
	case !c.call.Rewrites:
		return false
	}
	return !c.hadUsersWork(d) || mentioned()
}

// hadUsersWork reports whether a file had uncommitted changes that were not the task's, so the user may well have it open.
func (c cause) hadUsersWork(d worktree.Difference) bool {
	if !d.WasDirty {
		return false
	}
	known := c.task().Change(c.session, d.Path)
	return known == nil || !known.Certain || known.Latest != d.Before
}

// concurrentCalls reports whether another session's command or a background job
// overlapped a call, and which files other running calls have named.
func concurrentCalls(s *session.Session, call *session.Call) (overlapped bool, claimed map[string]bool) {
	claimed = map[string]bool{}
	for _, other := range s.Calls.All() {
		if other.ID == call.ID || (!other.Running() && !other.Ended.After(call.Started)) {
			continue
		}
		// An unfinished earlier call of the same agent was refused at the prompt.
		if other.Session == call.Session && other.Agent == call.Agent && other.Job == "" {
			continue
		}
		for path := range other.Files {
			claimed[path] = true
		}
		overlapped = overlapped || (other.Root == call.Root && (other.Session != call.Session || other.Job != ""))
	}
	return overlapped, claimed
}
