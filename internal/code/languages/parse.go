package languages

import (
	"bytes"
	"path/filepath"

	"chainguard/internal/check"
	"chainguard/internal/code"
)

// parsed holds the models of the file being checked: as it is, and as it was.
type parsed struct {
	path     string
	contents [][]byte
	files    []*code.File
}

// Parse returns the model of content as the pass's file, whose language must be
// known. Several checks read it, and it is parsed once.
func Parse(pass *check.Pass, content []byte) (*code.File, error) {
	memo := check.Shared(pass.Workspace, (*parsed)(nil), func() *parsed { return &parsed{} })
	if memo.path != pass.Path {
		*memo = parsed{path: pass.Path}
	}
	for i, known := range memo.contents {
		if bytes.Equal(known, content) {
			return memo.files[i], nil
		}
	}
	file, err := For(pass.Path).Parse(pass.Context, filepath.Join(pass.Root, filepath.FromSlash(pass.Path)), content)
	if err == nil {
		memo.contents = append([][]byte{content}, memo.contents[:min(1, len(memo.contents))]...)
		memo.files = append([]*code.File{file}, memo.files[:min(1, len(memo.files))]...)
	}
	return file, err
}
