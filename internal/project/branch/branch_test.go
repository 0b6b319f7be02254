package branch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/project"
)

// checkout runs a script in a repository with one commit on main, and returns the project in its folder dir.
func checkout(t *testing.T, script, dir string) *project.Project {
	t.Helper()
	testenv.Need(t, "git")
	t.Setenv("CHAINGUARD_HOME", t.TempDir())
	root := testenv.Tree(t, map[string]string{"r/a": "a\n", "r/b": "b\n", "r/long": "1\n2\n3\n4\n5\n"})
	command := exec.Command("sh", "-ec", "save() { git add -A; git commit -qm \"$1\"; }; git init -q -b main; save one; "+script)
	command.Dir = filepath.Join(root, "r")
	command.Env = append(os.Environ(), testenv.GitEnvironment()...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	p, err := project.FindReadOnly(filepath.Join(root, dir))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const diverged = "git checkout -qb work; echo x >> a; save mine; git checkout -q main; echo y >> b; save theirs; git checkout -q work; "

func TestAChangeIsWhatCameAfterTheMergeBase(t *testing.T) {
	for name, c := range map[string]struct{ script, ref, want string }{
		"main has moved on":       {diverged, "main", "a"},
		"three dots":              {diverged, "main...HEAD", "a"},
		"two dots":                {diverged, "main..work", "a"},
		"main was merged in":      {diverged + "git merge -q --no-edit main", "main", "a"},
		"uncommitted and new":     {diverged + "rm long; echo n > new", "main", "a long new"},
		"undone but uncommitted":  {diverged + "echo n > new; save more; rm new; echo a > a", "main", ""},
		"only touched":            {"touch -t 203001010000 a", "HEAD", ""},
		"before the first commit": {"rm -rf .git; git init -q; git add a", "HEAD", "a b long"},
	} {
		t.Run(name, func(t *testing.T) {
			p := checkout(t, c.script, "r")
			index := filepath.Join(p.Tree.GitDir, "index")
			before, _ := os.ReadFile(index)
			change, err := Since(t.Context(), p.Tree, c.ref)
			if err != nil || strings.Join(change.Paths, " ") != c.want {
				t.Fatalf("got %+v, %v; want %q", change, err, c.want)
			}
			if after, _ := os.ReadFile(index); string(after) != string(before) {
				t.Error("the index was rewritten")
			}
		})
	}
}

func TestAMovedFileKeepsItsPast(t *testing.T) {
	p := checkout(t, diverged+"git mv long moved; echo 6 >> moved; save move", "r")
	change, err := Since(t.Context(), p.Tree, "main")
	if err != nil {
		t.Fatal(err)
	}
	if content, _ := change.Earlier("moved"); string(content) != "1\n2\n3\n4\n5\n" {
		t.Errorf("earlier content %q", content)
	}
	if subjects, _ := change.Subjects(t.Context()); strings.Join(subjects, ",") != "mine,move" {
		t.Errorf("subjects %q", subjects)
	}
}

func TestAMissingBaseSaysWhatToFetch(t *testing.T) {
	const shallow = diverged + `git clone -q --depth 1 "file://$PWD" ../c; cd ../c; `
	for name, c := range map[string]struct{ script, dir, ref, want string }{
		"one branch":     {shallow, "c", "origin/main", "git fetch --unshallow origin main:refs/remotes/origin/main"},
		"no merge base":  {shallow + "git fetch -q --depth 1 origin main:main", "c", "main", "too shallow"},
		"no parent":      {shallow, "c", "HEAD~1", "`git fetch --unshallow`"},
		"only on origin": {diverged + "git clone -q . ../c", "c", "main", "did you mean origin/main?"},
		"another branch": {diverged, "r", "work...main", "check out main first"},
		"unrelated":      {"git checkout -q --orphan other; save two", "r", "main", "no commit in common"},
		"an option":      {"", "r", "--all", "not a commit"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := Since(t.Context(), checkout(t, c.script, c.dir).Tree, c.ref); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestAChangeIsJudgedByTheBasesConfig(t *testing.T) {
	p := checkout(t, `mkdir .chainguard; f=.chainguard/config.yaml
		printf 'protect: [a, b]\nchecks: {ignore: [old]}\n' > $f; save config; git checkout -qb work
		printf 'protect: [a]\nchecks: {ignore: [old], syntax: false, symbols: STRICT}\n' > $f; save loosen`, "r")
	change, err := Since(t.Context(), p.Tree, "main")
	if err == nil {
		err = change.UseBaseConfig(t.Context(), p)
	}
	if err != nil {
		t.Fatal(err)
	}
	if checks := p.Config.Checks; !checks.Syntax || len(checks.Ignore) != 1 {
		t.Errorf("settings %+v", checks)
	}
	var keys []string
	for _, loosened := range change.LoosenedSettings(p) {
		keys = append(keys, loosened.Key)
	}
	if got := strings.Join(keys, " "); got != "protect checks.syntax" {
		t.Errorf("loosened %q", got)
	}
}
