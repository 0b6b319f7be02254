package python

import (
	"cmp"
	_ "embed"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/code/toolchain"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/workspace"
)

//go:generate go run ../code/toolchain/gentable stdlib.table python3 -I -S describe.py

//go:embed stdlib.table
var stdlibTable string

//go:generate go run ../code/toolchain/gentable common.table python3 common.py python3.9 python3.10 python3.12 python3.13 python3.14

// commonTable has the most used modules with their classes, as far as every current version of Python has them.
//
//go:embed common.table
var commonTable string

//go:embed describe.py
var describeScript string

const maxConfigSize = 1 << 20

// A library is the standard library and the installed packages of a project.
type library struct {
	project     *index.Project
	environment *manifest.PythonEnv // nil if there is none
	interpreter func() *toolchain.Program
	editables   func() string
	fallback    *code.Def
	common      *code.Def
	modules     map[string]*code.Def
}

type libraryKey struct{ environment *manifest.PythonEnv }

// libraryFor returns the library that the code in a folder can import from.
func libraryFor(project *index.Project, folder string) *library {
	environment := manifest.For(project.Workspace).PythonEnv(folder)
	return workspace.Shared(project.Workspace, libraryKey{environment}, func() *library {
		l := &library{
			project: project, environment: environment,
			fallback: code.FromTable("", stdlibTable, false).Root, common: code.FromTable("", commonTable, false).Root,
			modules: map[string]*code.Def{},
		}
		l.interpreter = sync.OnceValue(l.findInterpreter)
		l.editables = sync.OnceValue(l.readEditables)
		return l
	})
}

// findInterpreter finds a Python on the PATH, preferably of the virtual environment's version. The
// environment's own interpreter is never run, because it is inside the project.
func (l *library) findInterpreter() *toolchain.Program {
	names := []string{"python3", "python"}
	if l.environment != nil && minorVersion(l.environment.Version) > 0 {
		names = append([]string{"python3." + strconv.Itoa(minorVersion(l.environment.Version))}, names...)
	}
	for _, name := range names {
		if program := toolchain.Find(l.project, name, "-I", "-S", "-c", "import sys; print(sys.version)"); program != nil {
			return program
		}
	}
	return nil
}

func (l *library) paths() []string {
	if l.environment == nil {
		return nil
	}
	return l.environment.Paths()
}

// readEditables gathers the tables of the import hooks that setuptools writes for editable installs.
func (l *library) readEditables() (tables string) {
	if l.environment == nil {
		return ""
	}
	for _, name := range l.project.List(l.environment.SitePackages) {
		if strings.HasPrefix(name, "__editable__") && strings.HasSuffix(name, "_finder.py") {
			hook, _ := textfile.Read(filepath.Join(l.environment.SitePackages, name), maxConfigSize)
			_, rest, _ := strings.Cut(string(hook), "\nMAPPING")
			table, _, _ := strings.Cut(rest, "\n")
			tables += table
		}
	}
	return tables
}

// editable returns the path, without extension, that such a hook gives a module, or "".
func (l *library) editable(name string) string {
	_, rest, _ := strings.Cut(l.editables(), "'"+name+"': '")
	path, _, _ := strings.Cut(rest, "'")
	return strings.ReplaceAll(path, `\\`, `\`)
}

// embedded returns a standard module from the embedded table, or nil.
func (l *library) embedded(name string) *code.Def { return cmp.Or(l.fallback.Lookup(name)...) }

// module returns a standard module as described by the user's interpreter or, failing that, by the embedded table.
// Starting the interpreter takes longer than the rest of the check, so it waits until a table lacks a name.
func (l *library) module(name string) *code.Def {
	quick := cmp.Or(l.common.Lookup(name)...)
	if quick == nil && l.project.Workspace.AfterEdit {
		if quick = l.embedded(name); l.project.Guess() {
			l.project.Workspace.Allowance.Refuse() // that table has no classes, and no submodules
			return quick
		}
	}
	if quick != nil && l.project.Guess() {
		return quick
	}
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

// fitsProject reports whether the interpreter has the right version for the project: that of the
// virtual environment or, without one, at least the version that the project requires.
func (l *library) fitsProject() bool {
	interpreter := l.interpreter()
	if interpreter == nil {
		return false
	}
	minor := minorVersion(interpreter.Version)
	if l.environment != nil {
		return minor == minorVersion(l.environment.Version)
	}
	for _, name := range []string{"pyproject.toml", "Pipfile"} {
		content, _ := textfile.Read(l.project.Abs(name), maxConfigSize)
		if required, err := manifest.RequiredPython(content); err != nil || minorVersion(required) > minor {
			return false
		}
	}
	for _, source := range [...]struct{ file, before string }{
		{".python-version", ""},
		{".tool-versions", "python "},
		{"setup.cfg", "python_requires"},
		{"setup.py", "python_requires"},
		{"Dockerfile", "FROM python:"},
	} {
		content, _ := textfile.Read(l.project.Abs(source.file), maxConfigSize)
		_, rest, _ := strings.Cut(string(content), source.before)
		if line, _, _ := strings.Cut(rest, "\n"); minorVersion(line) > minor {
			return false
		}
	}
	return true
}

// minorVersion returns the minor number of the first Python 3 version in text (12 for "3.12"), or 0.
func minorVersion(text string) int {
	_, rest, _ := strings.Cut(text, "3.")
	minor, _ := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))])
	return minor
}
