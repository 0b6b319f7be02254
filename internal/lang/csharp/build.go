package csharp

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project"
	"chainguard/internal/project/workspace"
)

// A build describes the compilation that a file is part of, as far as the project files show it.
type build struct {
	library
	folders []string // of the project and those it references; empty without a project file
	unread  []string // the ids, in lower case, of references that could not be read

	linksSources    bool // it compiles files from outside those folders
	generatesTypes  bool // it generates types from files such as .proto, with names that cannot be guessed
	hiddenUsings    bool // an SDK or an import that was not read may add global usings
	foreign         bool // every target uses a class library that the embedded tables do not describe
	inexact         bool // the tables may lack members that one of the targets has
	extensionBlocks bool // the language version has static extension members

	// markup holds the names of files that are compiled to types, and of their folders.
	markup func() map[string]bool
}

type buildKey struct{ folder string }

func buildFor(project *index.Project, path string) *build {
	reader := manifest.For(project.Workspace)
	projects, err := reader.DotnetProjects(filepath.Dir(path))
	key := buildKey{}
	if len(projects) > 0 {
		key.folder = filepath.Dir(projects[0].Path)
	} else if err != nil {
		key.folder = err.Error()
	}
	return workspace.Shared(project.Workspace, key, func() *build {
		b := &build{}
		b.markup = sync.OnceValue(b.findMarkup)
		if len(projects) > 0 {
			b.read(project, projects)
			return b
		}
		b.assemblies = &assemblyIndex{}
		b.linksSources = true
		b.inexact = true
		b.embed(coreTable1, coreTable2, coreTable3, webTable)
		// In a solution, a file outside every project is linked into some of them.
		if err != nil || slices.ContainsFunc(project.List(project.Workspace.Root), isSolutionFile) {
			b.markIncomplete()
		}
		return b
	})
}

func isSolutionFile(name string) bool {
	return name == "Directory.Build.props" || filepath.Ext(name) == ".sln" || filepath.Ext(name) == ".slnx"
}

// markIncomplete records that part of the project files could not be read.
func (b *build) markIncomplete() {
	b.unread = append(b.unread, "?")
	b.hiddenUsings = true
	b.linksSources = true
}

func (b *build) read(project *index.Project, own []*manifest.DotnetProject) {
	closure := b.closure(manifest.For(project.Workspace), own)
	version := b.readTargets(own[0])
	web := slices.ContainsFunc(closure, func(p *manifest.DotnetProject) bool {
		return len(p.Frameworks) > 0 || slices.Contains(p.SDKs, "Microsoft.NET.Sdk.Web")
	})
	var packs []string
	usePack := func(name string, fallback ...string) (installed bool) {
		if version != 0 && version != embeddedVersion {
			if pack := referencePack(name, version); pack != "" {
				packs = append(packs, pack)
				return true
			}
		}
		b.inexact = b.inexact || version > embeddedVersion
		b.embed(fallback...)
		return false
	}
	usePack("Microsoft.NETCore.App.Ref", coreTable1, coreTable2, coreTable3)
	if web && !usePack("Microsoft.AspNetCore.App.Ref", webTable) {
		// Unlike the base library, ASP.NET Core drops members from one version to the next.
		b.inexact = b.inexact || version != embeddedVersion
	}
	b.assemblies = openAssemblyIndex(project, own[0], packs)
	b.unread = append(b.unread, b.assemblies.Unread...)
	for _, p := range closure {
		b.notePackages(p, own[0])
		b.noteSources(p)
	}
	// A package may depend on the web framework, or be a part of it.
	if !web && len(b.unread)+len(b.assemblies.Restored) > 0 {
		b.embed(webTable)
	}
}

func (b *build) closure(reader *manifest.Reader, own []*manifest.DotnetProject) []*manifest.DotnetProject {
	closure := slices.Clone(own)
	for i := 0; i < len(closure); i++ {
		b.folders = append(b.folders, filepath.Dir(closure[i].Path))
		for _, path := range closure[i].Projects {
			referenced, _ := reader.DotnetProject(path)
			switch extension := filepath.Ext(path); {
			case referenced == nil || extension != ".csproj":
				b.unread = append(b.unread, strings.ToLower(strings.TrimSuffix(filepath.Base(path), extension)))
			case !slices.Contains(closure, referenced):
				closure = append(closure, referenced)
			}
		}
	}
	return closure
}

// readTargets records the project's target frameworks, and returns the highest version of .NET 5 or later, or 0.
func (b *build) readTargets(p *manifest.DotnetProject) (highest int) {
	listed := p.Properties["targetframework"] + ";" + p.Properties["targetframeworks"]
	targets := strings.FieldsFunc(listed, func(r rune) bool { return r == ';' || r <= ' ' })
	b.foreign = true
	for _, target := range targets {
		framework, platform, _ := strings.Cut(strings.ToLower(target), "-")
		major, _, isDotted := strings.Cut(strings.TrimPrefix(framework, "net"), ".")
		version, _ := strconv.Atoi(major)
		modern := isDotted && version >= 5
		if modern {
			highest = max(highest, version)
		}
		portable := platform == "" && (modern || strings.HasPrefix(framework, "netstandard") || strings.HasPrefix(framework, "netcoreapp"))
		b.foreign = b.foreign && !portable
		b.inexact = b.inexact || !portable
		b.hiddenUsings = b.hiddenUsings || (platform != "" && hasImplicitUsings(p))
	}
	b.foreign = b.foreign || slices.ContainsFunc(p.Frameworks, func(name string) bool { return name != "Microsoft.AspNetCore.App" })
	b.inexact = b.inexact || b.foreign
	language := p.Properties["langversion"]
	number, err := strconv.ParseFloat(language, 64)
	b.extensionBlocks = (language == "" && highest >= 10) || (language != "" && (err != nil || number >= 14))
	return highest
}

