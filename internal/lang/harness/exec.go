package harness

import (
	"context"
	"io"
	"path/filepath"
	"slices"

	"chainguard/internal/base/process"
)

// Exec runs a command line in the job's folder, within its time limit. Each of env is NAME=value.
func (j *Job) Exec(ctx context.Context, command string, env ...string) (process.Result, error) {
	return j.Stream(ctx, nil, command, env...)
}

// Stream is like Exec, and also writes all of the output to a reader of it. The result holds only its start and end.
func (j *Job) Stream(ctx context.Context, output io.Writer, command string, env ...string) (process.Result, error) {
	return process.Run(ctx, process.Spec{
		Command: command,
		Dir:     filepath.Join(j.Root, filepath.FromSlash(j.Dir)),
		Env:     slices.Concat([]string{"GIT_OPTIONAL_LOCKS=0"}, j.Env, env),
		// A git hook sets these, and they would lead git from a copy back to the user's repository.
		Unset:    []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"},
		Tee:      output,
		Timeout:  j.Timeout,
		Progress: j.Progress,
	})
}
