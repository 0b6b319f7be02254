package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
)

func run(t *testing.T, root, script string) {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = root, append(os.Environ(), testenv.GitEnvironment()...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func TestCompare(t *testing.T) {
	testenv.Need(t, "git")
	const repository = "git init -q -b main; git add -A; git commit -qm one; "
	const submodule = "git init -q -b main lib; cp a .gitignore lib; git -C lib add -A; git -C lib commit -qm one; " +
		"git init -q -b main; git submodule -q add ./lib lib; git submodule -q absorbgitdirs; git add -A; git commit -qm one; "
	for name, c := range map[string]struct{ before, during, want string }{
		"edit":                {repository, "echo x >> a; echo x > 'new é'; rm dir/b", `a dir/b new é`},
		"same size and time":  {repository + "echo 1 > a", "cp -p a ../t; echo 2 > a; touch -r ../t a", "a"},
		"touch":               {repository + "echo x >> a", "touch a dir/b", ""},
		"commit":              {repository + "echo x >> a", "git commit -qam two", ""},
		"edit and commit":     {repository, "echo x >> a; git commit -qam two", "a"},
		"amend":               {repository, "echo x >> a; git commit -q --amend -am two", "a"},
		"first commit":        {"git init -q", "echo x > c; git add -A; git commit -qm one", "c"},
		"soft reset":          {repository + "echo x >> a; git commit -qam two", "git reset -q --soft HEAD~", ""},
		"hard reset":          {repository + "echo x >> a; git commit -qam two", "git reset -q --hard HEAD~", "brought:a"},
		"checkout, then edit": {repository + "git checkout -qb o; echo x >> a; git commit -qam two", "git checkout -q main; echo y >> a", "a"},
		"discarding work":     {repository + "echo x >> a", "git checkout -q -- a", "a"},
		"moved folder":        {repository, "mv dir other", "dir/b other/b"},
		"no longer ignored":   {repository + "echo x > x.out", ": > .gitignore", ".gitignore"},
		"output":              {repository, "echo x > x.out; mkdir __pycache__; echo x > __pycache__/a", ""},
		"converted line ends": {repository + "git config core.autocrlf true; rm a; git checkout -q a", "git add --renormalize .; touch a", ""},
		"submodule":           {submodule, "echo x >> lib/a; echo x > lib/new; echo x > lib/x.out; echo x > z", "lib/a lib/new z"},
		"dirty submodule":     {submodule + "echo x >> lib/a; echo x > lib/new", "echo y >> lib/new", "lib/new"},
		"commit in submodule": {submodule, "echo x >> lib/a; git -C lib commit -qam two", "lib/a"},
		"submodule update":    {submodule + "echo x >> lib/a; git -C lib commit -qam two", "git submodule -q update", "brought:lib/a"},
		"submodule removed":   {submodule, "git submodule -q deinit lib", ""},
		"ignored submodule":   {submodule + "git config -f .gitmodules submodule.lib.ignore dirty", "echo x >> lib/a", ""},
		"outside git":         {"", "echo x >> a; rm dir/b; echo x > x.out; mkdir dist; echo x > dist/c", "a dir/b"},
		"becoming git":        {"", "echo x > c; " + repository, "c"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tree := Tree{Root: testenv.Tree(t, map[string]string{"a": "a\n", "dir/b": "b\n", ".gitignore": "*.out\n"}), StateDir: t.TempDir()}
			if run(t, tree.Root, c.before); isRepository(tree.Root) {
				tree.GitDir = filepath.Join(tree.Root, ".git")
			}
			time.Sleep(40 * time.Millisecond) // past the file system's clock
			original, _ := os.ReadFile(tree.Abs("a"))
			differences := differencesDuring(t, tree, c.during)
			var got []string
			for _, d := range differences {
				got = append(got, map[bool]string{true: "brought:"}[d.Brought]+d.Path)
				if baseline, _ := tree.Copy(d.Before); d.Path == "a" && !d.Brought && name != "checkout, then edit" && string(baseline) != string(original) {
					t.Errorf("the baseline is %q, want %q", baseline, original)
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func differencesDuring(t *testing.T, tree Tree, script string) []Difference {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	before, err := tree.Scan(t.Context())
	check(err)
	id, err := tree.Save(before)
	check(err)
	run(t, tree.Root, script)
	before, err = tree.Load(id)
	check(err)
	after, err := tree.Rescan(t.Context(), before)
	check(err)
	differences, err := tree.Compare(t.Context(), before, after)
	check(err)
	return differences
}
