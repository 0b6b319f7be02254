package golang

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/workspace"
)

type packageKey struct{ dir, name string }

// A goPackage is the files of one package, for all platforms and build tags. They are read lazily.
type goPackage struct {
	def     *code.Def
	dir     string
	scopes  []*code.Def // the roots of the files read
	unread  []string
	scripts bool // it includes files marked "//go:build ignore"
}

// packageOf returns the package that a file belongs to.
func (r *rules) packageOf(file *code.File) *goPackage {
	key := packageKey{filepath.Dir(file.Path), file.Root.Name}
	pkg := r.folders[key]
	if pkg == nil {
		pkg = &goPackage{def: &code.Def{Kind: code.Namespace, Name: key.name}, dir: key.dir, scripts: file.Root.Has(standalone)}
		pkg.unread = r.sources(key.dir)
		r.folders[key], r.packages[pkg.def] = pkg, pkg
	}
	return pkg
}

// sources lists a folder's Go files. Test files are included only when a test in that folder is being checked.
func (r *rules) sources(dir string) []string {
	var files, tests []string
	seesTests := isTest(r.home.Path) && filepath.Dir(r.home.Path) == dir
	for _, name := range r.List(dir) {
		switch path := filepath.Join(dir, name); {
		case !strings.HasSuffix(name, ".go") || ((name[0] == '_' || name[0] == '.') && path != r.home.Path):
		case !isTest(name):
			files = append(files, path)
		case seesTests:
			tests = append(tests, path)
		}
	}
	return append(files, tests...)
}

func isTest(path string) bool { return strings.HasSuffix(path, "_test.go") }

// gather returns the definitions that pick finds in the package. It stops at the first match in a file
// that is part of every build, because no other file can then declare the same name.
// Files that seem to declare the name are read first. The others are read only if thorough is set and there is no match.
func (r *rules) gather(pkg *goPackage, name string, thorough bool, pick func(scope *code.Def) []*code.Def) (found []*code.Def) {
	likely := func(path string) bool {
		text, unparsed := r.Unparsed(path)
		return !unparsed || seemsToDeclare(text, name)
	}
	anyFile := func(string) bool { return thorough && len(found) == 0 }
	for i := 0; i < len(pkg.scopes) || r.readMore(pkg, likely) || r.readMore(pkg, anyFile); i++ {
		picked := pick(pkg.scopes[i])
		if found = append(found, picked...); len(picked) > 0 && inEveryBuild(pkg.scopes[i]) {
			break
		}
	}
	return found
}

// readMore adds one of the wanted files to the package, and reports whether there was one.
func (r *rules) readMore(pkg *goPackage, wanted func(path string) bool) bool {
	for i := 0; i < len(pkg.unread); {
		path := pkg.unread[i]
		if !wanted(path) {
			i++
			continue
		}
		pkg.unread = slices.Delete(pkg.unread, i, i+1)
		file := r.Outline(path)
		if file == nil || (file.Root.Has(standalone) && !pkg.scripts) {
			continue
		}
		if file.Root.Name == pkg.def.Name || (file.Broken && file.Root.Name == "") {
			pkg.scopes = append(pkg.scopes, file.Root)
			return true
		}
	}
	return false
}

// platforms are the file name suffixes that act as build constraints.
const platforms = " aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris" +
	" wasip1 windows zos 386 amd64 arm arm64 loong64 mips mipsle mips64 mips64le ppc64 ppc64le riscv64 s390x sparc64 wasm "

func inEveryBuild(root *code.Def) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(root.File.Path), ".go"), "_test")
	at := strings.LastIndexByte(stem, '_')
	return !root.Has(constrained) && (at < 0 || !strings.Contains(platforms, " "+stem[at+1:]+" "))
}

func (r *rules) aliasesIn(pkg *goPackage) (aliases []*code.Def) {
	for _, scope := range pkg.scopes {
		if scope.Has(hasAlias) {
			aliases = append(aliases, code.Filter(scope.Members(), func(def *code.Def) bool { return def.Kind == code.Alias })...)
		}
	}
	return aliases
}

