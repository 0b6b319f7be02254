// Package play stands in for Claude Code: it carries out an agent's tool calls
// and fires the built plugin's real hooks around them, as hooks.json says. It is
// quick enough for hundreds of scenarios; test/e2e confirms it against the real client.
package play

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// Fields are the parts of a JSON object.
type Fields = map[string]any

// A Client is one user's Claude Code in one project.
type Client struct {
	Plugin, Project string

	// Env is the whole environment of hooks, server and shell.
	Env []string

	// Session and Agent say who acts next. Cwd is the agent's folder, if not the project.
	Session, Agent, Cwd string

	// Approves is the user's answer to every question.
	Approves bool

	// Jobs are the background tasks that Stop reports as running.
	Jobs []Fields

	// Watch, if set, is given each hook as it starts and the server at each call.
	// It may kill the process until over is called, which says whether it did.
	Watch func(name string, process *os.Process) (over func() (killed bool))

	promptID  string
	continued bool
	server    *server
}

// A Line is one thing that somebody was told. Its Kind is "deny", "ask",
// "model" (injected context), "user" (a notice), "command" (as a hook rewrote it), "result", "error" or "killed".
// Hook is the program that said it, if a hook did.
type Line struct{ Kind, Text, Hook string }

// A Transcript is all that one action brought.
type Transcript []Line

func (t Transcript) String() string {
	var text strings.Builder
	for _, line := range t {
		fmt.Fprintf(&text, "%s: %s\n", line.Kind, line.Text)
	}
	return text.String()
}

// Has reports whether a line of a kind is there.
func (t Transcript) Has(kind string) bool {
	for _, line := range t {
		if line.Kind == kind {
			return true
		}
	}
	return false
}

type hookCommand struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func (c *Client) hooksFor(event, tool string) ([]hookCommand, error) {
	var manifest struct {
		Hooks map[string][]struct {
			Matcher string        `json:"matcher"`
			Hooks   []hookCommand `json:"hooks"`
		} `json:"hooks"`
	}
	encoded, err := os.ReadFile(filepath.Join(c.Plugin, "hooks", "hooks.json"))
	if err == nil {
		err = json.Unmarshal(encoded, &manifest)
	}
	var commands []hookCommand
	for _, group := range manifest.Hooks[event] {
		if matched, _ := regexp.MatchString("^(?:"+group.Matcher+")$", tool); matched || group.Matcher == "" {
			commands = append(commands, group.Hooks...)
		}
	}
	return commands, err
}

// Fire runs an event's hooks in parallel. A hook that fails, prints anything but
// one JSON object, or answers "allow" is an error.
func (c *Client) Fire(event string, fields Fields) (Transcript, error) {
	input := Fields{"session_id": c.Session, "cwd": c.dir(), "hook_event_name": event, "prompt_id": c.promptID}
	if c.Agent != "" {
		input["agent_id"] = c.Agent
	}
	maps.Copy(input, fields)
	encoded, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	tool, _ := fields["tool_name"].(string)
	return c.FireRaw(event, tool, encoded)
}

// FireRaw is Fire with the bytes that the hooks read.
func (c *Client) FireRaw(event, tool string, input []byte) (Transcript, error) {
	commands, err := c.hooksFor(event, tool)
	if err != nil {
		return nil, err
	}
	transcripts := make([]Transcript, len(commands))
	errs := make([]error, len(commands))
	var running sync.WaitGroup
	for i, command := range commands {
		running.Go(func() { transcripts[i], errs[i] = c.runHook(command, event, input) })
	}
	running.Wait()
	var all Transcript
	for _, transcript := range transcripts {
		all = append(all, transcript...)
	}
	return all, errors.Join(errs...)
}

func (c *Client) pluginEnv() []string {
	return append([]string{"CLAUDE_PROJECT_DIR=" + c.Project, "CLAUDE_PLUGIN_ROOT=" + c.Plugin}, c.Env...)
}

func (c *Client) runHook(command hookCommand, event string, input []byte) (Transcript, error) {
	hook := exec.Command(strings.ReplaceAll(command.Command, "${CLAUDE_PLUGIN_ROOT}", c.Plugin), command.Args...)
	var stdout, stderr bytes.Buffer
	hook.Dir, hook.Env, hook.Stdin, hook.Stdout, hook.Stderr = c.Project, c.pluginEnv(), bytes.NewReader(input), &stdout, &stderr
	err := hook.Start()
	if err == nil {
		over := c.watch("hook", hook.Process)
		if err = hook.Wait(); over() && !hook.ProcessState.Exited() {
			return Transcript{{Kind: "killed", Text: "hook"}}, nil
		}
	}
	output := stdout.Bytes()
	if err != nil || stderr.Len() > 0 {
		return nil, errors.Join(fmt.Errorf("%s on %s failed: %s", command.Args, event, &stderr), err)
	}
	if len(output) == 0 {
		return nil, nil
	}
	var reply struct {
		Notice   string `json:"systemMessage"`
		Specific *struct {
			Event    string                   `json:"hookEventName"`
			Decision string                   `json:"permissionDecision"`
			Reason   string                   `json:"permissionDecisionReason"`
			Context  string                   `json:"additionalContext"`
			Input    struct{ Command string } `json:"updatedInput"`
		} `json:"hookSpecificOutput"`
	}
	if err := json.Unmarshal(output, &reply); err != nil {
		return nil, fmt.Errorf("%s printed %q: %w", command.Args, output, err)
	}
	var transcript Transcript
	if specific := reply.Specific; specific != nil {
		if specific.Event != event || specific.Decision == "allow" {
			return nil, fmt.Errorf("%s answered %s with %s", command.Args, event, output)
		}
		transcript = transcript.add(specific.Decision, specific.Reason).add("model", specific.Context).add("command", specific.Input.Command)
	}
	transcript = transcript.add("user", reply.Notice)
	for i := range transcript {
		transcript[i].Hook = strings.Join(command.Args, " ")
	}
	return transcript, nil
}

func (c *Client) watch(name string, process *os.Process) (over func() (killed bool)) {
	if c.Watch == nil {
		return func() bool { return false }
	}
	return c.Watch(name, process)
}

func (t Transcript) add(kind, text string) Transcript {
	if text == "" {
		return t
	}
	return append(t, Line{Kind: kind, Text: text})
}

func (c *Client) dir() string { return filepath.Join(c.Project, c.Cwd) }

// Prompt submits a prompt.
func (c *Client) Prompt(text string) (Transcript, error) {
	c.promptID = rand.Text()
	c.continued = false
	return c.Fire("UserPromptSubmit", Fields{"prompt": text})
}

// Stop ends the agent's turn with a message. A "model" line continues the turn.
func (c *Client) Stop(message string) (Transcript, error) {
	transcript, err := c.Fire("Stop", Fields{"last_assistant_message": message, "stop_hook_active": c.continued,
		"background_tasks": append([]Fields{}, c.Jobs...)})
	c.continued = transcript.Has("model")
	return transcript, err
}
