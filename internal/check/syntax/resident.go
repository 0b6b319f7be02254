package syntax

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"strings"
	"time"

	"chainguard/internal/project/workspace"
)

// A resident is a parser that stays running while a workspace is open, and answers each request with one line.
// Starting an interpreter takes far longer than parsing a file, which matters when thousands have changed.
type resident struct {
	command  *exec.Cmd
	stop     context.CancelFunc
	requests io.Writer
	answers  *bufio.Reader
}

// askResident is like runProgram for a program that serves many files. If it cannot start or crashes, the answer is "".
func askResident(w *workspace.Workspace, request []byte, program string, arguments ...string) (string, error) {
	type key struct{ program string }
	r := workspace.Shared(w, key{program}, func() *resident { return &resident{} })
	if r.command == nil && !r.start(w, program, arguments) {
		return "", w.Context.Err()
	}
	timer := time.AfterFunc(programTimeout, r.stop)
	_, _ = r.requests.Write(request) // a program that has gone gives no answer either
	answer, err := r.answers.ReadSlice('\n')
	inTime := timer.Stop()
	if err == nil {
		return strings.TrimRight(string(answer), "\r\n"), nil
	}
	_ = r.Close()
	if !inTime {
		return "", context.DeadlineExceeded
	}
	return "", w.Context.Err()
}

func (r *resident) start(w *workspace.Workspace, program string, arguments []string) bool {
	ctx, stop := context.WithCancel(w.Context)
	command := isolatedCommand(ctx, w, program, arguments)
	requests, inputErr := command.StdinPipe()
	answers, outputErr := command.StdoutPipe()
	if inputErr != nil || outputErr != nil || command.Start() != nil {
		stop()
		return false
	}
	// A child of the program could keep the pipe open after the program has been killed.
	context.AfterFunc(ctx, func() { _ = answers.Close() })
	*r = resident{command: command, stop: stop, requests: requests, answers: bufio.NewReader(answers)}
	return true
}

// Close ends the program. The next request starts it again.
func (r *resident) Close() error {
	if r.command != nil {
		r.stop()
		_ = r.command.Wait() // it was killed
		*r = resident{}
	}
	return nil
}
