package gate

import (
	"context"
	"slices"
	"time"

	"chainguard/internal/check/weaken"
	"chainguard/internal/evidence"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// weakenedClass is followed by the finding's id, so that each is asked about once.
const weakenedClass = "weakened "

const weakeningTime = 5 * time.Second

// weakening puts what the task did to its own proof in the receipt. It holds nothing up.
func (r *Review) weakening(ctx context.Context) error {
	if !r.session.Project.Config.Checks.Weakened || r.cached {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, weakeningTime)
	defer cancel()
	findings, err := r.ownWeakening(ctx)
	if err != nil {
		r.Receipt.Hints = append(r.Receipt.Hints, "the tests could not be compared with the task's start: "+err.Error())
	}
	for _, finding := range findings {
		id := task.ItemID(finding.Key())
		shown := task.Weakening{ID: id, Kind: string(finding.Kind), Path: finding.Path, Text: finding.String(), Reason: r.Task.Entry(task.Waiver, id)}
		r.Receipt.Weakened = append(r.Receipt.Weakened, shown)
		urgency := OnceATask
		if finding.Kind == weaken.Suppression && !r.changedCode {
			urgency = AtFinish // the linter's settings are the work itself, and excuse no code of the task's
		}
		if shown.Reason == "" {
			r.unexplained = append(r.unexplained, Item{Text: "Weakened proof: " + shown.Text, Remedy: "Undo it or give the reason; the receipt shows it.",
				Urgency: urgency, ID: id, Path: finding.Path, Class: weakenedClass + id})
		}
	}
	return nil
}

// ownWeakening compares with the task's start. In a file that somebody else has
// edited too, the task answers for what it was told of before, and for what it
// has done since.
func (r *Review) ownWeakening(ctx context.Context) ([]weaken.Finding, error) {
	var whole, since []weaken.File
	alone, last := map[string]bool{}, map[string]bool{}
	for _, change := range r.Task.Changes {
		now, content := r.tree.Read(change.Path)
		if change.Undone() || content == nil && now != worktree.Absent {
			continue
		}
		// A file that is exempt or has no baseline can still be where a test moved to.
		origin, known := r.tree.Copy(change.Origin)
		base, baseKnown := origin, known
		if change.Base != change.Origin {
			base, baseKnown = r.tree.Copy(change.Base)
		}
		own := change.Certain && now == change.Latest && !r.Task.Exempts(r.session, change)
		alone[change.Path], last[change.Path] = own && known && change.Base == change.Origin, own && baseKnown
		whole = append(whole, weaken.File{Path: change.Path, Before: origin, After: content})
		since = append(since, weaken.File{Path: change.Path, Before: base, After: content})
	}
	commands := append(evidence.Checks(r.Task), r.session.Project.Config.Tests.Command)
	commands = slices.DeleteFunc(commands, func(command string) bool { return command == "" })
	findings, err := weaken.Compare(ctx, whole, commands, r.session.Project.Secrets()...)
	doubtful := func(f weaken.Finding) bool {
		return !alone[f.Path] && !r.Task.WasAsked(weakenedClass+task.ItemID(f.Key()))
	}
	if err != nil || !slices.ContainsFunc(findings, doubtful) {
		return findings, err
	}
	recent, err := weaken.Compare(ctx, since, commands, r.session.Project.Secrets()...)
	recent = slices.DeleteFunc(recent, func(f weaken.Finding) bool {
		return !last[f.Path] || !slices.ContainsFunc(findings, func(g weaken.Finding) bool { return g.Path == f.Path && g.Kind == f.Kind && doubtful(g) })
	})
	return append(slices.DeleteFunc(findings, doubtful), recent...), err
}

// AfterTests tells the agent of weakened proof that it has not heard of. A test
// run is a safe moment: between two edits, a test may be halfway through a move.
func AfterTests(ctx context.Context, s *session.Session, run *evidence.Run) (string, error) {
	if run == nil || run.Tests == nil || s.Project.Config.ObserveOnly {
		return "", nil
	}
	t, err := task.Current(s)
	if t == nil {
		return "", err
	}
	r := &Review{Task: t, Receipt: &task.Receipt{}, session: s, tree: s.Project.TreeAt(t.Worktree)}
	err = r.weakening(ctx)
	news := slices.DeleteFunc(r.unexplained, func(item Item) bool { return r.Task.WasAsked(item.Class) })
	if len(news) == 0 {
		return "", err
	}
	var ops []session.Op
	for _, item := range news {
		ops = append(ops, t.Ref().MarkAsked(item.Class))
	}
	return "Chainguard: these tests prove less than before.\n" + Instructions(news), s.Write(ops...)
}
