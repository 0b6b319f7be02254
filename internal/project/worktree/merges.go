package worktree

import (
	"context"
	"slices"
	"strings"
)

// Conflicted reports whether a file has an unresolved conflict of the merge or rebase that is under way.
// It runs git only during one.
func (t Tree) Conflicted(ctx context.Context, path string) bool {
	if !merging(t.GitDir) {
		return false
	}
	output, _ := git(ctx, t.Root, "ls-files", "--unmerged", "--", ":(literal)"+path)
	return output != ""
}

// FastForwarded reports whether the latest merge only moved HEAD to a commit that existed before.
func (t Tree) FastForwarded(ctx context.Context) bool {
	action, _ := git(ctx, t.Root, "log", "--walk-reflogs", "--no-show-signature", "-n", "1", "--format=%gs", "HEAD", "--")
	return !merging(t.GitDir) && strings.Contains(strings.ToLower(action), ": fast-forward")
}

// Includes reports whether t has what another worktree has committed of some files: its commit, or the same content.
func (t Tree) Includes(ctx context.Context, other Tree, paths []string) bool {
	differs := func(path string) bool {
		ours, _ := t.Read(path)
		theirs, _ := other.Read(path)
		return ours != theirs
	}
	if !slices.ContainsFunc(paths, differs) {
		return true
	}
	commit, _ := git(ctx, other.Root, "rev-parse", "HEAD")
	return slices.ContainsFunc([]string{"HEAD", "MERGE_HEAD"}, func(ours string) bool {
		_, err := git(ctx, t.Root, "merge-base", "--is-ancestor", strings.TrimSpace(commit), ours)
		return err == nil
	})
}

// FillVersions gives differences the versions that [Tree.Compare] leaves Unknown for what git brought in.
func (t Tree) FillVersions(ctx context.Context, before *Snapshot, differences []Difference) error {
	found := map[string]*Difference{}
	var baselines []blob
	for i := range differences {
		d := &differences[i]
		d.After, _ = t.Read(d.Path)
		if folder, _ := t.submoduleOf(d.Path); d.WasClean && folder == "" {
			d.Before = Absent
			found[d.Path] = d
			baselines = append(baselines, blob{before.head, d.Path})
		}
	}
	return t.resolveBaselines(ctx, baselines, found)
}
