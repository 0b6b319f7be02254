package main

import (
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

func TestARealRunIsSummarized(t *testing.T) {
	const header = "package p\nimport (\"os\"; \"testing\")\nvar _ = os.Exit\n"
	root := testenv.Tree(t, map[string]string{
		"go.mod": "module m\n",
		"good/p_test.go": header + `func TestA(t *testing.T) { t.Log("chatter") }
			func TestB(t *testing.T) { t.Log("chatter"); t.Skip("no php") }
			func TestC(t *testing.T) { t.Run("sub", func(t *testing.T) { t.Skip("no php") }) }`,
		"bad/p_test.go":    header + `func TestD(t *testing.T) { t.Error("got 1, want 2") }`,
		"crash/p_test.go":  header + `func TestE(t *testing.T) { println("last words"); os.Exit(3) }`,
		"broken/p_test.go": header + `func TestF(t *testing.T) { missing() }`,
	})
	for folder, want := range map[string]string{
		"good":   "Skipped 2 tests: no php\n    m/good.TestB\n    m/good.TestC/sub\n\n2 passed, 0 failed, 2 skipped\n",
		"bad":    "got 1, want 2",
		"crash":  "last words",
		"broken": "undefined: missing",
	} {
		var out strings.Builder
		err := run([]string{"go", "test", "-C", root, "-json", "-vet=off", "./" + folder}, &out)
		if got := out.String(); !strings.Contains(got, want) || strings.Contains(got, "chatter") {
			t.Errorf("%s: want %q and no output of passing tests, got:\n%s", folder, want, got)
		}
		wantFailure := folder != "good"
		if (err != nil) != wantFailure || strings.Contains(out.String(), "Failed:\n    m/"+folder) != wantFailure {
			t.Errorf("%s: error %v after:\n%s", folder, err, &out)
		}
	}
}

func TestAScriptsLogIsNotItsSkipReason(t *testing.T) {
	output := []string{"    scenario_test.go:243: php is not on the PATH\n", "    testscript.go:584: > need php\n", "--- SKIP: T (0.00s)\n"}
	if got := skipReason(output); got != "php is not on the PATH" {
		t.Errorf("got %q", got)
	}
}
