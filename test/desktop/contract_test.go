//go:build unix

package desktop

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestThePromisedToolsAndParametersAreOffered(t *testing.T) {
	t.Parallel()
	c := newMachine(t, nil).connect(handWritten(), false)
	promised := strings.Split(strings.TrimSpace(string(must(os.ReadFile("testdata/promised.txt")))), "\n")[1:]
	if offered := len(c.hello.Get("tools").Array()); offered != len(promised) {
		t.Errorf("%d tools are offered, and %d promised", offered, len(promised))
	}
	for _, line := range promised {
		fields := append(strings.Fields(line), "working_dir")
		schema := c.tool(fields[0]).Get("inputSchema")
		required := 0
		for _, field := range fields[1:] {
			name, needed := strings.CutSuffix(field, "*")
			if !schema.Get("properties."+name).Exists() || needed != schema.Get(`required.#(=="`+name+`")`).Exists() {
				t.Errorf("%s does not take %s: %s", fields[0], field, schema)
			} else if needed {
				required++
			}
		}
		if len(schema.Get("required").Array()) != required {
			t.Errorf("%s requires more than was promised: %s", fields[0], schema)
		}
	}
}

// least returns arguments of the right types for all that a tool requires.
func least(tool gjson.Result) arguments {
	given := arguments{}
	for _, name := range tool.Get("inputSchema.required").Array() {
		property := tool.Get("inputSchema.properties." + name.Str)
		given[name.Str] = map[string]any{"string": "x", "number": 0, "array": []string{"x"}}[property.Get("type").Str]
		if allowed := property.Get("enum.0"); allowed.Exists() {
			given[name.Str] = allowed.Str
		}
	}
	return given
}

func TestEveryToolSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nil)
	c := m.connect(handWritten(), false)
	tools := c.hello.Get("tools").Array()
	for _, tool := range tools {
		name := tool.Get("name").Str
		if strings.HasPrefix(name, "chainguard_") && !slices.Contains([]string{"chainguard_projects", "chainguard_list_exports"}, name) {
			c.expect(name, least(tool), `^error: no project is known.*working_dir`)
		} else if answer := c.call(name, least(tool)); strings.Contains(answer, "no project") || strings.Contains(answer, "no-project") {
			t.Errorf("%s needs no project, but says %s", name, answer)
		}
	}
	c.expect("status", arguments{"working_dir": m.project}, `^ok: `)
	for _, tool := range tools {
		name := tool.Get("name").Str
		c.expect(name, arguments{"ctx": "🔗", "tint": "red"}, `^error: unknown parameter "tint"`)
		for missing := range least(tool) {
			given := least(tool)
			delete(given, missing)
			c.expect(name, given, `^error: `+missing+` is required`)
		}
		for parameter, schema := range tool.Get("inputSchema.properties").Map() {
			if !schema.Get("type").Exists() || parameter == "ctx" {
				continue // takes anything
			}
			given := least(tool)
			if given[parameter] = (arguments{"a": 1}); schema.Get("type").Str == "object" {
				given[parameter] = true
			}
			c.expect(name, given, `^error: `+parameter+` must be an? \w+`)
		}
	}
}

func TestRulesWorkWithNoProject(t *testing.T) {
	t.Parallel()
	useRules(newMachine(t, nil).connect(handWritten(), true))
}
