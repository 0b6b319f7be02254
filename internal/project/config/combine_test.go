package config

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestEveryKeySaysWhatAProjectMayChange(t *testing.T) {
	eachKey(reflect.TypeFor[Config](), "", func(key string, field reflect.StructField) {
		rule, ranking, _ := strings.Cut(field.Tag.Get("project"), " ")
		isList := field.Type.Kind() == reflect.Slice
		valid := map[string]bool{mayChange: true, mayAsk: true, mayNot: true, mayAdd: isList, mayNarrow: isList,
			mayRaise: field.Type.Kind() != reflect.String || ranking != "", mayLower: field.Type.Kind() != reflect.String || ranking != ""}
		if !valid[rule] {
			t.Errorf("%s needs a tag that fits its type, such as project:%q or project:%q; combine.go lists them", key, mayChange, mayRaise)
		}
		allowed := strings.Fields(field.Tag.Get("oneof"))
		for word := range strings.FieldsSeq(ranking) {
			if len(allowed) > 0 && !slices.Contains(allowed, word) {
				t.Errorf("%s ranks %q, which is not one of its values", key, word)
			}
		}
	})
}

// layered applies texts as the user's own files.
func layered(t *testing.T, texts ...string) Config {
	t.Helper()
	c := Default()
	for _, text := range texts {
		if problems := apply(&c, Layer{User: true, Text: []byte(text)}); len(problems) > 0 {
			t.Fatalf("%q: %q", text, problems)
		}
	}
	return c
}

func TestAProjectTightensFreelyAndLoosensWithApproval(t *testing.T) {
	for _, c := range []struct{ strict, loose string }{
		{"observe_only: false", "observe_only: true"},
		{"scope.required: true", "scope.required: false"},
		{"scope.outside: deny", "scope.outside: ask"},
		{"scope.outside: ask", "scope.outside: warn"},
		{"scope.always_inside: a", "scope.always_inside: a, b"},
		{"checks.symbols: STRICT", "checks.symbols: ADAPTIVE"},
		{"checks.quiet_after_waivers: 0", "checks.quiet_after_waivers: 9"},
		{"checks.quiet_after_waivers: 9", "checks.quiet_after_waivers: 1"},
		{"gate.max_continuations: 2", "gate.max_continuations: 0"},
		{"memory.inject: false", "memory.inject: true"},
		{"modes.default: programming", "modes.default: generic"},
		{"tools.toolsets: task", "tools.toolsets: task, db"},
		{"tools.toolsets: task", "tools.toolsets: []"},
	} {
		tightened := Combine(layered(t, c.loose), layered(t, c.loose, c.strict))
		if len(tightened.Changes) != 1 || tightened.Changes[0].Loosens || !reflect.DeepEqual(tightened.Strict, layered(t, c.strict)) {
			t.Errorf("%q over %q: %+v", c.strict, c.loose, tightened.Changes)
		}
		loosened := Combine(layered(t, c.strict), layered(t, c.strict, c.loose))
		if len(loosened.Changes) != 1 || !loosened.Changes[0].Loosens ||
			!reflect.DeepEqual(loosened.Strict, layered(t, c.strict)) || !reflect.DeepEqual(loosened.Approved, layered(t, c.loose)) {
			t.Errorf("%q over %q: %+v", c.loose, c.strict, loosened.Changes)
		}
	}
}

func TestAProjectOnlyAddsToProtections(t *testing.T) {
	const user = "protect: a\nmemory: {exclude: private}"
	for project, want := range map[string]string{
		"protect: b\nmemory: {exclude: big}": "protect: a, b\nmemory: {exclude: [private, big]}",
		"protect: []\nmemory: {exclude: []}": user,
	} {
		got := Combine(layered(t, user), layered(t, user, project))
		if !reflect.DeepEqual(got.Strict, layered(t, want)) || !reflect.DeepEqual(got.Approved, got.Strict) {
			t.Errorf("%q gives %+v", project, got)
		}
	}
}
