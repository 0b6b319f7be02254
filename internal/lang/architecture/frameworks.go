package architecture

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/manifest"
)

const (
	maxManifests    = 2000
	maxManifestSize = 1 << 20
)

// A use is evidence from one file that a framework is used.
type use struct {
	known
	// sign is the dependency or header in that file.
	sign, file string
}

func findFrameworks(ctx context.Context, root string, files []string) (uses []use, notes []string) {
	reader := manifest.NewReader(root, nil)
	var unread []string
	manifests := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isMainManifest(file) })
	slices.SortStableFunc(manifests, byDepth)
	if len(manifests) > maxManifests {
		manifests = manifests[:maxManifests]
		notes = []string{"There are too many manifests; the deepest were left out."}
	}
	for _, file := range manifests {
		if ctx.Err() != nil {
			break
		}
		names, err := dependencies(reader, filepath.Join(root, file))
		if err != nil {
			unread = append(unread, file)
		}
		slices.Sort(names)
		for _, framework := range catalogue(manifest.EcosystemOf(file)) {
			if i := slices.IndexFunc(names, framework.matches); i >= 0 {
				uses = append(uses, use{framework, names[i], file})
			}
		}
	}
	if len(unread) > 0 {
		notes = append(notes, "Could not read "+some(unread)+".")
	}
	return append(uses, wordPress(root, files)...), notes
}

func byDepth(a, b string) int { return cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")) }

// isMainManifest leaves out the manifests that list tools, or versions for other manifests.
func isMainManifest(file string) bool {
	name := strings.ToLower(path.Base(file))
	switch manifest.EcosystemOf(file) {
	case "":
		return false
	case manifest.NuGet:
		return !strings.HasPrefix(name, "directory.")
	case manifest.PyPI:
		return !slices.ContainsFunc([]string{"dev", "test", "doc", "lint", "tox"}, func(word string) bool {
			return strings.Contains(name, word)
		})
	}
	return true
}

func (k known) matches(dependency string) bool {
	dependency = strings.ToLower(dependency)
	return slices.ContainsFunc(strings.Fields(k.packages), func(name string) bool {
		if prefix, open := strings.CutSuffix(name, "*"); open {
			return strings.HasPrefix(dependency, prefix)
		}
		major, versioned := strings.CutPrefix(dependency, name+"/v")
		return dependency == name || (versioned && strings.Trim(major, "0123456789") == "")
	})
}

// dependencies lists what a manifest needs in order to run. A file that is gone needs nothing.
func dependencies(reader *manifest.Reader, file string) ([]string, error) {
	if strings.HasSuffix(file, ".csproj") {
		project, err := reader.DotnetProject(file)
		if project == nil {
			return nil, err
		}
		names := slices.Concat(project.SDKs, project.Frameworks, slices.Collect(maps.Keys(project.Packages)))
		for _, property := range []string{"UseWPF", "UseWindowsForms", "UseMaui", "UseWinUI"} {
			if strings.EqualFold(project.Properties[strings.ToLower(property)], "true") {
				names = append(names, property)
			}
		}
		return names, err
	}
	if filepath.Base(file) == "package.json" {
		pkg, err := reader.NodePackage(filepath.Dir(file))
		if pkg == nil {
			return nil, err
		}
		return nodeDependencies(pkg), err
	}
	content, err := textfile.ReadRaw(file, maxManifestSize)
	if err != nil {
		return nil, ignoreAbsent(err)
	}
	names, err := manifest.Requested(file, content)
	return withoutTools(filepath.Base(file), textfile.Decode(content), names), err
}

// wordPress finds a site by its configuration, and a plugin or theme by its header, since they seldom have a manifest.
func wordPress(root string, files []string) (uses []use) {
	framework := known{name: "WordPress", kind: Server}
	for _, file := range files {
		header := ""
		switch name := path.Base(file); {
		case name == "wp-config.php", name == "wp-load.php":
			uses = append(uses, use{framework, "a site's own file", file})
		case name == "style.css":
			header = "Theme Name:"
		case path.Ext(name) == ".php" && (name == file || name == path.Base(path.Dir(file))+".php"):
			header = "Plugin Name:"
		}
		if header == "" {
			continue
		}
		// WordPress itself reads only the first 8 KB for headers.
		if content, err := textfile.Read(filepath.Join(root, file), maxManifestSize); err == nil &&
			bytes.Contains(content[:min(len(content), 8<<10)], []byte(header)) {
			uses = append(uses, use{framework, "the " + strings.TrimSuffix(header, ":") + " header", file})
		}
	}
	return uses
}

// summarize gives each framework one row.
func summarize(uses []use) (frameworks []Framework) {
	files := map[string][]string{}
	var first []use
	for _, u := range uses {
		if files[u.name] == nil {
			first = append(first, u)
		}
		if files[u.name] == nil || slices.ContainsFunc(first, func(f use) bool { return f.name == u.name && f.sign == u.sign }) {
			files[u.name] = append(files[u.name], u.file)
		}
	}
	for _, u := range first {
		frameworks = append(frameworks, Framework{u.name, u.kind, u.sign + " in " + some(files[u.name])})
	}
	return frameworks
}
