package code

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"path/filepath"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/component"
	"chainguard/internal/project/languages"

	sitter "github.com/smacker/go-tree-sitter"
)

// An Extractor turns one language's files into the model.
type Extractor struct {
	// Language is the row in the table of languages.
	Language *languages.Language

	// Grammar returns the tree-sitter grammar for a file in this language.
	Grammar func(path string) *sitter.Language

	// FoldCase says that names ignore case.
	FoldCase bool

	// Prepare, if set, rewrites syntax that the grammar is too old for. It must
	// keep every line where it is.
	Prepare func(source string) string

	// Skeleton, if set, drops what no outline needs, such as the bodies of functions, which
	// makes outlines several times cheaper. It must keep every line where it is.
	Skeleton func(source string) string

	// Foresee guesses from the text alone all that Extract could announce, and may guess more. With an empty topic, it
	// adds names that the file can define or use without containing them. The index parses only files that have a name.
	Foresee func(text string, announce func(topic, name string))

	// Extract walks the tree and tells the builder what it finds.
	Extract func(b *Builder, root tree.Node)

	// Source is the extractor's own code, so that changing it discards old outlines.
	Source *embed.FS
}

//go:embed model.go expr.go table.go builder.go
var modelSource embed.FS

// Handles reports whether the file is in this language.
func (x *Extractor) Handles(path string) bool { return x.Language.Owns(filepath.Base(path)) }

// Tree returns the syntax tree of source, after Prepare. Of a component it is the tree of its scripts.
func (x *Extractor) Tree(ctx context.Context, path, source string) (tree.Node, error) {
	dialect := path
	if component.Is(path) {
		source, dialect = component.Code(source)
	}
	if x.Prepare != nil {
		source = x.Prepare(source)
	}
	return tree.Parse(ctx, x.Grammar(dialect), path, source)
}

// Parse builds the model of a file as it was saved. Syntax errors make it
// Broken; the error is for a deadline.
func (x *Extractor) Parse(ctx context.Context, path string, content []byte) (*File, error) {
	root, err := x.Tree(ctx, path, string(textfile.Decode(content)))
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

// Outline returns the table of a file's outline.
func (x *Extractor) Outline(ctx context.Context, path string, content []byte) (string, error) {
	if x.Skeleton != nil {
		content = []byte(x.Skeleton(string(textfile.Decode(content))))
	}
	file, err := x.Parse(ctx, path, content)
	if err != nil {
		return "", err
	}
	return file.Table(), nil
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
