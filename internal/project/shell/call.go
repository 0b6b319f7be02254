package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"chainguard/internal/base/platform"
)

// call follows one simple command.
func (w *walker) call(call *syntax.CallExpr, redirs []*syntax.Redirect, in state, sc scope) outcome {
	args := w.expandAll(call.Args, &in, sc)
	files := w.redirections(redirs, &in, &sc)
	inner := in
	status := succeeds(in)
	for _, assign := range call.Assigns {
		if last := w.substitutions(assign, &inner, sc); last != nil {
			status = *last
		}
		inner = w.assign(assign, len(args) > 0, inner, sc)
	}
	if len(args) == 0 {
		w.addBare(files, in, sc)
		if len(call.Args) > 0 || len(redirs) > 0 {
			return mayFail(inner)
		}
		return status.seenFrom(inner)
	}
	if body := w.functions[args[0].text]; body != nil {
		w.addBare(files, in, sc)
		return w.function(body, args, inner, sc)
	}
	if args[0].text == "exit" || args[0].text == "return" {
		w.addBare(files, in, sc)
		return exitOrReturn(args, call.Args, in, sc)
	}
	run := w.unwrap(args, inner)
	files = files.and(run.own)
	sc.background = sc.background || run.detached
	result := w.command(run, files, in, sc)
	if echo := echoOf(call, in, sc); echo != nil && !w.gaveUp {
		w.steps[len(w.steps)-1].Echo = echo
	}
	if run.replaces && len(run.args) > 0 {
		*sc.exit = sc.exit.or(result)
		return exited(in)
	}
	if run.replaces && sc.redirected {
		result.ok.redirected = true
		result.bad.redirected = true
	}
	return result
}

func (w *walker) command(run invocation, files verdict, in state, sc scope) outcome {
	if len(run.args) == 0 {
		w.addBare(files, in, sc)
		return succeeds(in)
	}
	name := programName(run.args[0])
	if result, ok := w.nestedShell(name, run, files, in, sc); ok {
		return result
	}
	v := w.judge(name, run.args[1:], run.state.dir)
	if run.state.altersPrograms() && !isBuiltin(name) {
		v = verdict{}
	}
	step := Step{Args: texts(run.args), Dynamic: !allKnown(run.args), Env: run.state.environment(), TimeLimit: run.timeLimit}
	i := w.add(step, files.and(v), run.state, sc)
	result := outcome{ok: in, bad: in}
	if !run.external {
		result = w.builtin(name, run.args[1:], in, sc)
	}
	if !run.detached {
		result.ok.passed = result.ok.passed.or(only(i))
	}
	if !isTrivial(name) {
		result.blame = only(i)
	}
	return result
}

// isTrivial names the steps that prepare or report, and that a failure is not blamed on.
func isTrivial(name string) bool {
	return among(name, "cd pushd popd echo printf true : set unset pwd mkdir sleep date source . tee tail cat")
}

// programName is the name under which a program's behaviour is known, if any.
func programName(program word) string {
	dir, name := path.Split(program.text)
	if platform.Windows {
		name = strings.TrimSuffix(name, ".exe")
	}
	switch {
	case !program.known:
		return ""
	case dir == "", name == "chainguard" && resolve("", dir) != "" && strings.HasSuffix(dir, "/bin/"):
		return name
	case among(dir, "/bin/ /usr/bin/ /usr/local/bin/ /opt/homebrew/bin/ /usr/local/go/bin/") && name != "cd":
		return name
	}
	return ""
}

// nestedShell follows the literal script of `bash -c` or eval.
func (w *walker) nestedShell(name string, run invocation, files verdict, in state, sc scope) (outcome, bool) {
	if name == "eval" && !run.external && allKnown(run.args) {
		file, ok := w.parseNested(strings.Join(texts(run.args[1:]), " "))
		if !ok {
			return outcome{}, false
		}
		w.addBare(files, in, sc)
		return w.list(file.Stmts, run.state, sc), true
	}
	if !among(name, "sh bash dash zsh") {
		return outcome{}, false
	}
	child := state{dead: in.dead, passed: in.passed, dir: run.state.dir, redirected: in.redirected}
	for name, v := range run.state.vars {
		if v.exported || changesPrograms(name) {
			child = child.with(name, v)
		}
	}
	child, flags, rest := setOptions(child, run.args[1:])
	if !strings.Contains(flags, "c") || strings.Trim(flags, "celuxvo") != "" || len(rest) == 0 || !rest[0].known {
		return outcome{}, false
	}
	file, ok := w.parseNested(rest[0].text)
	if !ok {
		return outcome{}, false
	}
	files.incompleteIf(child.altersPrograms())
	w.addBare(files, in, sc)
	functions := w.functions
	w.functions = map[string]*syntax.Stmt{}
	sc.tested = false
	sc.last = nil
	sc.cause = stepSet{}
	result := w.subshell(file.Stmts, child, sc).seenFrom(in)
	w.functions = functions
	if run.detached {
		return mayFail(in), true
	}
	return result, true
}

func (w *walker) parseNested(text string) (*syntax.File, bool) {
	if !w.spend(len(text) / 100) {
		return nil, false
	}
	return parseSource(text)
}

