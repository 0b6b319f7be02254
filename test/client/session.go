package client

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const (
	serverName = "plugin:chainguard:core"
	serverRule = "mcp__plugin_chainguard_core" // the permission rule, and the prefix of its tools
)

// A Session is one running client. It may edit, run commands and call the plugin's
// tools without asking, so a permission question is nearly always a hook's.
// A hook that fails or times out fails the test.
type Session struct {
	ID string // the client's id for the session; /clear changes it

	t       testing.TB
	model   *model
	cmd     *exec.Cmd
	stop    context.CancelFunc
	stdin   io.WriteCloser
	stdout  *bufio.Reader
	stderr  bytes.Buffer
	closed  bool
	answers []Answer
	shown   []string
	asked   []Question
}

// An Answer is the user's reply to a Question.
type Answer struct {
	Yes  bool
	Form Input // the fields filled in, for an elicitation
}

// The usual answers.
var (
	Yes = Answer{Yes: true}
	No  = Answer{}
)

// Start starts a session with a user who answers questions. Flags such as
// "--continue" or "--resume", ID go to the client. It ends with the test.
func (b *Sandbox) Start(flags ...string) *Session {
	b.t.Helper()
	return b.StartHeadless(append([]string{"--permission-prompt-tool", "stdio"}, flags...)...)
}

// StartHeadless starts a session with nobody to ask for permission.
func (b *Sandbox) StartHeadless(flags ...string) *Session {
	b.t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	s := &Session{t: b.t, model: b.model, stop: stop}
	s.cmd = b.command(ctx, "claude", append([]string{
		"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--include-hook-events",
		"--allowedTools", b.Allowed, "--permission-mode", "acceptEdits",
	}, flags...)...)
	s.cmd.Stderr = &s.stderr
	stdout, err := s.cmd.StdoutPipe()
	must(b.t, err)
	s.stdout = bufio.NewReader(stdout)
	s.stdin, err = s.cmd.StdinPipe()
	must(b.t, err)
	must(b.t, s.cmd.Start())
	b.t.Cleanup(s.Close)

	server := s.awaitServer(func(server gjson.Result) bool { return server.Get("status").Str != "pending" })
	_, err = os.Stat(filepath.Join(b.Plugin, "build", "chainguard"))
	if built := err == nil; built && server.Get("status").Str != "connected" {
		b.t.Fatalf("the plugin's server did not connect: %s", server.Raw)
	}
	return s
}

// ReloadPlugins loads what was installed since the start, as /plugin install does.
func (s *Session) ReloadPlugins() {
	s.t.Helper()
	defer time.AfterFunc(maxWait, s.stop).Stop()
	s.send(Input{"type": "control_request", "request_id": "reload", "request": Input{"subtype": "reload_plugins"}})
	if reply := s.until(func(m gjson.Result) bool { return m.Get("type").Str == "control_response" }); reply.Get("response.subtype").Str != "success" {
		s.t.Fatalf("reloading the plugins: %s", reply.Raw)
	}
}

// AwaitTools returns when the client knows tools of the plugin's server.
func (s *Session) AwaitTools() {
	s.t.Helper()
	s.awaitServer(func(server gjson.Result) bool { return server.Get("tools.#").Int() > 0 })
}

// awaitServer returns the server's status once it has settled. Left alone, the
// client would wait two seconds and then go on without the tools.
func (s *Session) awaitServer(settled func(server gjson.Result) bool) gjson.Result {
	s.t.Helper()
	defer time.AfterFunc(maxWait, s.stop).Stop()
	for {
		s.send(Input{"type": "control_request", "request_id": "status", "request": Input{"subtype": "mcp_status"}})
		reply := s.until(func(m gjson.Result) bool { return m.Get("type").Str == "control_response" })
		server := reply.Get(`response.response.mcpServers.#(name=="` + serverName + `")`)
		if settled(server) {
			return server
		}
		time.Sleep(25 * time.Millisecond)
	}
}

// Answer lines up the replies to the next prompt's questions. Further questions get No.
func (s *Session) Answer(answers ...Answer) *Session {
	s.answers = append(s.answers, answers...)
	return s
}

