package manifest

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
)

// A PythonProject merges the manifests at and above a folder, since an
// environment is often made from several of them.
type PythonProject struct {
	// Dir and Manifest are the nearest folder with a manifest, and its main one.
	Dir      string
	Manifest string

	// Declared holds normalised distribution names, and Own the projects' own.
	Declared Set
	Own      Set

	// SourceDirs are the folders that the manifests put on the import path.
	SourceDirs []string

	// Partial is set if some dependencies are computed or come from an address without a name.
	Partial bool
}

// pythonFile is what one manifest says.
type pythonFile struct {
	// lists is set if it has a place for dependencies, and is not just settings.
	lists   bool
	partial bool
	name    string

	// registry holds the names that come from an index, and direct the others.
	registry, direct []string

	includes   []string
	sourceDirs []string
}

// NormalizePython normalises a distribution name as PEP 503 specifies.
func NormalizePython(name string) string {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' })
	return strings.Join(parts, "-")
}

// pythonParser returns the parser for a Python manifest's path, or nil.
func pythonParser(path string) func(string, []byte) (*pythonFile, error) {
	name := strings.ToLower(filepath.Base(path))
	switch name {
	case "pyproject.toml":
		return parsePyproject
	case "pipfile":
		return parsePipfile
	case "setup.cfg", "tox.ini", "pytest.ini":
		return parseSetupCfg
	case "setup.py":
		return parseSetupPy
	case "environment.yml", "environment.yaml":
		return parseCondaEnvironment
	}
	if extension := filepath.Ext(name); extension != ".txt" && extension != ".in" && extension != ".pip" {
		return nil
	}
	if strings.Contains(name, "requirements") || isRequirementsFolder(filepath.Base(filepath.Dir(path))) {
		return parseRequirements
	}
	return nil
}

func isRequirementsFolder(name string) bool {
	return strings.HasPrefix(name, "requirements") || name == "reqs"
}

// PythonProject returns what is declared for code in dir.
func (r *Reader) PythonProject(dir string) (*PythonProject, error) {
	return memo(r, "python project", dir, func() (*PythonProject, error) {
		project := &PythonProject{Declared: Set{}, Own: Set{}}
		seen := Set{}
		for _, dir := range r.Ancestors(dir) {
			for _, path := range r.pythonManifests(dir) {
				file, err := r.addPythonFile(project, path, pythonParser(path), seen)
				if err != nil {
					return nil, err
				}
				if file != nil && file.lists && project.Dir == "" {
					project.Dir = dir
					project.Manifest = path
				}
			}
		}
		if project.Dir == "" {
			return nil, nil
		}
		return project, nil
	})
}

// pythonManifests lists a folder's manifests, the usual main ones first.
func (r *Reader) pythonManifests(dir string) []string {
	var main, others []string
	for _, entry := range r.Entries(dir) {
		name := entry.Name()
		switch {
		case strings.HasSuffix(name, ".py") && name != "setup.py":
		case entry.IsDir() && isRequirementsFolder(name):
			for _, inner := range r.Entries(filepath.Join(dir, name)) {
				if !inner.IsDir() {
					others = append(others, filepath.Join(dir, name, inner.Name()))
				}
			}
		case entry.IsDir():
		case name == "pyproject.toml" || name == "Pipfile" || name == "requirements.txt":
			main = append(main, filepath.Join(dir, name))
		case name != "setup.py" || !textfile.IsFile(filepath.Join(dir, "__init__.py")):
			others = append(others, filepath.Join(dir, name))
		}
	}
	return slices.DeleteFunc(append(main, others...), func(path string) bool { return pythonParser(path) == nil })
}

func (r *Reader) addPythonFile(project *PythonProject, path string, parse func(string, []byte) (*pythonFile, error),
	seen Set) (*pythonFile, error) {
	file, err := load(r, path, parse)
	if file == nil || seen[path] {
		project.Partial = project.Partial || file == nil
		return file, err
	}
	seen[path] = true
	project.Partial = project.Partial || file.partial
	project.SourceDirs = append(project.SourceDirs, file.sourceDirs...)
	if file.name != "" {
		project.Own[NormalizePython(file.name)] = true
	}
	for _, name := range slices.Concat(file.registry, file.direct) {
		project.Declared[NormalizePython(name)] = true
	}
	for _, included := range file.includes {
		parse := pythonParser(included)
		if parse == nil {
			parse = parseRequirements
		}
		if _, err := r.addPythonFile(project, included, parse, seen); err != nil {
			return nil, err
		}
	}
	return file, nil
}

// PythonLocked returns the normalised names in the lock files at and above dir.
// It is nil if there is none.
func (r *Reader) PythonLocked(dir string) (Set, error) {
	return r.locked("python lock", dir, []lockFormat{
		{"uv.lock", parsePythonLock},
		{"poetry.lock", parsePythonLock},
		{"pdm.lock", parsePythonLock},
		{"pylock.toml", parsePythonLock},
		{"Pipfile.lock", parsePipfileLock},
	})
}

func parsePythonLock(path string, text []byte) (Set, error) {
	packages, err := parseTOMLLock(path, text)
	names := Set{}
	for _, pkg := range packages {
		names[NormalizePython(pkg.name)] = true
	}
	return names, err
}

func parsePipfileLock(_ string, text []byte) (Set, error) {
	document, err := parseJSON(text)
	names := Set{}
	for category, packages := range document.All() {
		if category.Str != "_meta" {
			for _, name := range keysOf(packages) {
				names[NormalizePython(name)] = true
			}
		}
	}
	return names, err
}
