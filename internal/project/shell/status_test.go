package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/testenv/property"
)

// runners puts the programs t1 and t2 on the PATH. Each notes that it ran, and exits with $T1 or $T2.
func runners(t *testing.T) string {
	root := scratch(t)
	for _, name := range []string{"t1", "t2"} {
		script := fmt.Sprintf("#!/bin/sh\n: >\"$TMPDIR/%s\"\nexit $%s\n", name, strings.ToUpper(name))
		if err := os.WriteFile(filepath.Join(root, name), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", root+string(os.PathListSeparator)+os.Getenv("PATH"))
	return root
}

// contradiction tries every pair of exit statuses in Bash against what Parse claims.
func contradiction(t *testing.T, root, command string) string {
	for _, step := range Parse(command, root).Steps {
		if (!step.ProvenBySuccess && !step.OwnsFailure) || !slices.Contains([]string{"t1", "t2"}, step.Args[0]) {
			continue
		}
		for bits := range 4 {
			status := map[string]int{"t1": bits & 1, "t2": bits >> 1}
			note := filepath.Join(root, "tmp", step.Args[0])
			os.Remove(note)
			ok := bash(t, root, fmt.Sprintf("export T1=%d T2=%d\n%s", status["t1"], status["t2"], command))
			_, err := os.Stat(note)
			if claimed := (ok && step.ProvenBySuccess) || (!ok && step.OwnsFailure); claimed && (err != nil || ok != (status[step.Args[0]] == 0)) {
				return fmt.Sprintf("%s: with %v success is %v, against %+v", command, status, ok, step)
			}
		}
	}
	return ""
}

func TestExitStatus(t *testing.T) {
	root := runners(t)
	eachCase(t, "status.txt", func(t *testing.T, command, want string) {
		var got []string
		for _, step := range Parse(command, root).Steps {
			if len(step.Args) > 0 && step.Args[0] == "t1" && step.ProvenBySuccess {
				got = append(got, "proven")
			}
			if len(step.Args) > 0 && step.Args[0] == "t1" && step.OwnsFailure {
				got = append(got, "owns")
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if problem := contradiction(t, root, command); problem != "" {
			t.Error(problem)
		}
	})
}

func drawScript(t *rapid.T, commands []string, depth int) string {
	if depth == 0 || rapid.IntRange(0, 4).Draw(t, "leaf") == 4 {
		return rapid.SampledFrom(commands).Draw(t, "command")
	}
	form := rapid.SampledFrom([]string{
		"@ && @", "@ || @", "@; @", "@ | @", "{ @; }", "( @ )", "{ ! { @; }; }", "{ { @; } & }", "if @; then @; fi", "if @; then @; else @; fi",
		"for i in 1; do @; done", "case a in a) @;; esac", "x=$( @ )", "{ f#() { @; }; f#; }", "while @; do @; break; done",
	}).Draw(t, "form")
	form = strings.ReplaceAll(form, "#", strconv.Itoa(depth)) // no function calls itself
	for strings.Contains(form, "@") {
		form = strings.Replace(form, "@", drawScript(t, commands, depth-1), 1)
	}
	return form
}

func TestStatusClaimsHoldInBash(t *testing.T) {
	testenv.Need(t, "bash")
	root := runners(t)
	commands := []string{"t1", "t2", "t1", "t2", "true", "false", "exit", "exit 0", "exit 1", "rc=$?", "exit $rc", "set -e", "set +e", "set -o pipefail"}
	property.Check(t, func(r *rapid.T) {
		options := rapid.SampledFrom([]string{"", "set -e; ", "set -eo pipefail; "}).Draw(r, "options")
		if problem := contradiction(t, root, options+drawScript(r, commands, 3)); problem != "" {
			r.Fatal(problem)
		}
	})
}

func TestStepFields(t *testing.T) {
	root := scratch(t)
	src := filepath.Join(root, "src")
	got := Parse(`export A=1; cd src && B='x y' timeout 9 go test "$P" 2>&1 | tail >/dev/null &`, root).Steps
	want := []Step{
		{Args: []string{"cd", "src"}, Env: []string{"A=1"}, Dir: root, Effect: ReadOnly, Background: true},
		{Args: []string{"go", "test", `"$P"`}, Dynamic: true, Env: []string{"A=1", "B=x y"}, Dir: src, Background: true, Piped: true,
			TimeLimit: 9 * time.Second},
		{Args: []string{"tail"}, Env: []string{"A=1"}, Dir: src, Effect: ReadOnly, Background: true, Redirected: true,
			OutputFile: resolve(src, "/dev/null")},
	}
	want[1].follows, want[2].follows = only(0), only(0)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestOversizedScriptsAreUnknown(t *testing.T) {
	for name, command := range map[string]string{
		"long":      "echo " + strings.Repeat("a", maxSource),
		"steps":     strings.Repeat("ls;", 1000),
		"subshells": strings.Repeat("( ", 200_000) + "ls" + strings.Repeat(" )", 200_000),
		"chain":     strings.Repeat("ls&&", 100_000) + "ls",
		"sum":       "echo $((" + strings.Repeat("1+", 400_000) + "1)); x",
		"braces":    "touch " + strings.Repeat("{a,b}", 30),
		"range":     "touch {1..999999999}",
		"doubling":  "a=aaaaaaaa;" + strings.Repeat("a=$a$a;", 200) + "touch $a",
		"eval":      `a='eval "$a"'; eval "$a"`,
		"loops":     strings.Repeat("for i in 1 2 3 4; do ", 20) + "a=1" + strings.Repeat("; done", 20),
	} {
		t.Run(name, func(t *testing.T) {
			if script := Parse(command, t.TempDir()); script.ReadOnly() || len(script.Writes()) > 0 {
				t.Errorf("got %d steps with writes %v", len(script.Steps), script.Writes())
			}
		})
	}
}

// FuzzParse goes round Parse's recovery, so that a panic shows.
func FuzzParse(f *testing.F) {
	for _, file := range []string{"run.txt", "parse.txt", "status.txt"} {
		data, err := os.ReadFile(filepath.Join("testdata", file))
		if err != nil {
			f.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			command, _, _ := strings.Cut(line, " →")
			f.Add(command)
		}
	}
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, command string) {
		for _, step := range follow(command, root).Steps {
			for _, write := range step.Writes {
				if step.Effect == ReadOnly || !filepath.IsAbs(write.Path) || write.Path != filepath.Clean(write.Path) {
					t.Errorf("inconsistent step %+v", step)
				}
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	root := b.TempDir()
	for b.Loop() {
		Parse(`cd . && grep -rn "needle" src | sort | head -20; git status --short`, root)
	}
}
