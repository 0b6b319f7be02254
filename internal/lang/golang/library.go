package golang

import (
	"cmp"
	_ "embed"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/toolchain"
	"chainguard/internal/project"
	"chainguard/internal/project/workspace"
)

//go:generate go run ../code/toolchain/gentable stdlib.table go run ./describe

//go:embed stdlib.table
var stdlibTable string

// A library is the standard library, read from the user's GOROOT or, without one, from the embedded table.
type library struct {
	sources string // GOROOT/src, or "" if Go is not installed
	version string // as in "go1.22.3"
	table   *code.Def
}

type libraryKey struct{}

func (r *rules) library() *library {
	return workspace.Shared(r.Workspace, libraryKey{}, func() *library {
		l := &library{table: code.FromTable("", stdlibTable, false).Root}
		root := os.Getenv("GOROOT")
		if root == "" {
			if program := toolchain.Find(r.Project, "go", "env", "GOROOT"); program != nil {
				root = program.Version
			}
		}
		if info, err := os.Stat(filepath.Join(root, "src", "fmt")); err == nil && info.IsDir() && filepath.IsAbs(root) {
			text, _ := textfile.Read(filepath.Join(root, "VERSION"), 1<<10)
			line, _, _ := strings.Cut(string(text), "\n")
			l.sources = filepath.Join(root, "src")
			l.version = strings.TrimSpace(line)
		}
		return l
	})
}

func (r *rules) standardPackage(importPath string) *goPackage {
	l := r.library()
	if l.sources != "" {
		return r.packageIn(filepath.Join(l.sources, filepath.FromSlash(path.Clean(importPath))))
	}
	scope := cmp.Or(l.table.Lookup(importPath)...)
	if scope == nil {
		return nil
	}
	pkg := &goPackage{def: &code.Def{Kind: code.Namespace, Name: likelyName(importPath)}, scopes: []*code.Def{scope}}
	r.packages[pkg.def] = pkg
	return pkg
}

func (r *rules) isStandard(pkg *goPackage) bool {
	sources := r.library().sources
	return pkg.dir == "" || project.IsWithin(sources, pkg.dir)
}

// isToolchainOlder reports whether go.mod asks for a newer release, which the go command would fetch.
func (r *rules) isToolchainOlder() bool {
	build := r.build()
	return build != nil && version.Compare(version.Lang(r.library().version), version.Lang("go"+build.Modules[0].Go)) < 0
}
