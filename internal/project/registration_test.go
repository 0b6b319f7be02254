package project

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/testenv"
)

func TestAProjectWithNewIDsIsKnownByWhenItWasCloned(t *testing.T) {
	earlier := fingerprint{Path: "/a/shop", Device: "1", Git: platform.FileID{Inode: 1, Born: 1}, Cloned: 5_000_000_123}
	for name, c := range map[string]struct {
		path, device string
		cloned       int64
		want         bool
	}{
		"mounted again":          {"/a/shop", "2", earlier.Cloned, true},
		"restored from a tar":    {"/a/shop", "1", 5_000_000_000, true},
		"moved to another disk":  {"/b/shop", "2", earlier.Cloned, true},
		"copied":                 {"/a/copy", "1", earlier.Cloned, false},
		"cloned to the old path": {"/a/shop", "1", 5_000_000_999, false},
	} {
		now := fingerprint{Path: c.path, Device: c.device, Git: platform.FileID{Inode: 2, Born: 2}, Cloned: c.cloned}
		if now.is(earlier) || now.continues(earlier) != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}

func TestAPlainFolderKeepsItsStateThroughARenameAndGitInit(t *testing.T) {
	p := emptyProject(t)
	if p.registration.Owner.Folder.Born == 0 {
		t.Skip("this file system records no time of creation")
	}
	testenv.Write(t, p.Tree.StateDir, "state.db", "")
	renamed := filepath.Join(filepath.Dir(p.Tree.Root), "renamed")
	if os.Rename(p.Tree.Root, renamed) != nil || os.Mkdir(p.Tree.Root, 0o755) != nil {
		t.Fatal("cannot rename the project")
	}
	if stranger, err := Find(p.Tree.Root); err != nil || stranger.Tree.StateDir == p.Tree.StateDir {
		t.Errorf("a new folder at the old path has the state: %v", err)
	}
	for range 2 {
		if moved, err := Find(renamed); err != nil || moved.Tree.StateDir != p.Tree.StateDir || !moved.WasAt(p.Tree.Root) {
			t.Errorf("the state is lost: %v", err)
		}
		testenv.Write(t, renamed, ".git/HEAD", "")
	}
}

func TestRegistrationIsReadAsItWasSaved(t *testing.T) {
	saved := registration{
		Owner: fingerprint{
			Path: `C:\Users\Zoë\<a & "b">`, Device: "2049", Cloned: -1,
			Folder: platform.FileID{Inode: math.MaxUint64, Born: math.MaxInt64}, Git: platform.FileID{Inode: 1<<53 + 1, Born: 1798590316606006315},
		},
		State:     "shop-f2adb7569074",
		Worktrees: map[string]string{"": "/a", "7-8": "/b.c/😀"},
		Former:    []string{"/old", "/older"},
		Moves:     []Move{{From: "/old", To: "/a"}},
		file:      filepath.Join(t.TempDir(), "shop.json"),
	}
	// The decoder names each field, so a new one must be added to it and here.
	for _, value := range []reflect.Value{reflect.ValueOf(saved), reflect.ValueOf(saved.Owner)} {
		for field, content := range value.Fields() {
			if content.IsZero() {
				t.Errorf("the test does not set %s", field.Name)
			}
		}
	}
	if err := saved.save(); err != nil {
		t.Fatal(err)
	}
	if read, found := readRegistration(saved.file); !found || !reflect.DeepEqual(read, saved) {
		t.Errorf("read %+v (found: %v), want %+v", read, found, saved)
	}
}
