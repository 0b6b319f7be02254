// Package packages finds imports that no manifest declares, and package
// names about to be installed that look like typos of other packages.
package packages

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/languages"
)

const checkName = "package"

// Check finds imports that are not standard, local, declared or locked. The kinds
// of its findings are "undeclared", for what is installed, and "unknown".
var Check = check.Check{
	Name:    checkName,
	Doc:     "Finds imports of packages that the project does not declare.",
	Applies: func(path string) bool { return rulesFor(path).check != nil },
	Run:     run,
}

// rules list a file's imports and check each one, for one language.
type rules struct {
	imports func(file *code.File) []imported

	// check returns nil for both "fine" and "cannot tell".
	check func(s site, imp imported) *problem
}

func rulesFor(file string) rules {
	if slices.ContainsFunc(strings.Split(path.Dir(file), "/"), languages.IsDependencyDir) {
		return rules{}
	}
	switch languages.For(file) {
	case &languages.Python:
		return rules{pythonImports, checkPython}
	case &languages.JavaScript, &languages.Vue, &languages.Svelte:
		return rules{nodeImports, checkNode}
	case &languages.PHP:
		return rules{plainImports, checkPHP}
	case &languages.Go:
		return rules{plainImports, checkGo}
	case &languages.Rust:
		return rules{rustImports, checkRust}
	case &languages.CSharp:
		return rules{csharpImports, checkCSharp}
	}
	return rules{}
}

func run(pass *check.Pass) ([]diagnostic.Finding, error) {
	rules := rulesFor(pass.Path)
	if rules.check == nil {
		return nil, nil
	}
	s := newSite(pass)
	file, err := parsers.Parse(pass.Workspace, pass.Path, pass.Content)
	if err != nil {
		return nil, err
	}
	imports := rules.imports(file)
	// One guarded import usually makes the others of that name safe.
	settled := map[string]bool{}
	for _, imp := range imports {
		settled[imp.name] = settled[imp.name] || imp.optional
	}
	var findings []diagnostic.Finding
	for _, imp := range imports {
		if settled[imp.name] {
			continue
		}
		settled[imp.name] = true
		f := rules.check(s, imp)
		if f != nil && (s.documentsInstall(f.name) || s.isImportedElsewhere(f)) {
			f = nil
		}
		if err := pass.Context.Err(); err != nil {
			return nil, err
		}
		if f != nil && !slices.ContainsFunc(findings, func(other diagnostic.Finding) bool { return other.Name == f.name }) {
			f.certain = f.certain && !insideError(imp.node) && !isSample(pass.Path)
			findings = append(findings, s.finding(imp, f))
		}
	}
	return findings, nil
}

// isSample reports whether a file is input for a test or a generator, which the
// project's manifest may not cover.
func isSample(file string) bool {
	return isBelow(file, "fixture", "fixtures", "testdata", "stubs", "template", "templates")
}

// documentsInstall reports whether the file is an example whose comments give
// the command that installs a package. Examples are kept out of manifests on purpose.
func (s site) documentsInstall(name string) bool {
	return isBelow(s.Path, "example", "examples", "sample", "samples", "docs") && hasLine(s.Content, name, func(line string) bool {
		return installs(strings.Fields(strings.TrimLeft(line, "/#*$> \t")), name)
	})
}

func isBelow(file string, folders ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
		return slices.Contains(folders, strings.ToLower(strings.Trim(folder, "_")))
	})
}
