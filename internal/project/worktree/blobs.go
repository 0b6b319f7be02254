package worktree

import "context"

// Ask runs a git command that changes nothing in the tree's root, and returns its output.
func (t Tree) Ask(ctx context.Context, args ...string) (string, error) {
	return git(ctx, t.Root, args...)
}

// ContentIn returns the content of files in a commit. A missing file has no entry, and one that is too large has nil.
func (t Tree) ContentIn(ctx context.Context, commit string, paths ...string) (map[string][]byte, error) {
	blobs := make([]blob, len(paths))
	for i, path := range paths {
		blobs[i] = blob{commit, path}
	}
	contents := map[string][]byte{}
	err := readBlobs(ctx, t.Root, blobs, func(b blob, content []byte) { contents[b.path] = content })
	return contents, err
}
