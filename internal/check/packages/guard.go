package packages

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/workspace"
)

// A Suspect is a package about to be fetched whose name is very close to that of another package.
type Suspect struct {
	Name string

	// Near is the declared or very well-known name that was probably meant.
	Near string

	// Message is for the user who decides.
	Message string
}

// Suspects returns the near misses among the packages that a script would
// install. For a script that installs nothing it reads no file.
func Suspects(script shell.Script, root string) []Suspect {
	var suspects []Suspect
	for _, step := range script.Steps {
		for layer := range step.Layers(true) {
			if ecosystem, names := requestedBy(layer); names != nil {
				guard := installGuard{reader: manifest.NewReader(root, nil), ecosystem: ecosystem, dir: cmp.Or(layer.Dir, root)}
				suspects = guard.appendSuspects(suspects, names)
			}
		}
	}
	return suspects
}

// IsManifest reports, by the path alone, whether a file declares dependencies.
func IsManifest(path string) bool {
	slashed := "/" + filepath.ToSlash(path)
	installed := strings.Contains(slashed, "/node_modules/") || strings.Contains(slashed, "/site-packages/")
	return !installed && manifest.EcosystemOf(path) != ""
}

// Gained returns the near misses among the dependencies that a manifest gains.
// The path is absolute or relative to root, and the file may hold either version.
func Gained(root, path string, before, after []byte) []Suspect {
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, filepath.FromSlash(path))
	}
	names, err := manifest.Requested(path, after)
	if err != nil {
		return nil
	}
	guard := installGuard{reader: manifest.NewReader(root, nil), ecosystem: manifest.EcosystemOf(path), dir: filepath.Dir(path)}
	guard.alsoDeclared, err = manifest.Requested(path, before)
	names = slices.DeleteFunc(names, func(name string) bool {
		return slices.Contains(guard.alsoDeclared, name) || (err != nil && bytes.Contains(before, []byte(name)))
	})
	if len(names) == 0 {
		return nil
	}
	saved, err := textfile.ReadRaw(path, workspace.MaxFileSize)
	if err == nil && bytes.Equal(textfile.Decode(saved), textfile.Decode(after)) {
		guard.notDeclared = names
	}
	return guard.appendSuspects(nil, names)
}

// An installGuard judges names against one project. A manifest that cannot be
// read only leaves it with fewer names to compare with.
type installGuard struct {
	reader    *manifest.Reader
	ecosystem manifest.Ecosystem
	dir       string

	// These correct the manifests on disk to what they were before an edit.
	alsoDeclared, notDeclared []string
}

func (g installGuard) appendSuspects(suspects []Suspect, names []string) []Suspect {
	canonical := canonicalizer(g.ecosystem)
	popular, lookalikes := knownNames(g.ecosystem)
	among := func(list []string, name string) bool {
		name = canonical(name)
		return slices.ContainsFunc(list, func(listed string) bool { return canonical(listed) == name })
	}
	for _, name := range names {
		if among(popular, name) || among(lookalikes, name) ||
			slices.ContainsFunc(suspects, func(s Suspect) bool { return s.Name == name }) {
			continue
		}
		declared := append(g.declared(), g.alsoDeclared...)
		declared = slices.DeleteFunc(declared, func(name string) bool { return among(g.notDeclared, name) })
		if among(declared, name) {
			continue
		}
		near := closest(name, declared, canonical)
		what := "which this project declares"
		if near == "" {
			near = cmp.Or(closest(name, popular, canonical), mistakenFor(g.ecosystem, canonical(name), popular))
			what = "a well-known package"
		}
		if near != "" && !among(g.present(name), name) {
			message := fmt.Sprintf("`%s` is very like `%s`, %s. A misspelt name can install someone else's code.", name, near, what)
			suspects = append(suspects, Suspect{Name: name, Near: near, Message: message})
		}
	}
	return suspects
}

