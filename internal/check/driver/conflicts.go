package driver

import (
	"slices"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check"
	"chainguard/internal/check/conflict"
	"chainguard/internal/check/syntax"
	"chainguard/internal/lang/component"
)

// conflicts applies in every mode and to every kind of text.
func (d *Driver) conflicts(step Step) []diagnostic.Finding {
	if Ignores(d.session, step.Path) || (!step.Merged && !d.session.Project.Config.Checks.Syntax) {
		return nil
	}
	found := conflict.Find(step.Path, step.After, step.Merged)
	if len(found) == 0 || conflict.Marked(step.Before) {
		return nil
	}
	if !step.Merged && found[0].Certain && (!step.BeforeKnown || d.parses(step)) {
		found[0] = conflict.AsHint(found[0])
	}
	return found
}

// parses reports whether a parser reads all of a file and accepts it. Markers are then in a string or a comment.
func (d *Driver) parses(step Step) bool {
	if component.Is(step.Path) || !syntax.Reads(step.Path, step.After) || syntax.PastLimits(step.Path, step.After) {
		return false
	}
	found, err := syntax.Check.Run(&check.Pass{Workspace: d.ws, Path: step.Path, Content: step.After})
	return err == nil && len(found) == 0
}

// HasMarkers reports whether a file of any kind has something that looks like a conflict.
func (d *Driver) HasMarkers(path string) bool {
	_, content := d.tree.Read(path)
	return conflict.Marked(content)
}

func isConflict(f diagnostic.Finding) bool { return f.Kind == conflict.Kind }

func isCertain(f diagnostic.Finding) bool { return f.Certain }

// withConflicts adds a doubtful conflict, unless the syntax check has already spoken.
func withConflicts(findings, conflicts []diagnostic.Finding) []diagnostic.Finding {
	if slices.ContainsFunc(findings, func(f diagnostic.Finding) bool { return f.Check == syntax.Check.Name }) {
		return findings
	}
	return append(conflicts, findings...)
}
