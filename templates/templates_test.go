package templates

import (
	"reflect"
	"regexp"
	"testing"

	"chainguard/internal/project/config"
)

func TestTheConfigChangesNothingAndItsKeysAreTrue(t *testing.T) {
	switchedOn := regexp.MustCompile(`(?m)^#([a-z]|  )`).ReplaceAllString(Config(""), "$1")
	withoutExamples := regexp.MustCompile(`(?m)^.*# an example.*$`).ReplaceAllString(switchedOn, "")
	examples, content := config.Default(), config.Default()
	examples.Protect, examples.Scope.AlwaysInside = []string{"db/migrations", ".github/workflows"}, []string{"CHANGELOG.md"}
	examples.Tests.Command, examples.Checks.Ignore = "make test", []string{"generated"}
	content.Modes.Default = "content"
	for text, want := range map[string]config.Config{Config(""): config.Default(), withoutExamples: config.Default(), switchedOn: examples, Config("content"): content} {
		got := config.Default()
		if problems, err := got.Apply(config.Layer{Text: []byte(text)}); err != nil || len(problems) > 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%v\n%s\ngives %+v", problems, text, got)
		}
	}
}
