// Package packages finds imports that no manifest accounts for, and package
// names about to be installed that are nearly those of other packages.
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
	Applies: func(path string) bool { return rulesFor(path).judge != nil },
	Run:     run,
}

// rules are one language's way to list a file's imports and to judge each.
type rules struct {
	imports func(file *code.File) []imported

	// judge returns nil for both "fine" and "cannot tell".
	judge func(s site, imp imported) *fault
}

func rulesFor(file string) rules {
	if slices.ContainsFunc(strings.Split(path.Dir(file), "/"), languages.IsDependencyDir) {
		return rules{}
	}
	switch languages.For(file) {
	case &languages.Python:
		return rules{pythonImports, judgePython}
	case &languages.JavaScript:
		return rules{nodeImports, judgeNode}
	case &languages.PHP:
		return rules{plainImports, judgePHP}
	case &languages.Go:
		return rules{plainImports, judgeGo}
	case &languages.Rust:
		return rules{rustImports, judgeRust}
	case &languages.CSharp:
		return rules{csharpImports, judgeCSharp}
	}
	return rules{}
}

func run(pass *check.Pass) ([]diagnostic.Finding, error) {
	rules := rulesFor(pass.Path)
	if rules.judge == nil {
		return nil, nil
	}
	s := newSite(pass)
	file, err := parsers.Parse(pass.Workspace, pass.Path, pass.Content)
	if err != nil {
		return nil, err
	}
	imports := rules.imports(file)
	// One guarded import makes the others of that name safe, as a rule.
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
		f := rules.judge(s, imp)
		if f != nil && (s.tellsReaderToInstall(f.name) || s.hasPrecedent(f)) {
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
// project's manifest may not govern.
func isSample(file string) bool {
	return isBelow(file, "fixture", "fixtures", "testdata", "stubs", "template", "templates")
}

// tellsReaderToInstall reports whether the file is an example whose comments give
// the command that installs a package. Examples are kept out of manifests on purpose.
func (s site) tellsReaderToInstall(name string) bool {
	return isBelow(s.Path, "example", "examples", "sample", "samples", "docs") && hasLine(s.Content, name, func(line string) bool {
		return installs(strings.Fields(strings.TrimLeft(line, "/#*$> \t")), name)
	})
}

func isBelow(file string, folders ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
		return slices.Contains(folders, strings.ToLower(strings.Trim(folder, "_")))
	})
}
