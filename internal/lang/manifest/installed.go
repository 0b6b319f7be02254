package manifest

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
)

// Installed returns a fingerprint of the packages that are installed for code in dir. An install that changes
// nothing keeps it. It is "" for the ecosystems whose test command fetches what the manifest asks for.
func (r *Reader) Installed(dir string, ecosystem Ecosystem) string {
	hash := sha256.New()
	switch ecosystem {
	case Npm:
		packages, _ := r.NodePackages(dir) // with an unreadable manifest no test runs
		for _, pkg := range packages {
			for _, name := range slices.Sorted(maps.Keys(pkg.Dependencies)) {
				if version := r.installedVersion(Npm, pkg.Dir, name); version != "" {
					_, _ = fmt.Fprintln(hash, name, version)
				}
			}
			// Each package manager's own record also lists the indirect dependencies.
			for _, record := range []string{".package-lock.json", ".pnpm/lock.yaml", ".yarn-integrity", ".yarn-state.yml"} {
				hash.Write(readOrNothing(pkg.Dir, "node_modules", record))
			}
		}
	case PyPI, Composer:
		_, _ = fmt.Fprint(hash, r.installedVersions(ecosystem, dir))
	default:
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// Uninstalled lists the dependencies whose range in a manifest is not the one in its earlier text, and is not met
// by what is installed. A package that is missing altogether counts only for npm, where its place is certain.
func (r *Reader) Uninstalled(path string, earlier []byte) []string {
	ecosystem := EcosystemOf(path)
	dir := filepath.Dir(path)
	before := declaredRanges(ecosystem, earlier)
	var unmet []string
	for name, constraint := range declaredRanges(ecosystem, readOrNothing(path)) {
		if before[name] == constraint {
			continue
		}
		version := r.installedVersion(ecosystem, dir, name)
		fromRegistry := outOfRange(Npm, "0.0.0", constraint)
		missing := ecosystem == Npm && version == "" && fromRegistry && r.NodeModule(dir, name) == "" && !r.usesPlugAndPlay(dir)
		if missing || outOfRange(ecosystem, version, constraint) {
			unmet = append(unmet, name+" "+constraint)
		}
	}
	slices.Sort(unmet)
	return unmet
}

func (r *Reader) usesPlugAndPlay(dir string) bool {
	return slices.ContainsFunc(r.Ancestors(dir), func(dir string) bool { return textfile.Exists(dir, ".pnp.cjs") })
}

func readOrNothing(path ...string) []byte {
	text, _ := textfile.Read(filepath.Join(path...), maxSize)
	return text
}

func declaredRanges(ecosystem Ecosystem, text []byte) map[string]string {
	ranges := map[string]string{}
	sections := map[Ecosystem][]string{Npm: {"dependencies", "devDependencies"}, Composer: {"require", "require-dev"}}
	for _, section := range sections[ecosystem] {
		for name, constraint := range gjson.GetBytes(text, section).Map() {
			ranges[name] = constraint.Str
		}
	}
	if ecosystem == PyPI {
		// This matches `name[extra]>=1` in any of Python's manifests, and Poetry's `name = "^1"`.
		// It leaves out a requirement with a marker, which may be meant for another platform.
		requirement := regexp.MustCompile(`(?m)(?:^\s*|["'])([A-Za-z][\w.-]*)(?:\[[^\]]*\])? *(?:= *"([\d^~<>=][^"]*)"|` +
			`([<>=~]=?=? *\d[\w.*,<>=!~ ]*)(?:["'#\\\r]|$))`)
		for _, match := range requirement.FindAllStringSubmatch(string(text), -1) {
			ranges[NormalizePython(match[1])] = strings.TrimSpace(match[2] + match[3])
		}
	}
	return ranges
}

// installedVersion returns "" for a package that is not found.
func (r *Reader) installedVersion(ecosystem Ecosystem, dir, name string) string {
	if ecosystem != Npm {
		return r.installedVersions(ecosystem, dir)[name]
	}
	folder := r.NodeModule(dir, name)
	if folder == "" {
		return ""
	}
	return gjson.GetBytes(readOrNothing(folder, "package.json"), "version").Str
}

func (r *Reader) installedVersions(ecosystem Ecosystem, dir string) map[string]string {
	versions, _ := memo(r, "installed "+string(ecosystem), dir, func() (map[string]string, error) {
		versions := map[string]string{}
		if ecosystem == Composer {
			for _, pkg := range gjson.GetBytes(readOrNothing(dir, "vendor/composer/installed.json"), "packages").Array() {
				versions[pkg.Get("name").Str] = pkg.Get("version").Str
			}
		} else if env := r.PythonEnv(dir); env != nil && project.IsWithin(r.root, env.Dir) {
			// An environment that is only active differs from process to process.
			for name, distribution := range env.Distributions() {
				_, versions[name], _ = strings.Cut(strings.TrimSuffix(filepath.Base(distribution.dir), ".dist-info"), "-")
			}
		}
		return versions, nil
	})
	return versions
}
