package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check"
	"chainguard/internal/check/checkers"
	"chainguard/internal/enforce/changerules"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/enforce/track"
	"chainguard/internal/memory"
	"chainguard/internal/project"
	"chainguard/internal/project/scope"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

// maxUntrackedShown is how many doubtful files the agent is asked about by name.
const maxUntrackedShown = 30

// Finish closes a task that has nothing open, or with force as unproven, and
// returns its receipt. Changes that affect other code must be confirmed, and t stays
// open until they are. The error of a refusal says what to do.
func Finish(ctx context.Context, s *session.Session, t *task.Task, confirmed, force bool) (string, error) {
	if err := track.Sweep(ctx, s, t); err != nil {
		s.Warn("untracked changes could not be looked for: " + err.Error())
	}
	review, err := reviewSettled(ctx, s, t, checkers.IfApproved)
	if err != nil {
		return "", err
	}
	if err := review.otherWorktrees(ctx); err != nil {
		return "", err
	}
	enforced := !force && !s.Project.Config.ObserveOnly
	if len(review.Items) == 0 || !enforced {
		review.runChecks(ctx, check.AtFinish)
	}
	if enforced && len(review.Items) > 0 {
		return "", review.refuseFinish()
	}
	if questions := review.lastQuestions(); enforced && !confirmed && questions != "" {
		return "Not closed yet. " + questions, nil
	}
	state := task.Finished
	if len(review.Items) > 0 {
		state = task.Unproven
	}
	if err := s.Write(review.close(state)...); err != nil {
		return "", err
	}
	t.State = state
	if err := memory.Learn(s.Project, review.Receipt); err != nil {
		s.Warn("the task left no learning: " + err.Error())
	}
	return review.Receipt.Text(task.OneScreen()) + review.requirementsReminder(), nil
}

// refuseFinish records the refusal, and returns an error that lists what is open.
func (r *Review) refuseFinish() error {
	instructions := Instructions(r.Items)
	refusal := fmt.Errorf("not finished:\n%s\nTo close the task as unproven, call again with force.%s\n\n%s",
		instructions, r.requirementsReminder(), r.Receipt.Text(task.OneScreen()))
	return errors.Join(refusal, r.session.Write(history.Add(r.session, history.Refused, "finish", instructions)))
}

// lastQuestions is what the agent must confirm before a task with nothing open closes.
func (r *Review) lastQuestions() string {
	var questions []string
	// Without hooks, only the agent knows whether it forgot to track a file.
	if r.session.Hookless && len(r.doubtful) > 0 {
		questions = append(questions, "Not tracked, and with problems or off limits: "+
			words.Line(words.Some(r.doubtful, maxUntrackedShown, ", "), 1500)+
			". Pass those that you changed to chainguard_track_batch. If none is yours, call again with confirmed.")
	}
	if r.confirmImpact && r.session.Project.Config.Gate.ConfirmImpact {
		questions = append(questions, "Look at what the changes affect, then call again with confirmed.\n- "+
			strings.Join(r.Receipt.Impact, "\n- "))
	}
	return strings.Join(questions, "\n")
}

// otherWorktrees adds what the session did, under this task's scope, in worktrees without one.
func (r *Review) otherWorktrees(ctx context.Context) error {
	tasks, err := task.OpenIn(r.session, r.Task.Session)
	for _, other := range tasks {
		if other.ID == r.Task.ID || other.Explicit() {
			continue
		}
		if err := other.Load(r.session); err != nil {
			return err
		}
		review, err := ReviewTask(ctx, r.session, other)
		if err != nil {
			return err
		}
		r.hint(fmt.Sprintf("in the worktree %s (task %s): %s", other.Worktree, other.ID, review.Receipt.Line()))
		for _, item := range review.Items {
			r.open(Item{Text: "In the worktree " + other.Worktree + ": " + item.Text,
				Remedy: item.Remedy + " Tools reach it through working_dir."})
		}
	}
	return err
}

func (r *Review) close(state task.State) []session.Op {
	r.Receipt.State = state
	closed := history.Add(r.session, history.Closed, string(state), r.Receipt.Line())
	return append([]session.Op{closed}, r.Task.Close(r.session, r.Receipt)...)
}

func (r *Review) requirementsReminder() string {
	threshold := r.session.Project.Config.Requirements.RemindAfterFiles
	if threshold == 0 || len(r.Receipt.ChangedFiles) < threshold {
		return ""
	}
	documents := task.RequirementDocuments(r.tree.Root)
	if len(documents) == 0 {
		return ""
	}
	return "\nCheck the work against " + words.Some(documents, 5, ", ") + ", and update what is now out of date."
}

// WaiverRequests is what the user must approve before the named items are
// waived: a change to a protected path, beyond a scope that they set, or against a rule.
// t may be nil.
func WaiverRequests(t *task.Task, names []string) []approval.Request {
	if t == nil {
		return nil
	}
	var requests []approval.Request
	for _, name := range names {
		if request, isRule := changerules.WaiverRequest(t, name); isRule {
			requests = append(requests, request)
		}
	}
	for _, change := range t.Changes {
		named := func(id string) bool { return slices.Contains(names, change.Path) || slices.Contains(names, id) }
		request := guard.Permission(change.Path)
		request.Question = "Keep the agent's change to " + words.Line(change.Path, 300) + "? It is "
		switch {
		case change.Protected && named(protectedID(change.Path)):
			request.Question += "protected."
		case change.Outside && len(t.Bound) > 0 && !scope.Match(t.Bound, change.Path) && named(task.OutsideID(change.Path)):
			request.Question += "outside the scope that you set."
		default:
			continue
		}
		requests = append(requests, request)
	}
	return requests
}

// Waive waives the open items with the given ids or paths. The receipt shows the reason.
func Waive(ctx context.Context, s *session.Session, t *task.Task, names []string, reason string) (string, error) {
	if strings.TrimSpace(reason) == "" {
		return "", errors.New("a waiver needs a reason, which the receipt will show")
	}
	review, err := ReviewTask(ctx, s, t)
	if err != nil {
		return "", err
	}
	waivable := slices.DeleteFunc(slices.Concat(review.Items, review.unexplained), func(item Item) bool { return item.ID == "" })
	var ops []session.Op
	var waived []string
	releasesConfig := false
	for _, name := range names {
		before := len(ops)
		for _, item := range waivable {
			if item.ID == name || item.Path == name {
				ops = append(ops, t.Ref().Set(task.Waiver, item.ID, reason),
					history.Add(s, history.Waived, item.Class, item.Text+" Reason: "+reason))
				waived = append(waived, item.Text)
				releasesConfig = releasesConfig || item.ID == protectedID(project.ConfigPath)
			}
		}
		if len(ops) == before && len(waivable) == 0 {
			return "", fmt.Errorf("nothing is open that can be waived, so neither is %q", name)
		} else if len(ops) == before {
			return "", fmt.Errorf("no open item has the id or path %q. Open are:\n%s", name, Instructions(waivable))
		}
	}
	if err = s.Write(ops...); err == nil && releasesConfig {
		err = s.Project.ReleaseConfig()
	}
	return "Waived: " + words.Some(waived, maxItemsShown, "\n"), err
}
