package python

import (
	"cmp"
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"chainguard/internal/check"
	"chainguard/internal/code"
	"chainguard/internal/code/index"
	"chainguard/internal/code/toolchain"
	"chainguard/internal/textfile"
)

//go:generate go run ../toolchain/gentable stdlib.table python3 -I -S describe.py

//go:embed stdlib.table
var stdlibTable string

//go:embed describe.py
var describeScript string

// A library is the standard library and the installed packages of a project.
type library struct {
	interpreter  func() *toolchain.Program
	fallback     *code.Def
	modules      map[string]*code.Def
	environment  string // the virtual environment's folder, if there is one
	sitePackages []string
}

type libraryKey struct{}

func libraryFor(project *index.Project) *library {
	return check.Shared(project.Workspace, libraryKey{}, func() *library {
		l := &library{fallback: code.FromTable("", stdlibTable, false).Root, modules: map[string]*code.Def{}}
		l.interpreter = sync.OnceValue(func() *toolchain.Program {
			return toolchain.Find(project, "python3", "-I", "-S", "-c", "import sys; print(sys.version)")
		})
		l.findEnvironment(project)
		return l
	})
}

func (l *library) findEnvironment(project *index.Project) {
	for _, folder := range []string{project.Abs(".venv"), project.Abs("venv"), os.Getenv("VIRTUAL_ENV")} {
		if _, err := os.Stat(filepath.Join(folder, "pyvenv.cfg")); err != nil || !filepath.IsAbs(folder) {
			continue
		}
		l.environment, l.sitePackages = folder, []string{filepath.Join(folder, "Lib", "site-packages")}
		for _, version := range project.List(filepath.Join(folder, "lib")) {
			l.sitePackages = append(l.sitePackages, filepath.Join(folder, "lib", version, "site-packages"))
		}
		return
	}
}

// embedded returns a standard module from the embedded table, or nil.
func (l *library) embedded(name string) *code.Def { return cmp.Or(l.fallback.Lookup(name)...) }

// module returns a standard module as the user's interpreter has it, else as the table does.
func (l *library) module(name string) *code.Def {
	module, known := l.modules[name]
	if !known {
		if root := l.interpreter().Table(false, "-I", "-S", "-c", describeScript, name); root != nil {
			module = cmp.Or(root.Lookup(name)...)
		}
		module = cmp.Or(module, l.embedded(name))
		l.modules[name] = module
	}
	return module
}

// fitsProject reports whether an interpreter was asked, and is the version of the
// virtual environment if there is one.
func (l *library) fitsProject() bool {
	interpreter := l.interpreter()
	if interpreter == nil || l.environment == "" {
		return interpreter != nil
	}
	version := strings.SplitN(interpreter.Version, ".", 3)
	config, _ := textfile.Read(filepath.Join(l.environment, "pyvenv.cfg"), 1<<16)
	return len(version) == 3 && strings.Contains(string(config), "= "+version[0]+"."+version[1]+".")
}