func (w *walker) function(body *syntax.Stmt, args []word, in state, sc scope) outcome {
	// The definition may be in a branch that was not taken, and then a program of that name runs.
	if w.conditional[args[0].text] {
		w.addBare(verdict{}, in, sc)
		w.statusHidden = true
	}
	early := exited(in)
	sc.jump = &early
	result := w.stmt(body, in, sc).or(early)
	result.ok = result.ok.afterCall(in)
	result.bad = result.bad.afterCall(in)
	return result
}

// afterCall forgets what a function assigned, since that may have been local.
func (s state) afterCall(before state) state {
	for name, v := range s.vars {
		if v != before.vars[name] {
			s = s.forget(name)
		}
	}
	return s
}

// exitOrReturn follows exit and return.
func exitOrReturn(args []word, raw []*syntax.Word, in state, sc scope) outcome {
	result := mayFail(in)
	status := sc.last
	if len(args) > 1 {
		status = statusIn(raw[len(raw)-1], in, sc)
	}
	switch {
	case status != nil:
		result = status.seenFrom(in)
	case len(args) > 1 && args[1].text == "0":
		result = succeeds(in)
	case len(args) > 1 && among(args[1].text, "1 2 3 4 5 42 99 127 255"):
		result.ok.dead = true
		if sc.cause != (stepSet{}) {
			result.blame = sc.cause
		}
	}
	target := sc.exit
	if args[0].text == "return" {
		target = sc.jump
		if target == sc.exit {
			// Outside a function, return fails and the script goes on.
			*target = target.or(result)
			return mayFail(in)
		}
	}
	*target = target.or(result)
	return exited(in)
}

// statusIn returns the outcome that a word such as $? or "$rc" stands for.
func statusIn(raw *syntax.Word, in state, sc scope) *outcome {
	parts := raw.Parts
	if len(parts) == 1 {
		if quoted, ok := parts[0].(*syntax.DblQuoted); ok {
			parts = quoted.Parts
		}
	}
	if len(parts) != 1 {
		return nil
	}
	param, ok := parts[0].(*syntax.ParamExp)
	if !ok {
		return nil
	}
	return statusOf(param, in, sc)
}

func statusOf(param *syntax.ParamExp, in state, sc scope) *outcome {
	switch {
	case plainParameter(param) == "?":
		return sc.last
	case sc.last != nil && among(source(param), "${PIPESTATUS[0]} $PIPESTATUS ${pipestatus[1]}"):
		return sc.last.head
	}
	return in.vars[plainParameter(param)].status
}

func (w *walker) assign(assign *syntax.Assign, export bool, in state, sc scope) state {
	if w.gaveUp {
		return in
	}
	if assign.Name == nil {
		in.customExpansion = true
		return in.forgetAll().forget("PATH")
	}
	name := assign.Name.Value
	v := variable{text: "$" + name}
	switch {
	case assign.Naked:
		if old, ok := in.vars[name]; ok && export {
			v = old
		}
	case assign.Append || assign.Index != nil || assign.Array != nil:
	case assign.Value == nil:
		v = variable{known: true}
	default:
		b := builder{in: in}
		if b.word(assign.Value.Parts) && len(b.current.text) <= maxValue {
			v = variable{text: b.current.text, known: true}
		} else {
			v = variable{text: source(assign.Value), status: statusIn(assign.Value, in, sc)}
		}
	}
	v.exported = export
	return in.with(name, v)
}

func (w *walker) declare(decl *syntax.DeclClause, in state, sc scope) outcome {
	export := decl.Variant.Value == "export"
	attributes := false
	for _, assign := range decl.Args {
		if assign.Name == nil && assign.Value != nil && strings.HasPrefix(assign.Value.Lit(), "-") {
			export = export || strings.Contains(assign.Value.Lit(), "x")
			attributes = attributes || strings.Trim(assign.Value.Lit(), "-xrpaAfFg") != ""
			continue
		}
		w.substitutions(assign, &in, sc)
		in = w.assign(assign, export, in, sc)
	}
	if attributes {
		in.customExpansion = true
	}
	return outcome{ok: in, bad: in}
}

// redirections judges the files that a statement opens for writing, and notes where its output goes.
func (w *walker) redirections(redirs []*syntax.Redirect, in *state, sc *scope) verdict {
	v := reads()
	outer := *sc
	for _, r := range redirs {
		if r.Hdoc != nil {
			w.substitutions(r.Hdoc, in, outer)
		}
		targets := w.expandAll([]*syntax.Word{r.Word}, in, outer)
		switch r.Op {
		case syntax.RdrIn, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			continue
		case syntax.DplOut:
			if len(targets) == 1 && strings.Trim(targets[0].text, "0123456789-") == "" {
				continue
			}
		}
		stillShown := slices.Contains(targets, literal("/dev/stdout")) || slices.Contains(targets, literal("/dev/stderr"))
		if r.Op != syntax.RdrInOut && (r.N == nil || r.N.Value == "1") && !stillShown {
			sc.redirected = true
			sc.piped = false
			sc.outputFile = ""
			if len(targets) == 1 && targets[0].known && (r.Op == syntax.RdrOut || r.Op == syntax.RdrAll) {
				sc.outputFile = resolve(in.dir, targets[0].text)
			}
		}
		if _, toCommand := r.Word.Parts[0].(*syntax.ProcSubst); toCommand {
			continue
		}
		if len(targets) != 1 || r.Op == syntax.RdrInOut {
			v.incompleteIf(true)
			continue
		}
		v.write(in.dir, targets[0], Write{Replace: r.Op != syntax.AppOut && r.Op != syntax.AppAll})
	}
	return v
}
