package shell

import (
	"cmp"

	"mvdan.cc/sh/v3/syntax"
)

// A walker follows every path through a script and collects its steps.
type walker struct {
	steps       []Step
	functions   map[string]*syntax.Stmt
	conditional map[string]bool // functions that are not defined on every path
	madeDirs    map[string]bool
	work        int

	diskChanged  bool // by an earlier step, so what the disk shows may be out of date
	statusHidden bool // by a trap or by code that cannot be read
	gaveUp       bool
}

// A scope is what a statement inherits from those around it.
type scope struct {
	depth                         int
	background, piped, redirected bool

	outputFile string // see [Step.OutputFile]

	tested bool     // its status is checked, so `set -e` does not apply
	cause  stepSet  // the failures that led into this branch
	last   *outcome // what $? holds
	exit   *outcome // collects the ways to leave this shell early
	jump   *outcome // and the ways to leave this function
	broken *state   // and this loop
}

func (w *walker) spend(work int) bool {
	w.work += work
	w.gaveUp = w.gaveUp || w.work > maxWork
	return !w.gaveUp
}

// subshell runs statements in a shell of their own.
func (w *walker) subshell(stmts []*syntax.Stmt, in state, sc scope) outcome {
	early := exited(in)
	sc.exit = &early
	sc.jump = &early
	sc.broken = nil
	end := w.list(stmts, in, sc)
	result := end.or(early).seenFrom(in)
	result.head = end.head
	return result
}

func (w *walker) list(stmts []*syntax.Stmt, in state, sc scope) outcome {
	result := succeeds(in)
	for _, stmt := range stmts {
		last := w.stmt(stmt, result.either(), sc)
		result = last
		sc.last = &last
	}
	return result
}

func (w *walker) stmt(stmt *syntax.Stmt, in state, sc scope) outcome {
	sc.depth++
	w.gaveUp = w.gaveUp || sc.depth > maxDepth
	if !w.spend(1 + int(stmt.End().Offset()-stmt.Pos().Offset())/bytesPerWork) {
		return mayFail(in)
	}
	if stmt.Background || stmt.Coprocess || stmt.Disown {
		waited := *stmt
		waited.Background = false
		waited.Coprocess = false
		waited.Disown = false
		sc.background = true
		w.subshell([]*syntax.Stmt{&waited}, in, sc)
		return succeeds(in)
	}
	sc.tested = sc.tested || stmt.Negated
	var result outcome
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		result = stopOnError(w.call(call, stmt.Redirs, in, sc), sc)
	} else {
		files := w.redirections(stmt.Redirs, &in, &sc)
		w.addBare(files, in, sc)
		result = w.compound(stmt.Cmd, in, sc)
	}
	if stmt.Negated {
		return outcome{ok: result.bad, bad: result.ok, blame: only(noStep), negated: result.blame}
	}
	if _, ok := stmt.Cmd.(*syntax.BinaryCmd); !ok {
		result.head = nil
	}
	return result
}

// stopOnError applies `set -e` to a command's outcome.
func stopOnError(o outcome, sc scope) outcome {
	if sc.tested || !o.bad.errexit || o.bad.dead {
		return o
	}
	*sc.exit = sc.exit.or(o.failed())
	return succeeds(o.ok)
}

func (w *walker) compound(cmd syntax.Command, in state, sc scope) outcome {
	switch cmd := cmd.(type) {
	case nil:
		return succeeds(in)
	case *syntax.Block:
		return w.list(cmd.Stmts, in, sc)
	case *syntax.Subshell:
		return stopOnError(w.subshell(cmd.Stmts, in, sc), sc)
	case *syntax.BinaryCmd:
		return w.binary(cmd, in, sc)
	case *syntax.IfClause:
		return w.ifClause(cmd, in, sc)
	case *syntax.ForClause:
		return w.forClause(cmd, in, sc)
	case *syntax.WhileClause:
		return w.loop(cmd.Cond, cmd.Do, in, sc)
	case *syntax.CaseClause:
		return w.caseClause(cmd, in, sc)
	case *syntax.DeclClause:
		return w.declare(cmd, in, sc)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			w.functions[cmd.Name.Value] = cmd.Body
			w.conditional[cmd.Name.Value] = w.conditional[cmd.Name.Value] || sc.depth > 1
		}
		return succeeds(in)
	case *syntax.TimeClause:
		if cmd.Stmt == nil {
			return succeeds(in)
		}
		return w.stmt(cmd.Stmt, in, sc)
	case *syntax.TestClause:
		w.substitutions(cmd, &in, sc)
		return stopOnError(mayFail(in), sc)
	case *syntax.ArithmCmd, *syntax.LetClause:
		w.substitutions(cmd, &in, sc)
		return stopOnError(mayFail(in.forgetAll()), sc)
	}
	w.addBare(verdict{}, in, sc)
	return mayFail(in)
}

