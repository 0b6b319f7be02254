package mcp

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/cli/setup"
	"chainguard/internal/project/mode"
	"chainguard/templates"
)

func toolsByName() map[string]tool {
	all := map[string]tool{}
	for _, set := range toolsets() {
		for _, t := range set.tools() {
			all[t.name] = t
		}
	}
	return all
}

// In a template, each name in backticks is `chainguard verify`, a tool or a parameter of the tool before it.
// A quoted word after a parameter is its value.
func TestTemplatesNameOnlyWhatExists(t *testing.T) {
	tools := toolsByName()
	mention := regexp.MustCompile("`([^`]+)`(?: \"([^\"]+)\")?")
	for _, name := range append(mode.Names(), templates.NoHooks) {
		text, _ := templates.Block(name)
		if !strings.Contains(text, "`chainguard_finish`") || len(text) > 900 || strings.ContainsFunc(text, func(r rune) bool { return r > 127 }) {
			t.Errorf("%s must exist, stay short, and be ASCII, which fits into a file of any encoding:\n%s", name, text)
		}
		var parameters map[string][]string
		for _, match := range mention.FindAllStringSubmatch(strings.ReplaceAll(text, "`chainguard verify`", ""), -1) {
			if named, found := tools[match[1]]; found {
				parameters = map[string][]string{"working_dir": nil, "ctx": nil}
				for field := range named.parameters.Fields() {
					parameters[strings.Split(field.Tag.Get("json"), ",")[0]] = strings.Fields(field.Tag.Get("oneof"))
				}
			} else if values, found := parameters[match[1]]; !found || (match[2] != "" && len(values) > 0 && !slices.Contains(values, match[2])) {
				t.Errorf("%s: %s is neither a tool nor a parameter of one", name, match[0])
			}
		}
	}
}

func TestEveryToolIsHarmlessOrAsksForAReason(t *testing.T) {
	asks := map[string]string{
		"it runs a command": "test_config run_tests run_checklist",
		"it reaches a network, or what it stores does": "set_base_url test_endpoint login health_check db_connect db_schema db_table " +
			"store_instinct approve_instinct reject_instinct record_outcome",
		"it deletes or overwrites": "clear_alerts clear_session kanban_init kanban_update kanban_delete checkpoint undo " +
			"memory_init memory_update memory_import db_forget",
		"it turns a check or a reminder down": "symbol_mode config db_disconnect",
		"it copies the memory to a file":      "memory_export",
	}
	undecided := toolsByName()
	for _, name := range setup.HarmlessTools() {
		if named, found := undecided[name]; !found || named.effect == destroys {
			t.Errorf("%s is no tool, or not harmless", name)
		}
		delete(undecided, name)
	}
	for reason, names := range asks {
		for _, name := range strings.Fields(names) {
			if _, found := undecided[name]; !found {
				name = "chainguard_" + name
			}
			if _, found := undecided[name]; !found {
				t.Errorf("%s is no tool, or is allowed although %s", name, reason)
			}
			delete(undecided, name)
		}
	}
	for name := range undecided {
		t.Errorf("decide whether `chainguard init` may allow %s", name)
	}
}
