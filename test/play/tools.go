package play

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/testenv"
)

// A Call is a tool call whose hook before has run. Scenarios hold one open to
// let something else happen meanwhile.
type Call struct {
	Transcript Transcript

	// Refused is set if a hook denied the call, or asked and the user said no.
	Refused bool

	client Client
	id     string
	fields Fields
}

// Begin announces a tool call.
func (c *Client) Begin(tool string, input Fields) (*Call, error) {
	call := &Call{client: *c, id: "toolu_" + rand.Text()}
	call.fields = Fields{"tool_name": tool, "tool_input": input, "tool_use_id": call.id}
	var err error
	call.Transcript, err = c.Fire("PreToolUse", call.fields)
	call.Refused = call.Transcript.Has("deny") || (call.Transcript.Has("ask") && !c.Approves)
	return call, err
}

// End reports the call's result to the hooks, and returns all that the call brought.
func (call *Call) End(event string, result Fields) (Transcript, error) {
	maps.Copy(result, call.fields)
	after, err := call.client.Fire(event, result)
	return append(call.Transcript, after...), err
}

func (c *Client) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return c.Project + string(filepath.Separator) + path // not cleaned, so that ".." reaches the hooks
}

// Read looks at a file with the Read tool.
func (c *Client) Read(path string) (Transcript, error) {
	path = c.absolute(path)
	call, err := c.Begin("Read", Fields{"file_path": path})
	if err != nil || call.Refused {
		return call.Transcript, err
	}
	return call.End("PostToolUse", Fields{"tool_response": Fields{"type": "text", "file": Fields{"filePath": path}}})
}

// Write creates or replaces a file with the Write tool.
func (c *Client) Write(path, content string) (Transcript, error) {
	path = c.absolute(path)
	return c.change("Write", path, content, Fields{"file_path": path, "content": content})
}

// Edit replaces text in a file with the Edit tool.
func (c *Client) Edit(path, old, replacement string) (Transcript, error) {
	path = c.absolute(path)
	content, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(content), old) {
		return nil, errors.Join(fmt.Errorf("%q is not in %s", old, path), err)
	}
	return c.change("Edit", path, strings.Replace(string(content), old, replacement, 1),
		Fields{"file_path": path, "old_string": old, "new_string": replacement})
}

func (c *Client) change(tool, path, content string, input Fields) (Transcript, error) {
	call, err := c.Begin(tool, input)
	if err != nil || call.Refused {
		return call.Transcript, err
	}
	response := Fields{"type": "create", "filePath": path, "originalFile": nil}
	if original, err := os.ReadFile(path); err == nil {
		response["type"], response["originalFile"] = "update", string(original)
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		return call.Transcript, err
	}
	return call.End("PostToolUse", Fields{"tool_response": response})
}

// Bash runs a command with the Bash tool.
func (c *Client) Bash(command string) (Transcript, error) {
	call, err := c.Begin("Bash", Fields{"command": command})
	if err != nil || call.Refused {
		return call.Transcript, err
	}
	return call.Run(command)
}

// Run carries out an announced Bash call.
func (call *Call) Run(command string) (Transcript, error) {
	return call.run(exec.Command("bash", "-c", `PATH=$PATH:$0; `+call.rewritten(command), filepath.Join(call.client.Plugin, "bin")))
}

// PowerShell runs a command with the PowerShell tool.
func (c *Client) PowerShell(command string) (Transcript, error) {
	call, err := c.Begin("PowerShell", Fields{"command": command})
	if err != nil || call.Refused {
		return call.Transcript, err
	}
	const prelude = "$env:PATH += [IO.Path]::PathSeparator + $env:PLUGIN_BIN; $PSStyle.OutputRendering = 'PlainText'; "
	return call.run(exec.Command("pwsh", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", prelude+call.rewritten(command)+testenv.PowerShellExit),
		append(testenv.PowerShellEnvironment(), "PLUGIN_BIN="+filepath.Join(c.Plugin, "bin"))...)
}

// rewritten returns the command as the hooks left it.
func (call *Call) rewritten(command string) string {
	for _, line := range call.Transcript {
		if line.Kind == "command" {
			command = line.Text
			call.fields["tool_input"] = Fields{"command": line.Text}
		}
	}
	return command
}

func (call *Call) run(shell *exec.Cmd, env ...string) (Transcript, error) {
	c := call.client
	shell.Dir, shell.Env = c.dir(), slices.Concat(env, []string{"CLAUDE_CODE_SESSION_ID=" + c.Session}, c.Env)
	started := time.Now()
	raw, err := shell.CombinedOutput()
	output := strings.TrimSpace(string(raw))
	took := time.Since(started).Milliseconds()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		failure := fmt.Sprintf("Exit code %d\n%s", exit.ExitCode(), output)
		call.Transcript = call.Transcript.add("error", failure)
		return call.End("PostToolUseFailure", Fields{"error": failure, "is_interrupt": false, "duration_ms": took})
	} else if err != nil {
		return nil, err
	}
	call.Transcript = call.Transcript.add("result", output)
	return call.End("PostToolUse", Fields{"tool_response": Fields{"stdout": output, "stderr": "", "interrupted": false}, "duration_ms": took})
}

// Background starts a job with the Bash tool. The scenario makes its changes.
func (c *Client) Background(command string) (Transcript, error) {
	call, err := c.Begin("Bash", Fields{"command": command, "run_in_background": true})
	if err != nil || call.Refused {
		return call.Transcript, err
	}
	job := rand.Text()
	c.Jobs = append(c.Jobs, Fields{"id": job, "type": "shell", "status": "running"})
	return call.End("PostToolUse", Fields{"tool_response": Fields{"stdout": "", "backgroundTaskId": job}})
}
