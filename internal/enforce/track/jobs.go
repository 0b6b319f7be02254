package track

import (
	"context"
	"errors"
	"slices"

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

// RecordJobs records what the session's background jobs have changed so far,
// and removes the records of the main agent's finished calls.
func RecordJobs(ctx context.Context, s *session.Session, runningJobs []string) error {
	var errs []error
	for _, call := range s.Calls.All() {
		if call.Session != s.ID || call.Job == "" || !call.Ended.IsZero() {
			continue
		}
		seen, err := Observe(ctx, s, call, Hints{})
		if err == nil {
			_, err = Record(ctx, s, call, seen.Observations)
		}
		if slices.Contains(runningJobs, call.Job) {
			errs = append(errs, err, KeepWatching(s, call, seen))
			continue
		}
		errs = append(errs, err)
		s.Calls.End(call)
	}
	s.Calls.Drop(s.ID, func(call *session.Call) bool { return call.Job == "" && (call.Agent == "" || len(runningJobs) == 0) })
	return errors.Join(errs...)
}
