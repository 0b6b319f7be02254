package packages

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/manifest"
)

// A dotnetClosure is a project with those it refers to, whose packages it sees too.
type dotnetClosure struct {
	projects []*manifest.DotnetProject
	packages []string
	partial  bool
}

// checkCSharp checks the namespace or the type of a using directive.
func checkCSharp(s site, imp imported) *problem {
	name := strings.TrimPrefix(imp.name, "global::")
	frameworks := frameworksWith(name)
	for outer := name; imp.mayBeType && frameworks == nil && strings.Contains(outer, "."); {
		outer = outer[:strings.LastIndexByte(outer, '.')]
		frameworks = frameworksWith(outer)
	}
	if name == "" || strings.Contains(name, "::") || slices.Contains(frameworks, "Microsoft.NETCore.App") {
		return nil
	}
	if hasLine(s.Content, productOf(name), declaresDotnetName(name)) {
		return nil
	}
	provides := func(id string) bool { return packageMayContain(id, name) }
	closure := s.dotnetClosure(func(project *manifest.DotnetProject) bool {
		return hasFramework(project, name, frameworks) || isNamedAfter(project, name) || slices.ContainsFunc(packagesOf(project), provides)
	})
	if closure == nil {
		return nil
	}
	restored, err := s.reader.NuGetLocked(closure.projects[0])
	if err != nil || slices.ContainsFunc(restored, func(pkg manifest.NuGetPackage) bool { return provides(pkg.ID) }) {
		return nil
	}
	// Nearly any package depends on some of the platform's own packages.
	platform := strings.HasPrefix(name, "System.") || strings.HasPrefix(name, "Microsoft.Extensions.")
	if restored == nil && platform && len(closure.packages) > 0 {
		return nil
	}
	found, allRead := assembliesContain(restored, name)
	if found || s.mayDefine(productOf(name),
		withExtension(".cs", ".fs", ".vb", ".razor", ".cshtml", ".proto", ".tt"), declaresDotnetName(name)) {
		return nil
	}
	f := &problem{name: name, manifest: closure.projects[0].Path, near: suggest(manifest.NuGet, name, closure.packages)}
	popular := popularNames(manifest.NuGet)
	unread := slices.ContainsFunc(closure.packages, func(id string) bool {
		isRead := allRead && slices.ContainsFunc(restored, func(pkg manifest.NuGetPackage) bool { return strings.EqualFold(pkg.ID, id) })
		// A well-known package is known not to contain the name, but may depend on another that does.
		return !isRead && (!slices.Contains(popular, id) || isSharedRoot(stem(name)) || slices.ContainsFunc(popular, provides))
	})
	f.certain = !closure.partial && (!unread || f.near != "")
	return f
}

// frameworksWith lists the shared frameworks with that namespace.
func frameworksWith(name string) []string {
	var frameworks []string
	table := tableText("standard/dotnet.txt")
	for _, framework := range []string{"Microsoft.NETCore.App", "Microsoft.AspNetCore.App"} {
		if strings.Contains(table, "\n"+name+" "+framework+"\n") {
			frameworks = append(frameworks, framework)
		}
	}
	return frameworks
}

// dotnetClosure follows the file's project references. It gives nil as soon as a
// project explains the import or cannot be read, and if there is no project.
func (s site) dotnetClosure(explains func(*manifest.DotnetProject) bool) *dotnetClosure {
	projects, _ := s.reader.DotnetProjects(s.dir)
	if len(projects) == 0 || slices.ContainsFunc(projects, explains) {
		return nil
	}
	closure := &dotnetClosure{projects: projects}
	for i := 0; i < len(closure.projects); i++ {
		project := closure.projects[i]
		closure.packages = append(closure.packages, packagesOf(project)...)
		closure.partial = closure.partial || project.Partial
		for _, path := range project.Projects {
			switch referenced, err := s.reader.DotnetProject(path); {
			case err != nil:
				return nil
			case referenced == nil:
				closure.partial = true
			case slices.Contains(closure.projects, referenced):
			case explains(referenced):
				return nil
			default:
				closure.projects = append(closure.projects, referenced)
			}
		}
	}
	return closure
}

