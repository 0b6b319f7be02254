package manifest

import (
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
)

// A PythonEnv is a virtual or conda environment.
type PythonEnv struct {
	Dir          string
	SitePackages string

	// Version is such as "3.12", or "" if the environment does not say.
	Version string

	// SystemSite is set if it also sees the packages of its base interpreter.
	SystemSite bool

	reader *Reader
}

// PythonEnv finds the environment for code in dir: one inside the project, else
// the active one, else the one that Poetry or Pipenv keeps for it. It is nil if there is none.
func (r *Reader) PythonEnv(dir string) *PythonEnv {
	env, _ := memo(r, "python env", dir, func() (*PythonEnv, error) {
		for _, candidates := range []func(string) []string{r.projectEnvs, r.activeEnvs, r.managedEnvs} {
			for _, path := range candidates(dir) {
				if env := r.openEnv(path); env != nil {
					return env, nil
				}
			}
		}
		return nil, nil
	})
	return env
}

func (r *Reader) projectEnvs(dir string) []string {
	var paths []string
	for _, dir := range r.Ancestors(dir) {
		for _, entry := range r.Entries(dir) {
			if name := entry.Name(); !entry.Type().IsRegular() && (strings.Contains(strings.ToLower(name), "env") || name == ".conda") {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return paths
}

func (r *Reader) activeEnvs(string) []string {
	var paths []string
	for _, variable := range []string{"VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "CONDA_PREFIX"} {
		if path := os.Getenv(variable); path != "" {
			paths = append(paths, resolve(r.root, path))
		}
	}
	return paths
}

// managedEnvs relies on both tools putting a hash of the project's path in the folder's name.
func (r *Reader) managedEnvs(dir string) []string {
	cache, _ := os.UserCacheDir()
	var paths []string
	for _, store := range []struct{ dir, hashed string }{
		{filepath.Join(cache, "pypoetry", "virtualenvs"), ""},
		{toolHome("WORKON_HOME", ".local", "share", "virtualenvs"), "Pipfile"},
	} {
		for _, dir := range r.Ancestors(dir) {
			sum := sha256.Sum256([]byte(filepath.Join(dir, store.hashed)))
			for _, entry := range r.Entries(store.dir) {
				if strings.Contains(entry.Name(), "-"+base64.URLEncoding.EncodeToString(sum[:6])) {
					paths = append(paths, filepath.Join(store.dir, entry.Name()))
				}
			}
		}
	}
	return paths
}

func (r *Reader) openEnv(dir string) *PythonEnv {
	env, _ := memo(r, "open env", dir, func() (*PythonEnv, error) {
		env := &PythonEnv{Dir: dir, SitePackages: filepath.Join(dir, "Lib", "site-packages"), reader: r}
		for _, entry := range r.Entries(filepath.Join(dir, "lib")) {
			site := filepath.Join(dir, "lib", entry.Name(), "site-packages")
			if entry.IsDir() && strings.HasPrefix(entry.Name(), "py") && textfile.IsDir(site) {
				env.SitePackages = site
				env.Version = strings.Trim(entry.Name(), "python")
			}
		}
		if !textfile.IsDir(env.SitePackages) {
			return nil, nil
		}
		for _, line := range readLines(filepath.Join(dir, "pyvenv.cfg")) {
			key, value, _ := strings.Cut(strings.ReplaceAll(line, " ", ""), "=")
			if parts := strings.Split(value, "."); (key == "version" || key == "version_info") && len(parts) > 1 {
				env.Version = parts[0] + "." + parts[1]
			}
			env.SystemSite = env.SystemSite || (key == "include-system-site-packages" && strings.EqualFold(value, "true"))
		}
		return env, nil
	})
	return env
}

func readLines(path string) []string {
	text, _ := textfile.Read(path, maxSize)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

// Paths is the environment's part of the import path: site-packages, then the
// folders that its .pth files add, as editable installs do.
func (e *PythonEnv) Paths() []string {
	paths, _ := memo(e.reader, "python paths", e.Dir, func() ([]string, error) {
		paths := []string{e.SitePackages}
		for _, entry := range e.reader.Entries(e.SitePackages) {
			if !strings.HasSuffix(entry.Name(), ".pth") {
				continue
			}
			for _, line := range readLines(filepath.Join(e.SitePackages, entry.Name())) {
				if line[0] != '#' && !strings.HasPrefix(line, "import ") {
					paths = append(paths, resolve(e.SitePackages, strings.TrimSpace(line)))
				}
			}
		}
		return paths, nil
	})
	return paths
}

// A Distribution is an installed package's .dist-info or .egg-info folder.
// The zero value provides and requires nothing.
type Distribution struct{ dir string }

// Distributions returns what is installed, by normalised name.
func (e *PythonEnv) Distributions() map[string]Distribution {
	installed, _ := memo(e.reader, "distributions", e.Dir, func() (map[string]Distribution, error) {
		installed := map[string]Distribution{}
		for _, entry := range e.reader.Entries(e.SitePackages) {
			if extension := filepath.Ext(entry.Name()); extension == ".dist-info" || extension == ".egg-info" {
				name, _, _ := strings.Cut(strings.TrimSuffix(entry.Name(), extension), "-")
				installed[NormalizePython(name)] = Distribution{filepath.Join(e.SitePackages, entry.Name())}
			}
		}
		return installed, nil
	})
	return installed
}

func (d Distribution) read(name string) string {
	if d.dir == "" {
		return ""
	}
	text, _ := textfile.Read(filepath.Join(d.dir, name), maxSize)
	return string(text)
}

// Provides reports whether the distribution has that top-level module.
func (d Distribution) Provides(module string) bool {
	if listed := strings.Fields(d.read("top_level.txt")); len(listed) > 0 {
		return slices.Contains(listed, module)
	}
	files := "\n" + d.read("RECORD")
	return strings.Contains(files, "\n"+module+"/") || strings.Contains(files, "\n"+module+".") ||
		strings.Contains(files, "\n"+module+"-stubs/")
}

// Requires lists the normalised names that the distribution depends on, extras aside.
func (d Distribution) Requires() []string {
	var names []string
	for line := range strings.Lines(d.read("METADATA")) {
		if requirement, ok := strings.CutPrefix(line, "Requires-Dist:"); ok && !strings.Contains(line, "extra ==") {
			name, _ := RequirementName(requirement)
			names = append(names, NormalizePython(name))
		}
	}
	return names
}