func (b *build) notePackages(p, own *manifest.DotnetProject) {
	ids := slices.Clone(p.Assemblies)
	// If the last restore is newer than a referenced project, the packages that it omitted are private to that project.
	if p == own || !isNewer(assetsPath(own), p.Path) {
		ids = slices.AppendSeq(ids, maps.Keys(p.Packages))
	}
	for _, id := range ids {
		switch id = strings.ToLower(id); {
		case slices.Contains(b.assemblies.Restored, id) || isBuildTool(id):
		case isBackport(id):
			b.inexact = true // it may be newer than the target's own copy
		default:
			b.unread = append(b.unread, id)
		}
	}
	if p.Partial || slices.ContainsFunc(p.SDKs, func(sdk string) bool { return !strings.HasPrefix(sdk, "Microsoft.NET.Sdk") }) {
		b.markIncomplete()
	}
}

// isBuildTool reports whether a package is known to add no names: it analyses, versions or packs the code, or runs its tests.
func isBuildTool(id string) bool {
	return strings.HasSuffix(id, "analyzers") || strings.HasSuffix(id, "analyzer") || id == "sonaranalyzer.csharp" || id == "minver" ||
		strings.HasPrefix(id, "microsoft.sourcelink.") || strings.HasPrefix(id, "microsoft.netframework.referenceassemblies") ||
		strings.HasPrefix(id, "coverlet.") || strings.HasSuffix(id, "testadapter") || strings.HasSuffix(id, "testlogger") ||
		id == "xunit.runner.visualstudio" || id == "dotnet.reproduciblebuilds"
}

// isBackport reports whether a package only brings a part of today's base library to older targets.
func isBackport(id string) bool {
	return slices.Contains([]string{
		"system.buffers", "system.collections.immutable", "system.componentmodel.annotations", "system.diagnostics.diagnosticsource",
		"system.memory", "system.net.http", "system.net.http.json", "system.numerics.vectors", "system.reflection.emit",
		"system.runtime.compilerservices.unsafe", "system.text.encodings.web", "system.text.json", "system.threading.channels",
		"system.threading.tasks.extensions", "system.valuetuple", "microsoft.bcl.asyncinterfaces", "microsoft.bcl.hashcode",
		"microsoft.csharp", "polysharp", "isexternalinit", "nullable",
	}, id)
}

func isNewer(path, than string) bool {
	a, errA := os.Stat(path)
	b, errB := os.Stat(than)
	return errA == nil && errB == nil && a.ModTime().After(b.ModTime())
}

func (b *build) noteSources(p *manifest.DotnetProject) {
	for _, pattern := range p.Sources {
		b.linksSources = b.linksSources || !project.IsWithin(filepath.Dir(p.Path), pattern) || strings.Contains(pattern, "$(")
		b.generatesTypes = b.generatesTypes || (!strings.HasSuffix(pattern, ".cs") && !strings.HasSuffix(pattern, "*"))
	}
	// The project is itself a source generator.
	if _, usesCompiler := p.Packages["Microsoft.CodeAnalysis.CSharp"]; usesCompiler || p.Properties["isroslyncomponent"] != "" {
		b.assemblies.Generates = true
	}
}

// mayHaveUnseenNames reports whether names could come from an unread reference or from generated code.
func (b *build) mayHaveUnseenNames() bool {
	return len(b.unread) > 0 || b.assemblies.Generates || b.generatesTypes
}

// mayAddTo reports whether a reference that was not read is likely to add to a namespace.
func (b *build) mayAddTo(namespace string) bool {
	if len(b.unread) == 0 || namespace == "" || namespace == "System" {
		return false
	}
	name := strings.ToLower(namespace) + "."
	return strings.HasPrefix(name, "microsoft.") || slices.ContainsFunc(b.unread, func(id string) bool {
		if id += "."; strings.HasPrefix(id, "system.") {
			return strings.HasPrefix(id, name) || (id != "system." && strings.HasPrefix(name, id))
		}
		product, _, _ := strings.Cut(id, ".")
		return strings.HasPrefix(name, product+".")
	})
}

// compiles reports whether the source file may be part of the build.
func (b *build) compiles(path string) bool {
	return b.linksSources || slices.ContainsFunc(b.folders, func(folder string) bool { return project.IsWithin(folder, path) })
}

func isMarkup(name string) bool {
	return slices.Contains([]string{".razor", ".cshtml", ".xaml", ".axaml", ".aspx", ".ascx", ".resx", ".tt", ".proto"}, filepath.Ext(name))
}

func (b *build) findMarkup() map[string]bool {
	names := map[string]bool{}
	for _, folder := range b.folders {
		// A folder that cannot be listed is not compiled either.
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || (entry.IsDir() && slices.Contains([]string{"bin", "obj", "node_modules", ".git"}, entry.Name())) {
				return fs.SkipDir
			}
			if isMarkup(path) {
				isSeparator := func(r rune) bool { return r == '.' || r == filepath.Separator }
				for name := range strings.FieldsFuncSeq(path[len(filepath.Dir(folder)):], isSeparator) {
					names[name] = true
				}
			}
			return nil
		})
	}
	return names
}