// packagesOf counts assemblies and third-party SDKs among the packages.
func packagesOf(project *manifest.DotnetProject) []string {
	sdks := slices.DeleteFunc(slices.Clone(project.SDKs), func(sdk string) bool { return strings.HasPrefix(sdk, "Microsoft.NET.Sdk") })
	return slices.AppendSeq(append(sdks, project.Assemblies...), maps.Keys(project.Packages))
}

// hasFramework reports whether the platform may have the name. The table is of
// current, portable .NET; on any other, every platform name passes.
func hasFramework(project *manifest.DotnetProject, name string, frameworks []string) bool {
	platformName := slices.Contains([]string{"System", "Microsoft", "Windows", "Android",
		"Java", "Foundation", "UIKit", "AppKit", "ObjCRuntime"}, stem(name))
	targets := project.Properties["targetframework"] + ";" + project.Properties["targetframeworks"]
	portable := targets != ";" && !strings.ContainsAny(targets, "-$") &&
		!strings.Contains(targets, "net4") && !strings.Contains(targets, "net3")
	web := slices.ContainsFunc(project.SDKs, func(sdk string) bool { return strings.HasPrefix(sdk, "Microsoft.NET.Sdk.") }) ||
		len(project.Frameworks) > 0
	return (platformName && !portable) || (web && (len(frameworks) > 0 || strings.HasPrefix(name, "Microsoft.AspNetCore.")))
}

// isNamedAfter reports whether the name starts like the project's own.
func isNamedAfter(project *manifest.DotnetProject, name string) bool {
	return slices.ContainsFunc([]string{"rootnamespace", "assemblyname", "msbuildprojectname"}, func(property string) bool {
		return strings.EqualFold(productOf(project.Properties[property]), productOf(name))
	})
}

// isSharedRoot reports whether many unrelated products' names start with the segment.
func isSharedRoot(segment string) bool { return segment == "Microsoft" || segment == "System" }

// productOf is the first segment of a dotted name that tells one product from another.
func productOf(name string) string {
	if first, rest, _ := strings.Cut(name, "."); isSharedRoot(first) && rest != "" {
		return stem(rest)
	}
	return stem(name)
}

// packageMayContain is loose, since NuGet ties no namespace to a package's id.
func packageMayContain(id, name string) bool {
	id = strings.ToLower(id)
	product := strings.ToLower(productOf(name))
	spelledOut := strings.ReplaceAll(strings.ReplaceAll(stem(id), "2", "to"), "4", "for")
	return slices.Contains(splitWords(id), product) || spelledOut == product ||
		(strings.HasPrefix(squash(id), product) && len(product) >= 4 && !nearMiss(product, stem(id))) ||
		anyMatches(namespaceRow("known/dotnet-namespaces.txt", name, "."), id)
}

// assembliesContain looks for the name in the libraries' tables of strings.
func assembliesContain(packages []manifest.NuGetPackage, name string) (found, allRead bool) {
	const limit = 64 << 20
	allRead = slices.ContainsFunc(packages, func(pkg manifest.NuGetPackage) bool { return pkg.Assemblies != nil })
	for _, pkg := range packages {
		for _, path := range pkg.Assemblies {
			image, err := textfile.ReadRaw(path, limit)
			if bytes.Contains(image, []byte(name+"\x00")) || bytes.Contains(image, []byte("\x00"+name+".")) {
				return true, true
			}
			allRead = allRead && err == nil
		}
	}
	return false, allRead
}

// declaresDotnetName returns a test for a line that declares the name's namespace
// or type. A using directive inside a namespace may give only the end of one.
func declaresDotnetName(name string) func(line string) bool {
	product := productOf(name)
	return func(line string) bool {
		return follows(identifiers(line, "."), func(declared string) bool {
			return slices.Contains(strings.Split(declared, "."), product) && (product == stem(name) || stem(declared) == stem(name))
		}, "namespace", "Namespace", "csharp_namespace", "package", "module", "class", "struct", "enum", "interface", "record")
	}
}
