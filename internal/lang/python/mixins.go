package python

import (
	"bytes"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/project/workspace"
)

// mayBeMixin reports whether there is no sign that a class is complete by itself. The classes that
// it will be combined with may be in another project, or not written yet.
func (r *rules) mayBeMixin(class *code.Def) bool {
	return len(r.Subclasses(class.Name)) == 0 && !r.worksAlone(class)
}

func (r *rules) worksAlone(class *code.Def) bool {
	lineage, _ := r.Lineage(class)
	return strings.HasPrefix(class.Name, "Test") || slices.ContainsFunc(lineage, r.standsAlone) || r.isConstructed(class)
}

func (r *rules) standsAlone(class *code.Def) bool {
	if !r.isProjectFile(class.File.Path) {
		return !isEmptyBase(class.Name)
	}
	// A mixin's constructor forwards unknown arguments with **kwargs. And if an ancestor is
	// labelled a mixin, this class would be labelled too if it were one.
	return class.Has(flagRecord) || class.Has(flagMixin) ||
		slices.ContainsFunc(class.Lookup("__init__"), func(def *code.Def) bool { return !strings.Contains(def.Signature, "**") })
}

func (r *rules) isConstructed(class *code.Def) bool {
	if slices.ContainsFunc(class.File.Refs, func(ref code.Ref) bool { return ref.Use <= code.Constructed && ref.Expr.Name == class.Name }) {
		return true
	}
	// Outlines contain no calls, so search the text. That is affordable because it happens only for a missing name.
	return slices.ContainsFunc(r.Users(class.Name), func(path string) bool {
		text, _ := textfile.Read(path, workspace.MaxFileSize)
		for line := range bytes.Lines(text) {
			before, _, called := bytes.Cut(line, []byte(class.Name+"("))
			startsName := len(before) == 0 || bytes.ContainsAny(before[len(before)-1:], " \t.([{=,")
			if called && startsName && !bytes.HasSuffix(before, []byte("class ")) {
				return true
			}
		}
		return false
	})
}
