package manifest

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
)

// A DotnetProject is a .csproj with the files that MSBuild adds to it.
// Conditions are not evaluated: whatever any configuration has is there.
type DotnetProject struct {
	Path string

	// SDKs are such as "Microsoft.NET.Sdk.Web".
	SDKs []string

	// Properties holds the last value of each, by its lower-case name.
	Properties map[string]string

	// Packages maps the ids of package references to their versions, if known.
	Packages map[string]string

	// CentralVersions is Directory.Packages.props, which references nothing by itself.
	CentralVersions map[string]string

	Projects   []string // paths of referenced projects
	Frameworks []string // FrameworkReference items
	Assemblies []string // Reference and COMReference items
	Usings     []string // Using items, which are global usings
	Sources    []string // Compile items and the like, as patterns

	// Partial is set if an import or a reference could not be followed.
	Partial bool
}

// An element is an XML element without its children.
type element struct {
	name, parent, text string
	attributes         map[string]string
}

func parseElements(_ string, text []byte) ([]element, error) {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	// The text is decoded already, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var elements []element
	var open []int
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			if elements == nil {
				return nil, errors.New("it contains no XML element")
			}
			return elements, nil
		}
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			next := element{name: strings.ToLower(token.Name.Local), attributes: map[string]string{}}
			if len(open) > 0 {
				next.parent = elements[open[len(open)-1]].name
			}
			for _, attribute := range token.Attr {
				next.attributes[strings.ToLower(attribute.Name.Local)] = strings.TrimSpace(attribute.Value)
			}
			open = append(open, len(elements))
			elements = append(elements, next)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if len(open) > 0 {
				elements[open[len(open)-1]].text += string(bytes.TrimSpace(token))
			}
		}
	}
}

// DotnetProjects returns the projects of the nearest folder that has any.
func (r *Reader) DotnetProjects(dir string) ([]*DotnetProject, error) {
	var projects []*DotnetProject
	for _, dir := range r.Ancestors(dir) {
		for _, entry := range r.Entries(dir) {
			if !strings.EqualFold(filepath.Ext(entry.Name()), ".csproj") {
				continue
			}
			project, err := r.DotnetProject(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			if project != nil {
				projects = append(projects, project)
			}
		}
		if projects != nil {
			break
		}
	}
	return projects, nil
}

func newDotnetProject(path string) *DotnetProject {
	return &DotnetProject{
		Path:            path,
		Packages:        map[string]string{},
		CentralVersions: map[string]string{},
		Properties: map[string]string{
			"msbuildprojectdirectory": filepath.Dir(path),
			"msbuildprojectname":      strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)),
		},
	}
}

// DotnetProject reads the project file at path.
func (r *Reader) DotnetProject(path string) (*DotnetProject, error) {
	return memo(r, "dotnet project", path, func() (*DotnetProject, error) {
		if !textfile.IsFile(path) {
			return nil, nil
		}
		project := newDotnetProject(path)
		dir := filepath.Dir(path)
		seen := Set{"": true}
		for _, file := range []string{
			r.fileAbove(dir, "Directory.Build.props"), r.fileAbove(dir, "Directory.Packages.props"),
			path, r.fileAbove(dir, "Directory.Build.targets"), filepath.Join(dir, "packages.config"),
		} {
			if err := r.importInto(project, file, seen); err != nil {
				return nil, err
			}
		}
		for id, version := range project.Packages {
			project.Packages[id] = cmp.Or(version, project.CentralVersions[id])
		}
		return project, nil
	})
}

func (r *Reader) fileAbove(dir, name string) string {
	for _, dir := range r.Ancestors(dir) {
		if path := filepath.Join(dir, name); textfile.IsFile(path) {
			return path
		}
	}
	return ""
}

func (r *Reader) importInto(project *DotnetProject, path string, seen Set) error {
	if seen[path] {
		return nil
	}
	seen[path] = true
	elements, err := load(r, path, parseElements)
	if err != nil {
		return err
	}
	dir := filepath.Dir(path)
	for _, e := range elements {
		project.Properties["msbuildthisfiledirectory"] = dir + string(filepath.Separator)
		project.add(e)
		if e.name != "import" || e.attributes["sdk"] != "" {
			continue
		}
		target := project.expand(e.attributes["project"])
		imported := resolve(dir, target)
		switch {
		case strings.Contains(target, "FileAbove"):
			imported = r.fileAbove(filepath.Dir(dir), filepath.Base(path))
			project.Partial = project.Partial || !strings.Contains(target, filepath.Base(path))
		case strings.HasPrefix(target, "$(MSBuild"):
			continue // MSBuild's own targets reference no packages.
		case !textfile.IsFile(imported):
			project.Partial = true
			continue
		}
		if err := r.importInto(project, imported, seen); err != nil {
			return err
		}
	}
	return nil
}