// Prompt types a prompt or a slash command, lets the model play the steps, and
// returns when the client is idle, with its sub-agents finished. Steps or answers
// left over fail the test. Sessions of one sandbox must take turns.
func (s *Session) Prompt(text string, steps ...Step) *Turn {
	s.t.Helper()
	defer time.AfterFunc(maxWait, s.stop).Stop()
	turn := &Turn{Lane: &Lane{t: s.t, name: fmt.Sprintf("the turn %q", text), steps: steps}}
	s.model.play(turn)
	s.send(Input{"type": "user", "message": Input{"role": "user", "content": text}})
	result := s.until(func(m gjson.Result) bool { return m.Get("type").Str == "result" })
	s.until(func(m gjson.Result) bool {
		return m.Get("subtype").Str == "session_state_changed" && m.Get("state").Str == "idle"
	})
	s.model.play(nil)

	if result.Get("is_error").Bool() {
		s.t.Errorf("%s failed: %s", turn.name, result.Raw)
	}
	for _, lane := range append([]*Lane{turn.Lane}, turn.Agents...) {
		if len(lane.requests) < len(lane.steps) {
			s.t.Errorf("%s played %d of %d steps:\n%s", lane.name, len(lane.requests), len(lane.steps), lane.log())
		}
	}
	if len(s.answers) > 0 {
		s.t.Errorf("%s asked %d questions fewer than expected:\n%s", turn.name, len(s.answers), turn.log())
	}
	turn.Shown = Text{s.t, "what the user was shown in " + turn.name, strings.Join(s.shown, "\n")}
	turn.Questions = s.asked
	s.shown, s.asked, s.answers = nil, nil, nil
	return turn
}

// Close ends the session as the user would, and leaves no process behind.
func (s *Session) Close() {
	s.t.Helper()
	if err := s.end(); err != nil {
		s.t.Errorf("the client ended badly: %v\n%s", err, &s.stderr)
	}
}

func (s *Session) end() error {
	if s.closed {
		return nil
	}
	s.closed = true
	defer s.stop()
	defer time.AfterFunc(maxWait, s.stop).Stop()
	s.stdin.Close()
	_, _ = io.Copy(io.Discard, s.stdout) // Wait reports what matters
	err := s.cmd.Wait()
	_ = killGroup(s.cmd) // fails if the group is gone, as it should be
	return err
}

func (s *Session) send(message Input) {
	// If the client has died, the next read says so, with its last words.
	_, _ = io.WriteString(s.stdin, encode(message)+"\n")
}

// until handles the client's messages up to the first wanted one.
func (s *Session) until(wanted func(gjson.Result) bool) gjson.Result {
	s.t.Helper()
	for {
		line, err := s.stdout.ReadString('\n')
		if err != nil {
			err = s.end()
			s.t.Fatalf("the client stopped early or ran out of time: %v\n%s", err, &s.stderr)
		}
		message := gjson.Parse(line)
		s.handle(message)
		if wanted(message) {
			return message
		}
	}
}

func (s *Session) handle(m gjson.Result) {
	s.t.Helper()
	if m.Get("type").Str == "control_request" {
		s.answer(m.Get("request_id").Str, m.Get("request"))
		return
	}
	switch m.Get("subtype").Str {
	case "init", "success":
		s.ID = m.Get("session_id").Str
	case "informational":
		s.shown = append(s.shown, m.Get("content").Str)
	case "hook_response":
		if m.Get("outcome").Str != "success" {
			s.t.Errorf("a hook failed: %s", m.Raw)
		}
		// The terminal shows this one too, but the stream does not repeat it as a notice.
		if notice := gjson.Get(m.Get("stdout").Str, "systemMessage"); notice.Exists() && m.Get("hook_event").Str == "SessionStart" {
			s.shown = append(s.shown, notice.Str)
		}
	}
}

func (s *Session) answer(id string, question gjson.Result) {
	answer := No
	if len(s.answers) > 0 {
		answer, s.answers = s.answers[0], s.answers[1:]
	}
	elicited := question.Get("subtype").Str == "elicitation"
	var reply Input
	switch {
	case elicited && answer.Yes:
		reply = Input{"action": "accept", "content": Input{}}
		if answer.Form != nil {
			reply["content"] = answer.Form
		}
	case elicited:
		reply = Input{"action": "decline"}
	case answer.Yes:
		reply = Input{"behavior": "allow"}
	default:
		reply = Input{"behavior": "deny", "message": "The user said no."}
	}
	text := question.Get("decision_reason").Str
	if elicited {
		text = question.Get("message").Str
	}
	s.asked = append(s.asked, Question{question.Get("tool_name").Str, Text{s.t, "the question to the user", text}})
	s.send(Input{"type": "control_response", "response": Input{"subtype": "success", "request_id": id, "response": reply}})
}
