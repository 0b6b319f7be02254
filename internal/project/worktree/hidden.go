package worktree

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
)

// findHidden starts a search for the files that `git status` does not look at, because they are marked skip-worktree
// or assume-unchanged, and returns a function that waits for it. Git is asked again only after its index has changed.
func (t Tree) findHidden(ctx context.Context) (wait func() []string) {
	index, err := os.Stat(filepath.Join(t.GitDir, "index"))
	if err != nil {
		return func() []string { return nil }
	}
	stamp := Stamp(index)
	cache := t.snapshotPath("hidden-" + string(VersionOf([]byte(t.Root))))
	if stored, _ := os.ReadFile(cache); stamp != "" && strings.HasPrefix(string(stored), stamp+"\x00") {
		return func() []string { return records(string(stored))[1:] }
	}
	found := make(chan []string, 1)
	go func() {
		paths, err := t.listHidden(ctx)
		if err == nil && stamp != "" && !t.ReadOnly {
			_ = textfile.Write(cache, []byte(stamp+"\x00"+strings.Join(paths, "\x00")), 0o600) // only a cache
		}
		found <- paths
	}()
	return func() []string { return <-found }
}

func (t Tree) listHidden(ctx context.Context) (paths []string, err error) {
	// A sparse checkout marks all the files that it leaves out.
	sparse := textfile.Exists(filepath.Join(t.GitDir, "info", "sparse-checkout"))
	output, err := git(ctx, t.Root, "ls-files", "-z", "-v")
	for _, record := range records(output) {
		tag, path, _ := strings.Cut(record, " ")
		if tag == "h" || ((tag == "S" || tag == "s") && !sparse) {
			paths = append(paths, path)
		}
	}
	return paths, err
}
