package parsers

import (
	"bytes"
	"path/filepath"

	"chainguard/internal/lang/code"
	"chainguard/internal/project/workspace"
)

// parsed holds the models of the file being checked: as it is, and as it was.
type parsed struct {
	path     string
	contents [][]byte
	files    []*code.File
}

// Parse returns the model of content as the file at path, whose language must be
// known. Several checks read it, and it is parsed once.
func Parse(ws *workspace.Workspace, path string, content []byte) (*code.File, error) {
	memo := workspace.Shared(ws, (*parsed)(nil), func() *parsed { return &parsed{} })
	if memo.path != path {
		*memo = parsed{path: path}
	}
	for i, known := range memo.contents {
		if bytes.Equal(known, content) {
			return memo.files[i], nil
		}
	}
	file, err := For(path).Parse(ws.Context, filepath.Join(ws.Root, filepath.FromSlash(path)), content)
	if err == nil {
		memo.contents = append([][]byte{content}, memo.contents[:min(1, len(memo.contents))]...)
		memo.files = append([]*code.File{file}, memo.files[:min(1, len(memo.files))]...)
	}
	return file, err
}
