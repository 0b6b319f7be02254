package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// A session sends events to the hooks in the client's order and shapes. After the
// first failure, which stays in err, it does nothing.
type session struct {
	lab      *lab
	id       string
	project  string
	prompts  int
	calls    int
	revision int
	written  string   // the file that was changed last
	env      []string // beside the lab's
	err      error

	// observe, if set, runs a hook in the session's place.
	observe func(hook, event string, cmd *exec.Cmd) (string, error)
}

func (s *session) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *session) expect(ok bool, format string, args ...any) {
	if !ok {
		s.fail(fmt.Errorf(format, args...))
	}
}

func mentions(said gjson.Result, text string) bool { return strings.Contains(said.Raw, text) }

// listeners returns the executables that hooks.json runs for an event.
func (s *session) listeners(event, tool string) []string {
	wiring, err := os.ReadFile(filepath.Join(s.lab.checkout, "hooks", "hooks.json"))
	s.fail(err)
	var hooks []string
	for _, group := range gjson.GetBytes(wiring, "hooks."+event).Array() {
		if matcher := group.Get("matcher").Str; matcher != "" && tool != "" {
			matches, err := regexp.MatchString("^(?:"+matcher+")$", tool)
			if s.fail(err); !matches {
				continue
			}
		}
		for _, name := range group.Get("hooks.#.args.0").Array() {
			hooks = append(hooks, name.Str)
		}
	}
	return hooks
}

// send gives an event to each of its hooks in turn, and returns their answers as an array.
func (s *session) send(event string, fields object) gjson.Result {
	fields["hook_event_name"] = event
	fields["session_id"] = s.id
	fields["cwd"] = s.project
	fields["transcript_path"] = filepath.Join(s.lab.scratch, s.id+".jsonl")
	if event != "SessionStart" {
		fields["prompt_id"] = fmt.Sprintf("00000000-0000-4000-9000-%012d", s.prompts)
		fields["permission_mode"] = "acceptEdits"
	}
	var payload bytes.Buffer
	encoder := json.NewEncoder(&payload)
	encoder.SetEscapeHTML(false) // as the client writes it
	s.fail(encoder.Encode(fields))
	tool, _ := fields["tool_name"].(string)

	var answers []string
	for _, hook := range s.listeners(event, tool) {
		if s.err != nil {
			break
		}
		cmd := s.lab.command(s.project, filepath.Join(s.lab.checkout, "hooks", "launch"), hook)
		cmd.Env = append(cmd.Env, s.env...)
		cmd.Stdin = bytes.NewReader(payload.Bytes())
		var answer string
		var err error
		if s.observe != nil {
			answer, err = s.observe(hook, event, cmd)
		} else {
			answer, _, err = timed(cmd)
		}
		if s.fail(err); answer != "" {
			answers = append(answers, answer)
		}
	}
	return gjson.Parse("[" + strings.Join(answers, ",") + "]")
}

func (s *session) start(source string) gjson.Result {
	return s.send("SessionStart", object{"source": source})
}

func (s *session) prompt(text string) {
	s.prompts++
	s.send("UserPromptSubmit", object{"prompt": text})
}

func (s *session) stop() gjson.Result {
	return s.send("Stop", object{
		"stop_hook_active": false, "last_assistant_message": "The discount now applies to the whole order.",
		"background_tasks": []any{}, "session_crons": []any{},
	})
}

// call plays one tool call: do stands for the tool, and returns its response.
// If a hook objects, the tool does not run and call returns false.
func (s *session) call(tool string, input object, do func() object) bool {
	s.calls++
	fields := object{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprintf("toolu_%s_%d", s.id[24:], s.calls)}
	if mentions(s.send("PreToolUse", fields), `"permissionDecision"`) {
		return false
	}
	fields["tool_response"], fields["duration_ms"] = do(), 5
	s.send("PostToolUse", fields)
	return true
}

func (s *session) edit(file, old, replacement string) {
	path := filepath.Join(s.project, file)
	content, err := os.ReadFile(path)
	s.fail(err)
	original := string(content)
	before, after, found := strings.Cut(original, old)
	s.expect(found, "%s does not hold %q", file, old)
	line := strings.Count(before, "\n") + 1

	input := object{"file_path": path, "old_string": old, "new_string": replacement, "replace_all": false}
	ran := s.call("Edit", input, func() object {
		s.write(file, before+replacement+after)
		return object{
			"filePath": path, "oldString": old, "newString": replacement, "originalFile": original,
			"userModified": false, "replaceAll": false,
			"structuredPatch": []object{{
				"oldStart": line, "oldLines": 1, "newStart": line, "newLines": 1,
				"lines": []string{"-" + old, "+" + replacement},
			}},
		}
	})
	s.expect(ran, "an edit of %s was refused", file)
}

// bash plays a command, with effect in its place.
func (s *session) bash(command string, effect func()) bool {
	return s.call("Bash", object{"command": command}, func() object {
		effect()
		return object{"stdout": "ok", "stderr": "", "interrupted": false, "isImage": false, "noOutputExpected": false}
	})
}

func (s *session) write(file, content string) {
	s.written = file
	s.fail(writeFile(filepath.Join(s.project, file), content))
}

func (s *session) status() gjson.Result {
	cli := filepath.Join(s.lab.checkout, "bin", "chainguard")
	out, _, err := timed(s.lab.command(s.project, cli, "status", "--json", "--session", s.id))
	s.fail(err)
	return gjson.Parse(out)
}
