package php

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/workspace"
)

const maxMapSize = 64 << 20

// A composer describes what Composer would load for the files in one folder.
type composer struct {
	reader     *manifest.Reader
	projects   []*manifest.ComposerPackage // nearest first; none without Composer
	vendors    []*vendor
	unreadable bool

	// absent lists the required packages whose code cannot be read.
	absent func() []string
	// noFilesAbsent caches the result of absentLoadNoFiles.
	noFilesAbsent func() bool
}

// A vendor is a folder of installed packages. Its generated maps are read
// because they are complete, and far smaller than installed.json.
type vendor struct {
	autoload manifest.Autoload
	classmap func() string
	dir      string
	baseDir  string
	unmapped []string // installed packages whose classes no map lists
}

type (
	composerKey struct{ folder string }
	vendorKey   struct{ dir string }
)

func composerFor(project *index.Project, folder string) *composer {
	return workspace.Shared(project.Workspace, composerKey{folder}, func() *composer {
		c := &composer{reader: manifest.For(project.Workspace)}
		projects, err := c.reader.ComposerProjects(folder)
		c.projects = projects
		c.unreadable = err != nil
		c.absent = sync.OnceValue(c.findAbsent)
		c.noFilesAbsent = sync.OnceValue(c.absentLoadNoFiles)
		owners := projects
		if len(owners) == 0 {
			// A deployed copy may have the packages without the manifest.
			owners = []*manifest.ComposerPackage{{Dir: project.Workspace.Root, VendorDir: project.Abs("vendor")}}
		}
		for _, owner := range owners {
			c.vendors = append(c.vendors, workspace.Shared(project.Workspace, vendorKey{owner.VendorDir}, func() *vendor {
				return readVendor(c.reader, owner)
			}))
		}
		return c
	})
}

func readVendor(reader *manifest.Reader, project *manifest.ComposerPackage) *vendor {
	v := &vendor{dir: project.VendorDir, baseDir: project.Dir}
	v.autoload = manifest.Autoload{PSR4: v.prefixes("autoload_psr4.php"), PSR0: v.prefixes("autoload_namespaces.php")}
	v.classmap = sync.OnceValue(func() string { return v.read("autoload_classmap.php") })
	for line := range strings.Lines(v.read("autoload_files.php")) {
		v.autoload.Files = append(v.autoload.Files, v.paths(line)...)
	}
	if len(v.autoload.PSR4) > 0 || v.classmap() != "" {
		return v
	}
	// After --no-autoloader there is only installed.json. If that is unreadable, its packages count as absent.
	installed, _ := reader.ComposerInstalled(project)
	for _, pkg := range installed {
		for prefix, dirs := range pkg.Autoload.PSR4 {
			v.autoload.PSR4[prefix] = append(v.autoload.PSR4[prefix], dirs...)
		}
		v.autoload.Files = append(v.autoload.Files, pkg.Autoload.Files...)
		if len(pkg.Autoload.Classmap)+len(pkg.Autoload.PSR0) > 0 {
			v.unmapped = append(v.unmapped, pkg.Name)
		}
	}
	return v
}

// read returns one of Composer's files. A missing map is an empty one.
func (v *vendor) read(name string) string {
	text, _ := textfile.Read(filepath.Join(v.dir, "composer", name), maxMapSize)
	return string(text)
}

