package project

import (
	"path/filepath"
	"testing"

	"chainguard/internal/base/testenv"
)

func TestTrueCaseIsTheDisks(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"Src/Cart.go": ""})
	if got, want := caseOnDisk(filepath.Join(root, "SRC", "cart.GO")), filepath.Join(root, "Src", "Cart.go"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDotfilesRepositoryIsNotEveryProject(t *testing.T) {
	home := testenv.Tree(t, map[string]string{".git/HEAD": "", "shop/src/a": "", "shop/" + ConfigPath: "", "app/.git/HEAD": "", "app/src/a": ""})
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("CHAINGUARD_HOME", t.TempDir())
	for start, root := range map[string]string{"shop/src": "shop", "app/src": "app", ".": "."} {
		p, err := Around(filepath.Join(home, start))
		if err != nil || p.Tree.Root != filepath.Join(home, root) || p.Scannable() == (root == ".") {
			t.Errorf("from %s: %+v, %v", start, p, err)
		}
	}
}
