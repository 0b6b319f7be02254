package architecture

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/lang/manifest"
)

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// nodeDependencies counts development dependencies only where they are bundled
// into an application: a library lists frameworks there to test against them.
func nodeDependencies(pkg *manifest.NodePackage) (names []string) {
	isLibrary := pkg.JSON.Get("exports").Exists() || pkg.JSON.Get("files").Exists() ||
		(pkg.JSON.Get("main").Exists() && !pkg.JSON.Get("private").Bool())
	needed := pkg.JSON.Get("dependencies").Map()
	peers := pkg.JSON.Get("peerDependencies").Map()
	optional := pkg.JSON.Get("peerDependenciesMeta").Map()
	for name := range pkg.Dependencies {
		isBundled := name == "electron" ||
			(!isLibrary && slices.ContainsFunc(catalogue(manifest.Npm), func(k known) bool { return k.kind == Browser && k.matches(name) }))
		if needed[name].Exists() || (peers[name].Exists() && !optional[name].Get("optional").Bool()) || isBundled {
			names = append(names, name)
		}
	}
	return names
}

// withoutTools drops the names that a manifest lists only for development or as extras.
func withoutTools(file string, text []byte, names []string) []string {
	var needed func(name string) bool
	switch file {
	case "composer.json":
		required := gjson.GetBytes(text, "require").Map()
		needed = func(name string) bool { return required[name].Exists() }
	case "Cargo.toml":
		var crate struct {
			Dependencies map[string]any
			Workspace    struct{ Dependencies map[string]any }
		}
		if manifest.DecodeTOML(text, &crate) != nil {
			return names
		}
		needed = func(name string) bool {
			return crate.Dependencies[name] != nil || crate.Workspace.Dependencies[name] != nil
		}
	case "pyproject.toml":
		required := pyprojectDependencies(text)
		needed = func(name string) bool { return slices.Contains(required, manifest.NormalizePython(name)) }
	default:
		return names
	}
	return slices.DeleteFunc(names, func(name string) bool { return !needed(name) })
}

func pyprojectDependencies(text []byte) (names []string) {
	var file struct {
		Project struct{ Dependencies []any }
		Tool    struct {
			Poetry struct{ Dependencies map[string]any }
		}
	}
	if manifest.DecodeTOML(text, &file) != nil {
		return nil
	}
	for _, requirement := range file.Project.Dependencies {
		name, _ := manifest.RequirementName(strings.TrimSpace(fmt.Sprint(requirement)))
		names = append(names, manifest.NormalizePython(name))
	}
	for name := range file.Tool.Poetry.Dependencies {
		names = append(names, manifest.NormalizePython(name))
	}
	return names
}
