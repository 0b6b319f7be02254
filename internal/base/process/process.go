// Package process runs a shell command line within limits of time and output,
// and leaves none of its processes behind.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	defaultMaxOutput = 1 << 20
	defaultInterval  = time.Second

	// drainTime bounds the wait for a process that escaped with the output pipe.
	drainTime = time.Second
)

// A Spec says what to run.
type Spec struct {
	Command string
	Dir     string

	// Env holds assignments, as NAME=value, that are added to our environment.
	Env []string

	// Unset names the variables of our environment that the command does not get.
	Unset []string

	// Tee, if set, gets all of the output, whatever MaxOutput is. Nothing is written to it after Run returns.
	Tee io.Writer

	// Timeout is the time limit. Zero means none.
	Timeout time.Duration

	// MaxOutput is how many bytes of output are kept, from its start and its end.
	// Zero means 1 MiB.
	MaxOutput int

	// Progress, if set, is called on Run's goroutine every Interval (by default a
	// second) with the time so far and the last line of output.
	Progress func(elapsed time.Duration, lastLine string)
	Interval time.Duration
}

// A Result says how a command ended.
type Result struct {
	// Output is standard output and standard error together. Where the middle was
	// dropped, a line "... [N bytes truncated] ..." replaces it.
	Output string

	// Exit is the exit status: 128 plus the number of a fatal signal, or -1 after
	// a time-out or a cancel.
	Exit     int
	TimedOut bool
	Duration time.Duration
}

// Run runs the command without input and waits for it. A failing command and a
// time-out are results, not errors. After a cancel it returns the output so far
// with the context's error.
func Run(ctx context.Context, spec Spec) (Result, error) {
	if strings.TrimSpace(spec.Command) == "" {
		return Result{Exit: -1}, errors.New("the command is empty")
	}
	if err := ctx.Err(); err != nil {
		return Result{Exit: -1}, err
	}
	if _, err := os.Stat(cmp.Or(spec.Dir, ".")); err != nil {
		return Result{Exit: -1}, fmt.Errorf("no folder to run in: %w", err)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return Result{Exit: -1}, err
	}
	defer reader.Close()
	began := time.Now()
	running, err := start(spec, writer)
	writer.Close()
	if err != nil {
		return Result{Exit: -1}, fmt.Errorf("cannot start the shell: %w", err)
	}

	out := newOutput(spec.MaxOutput)
	out.tee = spec.Tee
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(out, reader) // ends with an error when reader is closed
	}()
	result, err := supervise(ctx, spec, running, out)
	select {
	case <-drained:
	case <-time.After(drainTime):
	}
	out.endTee()
	result.Output = out.String()
	result.Duration = time.Since(began)
	return result, err
}

// environment returns the inherited variables as the spec changes them.
func (s Spec) environment(inherited []string) []string {
	kept := slices.DeleteFunc(inherited, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(s.Unset, name)
	})
	return append(kept, s.Env...)
}

// supervise waits for the shell, the time limit or a cancel, and ends the tree.
func supervise(ctx context.Context, spec Spec, running *tree, out *output) (Result, error) {
	began := time.Now()
	exited := make(chan int, 1)
	go func() { exited <- running.wait() }()
	defer running.end()

	var deadline <-chan time.Time
	if spec.Timeout > 0 {
		deadline = time.After(spec.Timeout)
	}
	ticker := time.NewTicker(cmp.Or(max(0, spec.Interval), defaultInterval))
	defer ticker.Stop()
	for {
		select {
		case status := <-exited:
			return Result{Exit: status}, nil
		case <-deadline:
			return Result{Exit: -1, TimedOut: true}, nil
		case <-ctx.Done():
			return Result{Exit: -1}, ctx.Err()
		case <-ticker.C:
			if spec.Progress != nil {
				spec.Progress(time.Since(began), out.lastLine())
			}
		}
	}
}
