package manifest

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"

	"golang.org/x/mod/semver"
)

// A Crate is one Cargo.toml. Name is "" for a workspace without a package.
type Crate struct {
	Dir     string
	Name    string
	Edition string

	// LibName is what code calls the library, and LibPath is its root file,
	// which a package of binaries lacks.
	LibName string
	LibPath string

	// Dependencies of every kind and target, by their key with "_" for "-".
	Dependencies map[string]CrateDependency

	// WorkspaceDir holds Cargo.lock. Shared is its [workspace.dependencies].
	WorkspaceDir string
	Shared       map[string]CrateDependency

	// Excluded is set if the workspace above lists the crate under "exclude".
	Excluded bool

	excludes      []string
	isWorkspace   bool
	sharedEdition string
}

// A CrateDependency is one line of a dependency table.
type CrateDependency struct {
	// Package is the published name. Unless Renamed, code uses the name of the
	// package's library, which is nearly always the same.
	Package string
	Renamed bool

	Version string
	Path    string
	Git     string

	inherited bool
}

// CrateName is a package name as code spells it.
func CrateName(pkg string) string { return strings.ReplaceAll(pkg, "-", "_") }

func parseCrate(path string, text []byte) (*Crate, error) {
	document, err := parseTOML(text)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(path)
	crate := &Crate{
		Dir:           dir,
		Name:          document.text("package.name"),
		Edition:       document.text("package.edition"),
		LibName:       CrateName(cmp.Or(document.text("lib.name"), document.text("package.name"))),
		LibPath:       resolve(dir, cmp.Or(document.text("lib.path"), "src/lib.rs")),
		Dependencies:  map[string]CrateDependency{},
		Shared:        map[string]CrateDependency{},
		excludes:      leaves(document.at("workspace.exclude")),
		isWorkspace:   document["workspace"] != nil,
		sharedEdition: document.text("workspace.package.edition"),
	}
	if document.at("package.edition") == nil {
		crate.Edition = "2015"
	}
	if workspace := document.text("package.workspace"); workspace != "" {
		crate.WorkspaceDir = resolve(dir, workspace)
	}
	sections := []table{document}
	for _, target := range document.table("target") {
		sections = append(sections, asTable(target))
	}
	for _, section := range sections {
		for _, kind := range []string{"build_dependencies", "build-dependencies", "dev_dependencies", "dev-dependencies", "dependencies"} {
			addCrateDependencies(crate.Dependencies, dir, section.table(kind))
		}
	}
	addCrateDependencies(crate.Shared, dir, document.table("workspace.dependencies"))
	return crate, nil
}

func addCrateDependencies(into map[string]CrateDependency, dir string, listed table) {
	for key, value := range listed {
		detail := asTable(value)
		version, _ := value.(string)
		dependency := CrateDependency{
			Package:   cmp.Or(detail.text("package"), key),
			Renamed:   detail.text("package") != "",
			Version:   cmp.Or(version, detail.text("version")),
			Git:       detail.text("git"),
			inherited: detail["workspace"] == true,
		}
		if path := detail.text("path"); path != "" {
			dependency.Path = resolve(dir, path)
		}
		into[CrateName(key)] = dependency
	}
}

// Crate returns the nearest Cargo.toml, with what it inherits from its workspace.
func (r *Reader) Crate(dir string) (*Crate, error) {
	crate, err := nearest(r, dir, "Cargo.toml", parseCrate)
	if crate == nil {
		return nil, err
	}
	return memo(r, "crate", crate.Dir, func() (*Crate, error) {
		workspace := crate
		for _, dir := range r.Ancestors(cmp.Or(crate.WorkspaceDir, crate.Dir)) {
			above, err := load(r, filepath.Join(dir, "Cargo.toml"), parseCrate)
			if err != nil {
				return nil, err
			}
			if above != nil && above.isWorkspace {
				workspace = above
				break
			}
		}
		crate.WorkspaceDir = workspace.Dir
		crate.Excluded = slices.ContainsFunc(workspace.excludes, func(folder string) bool {
			return project.IsWithin(resolve(workspace.Dir, folder), crate.Dir)
		})
		crate.Shared = workspace.Shared
		crate.Edition = cmp.Or(crate.Edition, workspace.sharedEdition)
		for name, dependency := range crate.Dependencies {
			if shared, ok := workspace.Shared[name]; ok && dependency.inherited {
				crate.Dependencies[name] = shared
			}
		}
		return crate, nil
	})
}

// CargoLocked returns the versions in a crate's Cargo.lock by package name.
func (r *Reader) CargoLocked(crate *Crate) (map[string][]string, error) {
	return load(r, filepath.Join(crate.WorkspaceDir, "Cargo.lock"), func(path string, text []byte) (map[string][]string, error) {
		packages, err := parseTOMLLock(path, text)
		versions := map[string][]string{}
		for _, pkg := range packages {
			versions[pkg.name] = append(versions[pkg.name], pkg.version)
		}
		return versions, err
	})
}

// CrateSource returns the folder of a dependency of the project's crate: its
// path, or the locked version in vendor/ or Cargo's registry. It is "" if that is not on disk.
func (r *Reader) CrateSource(project *Crate, dependency CrateDependency) string {
	if dependency.Path != "" && textfile.IsDir(dependency.Path) {
		return dependency.Path
	}
	locked, _ := r.CargoLocked(project)
	version := matchingVersion(locked[dependency.Package], dependency.Version)
	if version == "" {
		return ""
	}
	folder := dependency.Package + "-" + version
	vendor := filepath.Join(project.WorkspaceDir, "vendor")
	candidates := []string{filepath.Join(vendor, folder), filepath.Join(vendor, dependency.Package)}
	if dependency.Git == "" {
		registries := filepath.Join(toolHome("CARGO_HOME", ".cargo"), "registry", "src")
		for _, registry := range r.Entries(registries) {
			candidates = append(candidates, filepath.Join(registries, registry.Name(), folder))
		}
	}
	for _, dir := range candidates {
		if textfile.IsFile(filepath.Join(dir, "Cargo.toml")) {
			return dir
		}
	}
	return ""
}

// matchingVersion chooses among several locked versions by Cargo's default rule:
// the first part that is not zero must agree.
func matchingVersion(versions []string, requirement string) string {
	if len(versions) == 1 {
		return versions[0]
	}
	wanted := "v" + strings.TrimLeft(strings.TrimSuffix(requirement, ".*"), "^~= ")
	at := slices.IndexFunc(versions, func(version string) bool {
		if semver.Major(wanted) == "v0" {
			return semver.MajorMinor("v"+version) == semver.MajorMinor(wanted)
		}
		return semver.Major("v"+version) == semver.Major(wanted)
	})
	if at < 0 {
		return ""
	}
	return versions[at]
}
