package symbol

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/parsers"
)

// A change is one file before and after. After is nil if it was deleted.
type change struct {
	project       *index.Project
	language      *resolve.Language
	before, after *code.File
}

// findBrokenUses reports references in other files that resolved before the change
// and no longer do. So a definition that only moved, or that a base class also
// has, is not reported.
func findBrokenUses(pass *check.Pass, before []byte) ([]diagnostic.Finding, error) {
	language := parsers.For(pass.Path)
	if language == nil || before == nil {
		return nil, nil
	}
	c := change{project: index.For(pass.Workspace, &language.Extractor), language: language}
	path := c.project.Abs(pass.Path)
	var err error
	if c.before, err = c.project.Former(path, before); err != nil {
		return nil, err
	}
	if pass.Content != nil {
		if c.after, err = parsers.Parse(pass.Workspace, pass.Path, pass.Content); err != nil || c.after.Broken {
			return nil, err
		}
	}
	users := c.users()
	if len(users) > 0 {
		if c.before, err = parsers.Parse(pass.Workspace, pass.Path, before); err != nil {
			return nil, err
		}
	}
	var findings []diagnostic.Finding
	for _, user := range users {
		findings = append(findings, c.brokenUsesIn(c.project.Parse(user))...)
	}
	if err := c.project.Err(); err != nil {
		return nil, err
	}
	return findings, nil
}

func (c change) removedNames() []string {
	var names []string
	// The flags count, since one of them says whether other files see the name.
	kept := map[string][]code.Flags{}
	if c.after == nil {
		// Imports name a file by its stem, or a package's main file by its folder.
		stem, _, _ := strings.Cut(filepath.Base(c.before.Path), ".")
		names = append(names, stem, filepath.Base(filepath.Dir(c.before.Path)))
	} else {
		for def := range c.after.Definitions() {
			kept[def.QualifiedName()] = append(kept[def.QualifiedName()], def.Flags)
		}
	}
	for def := range c.before.Definitions() {
		if !slices.Contains(kept[def.QualifiedName()], def.Flags) {
			names = append(names, def.Name)
		}
	}
	return names
}

// users returns the other files that mention a removed name.
func (c change) users() []string {
	var paths []string
	for _, name := range c.removedNames() {
		c.project.Refresh()
		paths = append(paths, c.project.Users(name)...)
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == c.before.Path })
}

func (c change) brokenUsesIn(user *code.File) []diagnostic.Finding {
	c.project.StandIn(c.before.Path, c.before)
	was := resolveAll(c.project, c.language, user.Refs)
	c.project.StandIn(c.before.Path, c.after)
	now := resolveAll(c.project, c.language, user.Refs)

	changed, _ := c.project.Rel(c.before.Path)
	var findings []diagnostic.Finding
	for i, ref := range user.Refs {
		if was[i].Verdict != resolve.Found || now[i].Verdict == resolve.Found {
			continue
		}
		finding := locate(c.project, ref, now[i])
		finding.Kind = "removed"
		switch target := was[i].Value.Def; {
		case isMissing(now[i]) && c.stillDefines(finding.Name) &&
			(ref.Use == code.Imported || (target != nil && target.Parent == c.before.Root)):
			finding.Message = fmt.Sprintf("`%s` is still used here, but %s no longer exports it", finding.Name, changed)
		case isMissing(now[i]) && c.after != nil:
			finding.Message = fmt.Sprintf("`%s` is still used here, but %s no longer defines it", finding.Name, changed) +
				hint(c.project, finding.Name, now[i])
		case isMissing(now[i]) || (c.after == nil && target == c.before.Root && ref.Use == code.Imported && !ref.Guarded):
			// An import that led to the deleted file might now find a package of that name.
			finding.Certain = finding.Certain && isMissing(now[i])
			finding.Message = fmt.Sprintf("`%s` is still used here, but %s was deleted", finding.Name, changed)
		default:
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}

// stillDefines reports whether the changed file has a top-level definition of that name.
func (c change) stillDefines(name string) bool {
	return c.after != nil && slices.ContainsFunc(c.after.Root.Lookup(name), func(def *code.Def) bool { return def.Kind != code.Import })
}