// importPackage returns the package at an import path, or nil if it is not on disk.
func (r *rules) importPackage(path string) *goPackage {
	pkg, known := r.imported[path]
	if !known {
		pkg = r.locate(path)
		r.imported[path] = pkg
	}
	return pkg
}

func (r *rules) locate(path string) *goPackage {
	if build := r.build(); build != nil {
		if _, dir := build.Locate(path); dir != "" {
			return r.packageIn(dir)
		}
	}
	if first, _, _ := strings.Cut(path, "/"); path == "C" || strings.Contains(first, ".") {
		return nil
	}
	return r.standardPackage(path)
}

// build returns the build of the file being checked, which also applies to its
// dependencies. It is nil without a readable go.mod.
func (r *rules) build() *manifest.GoBuild {
	build, _ := manifest.For(r.Workspace).GoBuild(filepath.Dir(r.home.Path))
	return build
}

func (r *rules) packageIn(dir string) *goPackage {
	for _, path := range r.sources(dir) {
		file := r.Outline(path)
		if file == nil || file.Root.Has(standalone) {
			continue
		}
		if name := file.Root.Name; name != "" && name != "main" && name != "documentation" && !strings.HasSuffix(name, "_test") {
			return r.packageOf(file)
		}
	}
	return nil
}

// absentFrom returns the answer for a name that none of the package's files declares.
func (r *rules) absentFrom(pkg *goPackage, name string, searched []*code.Def) resolve.Answer {
	if slices.ContainsFunc(pkg.scopes, func(scope *code.Def) bool { return mayHide(scope, name) }) {
		return resolve.Answer{}
	}
	answer := resolve.Answer{Verdict: resolve.Missing, Searched: searched}
	if r.isStandard(pkg) {
		// The file may be meant for another release of Go, or for a port that is maintained elsewhere.
		if r.home.Root.Has(versioned) || (pkg.def.Name == "syscall" && !inEveryBuild(r.home.Root)) {
			return resolve.Answer{}
		}
		answer.Uncertain = pkg.dir == "" || r.isToolchainOlder()
		return answer
	}
	if _, inside := r.Rel(pkg.dir); !inside {
		return answer
	}
	generators := pkg.count(generates)
	outputs := pkg.count(generated)
	lower := strings.ToLower(name)
	isDouble := strings.Contains(lower, "mock") || strings.Contains(lower, "fake") || strings.Contains(lower, "moq")
	if (generators > 0 && outputs == 0) || (isDouble && pkg.count(generatesMocks) > 0) || r.awaitsGenerator(pkg.dir) {
		return resolve.Answer{}
	}
	answer.Uncertain = generators > outputs
	return answer
}

// mayHide reports whether a file that was not read in full may declare a name, which it then has to contain.
func mayHide(root *code.Def, name string) bool {
	if root.Closed() || root.Has(code.Open) {
		return !root.Closed()
	}
	text, err := textfile.Read(root.File.Path, workspace.MaxFileSize)
	return err != nil || bytes.Contains(text, []byte(name))
}

func (pkg *goPackage) count(flag code.Flags) int {
	return len(code.Filter(pkg.scopes, func(scope *code.Def) bool { return scope.Has(flag) }))
}

// awaitsGenerator reports whether the folder has an input for a code generator, such as
// a.proto, but not its output, such as a.pb.go.
func (r *rules) awaitsGenerator(dir string) bool {
	names := r.List(dir)
	return slices.ContainsFunc(names, func(source string) bool {
		extension := filepath.Ext(source)
		if !slices.Contains([]string{".proto", ".templ", ".qtpl", ".y", ".peg", ".rl", ".capnp", ".swig", ".swigcxx"}, extension) {
			return false
		}
		return !slices.ContainsFunc(names, func(output string) bool {
			if !strings.HasPrefix(output, strings.TrimSuffix(source, extension)) || !strings.HasSuffix(output, ".go") {
				return false
			}
			file := r.Outline(filepath.Join(dir, output))
			return file != nil && file.Root.Has(generated)
		})
	})
}
