package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/textfile"
)

// A probe is an event that a working hook must answer. Silence proves nothing, since a hook exits 0 even if it crashes.
type probe struct {
	hook, event string
	fields      map[string]any

	// answer is a gjson path in the reply, and want a part of its value.
	answer, want string
}

// scratchConfig has the settings under which every probe gets an answer.
const scratchConfig = "protect: [guarded.txt]\ninstill: {threshold: 1, phrases: [doctor calling]}\nrules: {builtin_contexts: [git]}\n"

func probes(project string) []probe {
	const decision, context = "hookSpecificOutput.permissionDecision", "hookSpecificOutput.additionalContext"
	call := func(tool string, input map[string]string) map[string]any {
		return map[string]any{"tool_name": tool, "tool_use_id": "doctor", "tool_input": input}
	}
	return []probe{
		{"enforcer", "PreToolUse", call("Write", map[string]string{"file_path": filepath.Join(project, "guarded.txt"), "content": ""}),
			decision, "ask"},
		{"scope-reminder", "UserPromptSubmit", map[string]any{"prompt": "/chainguard:scope src -- doctor calling"}, context, "doctor calling"},
		{"memory-inject", "PreToolUse", call("Bash", map[string]string{"command": "git commit"}), context, "git"},
		{"instill-trigger", "UserPromptSubmit", map[string]any{"prompt": "doctor calling"}, "systemMessage", "/instill"},
	}
}

// probeHooks starts each hook as the client would, with a home and a project that are thrown away.
func (e *exam) probeHooks() {
	b := e.bundle
	if b == nil || len(b.missing()) > 0 {
		e.report(Note, "answers", "No hook was started, because the plugin's programs are missing.", "")
		return
	}
	table := readDocument(filepath.Join(b.root, "hooks", "hooks.json"))
	if table.err != nil {
		e.report(Fault, "answers", table.err.Error()+".", b.remedy())
		return
	}
	scratch, err := os.MkdirTemp("", "chainguard-doctor-")
	if err == nil {
		defer os.RemoveAll(scratch)
		err = e.prepareScratch(scratch)
	}
	if err != nil {
		e.report(Warning, "answers", fmt.Sprintf("No hook was started, because there is no temporary folder: %v.", err),
			"Set TMPDIR to a folder that can be written.")
		return
	}
	var working []string
	for _, p := range probes(filepath.Join(scratch, "project")) {
		if err := e.send(p, hookEntries(table), scratch); err != nil {
			e.report(Fault, "answers", fmt.Sprintf("%s fails at %s: %v.", p.hook, p.event, err), b.remedy())
		} else {
			working = append(working, p.hook)
		}
	}
	if len(working) > 0 {
		e.ok("answers", "Answered a trial event: %s.", strings.Join(working, ", "))
	}
}

func (e *exam) prepareScratch(scratch string) error {
	err := errors.Join(os.Mkdir(filepath.Join(scratch, "project"), 0o700),
		textfile.Write(filepath.Join(scratch, "home", "config.yaml"), []byte(scratchConfig), 0o600))
	if err == nil && e.bundle.place != e.bundle.root {
		// The launcher looks for the programs in the home, and would set them up again.
		err = os.Symlink(filepath.Dir(e.bundle.place), filepath.Join(scratch, "home", "programs"))
	}
	return err
}

func (e *exam) send(p probe, entries []hookEntry, scratch string) error {
	index := slices.IndexFunc(entries, func(entry hookEntry) bool { return entry.event == p.event && ourHookIn(entry) == p.hook })
	if index < 0 {
		return errors.New("hooks/hooks.json does not start it")
	}
	project := filepath.Join(scratch, "project")
	p.fields["hook_event_name"], p.fields["session_id"], p.fields["cwd"] = p.event, p.hook, project
	event, err := json.Marshal(p.fields)
	if err != nil {
		return err
	}
	var line []string
	for _, word := range append([]string{entries[index].command}, entries[index].args...) {
		line = append(line, strings.ReplaceAll(word, "${CLAUDE_PLUGIN_ROOT}", e.bundle.root))
	}
	reply, err := run(e.ctx, filepath.Clean(line[0]), line[1:], func(command *exec.Cmd) {
		command.Dir = project
		command.Stdin = strings.NewReader(string(event))
		command.Env = append(os.Environ(), "CHAINGUARD=", "INSTINCTS_PATH=", "CONTEXTS_PATH=",
			"CHAINGUARD_HOME="+filepath.Join(scratch, "home"),
			"CLAUDE_PROJECT_DIR="+project, "CLAUDE_PLUGIN_ROOT="+e.bundle.root)
	})
	switch notice := gjson.Get(reply, "systemMessage").Str; {
	case err != nil:
		return err
	case gjson.Valid(reply) && strings.Contains(gjson.Get(reply, p.answer).Str, p.want):
		return nil
	case notice != "":
		return fmt.Errorf("it says %q", notice)
	}
	return errors.New("it starts, but does not answer as it should")
}

// ourHookIn names the hook that an entry starts, through the launcher or directly, or is "".
func ourHookIn(entry hookEntry) string {
	pattern := regexp.MustCompile(`(?:hooks/launch["']? |build/)(` + strings.Join(programs()[1:], "|") + `)(?:\.exe)?(?:$|["' ])`)
	if parts := pattern.FindStringSubmatch(commandLine(entry.command, entry.args)); parts != nil {
		return parts[1]
	}
	return ""
}