// prefixes reads lines such as: 'App\\' => array($baseDir . '/app'),
func (v *vendor) prefixes(name string) map[string][]string {
	prefixes := map[string][]string{}
	for line := range strings.Lines(v.read(name)) {
		if prefix, _, found := strings.Cut(strings.TrimSpace(line), "' => "); found {
			prefixes[strings.ReplaceAll(strings.TrimPrefix(prefix, "'"), `\\`, `\`)] = v.paths(line)
		}
	}
	return prefixes
}

func (v *vendor) paths(line string) (paths []string) {
	for {
		before, after, found := strings.Cut(line, "Dir . '")
		if !found {
			return paths
		}
		base := v.baseDir
		if strings.HasSuffix(before, "$vendor") {
			base = v.dir
		}
		var path string
		path, line, _ = strings.Cut(after, "'")
		paths = append(paths, filepath.Join(base, filepath.FromSlash(path)))
	}
}

// mapped returns the file that the class map gives for a class.
func (v *vendor) mapped(full string, anyCase bool) []string {
	classmap := v.classmap()
	key := "'" + strings.ReplaceAll(full, `\`, `\\`) + "' =>"
	if anyCase {
		for line := range strings.Lines(classmap) {
			if words.HasPrefixFold(strings.TrimLeft(line, " "), key) {
				return v.paths(line)
			}
		}
		return nil
	}
	_, rest, _ := strings.Cut(classmap, key)
	line, _, _ := strings.Cut(rest, "\n")
	return v.paths(line)
}

// maps returns the projects' own autoload maps, then the generated ones. The former may be newer.
func (c *composer) maps() (maps []manifest.Autoload) {
	for _, project := range c.projects {
		maps = append(maps, project.Autoload)
	}
	for _, v := range c.vendors {
		maps = append(maps, v.autoload)
	}
	return maps
}

func (c *composer) requirements() (names []string) {
	for _, project := range c.projects {
		for name := range project.Require {
			names = append(names, name)
		}
	}
	return names
}

func (c *composer) suggestions() (names []string) {
	for _, project := range c.projects {
		names = append(names, project.Suggest...)
	}
	return names
}

func (c *composer) findAbsent() (absent []string) {
	for _, name := range c.requirements() {
		if strings.Contains(name, "/") && !slices.ContainsFunc(c.vendors, func(v *vendor) bool { return v.has(name) }) {
			absent = append(absent, name)
		}
	}
	for _, v := range c.vendors {
		absent = append(absent, v.unmapped...)
	}
	return absent
}

// has reports whether a package is installed. That includes one that another package
// replaces or provides, which has no folder.
func (v *vendor) has(name string) bool {
	if len(v.autoload.PSR4)+len(v.autoload.Files) == 0 && v.classmap() == "" {
		return false
	}
	return textfile.Exists(filepath.Join(v.dir, name)) || strings.Contains(v.read("installed.php"), "'"+name+"' =>")
}

// absentLoadNoFiles reports whether the lock file shows that none of the absent packages
// autoloads files, so that installing them would add no functions.
func (c *composer) absentLoadNoFiles() bool {
	var locked []*manifest.ComposerPackage
	for _, project := range c.projects {
		// The usual answer is no, and a text search finds that without parsing.
		text, _ := textfile.ReadRaw(filepath.Join(project.Dir, "composer.lock"), maxMapSize)
		if !textfile.Exists(project.VendorDir) && bytes.Contains(text, []byte(`"files": [`)) {
			return false
		}
		packages, _ := c.reader.ComposerLocked(project)
		locked = append(locked, packages...)
	}
	for _, name := range c.absent() {
		if !slices.ContainsFunc(locked, func(pkg *manifest.ComposerPackage) bool { return pkg.Name == name }) {
			return false
		}
	}
	return !slices.ContainsFunc(locked, func(pkg *manifest.ComposerPackage) bool {
		return len(pkg.Autoload.Files) > 0 && !textfile.Exists(pkg.Dir)
	})
}

// owns reports whether a PSR-4 prefix with an existing folder covers the namespace.
func owns(autoload manifest.Autoload, namespace string) bool {
	for prefix, dirs := range autoload.PSR4 {
		if prefix != "" && words.HasPrefixFold(namespace+`\`, prefix) && slices.ContainsFunc(dirs, textfile.IsDir) {
			return true
		}
	}
	return false
}

// folders lists the existing folders that the autoload maps assign to a namespace.
func (c *composer) folders(namespace string) (folders []string) {
	for _, autoload := range c.maps() {
		for _, file := range autoload.Candidates(joinName(namespace, "Any")) {
			if folder := filepath.Dir(file); !slices.Contains(folders, folder) && textfile.Exists(folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// mayShare reports whether one of the packages is named after the namespace's first part.
func mayShare(packages []string, namespace string) bool {
	first, _, _ := strings.Cut(strings.ToLower(namespace), `\`)
	return slices.ContainsFunc(packages, func(name string) bool {
		maker, project, _ := strings.Cut(strings.NewReplacer("-", "", "_", "").Replace(name), "/")
		return (len(first) > len("app") && strings.HasPrefix(maker, first)) || strings.HasPrefix(first, maker) || project == first
	})
}
