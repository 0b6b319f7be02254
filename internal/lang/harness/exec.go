package harness

import (
	"context"
	"path/filepath"

	"chainguard/internal/base/process"
)

// Exec runs a command line in the job's folder, within its time limit. Each of env is NAME=value.
func (j *Job) Exec(ctx context.Context, command string, env ...string) (process.Result, error) {
	return process.Run(ctx, process.Spec{
		Command:  command,
		Dir:      filepath.Join(j.Root, filepath.FromSlash(j.Dir)),
		Env:      env,
		Timeout:  j.Timeout,
		Progress: j.Progress,
	})
}
