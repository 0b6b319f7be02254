package symbol

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"chainguard/internal/check"
	"chainguard/internal/code"
	"chainguard/internal/code/index"
	"chainguard/internal/code/resolve"
)

func describe(project *index.Project, ref code.Ref, answer resolve.Answer) check.Finding {
	finding := locate(project, ref, answer)
	finding.Kind = kindOf(ref, answer)
	switch {
	case answer.Owner != "" && finding.Kind == "method":
		finding.Message = fmt.Sprintf("`%s` has no method `%s`", answer.Owner, finding.Name)
	case answer.Owner != "":
		finding.Message = fmt.Sprintf("`%s` has no member `%s`", answer.Owner, finding.Name)
	case ref.Use == code.Imported:
		finding.Message = fmt.Sprintf("`%s` does not exist", finding.Name)
	default:
		finding.Message = fmt.Sprintf("`%s` is not defined", finding.Name)
		if callee := calledOn(ref); callee != "" {
			finding.Message += fmt.Sprintf(" (in the call of `%s`)", callee)
		}
	}
	finding.Message += hint(project, finding.Name, answer)
	return finding
}

// calledOn returns the member that the same line calls on a name, if any.
func calledOn(name code.Ref) string {
	for _, call := range name.Scope.File.Refs {
		if call.Use != code.Called || call.Node.Line() != name.Node.Line() {
			continue
		}
		for receiver := call.Expr.X; receiver != nil; receiver = receiver.X {
			if receiver.Op == name.Expr.Op && receiver.Name == name.Expr.Name {
				return call.Expr.Name
			}
		}
	}
	return ""
}

func locate(project *index.Project, ref code.Ref, answer resolve.Answer) check.Finding {
	path, _ := project.Rel(ref.Scope.File.Path)
	return check.Finding{
		Check: checkName, Path: path, Line: ref.Node.Line(), Column: ref.Node.Column(),
		Name: ref.Expr.Name, Within: ref.Scope.QualifiedName(), Certain: !answer.Uncertain,
	}
}

func kindOf(ref code.Ref, answer resolve.Answer) string {
	switch {
	case ref.Use == code.Imported:
		return "import"
	case ref.Use == code.Constructed:
		return "class"
	case answer.Owner == "" && ref.Use == code.Called:
		return "function"
	case answer.Owner == "":
		return "name"
	case ref.Use == code.Called && len(answer.Searched) > 0 && answer.Searched[0].Kind.IsType():
		return "method"
	}
	return "member"
}

// hint offers a similar name where the lookup searched, else the same name elsewhere.
func hint(project *index.Project, name string, answer resolve.Answer) string {
	if similar := nearest(name, answer.Searched); similar != nil {
		return fmt.Sprintf("; did you mean `%s`%s?", similar.Name, position(project, similar))
	}
	for _, def := range project.KnownDefinitions(name) {
		if def.Name == name && (def.Kind.IsCallable() || def.Kind.IsType()) {
			return fmt.Sprintf("; there is a `%s` elsewhere%s", def.QualifiedName(), position(project, def))
		}
	}
	return ""
}

// nearest allows a slip for every four characters, and ignores case and underscores.
func nearest(name string, scopes []*code.Def) *code.Def {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	wanted := plain(name)
	var best *code.Def
	limit := (len(wanted) + 1) / 4
	for _, scope := range scopes {
		for _, def := range scope.Members() {
			candidate := plain(def.Name)
			if def.Name == name || candidate == "" || def.Kind == code.Extension || max(len(candidate)-len(wanted), len(wanted)-len(candidate)) > limit {
				continue
			}
			if distance := levenshtein.ComputeDistance(wanted, candidate); distance <= limit {
				best, limit = def, distance-1
			}
		}
	}
	return best
}

func position(project *index.Project, def *code.Def) string {
	if def.File == nil || def.Line == 0 {
		return ""
	}
	path, inside := project.Rel(def.File.Path)
	if !inside {
		return ""
	}
	return fmt.Sprintf(" (%s:%d)", path, def.Line)
}
