package rust

import (
	"cmp"
	_ "embed"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/code/toolchain"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/workspace"
)

//go:generate go run ../code/toolchain/gentable stdlib.table go run ./describe

//go:embed stdlib.table
var stdlibTable string

const maxPageSize = 16 << 20

// A library is std, with core and alloc merged in. Names are looked up in the embedded table. The
// user's toolchain is consulted only before a name is reported as missing.
type library struct {
	project *index.Project
	std     *code.Def // its Value holds the version of Rust that the table describes
	version func() string
	sysroot func() string
}

type libraryKey struct{}

func libraryFor(project *index.Project) *library {
	return workspace.Shared(project.Workspace, libraryKey{}, func() *library {
		ask := func(args ...string) func() string {
			return sync.OnceValue(func() string {
				if program := toolchain.Find(project, "rustc", args...); program != nil {
					return program.Version
				}
				return ""
			})
		}
		return &library{
			project: project, std: code.FromTable("", stdlibTable, false).Root.Lookup("std")[0],
			version: ask("--version"), sysroot: ask("--print", "sysroot"),
		}
	})
}

func isStandard(def *code.Def) bool { return def.File != nil && def.File.Path == "" }

// at returns the module or type at a path such as "fs::File", or nil.
func (l *library) at(path string) *code.Def {
	def := l.std
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == ':' }) {
		if def = cmp.Or(code.Filter(def.Lookup(name), func(def *code.Def) bool { return !def.Kind.IsCallable() })...); def == nil {
			break
		}
	}
	return def
}

func (l *library) prelude() *code.Def { return l.at("prelude::rust_2024") }

func (l *library) primitive(name string) *code.Def {
	if name == "" || name == "slice" {
		return nil
	}
	return l.at("primitive::" + name)
}

// confirmAbsent returns the answer for a name that the table lacks. Stable names are never removed, so only a
// newer toolchain can have it. In that case the toolchain's documentation is searched.
func (l *library) confirmAbsent(owner *code.Def, name string) resolve.Answer {
	uncertain := resolve.Answer{Verdict: resolve.Missing, Uncertain: true}
	words := strings.Fields(l.version())
	if len(words) < 2 || l.projectPinsNewer() {
		return uncertain
	}
	if l.covers(words[1]) {
		return missing()
	}
	page, err := textfile.ReadRaw(l.pageOf(owner), maxPageSize)
	if err != nil {
		return uncertain
	}
	if slices.ContainsFunc([]string{"." + name + `"`, "." + name + `.html"`, `"` + name + `/index.html"`}, func(link string) bool {
		return strings.Contains(string(page), link)
	}) {
		return exists()
	}
	return missing()
}

// covers reports whether the table has all names of a release such as "1.80.1".
func (l *library) covers(release string) bool {
	version := "v" + release
	return semver.IsValid(version) && semver.Prerelease(version) == "" &&
		semver.Compare(semver.MajorMinor(version), "v"+l.std.Value.Name) <= 0
}

// projectPinsNewer reports whether the project's rust-toolchain file selects a release that the
// table does not cover. rustc cannot say, because it is run outside the project.
func (l *library) projectPinsNewer() bool {
	for _, name := range []string{"rust-toolchain", "rust-toolchain.toml"} {
		text, _ := textfile.Read(l.project.Abs(name), 1<<16)
		release, _, _ := strings.Cut(manifest.RustChannel(text), "-")
		if release == "nightly" || release == "beta" || (strings.HasPrefix(release, "1.") && !l.covers(release)) {
			return true
		}
	}
	return false
}

// pageOf is the path of a module's or type's page in rust-docs, or "".
func (l *library) pageOf(def *code.Def) string {
	path := filepath.Join(l.sysroot(), "share", "doc", "rust", "html", filepath.Join(strings.Split(def.QualifiedName(), ".")...))
	switch dir := filepath.Dir(path); {
	case !filepath.IsAbs(path):
	case def.Kind == code.Module:
		return filepath.Join(path, "index.html")
	case def.Parent.Name == "primitive":
		return dir + "." + def.Name + ".html"
	case def.Kind == code.Enum:
		return filepath.Join(dir, "enum."+def.Name+".html")
	case def.Kind == code.Trait:
		return filepath.Join(dir, "trait."+def.Name+".html")
	default:
		return filepath.Join(dir, "struct."+def.Name+".html")
	}
	return ""
}