// mistakenFor corrects the mistakes that are not typos: a module's name used for its
// distribution, and a product's name used for its package.
func mistakenFor(ecosystem manifest.Ecosystem, name string, popular []string) string {
	switch ecosystem {
	case manifest.PyPI:
		switch name {
		case "yaml", "sklearn", "skimage", "cv2", "dateutil":
			return distributionsOf(name)[0]
		case "pil":
			return "pillow"
		case "pytorch":
			return "torch"
		}
	case manifest.Npm:
		if bare, ok := strings.CutSuffix(name, "js"); ok {
			bare = strings.TrimRight(bare, "-.")
			if slices.Contains(popular, bare) {
				return bare
			}
		}
	}
	return ""
}

func (g installGuard) declared() []string {
	var names []string
	switch g.ecosystem {
	case manifest.Npm:
		packages, _ := g.reader.NodePackages(g.dir)
		for _, pkg := range packages {
			names = slices.AppendSeq(names, maps.Keys(pkg.Dependencies))
		}
	case manifest.PyPI:
		if project, _ := g.reader.PythonProject(g.dir); project != nil {
			names = slices.AppendSeq(slices.Collect(maps.Keys(project.Declared)), maps.Keys(project.Own))
		}
	case manifest.Composer:
		projects, _ := g.reader.ComposerProjects(g.dir)
		for _, project := range projects {
			names = slices.AppendSeq(names, maps.Keys(project.Require))
		}
	case manifest.Go:
		if build, _ := g.reader.GoBuild(g.dir); build != nil {
			for _, module := range build.Modules {
				names = slices.AppendSeq(append(names, module.Path), maps.Keys(module.Require))
			}
		}
	case manifest.Cargo:
		if crate, _ := g.reader.Crate(g.dir); crate != nil {
			for _, dependency := range slices.AppendSeq(slices.Collect(maps.Values(crate.Dependencies)), maps.Values(crate.Shared)) {
				names = append(names, dependency.Package)
			}
		}
	case manifest.NuGet:
		projects, _ := g.reader.DotnetProjects(g.dir)
		for _, project := range projects {
			names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(project.Packages)), maps.Keys(project.CentralVersions))
		}
	}
	return names
}

// present lists names that are locked, installed or the workspace's own, and so
// were accepted before. It includes name if that is one of them.
func (g installGuard) present(name string) []string {
	var names []string
	var locked manifest.Set
	switch g.ecosystem {
	case manifest.Npm:
		_, statErr := os.Stat(filepath.Join(g.dir, "node_modules", ".bin", name))
		members, _ := g.reader.NodeWorkspace(g.dir)
		if members[name] != nil || statErr == nil || g.reader.NodeModule(g.dir, name) != "" {
			return []string{name}
		}
		locked, _ = g.reader.NodeLocked(g.dir)
	case manifest.PyPI:
		if env := g.reader.PythonEnv(g.dir); env != nil {
			names = slices.Collect(maps.Keys(env.Distributions()))
		}
		locked, _ = g.reader.PythonLocked(g.dir)
	case manifest.Composer:
		projects, _ := g.reader.ComposerProjects(g.dir)
		for _, project := range projects {
			inLock, _ := g.reader.ComposerLocked(project)
			installed, _ := g.reader.ComposerInstalled(project)
			for _, pkg := range slices.Concat(inLock, installed) {
				names = append(names, pkg.Name)
			}
		}
	case manifest.Go:
		if build, _ := g.reader.GoBuild(g.dir); build != nil {
			locked, _ = g.reader.GoSum(build.Modules[0])
		}
	case manifest.Cargo:
		if crate, _ := g.reader.Crate(g.dir); crate != nil {
			versions, _ := g.reader.CargoLocked(crate)
			names = slices.Collect(maps.Keys(versions))
		}
	case manifest.NuGet:
		projects, _ := g.reader.DotnetProjects(g.dir)
		for _, project := range projects {
			packages, _ := g.reader.NuGetLocked(project)
			for _, pkg := range packages {
				names = append(names, pkg.ID)
			}
		}
	}
	return slices.AppendSeq(names, maps.Keys(locked))
}
