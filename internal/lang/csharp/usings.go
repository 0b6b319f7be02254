package csharp

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project"
)

// A usings is what the using directives of one file or namespace bring into scope.
type usings struct {
	namespaces []string
	statics    []*code.Def
	aliases    map[string]*code.Def

	unknownNamespace bool
	unknownStatic    bool
	// doubtful is set if a project file has a Using item, which may be static or an alias.
	doubtful bool
}

func (r *rules) usingsOf(scope *code.Def) *usings {
	if known := r.usings[scope]; known != nil {
		return known
	}
	u := &usings{aliases: map[string]*code.Def{}}
	directives := code.Filter(scope.Members(), func(def *code.Def) bool { return def.Kind == code.Import })
	if scope.Parent == nil {
		global := r.projectUsings(scope.File.Path)
		directives = append(slices.Clip(directives), global.directives...)
		u.addItems(r, global.items)
		u.unknownNamespace = u.unknownNamespace || r.build.hiddenUsings
		u.doubtful = u.doubtful || r.build.hiddenUsings
	}
	for _, directive := range directives {
		// Missing names in other files are not reported, so there is no need to check that their namespaces exist.
		isPlain := directive.Name == code.Wildcard && !directive.Has(flagStaticUsing) && directive.Value != nil
		if isPlain && scope.Parent == nil && scope.File != r.file {
			u.bring(r.namespace(strings.TrimPrefix(directive.Value.Name, "global::")))
		} else {
			u.add(r, directive)
		}
	}
	r.usings[scope] = u
	return u
}

func (u *usings) add(r *rules, directive *code.Def) {
	if directive.Name != code.Wildcard {
		if other := u.aliases[directive.Name]; other != nil && other.Value.String() != directive.Value.String() {
			directive = &code.Def{Name: other.Name} // each branch of an #if has its own
		}
		u.aliases[directive.Name] = directive
		return
	}
	switch target := r.Eval(directive.Parent, directive.Value).Def; {
	case target == nil && directive.Has(flagStaticUsing):
		u.unknownStatic = true
	case target == nil:
		u.unknownNamespace = true
	default:
		u.bring(target)
	}
}

func (u *usings) bring(target *code.Def) {
	if target.Kind != code.Namespace {
		u.statics = append(u.statics, target)
	} else if !slices.Contains(u.namespaces, target.Name) {
		u.namespaces = append(u.namespaces, target.Name)
	}
}

func (u *usings) addItems(r *rules, items []usingItem) {
	for _, item := range items {
		if item.implicit {
			u.bring(r.namespace(item.name))
		} else if target := r.dotted(resolve.Is(r.namespace("")), item.name, tag{role: asUsing}).Value.Def; target != nil {
			u.bring(target)
			u.doubtful = true
		} else {
			u.unknownNamespace, u.doubtful = true, true
		}
	}
}

type usingItem struct {
	name     string
	implicit bool
}

// globalUsings are those that every file of a project has.
type globalUsings struct {
	directives []*code.Def
	items      []usingItem
}

func (r *rules) projectUsings(path string) globalUsings {
	// If a project file cannot be read, the build is already marked incomplete.
	projects, _ := manifest.For(r.Workspace).DotnetProjects(filepath.Dir(path))
	folder := ""
	if len(projects) > 0 {
		folder = filepath.Dir(projects[0].Path)
	}
	global, known := r.globals[folder]
	if known {
		return global
	}
	global.items = usingItems(projects)
	files := r.generatedUsings(folder)
	for file := range r.announced(topicGlobalUsing, "") {
		linksFile := func(p *manifest.DotnetProject) bool { return mayLink(p, file.Path) }
		if folder == "" || project.IsWithin(folder, file.Path) || slices.ContainsFunc(projects, linksFile) {
			files = append(files, file)
		}
	}
	for _, file := range files {
		isGlobal := func(def *code.Def) bool { return def.Has(flagGlobalUsing) }
		global.directives = append(global.directives, code.Filter(file.Root.Members(), isGlobal)...)
	}
	r.globals[folder] = global
	return global
}

// mayLink reports whether one of the project's Compile items may match the file.
func mayLink(p *manifest.DotnetProject, path string) bool {
	return slices.ContainsFunc(p.Sources, func(pattern string) bool {
		fixed, _, _ := strings.Cut(pattern, "*")
		return strings.HasPrefix(path, fixed) || filepath.Base(pattern) == filepath.Base(path)
	})
}

// generatedUsings returns the files of global usings that earlier builds generated. They
// include the usings that packages add.
func (r *rules) generatedUsings(folder string) (files []*code.File) {
	if folder == "" {
		return nil
	}
	output := filepath.Join(folder, "obj", "Debug")
	for _, target := range r.List(output) {
		for _, name := range r.List(filepath.Join(output, target)) {
			if strings.HasSuffix(name, ".GlobalUsings.g.cs") {
				if file := r.Outline(filepath.Join(output, target, name)); file != nil {
					files = append(files, file)
				}
			}
		}
	}
	return files
}

func hasImplicitUsings(p *manifest.DotnetProject) bool {
	setting := strings.ToLower(p.Properties["implicitusings"])
	return setting != "" && setting != "disable" && setting != "false"
}

// usingItems lists the usings that project files add. A source file without a project gets the default implicit usings.
func usingItems(projects []*manifest.DotnetProject) (items []usingItem) {
	const (
		common = "System System.Collections.Generic System.IO System.Linq System.Net.Http System.Threading System.Threading.Tasks"
		hosted = " Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection" +
			" Microsoft.Extensions.Hosting Microsoft.Extensions.Logging"
		web = " System.Net.Http.Json Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Hosting" +
			" Microsoft.AspNetCore.Http Microsoft.AspNetCore.Routing"
	)
	implicit := ""
	if len(projects) == 0 {
		implicit = common
	}
	for _, p := range projects {
		for _, name := range p.Usings {
			items = append(items, usingItem{name: name})
		}
		if !hasImplicitUsings(p) {
			continue
		}
		implicit += " " + common
		if slices.Contains(p.SDKs, "Microsoft.NET.Sdk.Web") {
			implicit += hosted + web
		} else if slices.Contains(p.SDKs, "Microsoft.NET.Sdk.Worker") || slices.Contains(p.SDKs, "Microsoft.NET.Sdk.BlazorWebAssembly") {
			implicit += hosted
		}
	}
	for name := range strings.FieldsSeq(implicit) {
		items = append(items, usingItem{name, true})
	}
	return items
}
