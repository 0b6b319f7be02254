package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/event"
	"chainguard/internal/hook"
	"chainguard/internal/hook/claudecode"
	"chainguard/internal/hook/enforcer"
	"chainguard/internal/hook/inject"
	"chainguard/internal/hook/instill"
	"chainguard/internal/hook/reminder"
)

// A hookSet holds the plugin's hooks by the client's name for their event.
type hookSet map[string][]subscription

type subscription struct {
	tools   *regexp.Regexp
	program hook.Program
}

// loadHooks reads hooks.json, so that each event reaches the same programs as in the client.
func loadHooks(plugin string) (hookSet, error) {
	data, err := os.ReadFile(filepath.Join(plugin, "hooks", "hooks.json"))
	if err != nil {
		return nil, fmt.Errorf("%w; run this in Chainguard's checkout, or name it with -plugin", err)
	}
	programs := map[string]hook.Program{}
	for _, program := range []hook.Program{enforcer.Program(), inject.Program(), instill.Program(), reminder.Program()} {
		programs[program.Name] = program
	}
	hooks := hookSet{}
	for eventName, groups := range gjson.GetBytes(data, "hooks").Map() {
		for _, group := range groups.Array() {
			pattern := ""
			if matcher := group.Get("matcher").Str; matcher != "" {
				pattern = "^(" + matcher + ")$"
			}
			tools, err := regexp.Compile(pattern)
			if err != nil {
				return nil, fmt.Errorf("hooks.json: %w", err)
			}
			for _, name := range group.Get("hooks.#.args.0").Array() {
				program, known := programs[name.Str]
				if !known {
					return nil, fmt.Errorf("hooks.json names the program %s, which the replay does not link", name.Str)
				}
				hooks[eventName] = append(hooks[eventName], subscription{tools, program})
			}
		}
	}
	return hooks, nil
}

// answer runs an event's hooks one after the other, and joins their decisions.
func (h hookSet) answer(projectDir string, e event.Event) (joined event.Decision, err error) {
	for _, subscribed := range h[claudecode.EventName(&e)] {
		if !subscribed.tools.MatchString(e.Call.Tool) {
			continue
		}
		decision, err := subscribed.program.Answer(projectDir, &e)
		if err != nil {
			return joined, err
		}
		joined.Deny(decision.Refusal)
		joined.Ask(decision.Question)
		joined.Inform(decision.Context)
		joined.Notify(decision.Notice)
	}
	return joined, nil
}
