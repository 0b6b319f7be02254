package code

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code/tree"
)

// An Extractor turns one language's files into the model.
type Extractor struct {
	Name       string
	Extensions []string // in lower case, with the dot
	FoldCase   bool     // names ignore case

	// Prepare, if set, rewrites syntax that the grammar is too old for. It must
	// keep every line where it is.
	Prepare func(source string) string

	// Extract walks the tree and tells the builder what it finds.
	Extract func(b *Builder, root tree.Node)

	// Source is the extractor's own code, so that changing it discards old outlines.
	Source *embed.FS
}

//go:embed model.go expr.go table.go builder.go
var modelSource embed.FS

// Handles reports whether the file is in this language.
func (x *Extractor) Handles(path string) bool {
	return slices.Contains(x.Extensions, strings.ToLower(filepath.Ext(path)))
}

// Parse builds the model of a file as it was saved. Syntax errors make it
// Broken; the error is for a deadline.
func (x *Extractor) Parse(ctx context.Context, path string, content []byte) (*File, error) {
	source := string(textfile.Decode(content))
	if x.Prepare != nil {
		source = x.Prepare(source)
	}
	root, err := tree.Parse(ctx, path, source)
	if err != nil {
		return nil, err
	}
	file := &File{Path: path, Syntax: root, Broken: root.HasError(), foldCase: x.FoldCase}
	file.Root = &Def{Kind: Module, File: file, Line: 1, EndLine: root.EndLine()}
	builder := &Builder{File: file, Scope: file.Root}
	x.Extract(builder, root)
	builder.finish()
	return file, nil
}

// Version changes whenever the outline of a file might.
func (x *Extractor) Version() string {
	hash := sha256.New()
	for _, source := range []*embed.FS{&modelSource, x.Source} {
		// Reading embedded files cannot fail.
		names, _ := fs.Glob(source, "*")
		for _, name := range names {
			content, _ := source.ReadFile(name)
			hash.Write(content)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}
