package replica

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.Command("git", append([]string{"-C", dir}, args...)...)
	command.Env = append(os.Environ(), testenv.GitEnvironment()...)
	output, err := command.CombinedOutput()
	must(t, err)
	return strings.TrimSpace(string(output))
}

func copyOf(t *testing.T, root string) *Copy {
	t.Helper()
	area, err := Open(root)
	must(t, err)
	t.Cleanup(area.Close)
	listing, err := List(t.Context(), root)
	must(t, err)
	tree, err := area.Copy(t.Context(), listing.Entries)
	must(t, err)
	return tree
}

func TestACopyHasWhatTestsNeedAndItsOwnRepository(t *testing.T) {
	wanted := map[string]bool{
		"a.py": true, "vendor/lib.go": true, "untracked.py": true, "gen/_version.py": true, ".env": true,
		"node_modules/x/i.js": false, "env/pyvenv.cfg": false, "target/debug/a": false, "__pycache__/a.pyc": false,
	}
	files := map[string]string{".gitignore": "gen/\n.env\ntarget\n"}
	for name := range wanted {
		files[name] = "x"
	}
	root := project.Resolve(testenv.Tree(t, files))
	git(t, root, "init", "-q")
	git(t, root, "add", "a.py", "vendor")
	git(t, root, "commit", "-qm", "one")
	git(t, root, "tag", "v1")
	tree := copyOf(t, root)
	for name, want := range wanted {
		if textfile.Exists(tree.Root, name) != want {
			t.Errorf("%s: copied is %v", name, !want)
		}
	}
	if got := git(t, tree.Root, "describe", "--tags", "--dirty") + git(t, tree.Root, "remote"); got != "v1" {
		t.Errorf("the copy's tag and remotes are %q", got)
	}
}

func TestNoWriteReachesTheOriginThroughALink(t *testing.T) {
	root := project.Resolve(testenv.Tree(t, map[string]string{"src/a.js": "mine", "b.js": "mine"}))
	if err := os.Symlink(filepath.Join(root, "src"), filepath.Join(root, "absolute")); err != nil {
		t.Skip(err)
	}
	must(t, os.Symlink(filepath.Join("..", filepath.Base(root), "src"), filepath.Join(root, "around")))
	tree := copyOf(t, root)
	testenv.Write(t, tree.Root, "absolute/a.js", "a test's")
	testenv.Write(t, tree.Root, "around/a.js", "a test's")

	// A harness may add links of both kinds.
	must(t, os.Symlink(filepath.Join(root, "src"), filepath.Join(tree.Root, "linked")))
	if tree.Put("linked/a.js", File{Exists: true}) == nil {
		t.Error("Put followed a link out of the copy")
	}
	must(t, os.Link(filepath.Join(root, "b.js"), filepath.Join(tree.Root, "hard.js")))
	must(t, tree.Put("hard.js", File{Exists: true}))
	for _, name := range []string{"src/a.js", "b.js"} {
		if content, _ := os.ReadFile(filepath.Join(root, name)); string(content) != "mine" {
			t.Errorf("%s became %q", name, content)
		}
	}
}

// Python, Cargo and Maven would otherwise keep what they compiled from the version before.
func TestEachVersionOfAFileHasALaterSecond(t *testing.T) {
	root := project.Resolve(testenv.Tree(t, map[string]string{"a.py": "1"}))
	tree := copyOf(t, root)
	last := time.Now().Unix() - 1
	for range 3 {
		must(t, tree.Put("a.py", File{Exists: true, Content: []byte("2")}))
		info, err := os.Stat(filepath.Join(tree.Root, "a.py"))
		must(t, err)
		if info.ModTime().Unix() <= last {
			t.Errorf("the time %d is not after %d", info.ModTime().Unix(), last)
		}
		last = info.ModTime().Unix()
	}
}

func TestCleanRemovesWhatARunBuilt(t *testing.T) {
	tree := copyOf(t, project.Resolve(testenv.Tree(t, map[string]string{"src/a.ts": "1"})))
	tree.MarkClean()
	testenv.Write(t, tree.Root, "dist/a.js", "1")
	testenv.Write(t, tree.Root, "src/a.js", "1")
	tree.Clean()
	if textfile.Exists(tree.Root, "dist") || textfile.Exists(tree.Root, "src/a.js") || !textfile.Exists(tree.Root, "src/a.ts") {
		t.Error("the copy is not as it was")
	}
}

func TestOnlyAbandonedAreasAreSwept(t *testing.T) {
	root := t.TempDir()
	t.Setenv("TMPDIR", t.TempDir())
	open := func() *Area {
		area, err := Open(root)
		must(t, err)
		t.Cleanup(area.Close)
		return area
	}
	busy, killed := open(), open()
	testenv.Write(t, killed.dir, "left", "")
	must(t, killed.lock.Close()) // as the system does when a process dies
	open()
	if !textfile.Exists(busy.dir, lockedName) || textfile.Exists(killed.dir, "left") {
		t.Error("the wrong area was swept")
	}
}
