package track

import (
	"context"
	"errors"
	"slices"

	"chainguard/internal/base/event"
	"chainguard/internal/project"
	"chainguard/internal/task/session"
)

// KeepWatching leaves a call open for the job that it left running, with the
// present as its new starting point. No hook fires when such a job ends.
func KeepWatching(s *session.Session, call *session.Call, seen CallChanges) error {
	for _, observation := range seen.Observations {
		absolute := observation.Tree.Abs(observation.Path)
		if _, named := call.Files[absolute]; named {
			call.Files[absolute] = observation.After
		}
	}
	for _, d := range seen.Differences {
		if _, watched := call.Watched[d.Path]; watched {
			call.Watched[d.Path] = d.After
		}
		if d.Path == project.ConfigPath {
			call.Config = project.SealConfig(s.Project.TreeAt(call.Root), d.After)
		}
	}
	var err error
	if seen.After != nil {
		s.Project.Tree.Discard(call.Snapshot)
		call.Snapshot, err = s.Project.Tree.Save(seen.After)
	}
	return errors.Join(err, s.Calls.Save(call))
}

// Settle records, at the end of a turn, the changes that no hook has reported: those of the session's background
// jobs so far, and those of calls whose second hook never ran. It removes the records of the calls that are over.
func Settle(ctx context.Context, s *session.Session, promptID string, running []event.Job) error {
	var errs []error
	for _, call := range s.Calls.All() {
		isRunning := func(job event.Job) bool {
			return job.ID == call.Job || (call.Job == "" && call.Agent != "" && job.Subagent)
		}
		switch {
		case call.Session != s.ID || !call.Ended.IsZero():
		case call.Job != "":
			errs = append(errs, settleJob(ctx, s, call, slices.ContainsFunc(running, isRunning)))
		case !slices.ContainsFunc(running, isRunning):
			_, err := settleCall(ctx, s, call, promptID)
			errs = append(errs, err)
			s.Calls.End(call)
		}
	}
	return errors.Join(errs...)
}

// SettleEarlier records what the same agent's earlier calls changed without a report, before the next call builds on it.
// Their records stay, because the client may only be running the calls in parallel.
func SettleEarlier(ctx context.Context, s *session.Session, next *session.Call) (reports []Report, err error) {
	var errs []error
	for _, call := range s.Calls.All() {
		unreported := call.Ended.IsZero() && call.Job == "" && !call.Overtaken && (len(call.Files) > 0 || call.Snapshot != "")
		if !unreported || call.Session != next.Session || call.Agent != next.Agent || call.ID == next.ID {
			continue
		}
		report, err := settleCall(ctx, s, call, next.Prompt)
		reports = append(reports, report)
		call.Overtaken = true
		if errs = append(errs, err); s.Calls.Get(call.ID) != nil {
			errs = append(errs, s.Calls.Save(call))
		}
	}
	return reports, errors.Join(errs...)
}

// settleCall deals with a call that never reported back. Its hook may have been killed, or it may never have run.
func settleCall(ctx context.Context, s *session.Session, call *session.Call, promptID string) (Report, error) {
	// A call that the user declines ends the turn, and what changed between two turns is the user's.
	if (call.Agent == "" && call.Prompt != promptID) || (call.Overtaken && len(call.Asked) > 0) {
		return Report{}, nil
	}
	compared := *call
	if call.Overtaken {
		compared.Snapshot = "" // the tree was compared when the next call began
	}
	seen, err := Observe(ctx, s, &compared, Hints{Late: true})
	for i := range seen.Observations {
		seen.Observations[i].Made = false
	}
	report, recordErr := recordLate(ctx, s, call, seen.Observations)
	return report, errors.Join(err, recordErr)
}

func settleJob(ctx context.Context, s *session.Session, call *session.Call, running bool) error {
	// The client does not know of a process that a command left behind with &.
	seen, err := Observe(ctx, s, call, Hints{Late: true, JobEnded: !running && call.Job != session.Detached})
	if err == nil {
		_, err = recordLate(ctx, s, call, seen.Observations)
	}
	if running {
		return errors.Join(err, KeepWatching(s, call, seen))
	}
	s.Calls.End(call)
	return err
}

// recordLate dates changes by their files, so that a test run which came after them is not taken for stale.
func recordLate(ctx context.Context, s *session.Session, call *session.Call, observations []Observation) (Report, error) {
	for i, o := range observations {
		observations[i].At = o.Tree.ChangeTime(o.Path)
	}
	return Record(ctx, s, call, observations)
}
