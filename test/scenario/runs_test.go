package scenario

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"chainguard/test/play"
)

// eventually waits for what another process does. The limit only ends a test that has failed.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting until " + what)
		}
	}
}

func processID(project, file string) int {
	text, _ := os.ReadFile(filepath.Join(project, file))
	id, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return id
}

func signal(id int, which syscall.Signal) error {
	process, err := os.FindProcess(id)
	if err != nil {
		return err
	}
	return process.Signal(which)
}

func gone(id int) bool {
	// Where nothing reaps orphans, an ended process stays as a zombie.
	state, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat")
	return errors.Is(signal(id, 0), os.ErrProcessDone) || strings.Contains(string(state), ") Z ")
}

func TestRunReportsProgressAndEndsWithItsCall(t *testing.T) {
	for name, end := range map[string]func(*play.Client, context.CancelFunc){
		"cancelled":     func(_ *play.Client, cancel context.CancelFunc) { cancel() },
		"input closed":  func(c *play.Client, _ context.CancelFunc) { c.Close() },
		"server killed": func(c *play.Client, _ context.CancelFunc) { _ = signal(c.ServerID(), syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newClient(t, map[string]string{".chainguard/config.yaml": "tests: {command: sh slow.sh}\n",
				"slow.sh": "sleep 600 & echo $! > child.pid; echo working; wait\n"})
			c.Approves = true
			server := must(c.Connect(t.Context(), play.Connection{Hookless: true, Elicits: true}))
			progress := make(chan any, 100)
			server.OnNotification(func(n mcp.JSONRPCNotification) { progress <- n.Params.AdditionalFields["message"] })
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() {
				_, _ = server.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "chainguard_run_tests", Meta: &mcp.Meta{ProgressToken: 1}}})
			}()
			eventually(t, "the output shows as progress", func() bool { return len(progress) > 0 && <-progress == "working" })
			child := processID(c.Project, "child.pid")
			if gone(child) {
				t.Fatal("the child is not running")
			}
			end(c, cancel)
			eventually(t, "the child has ended", func() bool { return gone(child) })
		})
	}
}

func TestNoProcessOutlivesItsInput(t *testing.T) {
	t.Parallel()
	c := newClient(t, nil)
	start := func(program string, args ...string) (input io.Closer, ended chan error) {
		command := exec.CommandContext(t.Context(), filepath.Join(c.Plugin, "build", program), args...)
		command.Dir, command.Env = c.Project, c.Env
		input = must(command.StdinPipe())
		ended = make(chan error, 1)
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		go func() { ended <- command.Wait() }()
		return input, ended
	}
	input, server := start("chainguard", "mcp")
	_, hook := start("memory-inject")
	_ = input.Close()
	for what, ended := range map[string]chan error{"the server has ended with its input": server, "a hook whose input never ends has timed out": hook} {
		eventually(t, what, func() bool { return len(ended) > 0 })
		if err := <-ended; err != nil {
			t.Errorf("%s, but with %v", what, err)
		}
	}
}
