package packages

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"chainguard/internal/lang/manifest"
)

// The release that standard/go.txt was made from; a test keeps the two in step.
const goTableVersion = "v1.26"

func checkGo(s site, imp imported) *problem {
	if imp.name == "" || imp.name == "C" || imp.name[0] == '.' || isStandard("go", imp.name) {
		return nil
	}
	build, _ := s.reader.GoBuild(s.dir)
	if build == nil || s.goIgnores(build.Modules[0]) {
		return nil
	}
	main := build.Modules[0]
	f := &problem{name: imp.name, manifest: filepath.Join(main.Dir, "go.mod")}
	// Such folders are built only when they are named, and `go mod tidy` skips them.
	f.certain = !strings.Contains("/"+s.Path, "/_") && !strings.Contains("/"+s.Path, "/.")
	if module, dir := build.Locate(imp.name); module != "" {
		return s.checkGoPackage(f, build, module, dir)
	}
	if first, _, _ := strings.Cut(imp.name, "/"); !strings.Contains(first, ".") {
		if main.Path == "std" || main.Path == "cmd" || first == "appengine" {
			return nil
		}
		f.reason = "is not in the standard library or in a module of " + s.reader.Rel(f.manifest)
		f.near = closest(imp.name, standardNames("go"), strings.ToLower)
		f.standard = f.near != ""
		f.certain = f.certain && semver.Compare(semver.MajorMinor("v"+main.Go), goTableVersion) <= 0
		return f
	}
	summed, err := s.reader.GoSum(main)
	for module := range summed {
		f.installed = f.installed || strings.HasPrefix(imp.name+"/", module+"/")
	}
	// Before Go 1.17, go.mod did not list indirect dependencies.
	if err != nil || (f.installed && main.Go != "" && semver.Compare("v"+main.Go, "v1.17") < 0) {
		return nil
	}
	if f.installed {
		f.reason = "is in go.sum but not required in " + s.reader.Rel(f.manifest)
	}
	f.near = suggest(manifest.Go, imp.name, slices.AppendSeq([]string{main.Path}, maps.Keys(main.Require)))
	return f
}

// checkGoPackage finds a package that a downloaded module lacks. The project's
// own packages may be generated or not written yet, and vendor/ is pruned.
func (s site) checkGoPackage(f *problem, build *manifest.GoBuild, module, dir string) *problem {
	home := strings.TrimSuffix(dir, filepath.FromSlash(f.name[len(module):]))
	if !strings.Contains(filepath.Base(home), "@") || len(s.reader.Entries(dir)) > 0 || len(s.reader.Entries(home)) == 0 {
		return nil
	}
	for _, member := range build.Modules {
		for required := range member.Require {
			if required != module && strings.HasPrefix(f.name+"/", required+"/") {
				return nil
			}
		}
	}
	f.reason = "is not a package of `" + module + "`, nor of another module in " + s.reader.Rel(f.manifest)
	return f
}

// goIgnores reports whether the file is not part of the module's build.
func (s site) goIgnores(module *manifest.GoModule) bool {
	below := strings.Split(filepath.ToSlash(strings.TrimPrefix(s.file, module.Dir)), "/")
	header, _, _ := bytes.Cut(s.Content, []byte("\npackage "))
	return slices.ContainsFunc(below, func(name string) bool {
		return name == "testdata" || name == "vendor"
	}) || hasLine(header, "ignore", func(line string) bool {
		return strings.HasPrefix(line, "//go:build") || strings.HasPrefix(line, "// +build")
	})
}
