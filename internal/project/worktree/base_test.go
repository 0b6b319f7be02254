package worktree

import (
	"fmt"
	"maps"
	"os"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
)

func TestALargeSnapshotSurvivesSavingAndPruning(t *testing.T) {
	files := map[string]string{}
	for i := range 2 * maxUnsharedFiles {
		files[fmt.Sprintf("data/%d.csv", i)] = fmt.Sprint(i)
	}
	tree := Tree{Root: testenv.Tree(t, files), StateDir: t.TempDir()}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	_, err := tree.Scan(t.Context())
	must(err)
	must(os.Remove(tree.Abs("data/1.csv")))
	testenv.Write(t, tree.Root, "data/2.csv", "other")
	testenv.Write(t, tree.Root, "data/new.csv", "new")
	scanned, err := tree.Scan(t.Context())
	must(err)
	id, err := tree.Save(scanned)
	must(err)

	tree.Prune(time.Now().Add(time.Hour), []string{id}, nil)
	loaded, err := tree.Load(id)
	must(err)
	if !maps.EqualFunc(loaded.files, scanned.files, func(a, b entry) bool { return a.version == b.version }) {
		t.Errorf("loaded %d files that differ from the %d saved", len(loaded.files), len(scanned.files))
	}
}
