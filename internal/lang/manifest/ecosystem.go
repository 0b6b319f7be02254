package manifest

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
)

// An Ecosystem is a registry with its manifests.
type Ecosystem string

// The ecosystems that are read.
const (
	Npm      Ecosystem = "npm"
	PyPI     Ecosystem = "pypi"
	Composer Ecosystem = "composer"
	Go       Ecosystem = "go"
	Cargo    Ecosystem = "cargo"
	NuGet    Ecosystem = "nuget"
)

// EcosystemOf returns the ecosystem of a manifest, by its path alone, or "" for any other file.
func EcosystemOf(path string) Ecosystem {
	switch name := filepath.Base(path); {
	case name == "package.json":
		return Npm
	case name == "composer.json":
		return Composer
	case name == "go.mod":
		return Go
	case name == "Cargo.toml":
		return Cargo
	case strings.HasSuffix(name, ".csproj"), name == "packages.config",
		name == "Directory.Build.props", name == "Directory.Build.targets", name == "Directory.Packages.props":
		return NuGet
	case pythonParser(path) != nil:
		return PyPI
	}
	return ""
}

// Requested lists, sorted, the packages that this content of a manifest would
// fetch from a registry. Paths, repositories and workspace members are left out.
func Requested(path string, content []byte) ([]string, error) {
	var names []string
	var err error
	switch text := textfile.Decode(content); EcosystemOf(path) {
	case Npm:
		names, err = requested(path, text, parseNodePackage, (*NodePackage).requested)
	case PyPI:
		names, err = requested(path, text, pythonParser(path), func(f *pythonFile) []string { return f.registry })
	case Composer:
		names, err = requested(path, text, parseComposer, func(p *ComposerPackage) []string {
			return slices.DeleteFunc(slices.Collect(maps.Keys(p.Require)), func(name string) bool { return !strings.Contains(name, "/") })
		})
	case Go:
		names, err = requested(path, text, parseGoMod, func(m *GoModule) []string {
			return slices.DeleteFunc(slices.Collect(maps.Keys(m.Require)),
				func(name string) bool { return m.Indirect[name] || m.replace[name].Path != "" })
		})
	case Cargo:
		names, err = requested(path, text, parseCrate, (*Crate).requested)
	case NuGet:
		names, err = requested(path, text, parseElements, func(elements []element) []string {
			project := newDotnetProject(path)
			for _, e := range elements {
				project.add(e)
			}
			return slices.AppendSeq(slices.Collect(maps.Keys(project.Packages)), maps.Keys(project.CentralVersions))
		})
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

func requested[T any](path string, text []byte, parse func(string, []byte) (T, error), list func(T) []string) ([]string, error) {
	file, err := parse(path, text)
	if err != nil {
		return nil, err
	}
	return list(file), nil
}

func (p *NodePackage) requested() []string {
	var names []string
	for name, version := range p.Dependencies {
		if target, ok := strings.CutPrefix(version, "npm:"); ok {
			names = append(names, WithoutVersion(target))
		} else if !strings.ContainsAny(version, ":/") || strings.HasPrefix(version, "catalog:") {
			names = append(names, name)
		}
	}
	return names
}

func (c *Crate) requested() []string {
	var names []string
	for _, listed := range []map[string]CrateDependency{c.Dependencies, c.Shared} {
		for _, dependency := range listed {
			if dependency.Path == "" && dependency.Git == "" && !dependency.inherited {
				names = append(names, dependency.Package)
			}
		}
	}
	return names
}
