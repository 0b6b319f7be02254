package shell

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/testenv/property"
)

func sampleFiles(t *testing.T) string {
	return testenv.Tree(t, map[string]string{
		"a.txt": "b\na\n", "b.txt": "a\n", ".hidden.txt": "a\n", "main.go": "package  main\n", "src/c.txt": "a\n", "src/deep/d.txt": "a\n", "home/rc": "a\n", "tmp/keep": "",
	})
}

func scratch(t *testing.T) string {
	root := sampleFiles(t)
	t.Setenv("HOME", filepath.Join(root, "home"))
	t.Setenv("USERPROFILE", filepath.Join(root, "home"))
	t.Setenv("TMPDIR", filepath.Join(root, "tmp"))
	return root
}

func bash(t *testing.T, root, command string) bool {
	cmd := exec.Command(testenv.Need(t, "bash"), "-c", command)
	cmd.Dir = root
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "TMPDIR=" + os.Getenv("TMPDIR"), "GIT_CONFIG_NOSYSTEM=1"}
	_, err := cmd.CombinedOutput() // also waits for background jobs
	return err == nil
}

func snapshot(t *testing.T, root string) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			if entry.Name() == ".git" || entry.Name() == ".config" { // gofmt counts its runs there
				return fs.SkipDir
			}
			return err
		}
		content, _ := os.ReadFile(path)
		files[path] = entry.Type().String() + string(content)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// describe spells a script's writes: "-" before a removal, "/" after a tree, and a last "?" if it may write more.
func describe(script Script, root string) string {
	var words []string
	for _, write := range script.Writes() {
		word := filepath.ToSlash(strings.TrimPrefix(write.Path, root+string(filepath.Separator)))
		if write.Remove {
			word = "-" + word
		}
		if write.Tree {
			word += "/"
		}
		words = append(words, word)
	}
	if slices.ContainsFunc(script.Steps, func(step Step) bool { return step.Effect == Unknown }) {
		words = append(words, "?")
	}
	return strings.Join(words, " ")
}

// confirm runs the command. Each write must happen and, unless a step is Unknown, nothing else may.
func confirm(t *testing.T, root, command string, script Script) {
	missed, unlisted := compare(t, root, command, script)
	if len(missed)+len(unlisted) > 0 {
		t.Errorf("Bash did not change %q, and also changed %q", missed, unlisted)
	}
}

func compare(t *testing.T, root, command string, script Script) (missed, unlisted []string) {
	before := snapshot(t, root)
	bash(t, root, command)
	return disagreements(script, root, before, snapshot(t, root))
}

func disagreements(script Script, root string, before, after map[string]string) (missed, unlisted []string) {
	var changed []string
	for _, files := range []map[string]string{before, after} {
		for path := range files {
			if before[path] != after[path] {
				changed = append(changed, path)
			}
		}
	}
	covers := func(write Write, path string) bool {
		return path == write.Path || (write.Tree && strings.HasPrefix(path, write.Path+string(filepath.Separator)))
	}
	for _, write := range script.Writes() {
		if !slices.ContainsFunc(changed, func(path string) bool { return covers(write, path) }) {
			missed = append(missed, write.Path)
		}
	}
	for _, path := range changed {
		listed := slices.ContainsFunc(script.Writes(), func(write Write) bool { return covers(write, path) })
		if !listed && !strings.HasSuffix(describe(script, root), "?") {
			unlisted = append(unlisted, path)
		}
	}
	return missed, unlisted
}

// eachCase reads lines of "command → writes", where ⏎ is a line break.
func eachCase(t *testing.T, file string, run func(t *testing.T, command, want string)) {
	data, err := os.ReadFile(filepath.Join("testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(data), "\n") {
		if command, want, _ := strings.Cut(strings.TrimSpace(line), " →"); command != "" && command[0] != '#' {
			t.Run(strconv.Itoa(i+1), func(t *testing.T) {
				t.Log(command)
				run(t, strings.ReplaceAll(command, "⏎", "\n"), strings.TrimSpace(want))
			})
		}
	}
}

func TestWritesAgreeWithBash(t *testing.T) {
	testenv.Slow(t, "compares many cases with a real tool")
	eachCase(t, "run.txt", func(t *testing.T, command, want string) {
		root := scratch(t)
		if strings.Contains(command, "git ") {
			testenv.Need(t, "git")
			if !bash(t, root, "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first && echo more >>b.txt") {
				t.Fatal("cannot make a repository")
			}
		}
		script := Parse(command, root)
		if got := describe(script, root); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if runtime.GOOS == "linux" { // the cases use GNU options
			confirm(t, root, command, script)
		}
	})
}

// A write on a branch that is not taken is still listed, so only the other direction is checked.
func TestNoWriteGoesUnlisted(t *testing.T) {
	testenv.Need(t, "bash")
	commands := []string{
		"cd src", "cd deep", "cd -", "pushd src", "popd", "f=n", "f=m", "f='n m'", "unset f", "true", "false", "break", "set -e",
		"touch x$f", `echo >"y$f"`, "touch z", "mkdir d", "cd d", "cp a.txt d", "rm -rf d", "mv a.txt d", "rm *.txt",
	}
	property.Check(t, func(r *rapid.T) {
		root := scratch(t)
		command := drawScript(r, commands, 2) + "; " + drawScript(r, commands, 2)
		script := Parse(command, root)
		if _, unlisted := compare(t, root, command, script); len(unlisted) > 0 && !racy(command) {
			r.Fatalf("%s changed %q besides %s", command, unlisted, describe(script, root))
		}
	})
}

// racy spots steps that run side by side, whose order nobody knows.
func racy(command string) bool {
	return strings.Contains(command, " | ") || strings.Contains(command, " & ")
}

func TestParentOfALinkIsPhysical(t *testing.T) {
	root := scratch(t)
	if err := os.Symlink(filepath.Join("src", "deep"), filepath.Join(root, "link")); err != nil {
		t.Skip(err)
	}
	const command = "touch link/../n; cd link; touch ../m; cd ..; touch o"
	script := Parse(command, root)
	if got, want := describe(script, root), "src/n src/m o"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	confirm(t, root, command, script)
}

func TestVerdictsThatAreNotRun(t *testing.T) {
	root := scratch(t)
	eachCase(t, "parse.txt", func(t *testing.T, command, want string) {
		if got := describe(Parse(command, root), root); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
