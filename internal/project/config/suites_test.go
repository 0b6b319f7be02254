package config

import (
	"reflect"
	"strings"
	"testing"
)

func TestSuitesAreReadAndBadOnesNamed(t *testing.T) {
	var c Config
	problems, err := c.Apply(Layer{Name: "config.yaml", Text: []byte(`tests:
  suites:
    - {path: ./api/, command: go test ./..., covers: proto/**}
    - command: ./check
    - {path: web, comand: npm test}
    - {path: ../other, command: npm test}
`)})
	want := []Suite{{Path: "api", Command: "go test ./...", Covers: []string{"proto/**"}}, {Path: ".", Command: "./check"}}
	if err != nil || !reflect.DeepEqual(c.Tests.Suites, want) {
		t.Errorf("got %+v, %v", c.Tests.Suites, err)
	}
	for _, problem := range []string{":5: tests.suites.comand: unknown key", ":5: tests.suites: this suite has no", ":6: tests.suites.path"} {
		if !strings.Contains(strings.Join(problems, "\n"), problem) {
			t.Errorf("%q is not among %q", problem, problems)
		}
	}
}
