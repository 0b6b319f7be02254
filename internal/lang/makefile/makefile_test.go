package makefile

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

const sample = "include vars.mk\n# a comment\ntest: build # another\n\t@$(GO) test \\\n./...\nifdef CI\n\t-lint\nendif\nbuild: ; $(GO) build\n"

func TestRules(t *testing.T) {
	want := []Rule{
		{"test", " build ", 3, []Line{{"@$(GO) test  ./...", 4}, {"-lint", 7}}},
		{"build", " ", 9, []Line{{" $(GO) build", 9}}},
	}
	for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
		if got := Rules(text, false); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v", got)
		}
	}
	if got := Rules("test:\n  pytest -o a:b\n", true); !reflect.DeepEqual(got, []Rule{{"test", "", 1, []Line{{" pytest -o a:b", 2}}}}) {
		t.Errorf("a justfile: got %+v", got)
	}
}

func TestCommands(t *testing.T) {
	m := Load(testenv.Tree(t, map[string]string{"Makefile": "\ufeff" + sample, "vars.mk": "GO := go\nGO ?= other\ninclude Makefile\n"}), "")
	if got, want := m.Commands(m.DefaultGoal), []string{"go build", "go test  ./...", "(lint\n) || true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
