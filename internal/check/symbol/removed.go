package symbol

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/words"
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
	if language == nil || before == nil || !language.Handles(pass.Path) {
		return nil, nil
	}
	c := change{project: index.For(pass.Workspace, &language.Extractor), language: language}
	path := c.project.Abs(pass.Path)
	var err error
	if c.before, err = c.project.Former(path, before); err != nil || c.before == nil {
		return nil, err
	}
	if pass.Content != nil {
		if c.after, err = parsers.Parse(pass.Workspace, pass.Path, pass.Content); err != nil || c.after.Broken {
			return nil, err
		}
	}
	removed := c.removed()
	if len(removed) > 0 && pass.AfterEdit {
		pass.Allowance.Refuse() // the next edits are likely to update the users
		return nil, nil
	}
	users := c.users(removed)
	if len(users) > 0 {
		pass.Allowance.Spend(len(before))
		if c.before, err = parsers.Parse(pass.Workspace, pass.Path, before); err != nil {
			return nil, err
		}
	}
	var findings []diagnostic.Finding
	names := slices.Collect(maps.Keys(removed))
	for user := range c.project.ParseAll(users) {
		findings = append(findings, c.brokenUsesIn(mentioning(user.Refs, names))...)
	}
	if err := c.project.Err(); err != nil {
		return nil, err
	}
	return findings, nil
}

// removed maps each name that other files may have lost to the types that had it.
func (c change) removed() map[string][]string {
	names := map[string][]string{}
	// The flags count, since one of them says whether other files see the name.
	kept := map[string][]code.Flags{}
	if c.after == nil {
		stem, folder := c.importNames()
		names[stem] = nil
		names[folder] = nil
	} else {
		for def := range c.after.Definitions() {
			kept[def.QualifiedName()] = append(kept[def.QualifiedName()], def.Flags)
		}
	}
	for def := range c.before.Definitions() {
		if slices.Contains(kept[def.QualifiedName()], def.Flags) || (c.language.Private != nil && c.language.Private(def)) {
			continue
		}
		if !strings.ContainsFunc(def.Name, func(r rune) bool { return !words.Separates(r) }) {
			continue // no file mentions a wildcard, or what has no name
		}
		owners := names[def.Name]
		if def.Parent.Kind.IsType() || def.Parent.Kind == code.Extension {
			owners = append(owners, def.Parent.Name)
		}
		names[def.Name] = owners
	}
	return names
}

// importNames returns how imports name the file: by its stem, or a package's main file by its folder.
func (c change) importNames() (stem, folder string) {
	stem, _, _ = strings.Cut(filepath.Base(c.before.Path), ".")
	return stem, filepath.Base(filepath.Dir(c.before.Path))
}

// maxUsersInHook is how many files may mention a name before it counts as a common word, such as "new" or "get".
const maxUsersInHook = 12

// users returns the other files that mention a removed name.
func (c change) users(removed map[string][]string) []string {
	var paths []string
	for name, owners := range removed {
		users := c.project.PossibleUsers(name)
		if len(users) > maxUsersInHook && c.project.Workspace.InHook {
			users = c.related(users, owners)
		}
		paths = append(paths, users...)
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == c.before.Path })
}

// related keeps the files that also mention the name's type or module, or need no import for it.
func (c change) related(users, owners []string) []string {
	stem, folder := c.importNames()
	clues := owners
	if len(owners) == 0 {
		clues = []string{stem, folder}
	}
	near := map[string]bool{}
	for _, clue := range clues {
		for _, path := range c.project.PossibleUsers(clue) {
			near[path] = true
		}
	}
	return slices.DeleteFunc(users, func(path string) bool { return !near[path] && filepath.Dir(path) != filepath.Dir(c.before.Path) })
}

func (c change) brokenUsesIn(refs []code.Ref) []diagnostic.Finding {
	refusals := c.project.Workspace.Allowance.Refusals()
	c.project.StandIn(c.before.Path, c.before)
	was := resolveAll(c.project, c.language, refs, true)
	c.project.StandIn(c.before.Path, c.after)
	now := resolveAll(c.project, c.language, refs, true)
	if c.project.Workspace.Allowance.Refusals() > refusals {
		return nil
	}

	changed, _ := c.project.Rel(c.before.Path)
	var findings []diagnostic.Finding
	for i, ref := range refs {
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
