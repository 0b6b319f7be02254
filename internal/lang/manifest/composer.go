package manifest

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// A ComposerPackage is a project's composer.json, or one locked or installed package.
type ComposerPackage struct {
	Name string

	// Dir is where its files are, or would be once installed.
	Dir string

	// Require holds lower-case names from require and require-dev, "php" and
	// "ext-*" among them, with their constraints.
	Require map[string]string

	Autoload Autoload

	// VendorDir and Suggest are set for a project only.
	VendorDir string
	Suggest   []string
}

// Autoload is a package's autoload and autoload-dev maps.
type Autoload struct {
	// PSR4 and PSR0 map a prefix as written, such as `App\`, to folders.
	PSR4, PSR0 map[string][]string

	// Classmap holds files and folders; Files are loaded on every request.
	Classmap, Files []string
}

// Candidates lists the files in which the PSR maps would look for a class.
func (a Autoload) Candidates(class string) []string {
	class = strings.TrimPrefix(class, `\`)
	var files []string
	for prefix, dirs := range a.PSR4 {
		if len(class) > len(prefix) && strings.EqualFold(class[:len(prefix)], prefix) {
			for _, dir := range dirs {
				files = append(files, resolve(dir, strings.TrimPrefix(class[len(prefix):], `\`)+".php"))
			}
		}
	}
	for prefix, dirs := range a.PSR0 {
		if strings.HasPrefix(class, prefix) {
			last := strings.LastIndexByte(class, '\\') + 1
			for _, dir := range dirs {
				files = append(files, resolve(dir, class[:last]+strings.ReplaceAll(class[last:], "_", "/")+".php"))
			}
		}
	}
	return files
}

func (a *Autoload) add(dir string, section gjson.Result) {
	paths := func(value gjson.Result) []string {
		list := stringsOf(value)
		for i, path := range list {
			list[i] = resolve(dir, "./"+path)
		}
		return list
	}
	for prefix, value := range section.Get("psr-4").All() {
		a.PSR4[prefix.Str] = append(a.PSR4[prefix.Str], paths(value)...)
	}
	for prefix, value := range section.Get("psr-0").All() {
		a.PSR0[prefix.Str] = append(a.PSR0[prefix.Str], paths(value)...)
	}
	a.Classmap = append(a.Classmap, paths(section.Get("classmap"))...)
	a.Files = append(a.Files, paths(section.Get("files"))...)
}

// newComposerPackage leaves out the development sections of all but a project, as Composer does.
func newComposerPackage(dir string, object gjson.Result, project bool) *ComposerPackage {
	pkg := &ComposerPackage{
		Dir:      dir,
		Require:  map[string]string{},
		Autoload: Autoload{PSR4: map[string][]string{}, PSR0: map[string][]string{}},
	}
	for key, value := range object.All() {
		switch {
		case key.Str == "name":
			pkg.Name = strings.ToLower(value.Str)
		case key.Str == "require", project && key.Str == "require-dev":
			for name, constraint := range value.All() {
				pkg.Require[strings.ToLower(name.Str)] = constraint.Str
			}
		case key.Str == "autoload", project && key.Str == "autoload-dev":
			pkg.Autoload.add(dir, value)
		}
	}
	return pkg
}

func parseComposer(path string, text []byte) (*ComposerPackage, error) {
	document, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	project := newComposerPackage(filepath.Dir(path), document, true)
	project.Suggest = keysOf(document.Get("suggest"))
	project.VendorDir = filepath.Join(project.Dir, "vendor")
	if custom := document.Get("config.vendor-dir").Str; custom != "" {
		project.VendorDir = resolve(project.Dir, custom)
	}
	return project, nil
}

// ComposerProjects returns every composer.json at and above dir, nearest first.
func (r *Reader) ComposerProjects(dir string) ([]*ComposerPackage, error) {
	var projects []*ComposerPackage
	for _, dir := range r.Ancestors(dir) {
		project, err := load(r, filepath.Join(dir, "composer.json"), parseComposer)
		if err != nil {
			return nil, err
		}
		if project != nil {
			projects = append(projects, project)
		}
	}
	return projects, nil
}

// ComposerInstalled reads vendor/composer/installed.json. It is nil if there is none.
func (r *Reader) ComposerInstalled(project *ComposerPackage) ([]*ComposerPackage, error) {
	return r.composerList(project, filepath.Join(project.VendorDir, "composer", "installed.json"))
}

// ComposerLocked reads composer.lock. It is nil if there is none.
func (r *Reader) ComposerLocked(project *ComposerPackage) ([]*ComposerPackage, error) {
	return r.composerList(project, filepath.Join(project.Dir, "composer.lock"))
}

// ComposerLocksPrefix reports whether composer.lock has an autoload prefix of a
// qualified name. It only searches the text, which is far quicker than ComposerLocked.
func (r *Reader) ComposerLocksPrefix(project *ComposerPackage, name string) bool {
	text, _ := load(r, filepath.Join(project.Dir, "composer.lock"), func(_ string, text []byte) ([]byte, error) { return text, nil })
	for prefix := name; prefix != ""; prefix = prefix[:max(0, strings.LastIndexByte(prefix, '\\'))] {
		if bytes.Contains(text, []byte(`"`+strings.ReplaceAll(prefix, `\`, `\\`)+`\\":`)) {
			return true
		}
	}
	return false
}

func (r *Reader) composerList(project *ComposerPackage, path string) ([]*ComposerPackage, error) {
	return load(r, path, func(path string, text []byte) ([]*ComposerPackage, error) {
		document, err := parseJSON(text)
		if err != nil {
			return nil, err
		}
		objects := document.Array() // Composer 1 wrote a bare list.
		if document.IsObject() {
			objects = append(document.Get("packages").Array(), document.Get("packages-dev").Array()...)
		}
		packages := make([]*ComposerPackage, 0, len(objects))
		for _, object := range objects {
			dir := resolve(project.VendorDir, object.Get("name").Str)
			if custom := object.Get("install-path").Str; custom != "" {
				dir = resolve(filepath.Dir(path), custom)
			}
			packages = append(packages, newComposerPackage(dir, object, false))
		}
		return packages, nil
	})
}
