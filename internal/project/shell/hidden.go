package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// substitutions follows the commands and assignments hidden in an expression.
// It returns the outcome of the last command substitution, if there is one.
func (w *walker) substitutions(root syntax.Node, in *state, sc scope) (last *outcome) {
	sc.piped = true
	sc.redirected = false
	depth := sc.depth
	syntax.Walk(root, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		w.gaveUp = w.gaveUp || depth > maxDepth
		if w.gaveUp {
			return false
		}
		switch node := node.(type) {
		case *syntax.CmdSubst:
			child := *in
			child.errexit = false // Bash does not pass it on
			last = new(w.subshell(node.Stmts, child, sc))
			return false
		case *syntax.ProcSubst:
			w.subshell(node.Stmts, *in, sc)
			return false
		case *syntax.ParamExp:
			w.parameterEffects(node, in, sc)
		default:
			w.expressionEffects(node, in, sc)
		}
		depth++
		return true
	})
	return last
}

func (w *walker) expressionEffects(node syntax.Node, in *state, sc scope) {
	switch node := node.(type) {
	case *syntax.UnaryArithm:
		*in = in.forgetAll()
	case *syntax.BinaryArithm:
		if strings.HasSuffix(node.Op.String(), "=") {
			*in = in.forgetAll()
		}
	case *syntax.ExtGlob:
		w.addBare(readsIf(!hasExpansion(node.Pattern.Value)), *in, sc) // the parser leaves it unread
	case *syntax.SglQuoted:
		w.addBare(readsIf(!hasLiveSubscript(node.Value)), *in, sc)
	case *syntax.Lit:
		w.addBare(readsIf(!hasLiveSubscript(node.Value)), *in, sc)
	}
}

func (w *walker) parameterEffects(p *syntax.ParamExp, in *state, sc scope) {
	if p.Exp == nil || p.Param == nil {
		return
	}
	switch p.Exp.Op {
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		*in = in.forget(p.Param.Value)
	case syntax.OtherParamOps:
		w.addBare(verdict{}, *in, sc) // ${x@P} runs what x holds
	}
}

func hasExpansion(s string) bool { return strings.Contains(s, "$(") || strings.Contains(s, "`") }

// hasLiveSubscript detects text such as a[$(cmd)], which Bash runs, although
// quoted, wherever it is later read as a number or a variable's name.
func hasLiveSubscript(s string) bool {
	return slices.ContainsFunc([]string{"[$(", "[`", `[\$(`}, func(opening string) bool {
		i := strings.Index(s, opening)
		return i > 0 && syntax.ValidName(s[:i])
	})
}
