package runner

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/project/languages"
	"chainguard/internal/project/languages/languagestest"
	"chainguard/internal/project/shell"
)

func TestEveryRunnerFillsItsSlots(t *testing.T) {
	for _, r := range runners() {
		for slot, filled := range map[string]bool{
			"name":          r.name != "" && !strings.Contains(r.name, ", "),
			"language":      r.language != nil,
			"commands":      len(r.commands) > 0,
			"detect":        r.detect != nil,
			"configFiles":   r.configFiles != "",
			"valueOptions":  r.valueOptions != "",
			"filterOptions": r.filterOptions != "",
			"noRunOptions":  r.noRunOptions != "",
			"parse":         r.parse != nil,
			"startErrors":   len(r.startErrors) > 0,
		} {
			if !filled {
				t.Errorf("the runner %q has no %s: fill it, or set a list to none", r.name, slot)
			}
		}
		if r.perPackage && len(r.failureSamples) == 0 {
			t.Errorf("%s prints a summary for each package, so it needs failureSamples", r.name)
		}
		for _, command := range r.commands {
			// Build tools and interpreters run tests only with one of these arguments.
			if !slices.ContainsFunc([]string{"", "test", "spec", "a_test.rb", "build -t test"}, func(args string) bool {
				got, _ := runnerFor(shell.Step{Args: strings.Fields(command + " " + args)})
				return got == r
			}) {
				t.Errorf("%q does not start %s", command, r.name)
			}
		}
	}
}

// notCaptured are the runners whose samples, under testdata/written, were written from their source or documentation.
var notCaptured = []string{"pest", "cypress"}

func TestEveryRunnerHasCapturedOutput(t *testing.T) {
	for _, r := range runners() {
		folder := "captured"
		if slices.Contains(notCaptured, r.name) {
			folder = "written"
		}
		for _, kind := range []string{"pass", "fail", "zero", "skipped", "filtered"} {
			paths, _ := filepath.Glob("testdata/" + folder + "/*/" + kind + ".txt")
			if !slices.ContainsFunc(paths, func(path string) bool {
				runs := projectRuns(t.TempDir(), load(t, filepath.Base(filepath.Dir(path))+"/"+kind).command)
				return len(runs) == 1 && runs[0].runnerName() == r.name
			}) {
				t.Errorf("%s has no %s.txt in a folder under testdata/%s", r.name, kind, folder)
			}
		}
	}
}

func TestEveryLanguageHasARunner(t *testing.T) {
	languagestest.CheckSlot(t, languages.TestRunner, "TestRunner", "add one to runners", func(l *languages.Language) bool {
		return slices.ContainsFunc(runners(), func(r *runner) bool { return r.language == l.Toolchain() })
	})
}
