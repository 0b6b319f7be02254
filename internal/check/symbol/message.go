package symbol

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

func describe(project *index.Project, ref code.Ref, answer resolve.Answer) diagnostic.Finding {
	finding := locate(project, ref, answer)
	finding.Kind = kindOf(ref, answer)
	finding.External = ref.Expr.Op == code.OpMember && len(answer.Searched) > 0 &&
		!slices.ContainsFunc(answer.Searched, func(def *code.Def) bool { return isExtensible(project, def) })
	switch {
	case answer.Owner != "" && finding.Kind == "method":
		finding.Message = fmt.Sprintf("`%s` has no method `%s`", answer.Owner, finding.Name)
	case answer.Owner != "":
		finding.Message = fmt.Sprintf("`%s` has no member `%s`", answer.Owner, finding.Name)
	case ref.Use == code.Imported:
		finding.Message = fmt.Sprintf("`%s` does not exist", finding.Name)
	default:
		finding.Message = fmt.Sprintf("`%s` is not defined", finding.Name)
		if call, ok := callOn(ref); ok {
			finding.Name = written(ref.Node, call.Node)
			finding.Message += fmt.Sprintf(" (in the call of `%s`)", call.Expr.Name)
		}
	}
	finding.Message += hint(project, ref.Expr.Name, answer)
	return finding
}

// isExtensible reports whether the project could add a member to a definition.
func isExtensible(project *index.Project, def *code.Def) bool {
	if def.File == nil || def.Kind == code.Namespace {
		return true
	} else if def.File.Path == "" {
		return false
	}
	path, inside := project.Rel(def.File.Path)
	return inside && !languages.InDependencyDir(path) && !strings.Contains(path, "/site-packages/")
}

// callOn returns the call whose receiver is the name, or a member of it.
func callOn(name code.Ref) (code.Ref, bool) {
	for _, call := range name.Scope.File.Refs {
		if call.Use != code.Called || call.Scope != name.Scope || call.Node.Start() < name.Node.End() || call.Node.Line() > name.Node.Line()+1 {
			continue
		}
		for step := call.Expr; step.Op == code.OpMember && step.X != nil; step = step.X {
			if step.X.Op == name.Expr.Op && step.X.Name == name.Expr.Name && !strings.ContainsAny(written(name.Node, call.Node), "(),;=+") {
				return call, true
			}
		}
	}
	return code.Ref{}, false
}

// written is the source from one node to a later one, without white space.
func written(first, last tree.Node) string {
	around := first
	for around.End() < last.End() && around.Parent().Exists() {
		around = around.Parent()
	}
	return strings.Join(strings.Fields(around.Text()[first.Start()-around.Start():last.End()-around.Start()]), "")
}

func locate(project *index.Project, ref code.Ref, answer resolve.Answer) diagnostic.Finding {
	path, _ := project.Rel(ref.Scope.File.Path)
	return diagnostic.Finding{
		Check: checkName, Path: path, Line: ref.Node.Line(), Column: ref.Node.Column(),
		Name: ref.Expr.Name, Within: ref.Scope.QualifiedName(),
		Certain: !answer.Uncertain && !filekind.IsFixture(path), // a fixture may be wrong on purpose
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
			return fmt.Sprintf("; there is a `%s` elsewhere%s", fullName(def), position(project, def))
		}
	}
	return ""
}

// fullName has the namespace, which tells what to import, joined as the language does.
func fullName(def *code.Def) string {
	name := def.QualifiedName()
	short := def.ShortName()
	if namespace, ok := strings.CutSuffix(name, "."+short); ok && languages.PHP.Owns(def.File.Path) {
		return namespace + `\` + short
	}
	return name
}

// nearest allows one typo for every four characters, and ignores case and underscores.
func nearest(name string, scopes []*code.Def) *code.Def {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	wanted := plain(name)
	var best *code.Def
	limit := (len(wanted) + 1) / 4
	for _, scope := range scopes {
		for _, def := range scope.Members() {
			candidate := plain(def.Name)
			if def.Name == name || candidate == "" || def.Kind == code.Extension ||
				max(len(candidate)-len(wanted), len(wanted)-len(candidate)) > limit {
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