func (w *walker) binary(cmd *syntax.BinaryCmd, in state, sc scope) outcome {
	if isPipe(cmd) {
		return w.pipeline(cmd, in, sc)
	}
	tested := sc
	tested.tested = true
	left := w.stmt(cmd.X, in, tested)
	if cmd.Op == syntax.AndStmt {
		sc.last = &outcome{ok: left.ok, bad: left.bad.unreachable()}
		right := w.stmt(cmd.Y, left.ok, sc)
		result := right.or(left.failed())
		if right.head != nil && left.head == nil { // PIPESTATUS after `cd a && b | c`
			result.head = new(right.head.or(left.failed()))
		}
		return result
	}
	sc.cause = left.blame
	sc.last = new(left.failed())
	return w.stmt(cmd.Y, left.bad, sc).or(succeeds(left.ok))
}

func (w *walker) pipeline(cmd *syntax.BinaryCmd, in state, sc scope) outcome {
	feeding := sc
	feeding.piped = true
	feeding.redirected = false
	source := in
	source.redirected = false
	left := w.subshell([]*syntax.Stmt{cmd.X}, source, feeding)
	result := w.subshell([]*syntax.Stmt{cmd.Y}, in, sc)
	if in.pipefail {
		result.ok.passed = result.ok.passed.or(left.ok.passed)
		result.bad = in
		result.blame = result.blame.or(left.blame)
	}
	result = stopOnError(result, sc)
	result.head = cmp.Or(left.head, &left)
	return result
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

func (w *walker) ifClause(cmd *syntax.IfClause, in state, sc scope) outcome {
	if cmd == nil {
		return succeeds(in)
	}
	if len(cmd.Cond) == 0 {
		return w.list(cmd.Then, in, sc)
	}
	tested := sc
	tested.tested = true
	cond := w.list(cmd.Cond, in, tested)
	sc.last = nil
	sc.cause = stepSet{}
	if cmd.Cond[len(cmd.Cond)-1].Negated {
		sc.cause = cond.negated
	}
	then := w.list(cmd.Then, cond.ok, sc)
	sc.cause = cond.blame
	return then.or(w.ifClause(cmd.Else, cond.bad, sc))
}

func (w *walker) caseClause(cmd *syntax.CaseClause, in state, sc scope) outcome {
	w.substitutions(cmd.Word, &in, sc)
	result := succeeds(in)
	for _, item := range cmd.Items {
		for _, pattern := range item.Patterns {
			w.substitutions(pattern, &in, sc)
		}
		branch := w.list(item.Stmts, in, sc)
		if item.Op != syntax.Break {
			in = merge(in, branch.either())
		}
		result = result.or(branch)
	}
	return result
}

func (w *walker) forClause(cmd *syntax.ForClause, in state, sc scope) outcome {
	const maxRounds = 32
	iter, ok := cmd.Loop.(*syntax.WordIter)
	if !ok {
		w.substitutions(cmd.Loop, &in, sc)
		return w.loop(nil, cmd.Do, in.forgetAll(), sc)
	}
	items := w.expandAll(iter.Items, &in, sc)
	if cmd.Select || !iter.InPos.IsValid() || !allKnown(items) || len(items) > maxRounds || mentions(cmd.Do, "break continue") {
		return w.loop(nil, cmd.Do, in.forget(iter.Name.Value), sc)
	}
	result := succeeds(in)
	for _, item := range items {
		v := variable{text: item.text, known: !item.unmatched && !item.stale}
		result = w.list(cmd.Do, result.either().with(iter.Name.Value, v), sc)
	}
	return result
}

// loop follows a body that runs any number of times. Trial rounds first find
// the state that holds at the start of every round.
func (w *walker) loop(cond, body []*syntax.Stmt, in state, sc scope) outcome {
	const maxTrials = 6
	first := len(w.steps)
	for trial := 0; ; trial++ {
		broken := in.unreachable()
		sc.broken = &broken
		sc.last = nil
		tested := sc
		tested.tested = true
		entry := w.list(cond, in, tested).either()
		round := w.list(body, entry, sc)
		next := merge(merge(in, entry), merge(round.either(), broken))
		w.gaveUp = w.gaveUp || trial == maxTrials
		if w.gaveUp || next.sameAs(in) {
			return mayFail(next)
		}
		in = next
		w.steps = w.steps[:first]
	}
}

// mentions reports whether one of the listed commands is called within stmts.
func mentions(stmts []*syntax.Stmt, commands string) bool {
	for node := range syntax.Preorder(&syntax.Block{Stmts: stmts}) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && among(call.Args[0].Lit(), commands) {
			return true
		}
	}
	return false
}

// add records a step and returns its index.
func (w *walker) add(step Step, v verdict, in state, sc scope) int {
	if len(w.steps) >= maxSteps {
		w.gaveUp = true
		return noStep
	}
	if in.dead && len(v.writes) > 0 {
		v = verdict{}
	}
	step.Dir = in.dir
	step.Effect = v.effect()
	step.Writes = v.writes
	step.Background = sc.background
	step.Piped = sc.piped
	step.Redirected = sc.redirected || (in.redirected && !sc.piped)
	if sc.redirected {
		step.OutputFile = sc.outputFile
	}
	step.follows = in.passed
	w.diskChanged = w.diskChanged || step.Effect != ReadOnly
	w.steps = append(w.steps, step)
	return len(w.steps) - 1
}

// addBare records what is written without a command, as by `{ a; b; } >file`.
func (w *walker) addBare(v verdict, in state, sc scope) {
	if v.effect() != ReadOnly {
		w.add(Step{}, v, in, sc)
	}
}
