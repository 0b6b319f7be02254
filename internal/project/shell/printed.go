package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"chainguard/internal/base/textfile"
)

// statusMark stands for an exit status in the text of an echo.
const statusMark = "\x00"

// An Echo is a line that a step is known to print. Seeing it in the output says how far the script got.
type Echo struct {
	// Text is the line. If HasStatus is set, an exit status comes between Text and Rest.
	Text, Rest string
	HasStatus  bool

	// passed are the steps that succeeded if the line is printed, and failed is the one that did not.
	// With a status, the first holds if that is 0 and the second if it is not.
	passed, failed stepSet
}

// Proves reports whether the line, with a status of 0 if it has one, means that the step with this index succeeded.
func (e *Echo) Proves(step int) bool { return e.passed.has(step) }

// Blames reports whether the line, with another status than 0 if it has one, means that the step failed.
func (e *Echo) Blames(step int) bool { return e.failed == only(step) }

// Follows reports whether s starts only after the step with this index has succeeded.
func (s Step) Follows(step int) bool { return s.follows.has(step) }

// echoOf returns what an echo or printf prints, if that is one known line.
func echoOf(call *syntax.CallExpr, in state, sc scope) *Echo {
	name := call.Args[0].Lit()
	if (name != "echo" && name != "printf") || sc.piped || sc.redirected || sc.background || in.redirected || in.dead {
		return nil
	}
	echo := &Echo{passed: in.passed, failed: sc.cause}
	var texts []string
	for _, arg := range call.Args[1:] {
		b := builder{in: in, status: func(param *syntax.ParamExp) bool {
			status := statusOf(param, in, sc)
			if status != nil {
				echo.passed, echo.failed = status.proven(), status.blame
			}
			return status != nil
		}}
		if !b.word(arg.Parts) {
			return nil
		}
		texts = append(texts, b.current.text)
	}
	text := strings.TrimSpace(printedBy(name, texts))
	if text == "" || strings.ContainsAny(text, "\n\\") || strings.Count(text, statusMark) > 1 {
		return nil
	}
	echo.Text, echo.Rest, echo.HasStatus = strings.Cut(text, statusMark)
	return echo
}

func (o outcome) proven() stepSet {
	if o.ok.dead {
		return stepSet{}
	}
	return o.ok.passed
}

func printedBy(program string, args []string) string {
	if program == "echo" && len(args) > 0 && args[0] == "-e" {
		return strings.ReplaceAll(strings.Join(args[1:], " "), `\n`, "\n")
	}
	if program == "echo" || len(args) == 0 {
		return strings.Join(args, " ")
	}
	text := strings.NewReplacer(`\n`, "\n", "%d", "%s").Replace(args[0])
	for _, arg := range args[1:] {
		text = strings.Replace(text, "%s", arg, 1)
	}
	return text
}

// substitution returns the output of the command substitutions with which scripts find their folder.
func (b *builder) substitution(node *syntax.CmdSubst) (string, bool) {
	if len(node.Stmts) != 1 || b.in.altersPrograms() || b.in.customExpansion {
		return "", false
	}
	dir, cmd := b.in.dir, node.Stmts[0].Cmd
	if chain, ok := cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt {
		cd := b.knownArgs(chain.X.Cmd)
		if len(cd) != 2 || cd[0] != "cd" {
			return "", false
		}
		dir = resolve(dir, cd[1])
		cmd = chain.Y.Cmd
	}
	switch args := b.knownArgs(cmd); {
	case len(args) == 2 && args[0] == "dirname":
		return filepath.ToSlash(filepath.Dir(args[1])), true
	case slices.Equal(args, []string{"pwd"}):
		return filepath.ToSlash(dir), dir != ""
	case slices.Equal(args, []string{"git", "rev-parse", "--show-toplevel"}):
		for ; dir != "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if textfile.Exists(dir, ".git") {
				return filepath.ToSlash(dir), true
			}
		}
	}
	return "", false
}

// knownArgs returns the words of a simple command without "--", or nil if one is unknown.
func (b *builder) knownArgs(cmd syntax.Command) (args []string) {
	call, ok := cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 {
		return nil
	}
	for _, arg := range call.Args {
		inner := builder{in: b.in}
		if !inner.word(arg.Parts) || inner.current.glob {
			return nil
		}
		if inner.current.text != "--" {
			args = append(args, inner.current.text)
		}
	}
	return args
}
