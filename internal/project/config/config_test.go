package config

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// apply lists a syntax error among the problems.
func apply(c *Config, layer Layer) []string {
	problems, err := c.Apply(layer)
	if err != nil {
		return []string{err.Error()}
	}
	return problems
}

func TestProblemsNameKeyAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nprotekt: [a]":                    "f:2: protekt: unknown key; did you mean protect?",
		"scope:\n  outside: block":          `f:2: scope.outside: "block" is not one of deny, ask, warn`,
		"gate: {max_continuations: 9}":      "f:1: gate.max_continuations: 9 is not between 0 and 5",
		"gate: {max_continuations: 1.5}":    "f:1: gate.max_continuations: expected a whole number",
		"scope: deny":                       "f:1: scope: expected lines",
		"- a":                               "f:1: top level: expected lines",
		"protect: ['[a']":                   `f:1: protect: "[a" is not a valid glob`,
		"trust: {paths: ['**']}":            "f:1: trust: only your own",
		"observe_only: no\nobserve_only: n": "f:2: observe_only: given twice",
		"scope:\n\toutside: deny":           "f: line 2: ",
	} {
		c := Default()
		if problems := apply(&c, Layer{Name: "f", Text: []byte(text)}); len(problems) != 1 || !strings.HasPrefix(problems[0], want) {
			t.Errorf("%q gives %q, want %q", text, problems, want)
		}
		if !reflect.DeepEqual(c, Default()) {
			t.Errorf("%q changed the config", text)
		}
	}
}

func TestOneBadValueRemovesNoOtherProtection(t *testing.T) {
	c := Default()
	problems := apply(&c, Layer{Name: "f", Text: []byte("protect: [deploy, caf\ufffd]\nscope: {required: true}\ntools: {toolsets: [tsak]}\n")})
	if !slices.Contains(c.Protect, "deploy") || !c.Scope.Required || len(problems) != 2 ||
		!strings.HasPrefix(problems[0], "f:1: protect: ") || !strings.Contains(problems[0], "not valid UTF-8") ||
		!strings.HasPrefix(problems[1], "f:3: tools.toolsets") {
		t.Errorf("got %+v with %q", c, problems)
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	const page = "docs/reference/configuration.md"
	manual, err := os.ReadFile("../../../" + page)
	if err != nil {
		t.Fatal(err)
	}
	eachKey(reflect.TypeFor[Config](), "", func(key string, _ reflect.StructField) {
		if !strings.Contains(string(manual), "| `"+key+"` |") {
			t.Errorf("%s has no row for %s", page, key)
		}
	})
}

func eachKey(section reflect.Type, prefix string, visit func(key string, field reflect.StructField)) {
	for field := range section.Fields() {
		if key := prefix + field.Tag.Get("yaml"); field.Type.Kind() == reflect.Struct {
			eachKey(field.Type, key+".", visit)
		} else {
			visit(key, field)
		}
	}
}
