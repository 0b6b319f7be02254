package manifest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/base/glob"
	"chainguard/internal/base/textfile"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"
)

// A NodePackage is one package.json.
type NodePackage struct {
	Dir  string
	Name string

	// Dependencies maps the names of every kind of dependency to their ranges.
	Dependencies map[string]string

	// JSON is the whole file, for fields such as exports, imports and types.
	JSON gjson.Result
}

func parseNodePackage(path string, text []byte) (*NodePackage, error) {
	document, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	pkg := &NodePackage{Dir: filepath.Dir(path), Dependencies: map[string]string{}, JSON: document}
	for key, value := range document.All() {
		switch key.Str {
		case "name":
			pkg.Name = value.Str
		case "dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "peerDependenciesMeta":
			for name, version := range value.All() {
				if name.Str != "" && pkg.Dependencies[name.Str] == "" {
					pkg.Dependencies[name.Str] = version.Str
				}
			}
		}
	}
	return pkg, nil
}

// NodePackage reads the package.json in dir itself.
func (r *Reader) NodePackage(dir string) (*NodePackage, error) {
	return load(r, filepath.Join(dir, "package.json"), parseNodePackage)
}

// NodePackages returns every package.json at and above dir, nearest first.
func (r *Reader) NodePackages(dir string) ([]*NodePackage, error) {
	var packages []*NodePackage
	for _, dir := range r.Ancestors(dir) {
		pkg, err := r.NodePackage(dir)
		if err != nil {
			return nil, err
		}
		if pkg != nil {
			packages = append(packages, pkg)
		}
	}
	return packages, nil
}

// NodeModule returns the folder in which Node would find a package from dir, or "".
func (r *Reader) NodeModule(dir, name string) string {
	for _, dir := range ancestors(dir, "") {
		if path := filepath.Join(dir, "node_modules", filepath.FromSlash(name)); textfile.IsDir(path) {
			return path
		}
	}
	return ""
}

// SplitSpecifier cuts "@scope/name/sub" or "name/sub" into package and subpath.
func SplitSpecifier(specifier string) (name, subpath string) {
	name, subpath, _ = strings.Cut(specifier, "/")
	if strings.HasPrefix(name, "@") && subpath != "" {
		second, rest, _ := strings.Cut(subpath, "/")
		return name + "/" + second, rest
	}
	return name, subpath
}

// TypesPackage is the name under which DefinitelyTyped describes a package.
func TypesPackage(name string) string {
	return "@types/" + strings.Replace(strings.TrimPrefix(name, "@"), "/", "__", 1)
}

// NodeWorkspace returns, by name, the members of the workspaces around dir.
func (r *Reader) NodeWorkspace(dir string) (map[string]*NodePackage, error) {
	return memo(r, "node workspace", dir, func() (map[string]*NodePackage, error) {
		members := map[string]*NodePackage{}
		for _, dir := range r.Ancestors(dir) {
			folders, err := r.NodeMembers(dir)
			if err != nil {
				return nil, err
			}
			for _, member := range folders {
				pkg, err := r.NodePackage(member)
				if err != nil {
					return nil, err
				}
				if pkg != nil && pkg.Name != "" && members[pkg.Name] == nil {
					members[pkg.Name] = pkg
				}
			}
		}
		return members, nil
	})
}

// NodeMembers returns the folders that the workspace in dir itself lists.
func (r *Reader) NodeMembers(dir string) ([]string, error) {
	return memo(r, "node members", dir, func() ([]string, error) {
		patterns, err := r.workspacePatterns(dir)
		return matchFolders(dir, patterns), err
	})
}

func (r *Reader) workspacePatterns(dir string) ([]string, error) {
	pkg, err := r.NodePackage(dir)
	if err != nil {
		return nil, err
	}
	patterns, err := load(r, filepath.Join(dir, "pnpm-workspace.yaml"), func(_ string, text []byte) ([]string, error) {
		var file struct{ Packages []string }
		err := parseYAML(text, &file)
		return file.Packages, err
	})
	if pkg == nil || err != nil {
		return patterns, err
	}
	listed := pkg.JSON.Get("workspaces")
	if listed.IsObject() {
		listed = listed.Get("packages")
	}
	return append(stringsOf(listed), patterns...), nil
}

// matchFolders expands workspace patterns, of which those with "!" exclude.
func matchFolders(dir string, patterns []string) []string {
	var matches, excluded, folders []string
	for _, pattern := range patterns {
		negated := strings.HasPrefix(pattern, "!")
		pattern = filepath.ToSlash(filepath.Clean(strings.TrimPrefix(pattern, "!")))
		if glob.TooComplex(pattern) {
			continue
		}
		if negated {
			excluded = append(excluded, pattern)
			continue
		}
		found, _ := doublestar.Glob(sourceFolders{os.DirFS(dir)}, pattern, doublestar.WithNoFollow())
		matches = append(matches, found...)
	}
next:
	for _, match := range matches {
		for _, pattern := range excluded {
			if doublestar.MatchUnvalidated(pattern, match) {
				continue next
			}
		}
		folders = append(folders, resolve(dir, match))
	}
	return folders
}

// sourceFolders keeps "**" out of installed packages and hidden folders.
type sourceFolders struct{ fs.FS }

func (s sourceFolders) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(s.FS, name)
	kept := entries[:0]
	for _, entry := range entries {
		if !entry.Type().IsRegular() && entry.Name() != "node_modules" && entry.Name()[0] != '.' {
			kept = append(kept, entry)
		}
	}
	return kept, err
}