func (p *DotnetProject) add(e element) {
	if e.parent == "propertygroup" {
		p.Properties[e.name] = p.expand(e.text)
		return
	}
	sdks := e.attributes["sdk"]
	if e.name == "sdk" {
		sdks = e.attributes["name"]
	}
	for _, sdk := range splitItems(sdks) {
		name, _, _ := strings.Cut(sdk, "/")
		p.SDKs = append(p.SDKs, name)
	}
	for _, item := range splitItems(p.expand(cmp.Or(e.attributes["include"], e.attributes["id"]))) {
		if strings.HasSuffix(e.name, "reference") && strings.ContainsAny(item, "$@*") {
			p.Partial = true
			continue
		}
		switch e.name {
		case "packagereference", "globalpackagereference", "package":
			p.Packages[item] = p.expand(cmp.Or(e.attributes["versionoverride"], e.attributes["version"]))
		case "packageversion":
			p.CentralVersions[item] = p.expand(e.attributes["version"])
		case "projectreference":
			p.Projects = append(p.Projects, resolve(filepath.Dir(p.Path), item))
		case "frameworkreference":
			p.Frameworks = append(p.Frameworks, item)
		case "reference", "comreference":
			name, _, _ := strings.Cut(item, ",")
			p.Assemblies = append(p.Assemblies, name)
		case "using":
			p.Usings = append(p.Usings, item)
		case "compile", "protobuf", "openapireference":
			p.Sources = append(p.Sources, resolve(filepath.Dir(p.Path), item))
		}
	}
}

func splitItems(list string) []string {
	items := strings.Split(list, ";")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// expand replaces each known $(Property) and leaves the others as they are.
func (p *DotnetProject) expand(text string) string {
	// Properties that double each other would otherwise fill the memory.
	const maxLength = 4096
	var out strings.Builder
	for {
		before, after, opened := strings.Cut(text, "$(")
		name, rest, closed := strings.Cut(after, ")")
		if !opened || !closed || out.Len() > maxLength {
			return out.String() + text
		}
		value, known := p.Properties[strings.ToLower(name)]
		if !known || len(value) > maxLength {
			value = "$(" + name + ")"
		}
		out.WriteString(before + value)
		text = rest
	}
}

// A NuGetPackage is one package of a restored or locked project.
type NuGetPackage struct {
	ID string

	// Assemblies are the paths of the libraries compiled against, if restored.
	Assemblies []string
}

// NuGetLocked returns a project's direct and transitive packages from
// obj/project.assets.json, else packages.lock.json. It is nil if there is neither.
func (r *Reader) NuGetLocked(project *DotnetProject) ([]NuGetPackage, error) {
	dir := filepath.Dir(project.Path)
	packages, err := load(r, filepath.Join(dir, "obj", "project.assets.json"), parseNuGetLock)
	if packages != nil || err != nil {
		return packages, err
	}
	return load(r, filepath.Join(dir, "packages.lock.json"), parseNuGetLock)
}

func parseNuGetLock(_ string, text []byte) ([]NuGetPackage, error) {
	document, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	targets := document.Get("targets")
	if !targets.Exists() {
		targets = document.Get("dependencies")
	}
	folders := keysOf(document.Get("packageFolders"))
	packages := []NuGetPackage{}
	seen := Set{}
	for target := range targets.Values() {
		for key, detail := range target.All() {
			id, _, _ := strings.Cut(key.Str, "/")
			if seen[id] || strings.EqualFold(detail.Get("type").Str, "project") {
				continue
			}
			seen[id] = true
			pkg := NuGetPackage{ID: id}
			for _, file := range keysOf(detail.Get("compile")) {
				if len(folders) > 0 && strings.HasSuffix(file, ".dll") {
					pkg.Assemblies = append(pkg.Assemblies, resolve(folders[0], strings.ToLower(key.Str)+"/"+file))
				}
			}
			packages = append(packages, pkg)
		}
	}
	return packages, nil
}
