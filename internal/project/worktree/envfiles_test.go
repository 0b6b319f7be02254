package worktree

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
)

func TestEnvSecretsAreFoundAtAnyDepthAndFollowChanges(t *testing.T) {
	tree := Tree{Root: t.TempDir(), StateDir: t.TempDir()}
	for name, value := range map[string]string{
		".env.production": "Root-1111", "a/b/c/.env": "Deep-2222", "deploy/prod.env": "Named-3333", "deploy/.env": "Shop-2024",
		".env.example": "Example-4444", "node_modules/x/.env": "Theirs-5555", "Shop-2024/.env.sample": "Example-6666",
	} {
		testenv.Write(t, tree.Root, name, "DB_PASSWORD="+value+"\n")
	}
	for i := range int(NearRoot) {
		testenv.Write(t, tree.Root, fmt.Sprintf("many/%d/file", i), "")
	}
	want := func(search Search, secrets ...string) {
		t.Helper()
		if got := tree.EnvSecrets(search); !slices.Equal(got, secrets) {
			t.Errorf("search %d found %q, want %q", search, got, secrets)
		}
	}
	hourAgo := time.Now().Add(-time.Hour)
	if err := os.Chtimes(tree.Abs("a/b/c"), hourAgo, hourAgo); err != nil {
		t.Fatal(err)
	}
	want(RootOnly, "Root-1111")
	want(NearRoot, "Deep-2222", "Named-3333", "Root-1111")

	// A hurried search reads the files that it knows, but looks for new ones only near the root.
	testenv.Write(t, tree.Root, "a/b/c/.env", "DB_PASSWORD=Deep-7777\n")
	testenv.Write(t, tree.Root, "a/b/c/.env.local", "DB_PASSWORD=Local-8888\n")
	if err := os.RemoveAll(tree.Abs("deploy")); err != nil {
		t.Fatal(err)
	}
	want(NearRoot, "Deep-7777", "Root-1111")
	want(EveryFolder, "Deep-7777", "Local-8888", "Root-1111")
	want(NearRoot, "Deep-7777", "Local-8888", "Root-1111")

	// A postponed search is made up for by the next hurried one, and only by that.
	if err := os.Chtimes(tree.Abs("a/b/c"), hourAgo, hourAgo); err != nil {
		t.Fatal(err)
	}
	want(EveryFolder, "Deep-7777", "Local-8888", "Root-1111")
	testenv.Write(t, tree.Root, "a/b/c/.env.test", "DB_PASSWORD=Test-9999\n")
	if err := errors.Join(tree.PostponeEnvSearch(), os.Chtimes(tree.postponedPath(), hourAgo, hourAgo)); err != nil {
		t.Fatal(err)
	}
	want(NearRoot, "Deep-7777", "Local-8888", "Root-1111", "Test-9999")
	if _, err := os.Stat(tree.postponedPath()); err == nil {
		t.Error("the search is still due")
	}
}

// BenchmarkEnvSecrets searches a tree of 3,000 folders whose cache is up to date.
func BenchmarkEnvSecrets(b *testing.B) {
	tree := Tree{Root: b.TempDir(), StateDir: b.TempDir()}
	for i := range 3000 {
		if err := os.MkdirAll(tree.Abs(fmt.Sprintf("%d/%d", i/50, i)), 0o755); err != nil {
			b.Fatal(err)
		}
	}
	for name, search := range map[string]Search{"near the root": NearRoot, "every folder": EveryFolder} {
		b.Run(name, func(b *testing.B) {
			tree.EnvSecrets(search)
			for b.Loop() {
				tree.EnvSecrets(search)
			}
		})
	}
}
