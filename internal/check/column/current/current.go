// Package current keeps the schema snapshot up to date. No hook links a network
// database driver, so the reading is done by the chainguard program next to it.
package current

import (
	"context"
	"errors"
	"os/exec"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/project"
	"chainguard/internal/project/workspace"
)

// readTime is how long a check waits for the database.
const readTime = 10 * time.Second

// Reread replaces a stale snapshot, through the saved connection. After a failure it rests for a
// while, so that a server that is down does not delay every check. The error says why the snapshot is still stale.
func Reread(ctx context.Context, root, stateDir string) error {
	if !dbschema.HasConnection(stateDir) {
		return errors.New("no connection is saved")
	}
	if !dbschema.ClaimReread(stateDir) {
		return errors.New("the last attempt to read it failed")
	}
	program, err := project.CommandBeside()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	command := exec.CommandContext(ctx, program, "db", "reread")
	command.Dir = root
	command.WaitDelay = time.Second
	output, err := command.CombinedOutput()
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("the database did not answer in time")
	case err != nil && len(output) > 0:
		return errors.New(words.Line(string(output), 200))
	}
	return err
}

// Schema is [dbschema.Load], after a [Reread] if the snapshot is stale. It is nil if there is none that can be read.
func Schema(w *workspace.Workspace, wanted func(name string) bool) *dbschema.Snapshot {
	if !dbschema.Exists(w.StateDir) {
		return nil
	}
	snapshot, err := dbschema.Load(w.StateDir, wanted)
	switch {
	case err != nil || !snapshot.Stale:
	case w.AfterEdit && dbschema.HasConnection(w.StateDir):
		w.Allowance.Refuse() // no edit waits for a server
	case Reread(w.Context, w.Root, w.StateDir) == nil:
		snapshot, err = dbschema.Load(w.StateDir, wanted)
	}
	if err != nil {
		w.Notify(err.Error())
	}
	return snapshot
}
