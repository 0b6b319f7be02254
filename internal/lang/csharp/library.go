package csharp

import (
	"cmp"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/csharp/assembly"
)

//go:generate go run ./gentables

// embeddedVersion is the version of .NET that the tables were made from.
const embeddedVersion = 10

var (
	//go:embed tables/core1.table
	coreTable1 string
	//go:embed tables/core2.table
	coreTable2 string
	//go:embed tables/core3.table
	coreTable3 string
	//go:embed tables/web.table
	webTable string
)

// A library is all the compiled code that a project can reference.
type library struct {
	embedded   []*code.Def    // the roots of tables
	assemblies *assemblyIndex // the user's installed reference packs and packages
}

func (l *library) embed(tables ...string) {
	for _, table := range tables {
		l.embedded = append(l.embedded, code.FromTable("", table, false).Root)
	}
}

func (l *library) embeddedPieces(namespace string) (pieces []*code.Def) {
	for _, root := range l.embedded {
		pieces = append(pieces, root.Lookup(cmp.Or(namespace, assembly.Global))...)
	}
	return pieces
}

func (l *library) has(namespace string) bool {
	_, indexed := l.assemblies.Namespaces[namespace]
	return indexed || l.embeddedPieces(namespace) != nil
}

// pieces returns a namespace's definition from each table that has one.
func (l *library) pieces(namespace string) []*code.Def {
	return append(l.embeddedPieces(namespace), l.assemblies.pieces(cmp.Or(namespace, assembly.Global))...)
}

// isCompiled reports whether def is from a library and not from source.
func isCompiled(def *code.Def) bool { return def.File != nil && def.File.Path == "" }

// referencePack returns the folder of an installed reference pack's assemblies for a version of .NET, or
// "". An SDK includes the packs for its own version, and restore downloads the others.
func referencePack(name string, version int) string {
	home, _ := os.UserHomeDir()
	roots := []string{os.Getenv("DOTNET_ROOT"), filepath.Join(home, ".dotnet")}
	if program, err := exec.LookPath("dotnet"); err == nil {
		program, _ = filepath.EvalSymlinks(program)
		roots = append(roots, filepath.Dir(program))
	}
	packages := cmp.Or(os.Getenv("NUGET_PACKAGES"), filepath.Join(home, ".nuget", "packages"))
	folders := []string{filepath.Join(packages, strings.ToLower(name))}
	for _, root := range roots {
		folders = append(folders, filepath.Join(root, "packs", name))
	}
	for _, folder := range folders {
		releases, _ := os.ReadDir(folder)
		for i := len(releases) - 1; i >= 0 && filepath.IsAbs(folder); i-- {
			pack := filepath.Join(folder, releases[i].Name(), "ref", "net"+strconv.Itoa(version)+".0")
			if _, err := os.Stat(pack); err == nil {
				return pack
			}
		}
	}
	return ""
}
