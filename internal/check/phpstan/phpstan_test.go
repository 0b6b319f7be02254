//go:build unix

package phpstan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/check"
	"chainguard/internal/check/phpstan"
)

func TestFindPrefersTheProjectThenThePathThenComposersHome(t *testing.T) {
	base := testenv.Tree(t, map[string]string{"app/composer.json": "\ufeff" + `{"config": {"bin-dir": "tools"}}`})
	t.Setenv("HOME", filepath.Join(base, "home"))
	t.Setenv("PATH", filepath.Join(base, "path"))
	t.Setenv("COMPOSER_HOME", filepath.Join(base, "composer"))
	t.Setenv("XDG_CONFIG_HOME", "")
	root := filepath.Join(base, "app")
	if program, ok := phpstan.Find(root); ok {
		t.Fatalf("found %s before any was installed", program)
	}
	for _, name := range []string{
		"home/.composer/vendor/bin/phpstan", "home/.config/composer/vendor/bin/phpstan",
		"composer/vendor/bin/phpstan", "path/phpstan.phar", "app/tools/phpstan",
	} {
		testenv.Write(t, base, name, "#!/bin/sh\n")
		want := filepath.Join(base, name)
		if err := os.Chmod(want, 0o700); err != nil {
			t.Fatal(err)
		}
		if got, _ := phpstan.Find(root); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCommand(t *testing.T) {
	const rest = " --error-format=json --no-progress --no-interaction --no-ansi --memory-limit=2G --"
	root := t.TempDir()
	expect := func(program string, level int, want string) {
		t.Helper()
		if got, err := phpstan.Command(root, program, level); err != nil || got != want+rest {
			t.Errorf("got %q, %v; want %q", got, err, want+rest)
		}
	}
	expect(filepath.Join(root, "vendor/bin/phpstan"), 0, "./vendor/bin/phpstan analyse --level=0")
	expect("/my tools/phpstan", 9, "'/my tools/phpstan' analyse --level=9")
	for _, name := range []string{"phpstan.dist.neon", "phpstan.neon.dist", "phpstan.neon"} {
		testenv.Write(t, root, name, "")
		expect("/bin/phpstan", 8, "/bin/phpstan analyse --configuration="+name)
	}
	for _, level := range []int{-1, 10} {
		if _, err := phpstan.Command(root, "/bin/phpstan", level); err == nil {
			t.Errorf("level %d was accepted", level)
		}
	}
}

func newJob(t *testing.T, now map[string]string, files ...check.File) phpstan.Job {
	t.Helper()
	testenv.Need(t, "php")
	program, err := filepath.Abs("testdata/standin.php")
	if err != nil {
		t.Fatal(err)
	}
	return phpstan.Job{Root: testenv.Tree(t, now), Program: program, Level: 8, CacheDir: t.TempDir(), Files: files}
}

func changed(path, before string) check.File {
	return check.File{Path: path, Before: []byte(before), BeforeKnown: true}
}

func TestOnlyNewErrorsAreReturned(t *testing.T) {
	const oddName = "-it's $(new).php"
	now := map[string]string{
		"phpstan.neon": "",
		"src/A.php":    "\nb(); // error: twice\na(); // error: twice\n// error: class@anonymous/FILE:LINE is old\n// error: fresh\n",
		"src/T.php":    "// trait: once\n// error: Ignored error pattern #x# was not matched\n",
		oddName:        "// error: all new\n",
		"unknown.php":  "// error: perhaps old\n",
		"fixed.php":    "// error: hidden before\n",
		"notes.txt":    "// error: not PHP\n",
	}
	job := newJob(t, now,
		changed("src/A.php", "a(); // error: twice\r\n// error: class@anonymous/FILE:LINE is old\r\n// error: gone\r\n"),
		changed("src/T.php", ""), changed("fixed.php", "// parse: Syntax error"), changed("deleted.php", "// error: old"),
		changed("notes.txt", ""), check.File{Path: oddName, BeforeKnown: true}, check.File{Path: "unknown.php"})
	findings, err := phpstan.NewErrors(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range findings {
		got = append(got, fmt.Sprint(f.Position(), " ", f.Message))
		if f.Check != "phpstan" || f.Kind != "method.notFound" || !f.Certain {
			t.Errorf("unexpected fields in %+v", f)
		}
	}
	if want := []string{"src/A.php:2 twice", "src/A.php:5 fresh", "src/T.php:1 once", oddName + ":1 all new"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for name, want := range now {
		if content, _ := os.ReadFile(filepath.Join(job.Root, name)); string(content) != want {
			t.Errorf("%s was changed", name)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(job.CacheDir, "before-*")); len(left) > 0 {
		t.Errorf("copies were left: %v", left)
	}
}

func TestCleanFilesNeedOneRunOfTheApprovedCommand(t *testing.T) {
	job := newJob(t, map[string]string{"a.php": "<?php"}, changed("a.php", "// error: old"))
	if findings, err := phpstan.NewErrors(t.Context(), job); err != nil || len(findings) > 0 {
		t.Fatalf("got %v, %v", findings, err)
	}
	approved, _ := phpstan.Command(job.Root, job.Program, job.Level)
	_, arguments, _ := strings.Cut(approved, " analyse ")
	calls, _ := os.ReadFile(filepath.Join(job.CacheDir, "calls"))
	if want := "analyse " + arguments + " " + filepath.Join(job.Root, "a.php") + "\n"; string(calls) != want {
		t.Errorf("ran %q, want %q", calls, want)
	}
}

func TestErrorsAreUncertainWhenPHPStanCannotSeeTheProject(t *testing.T) {
	job := newJob(t, map[string]string{"a.php": "// error: Class B not found."}, changed("a.php", ""))
	if findings, err := phpstan.NewErrors(t.Context(), job); err != nil || len(findings) != 1 || findings[0].Certain {
		t.Fatalf("got %+v, %v", findings, err)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for printed, want := range map[string]string{
		"Invalid configuration":                                   "Invalid configuration",
		`{"totals":{},"files":{"a":`:                              "no report",
		`{"totals":{},"files":[],"errors":["Internal error: x"]}`: "Internal error: x",
		"[ERROR] No files found to analyse.":                      "",
	} {
		job := newJob(t, map[string]string{"a.php": "// print: " + printed}, changed("a.php", ""))
		if _, err := phpstan.NewErrors(t.Context(), job); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("after %q: got %v, want %q", printed, err, want)
		}
	}
	if _, err := phpstan.NewErrors(t.Context(), newJob(t, nil, changed("../a.php", ""))); err == nil {
		t.Error("a path outside the project was accepted")
	}
}
