package shell

import (
	"slices"
	"strings"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/platform"
	"chainguard/internal/project/shell/pwsh"
)

// ParseFor reads the command of one of the client's two shell tools.
func ParseFor(tool, command, dir string) Script {
	if tool == "PowerShell" {
		return ParsePowerShell(command, dir)
	}
	return Parse(command, dir)
}

// ParsePowerShell is Parse for the client's PowerShell tool. A cmdlet that changes
// folder, prints or filters text has the Args of its sh equivalent: cd, echo, cat, tee,
// head, tail or grep.
//
// The client exits with the status of the last native program, wherever in the
// line that ran, and uses that of the last cmdlet only if no program ran. So an outcome here
// is split by $LASTEXITCODE.
func ParsePowerShell(command, dir string) (script Script) {
	defer func() {
		if cause := recover(); cause != nil {
			debuglog.Panic("parsing a PowerShell command", cause)
			script = Script{Steps: []Step{{}}}
		}
	}()
	return followPowerShell(command, dir, platform.Windows)
}

// CommandNotFound reports whether PowerShell's output reports a missing program.
// That leaves $LASTEXITCODE as it was, so the line may still have exited 0.
func CommandNotFound(output string) bool {
	return strings.Contains(output, "' is not recognized as ") || strings.Contains(output, "CommandNotFoundException")
}

// A psWalker follows every path through a PowerShell line.
type psWalker struct {
	walker
	windows bool    // rm, cp, cat and the like are cmdlets there, and programs elsewhere
	early   outcome // the ways to leave before the end
	stops   bool    // an error in a cmdlet may end the line
}

// A flow is where a pipeline leaves the line: with $? true, and with $? false.
type flow struct {
	yes, no outcome

	// falseOnSuccess is set if $? may be false after a success, as in Windows PowerShell 5
	// for a program that wrote to a redirected error stream.
	falseOnSuccess bool
}

func regardless(o outcome) flow { return flow{yes: o, no: o} }
func (f flow) all() outcome     { return f.yes.or(f.no) }

// each changes the state on every path.
func (o outcome) each(change func(state) state) outcome {
	o.ok = change(o.ok)
	o.bad = change(o.bad)
	return o
}

func followPowerShell(command, dir string, windows bool) Script {
	start := state{dir: resolve("", dir)}
	if len(command) > maxSource {
		return Script{Steps: []Step{{Dir: start.dir}}}
	}
	statements, ok := pwsh.Parse(command)
	if !ok {
		return Script{Steps: []Step{{Dir: start.dir}}}
	}
	w := psWalker{walker: walker{madeDirs: map[string]bool{}}, windows: windows, early: exited(start)}
	end := w.statements(statements, succeeds(start), scope{}).all()
	return w.script(end.or(w.early))
}

func (w *psWalker) statements(statements []pwsh.Statement, in outcome, sc scope) flow {
	result := regardless(in)
	for _, statement := range statements {
		if !w.spend(1) {
			break
		}
		result = w.statement(statement, result, sc)
	}
	return result
}

func (w *psWalker) statement(statement pwsh.Statement, before flow, sc scope) flow {
	in := before.all()
	first := statement.Chain[0].Elements[0]
	if statement.Background {
		sc.background = true
		w.statusHidden = true
		statement.Background = false
		w.statement(statement, before, sc)
		return regardless(in)
	}
	if statement.Assigns != "" {
		return regardless(w.assignment(statement, before, sc))
	}
	if first.Kind == pwsh.Keyword && len(statement.Chain) == 1 && len(statement.Chain[0].Elements) == 1 {
		return regardless(w.keyword(first.Words, before, sc))
	}
	result := w.stages(statement.Chain[0].Elements, in, sc)
	for _, pipeline := range statement.Chain[1:] {
		if pipeline.OnFailure {
			next := w.stages(pipeline.Elements, result.no, sc)
			result = flow{yes: next.yes.or(result.yes), no: next.no, falseOnSuccess: next.falseOnSuccess || result.falseOnSuccess}
		} else {
			next := w.stages(pipeline.Elements, result.yes, sc)
			result = flow{yes: next.yes, no: next.no.or(result.no), falseOnSuccess: next.falseOnSuccess || result.falseOnSuccess}
		}
	}
	return result
}

func (w *psWalker) assignment(statement pwsh.Statement, before flow, sc scope) outcome {
	name := w.variableKey(statement.Assigns)
	value := variable{text: "$" + statement.Assigns}
	result := before.all()
	if constant, ok := constantOf(statement); ok {
		if text, ok := w.text(constant, result.either()); ok && len(text) <= maxValue {
			value = variable{text: text, known: true}
		}
	}
	statement.Assigns = ""
	sc.redirected = true
	if !value.known {
		result = w.statement(statement, before, sc).all()
	}
	switch {
	case name == "$null", name == "$progresspreference", name == "$outputencoding":
		return result
	case name == "$erroractionpreference":
		w.stops = true
		return result
	case strings.Contains(name, ":") || strings.HasSuffix(name, "preference") ||
		hasPrefix(name, "$ps") || among(name, "$lastexitcode $pwd $home"):
		w.gaveUp = true // it may change what any later step does
	case !hasPrefix(name, "$"):
		value.exported = true
	}
	return result.each(func(s state) state { return s.with(name, value) })
}

// constantOf returns the string, variable or whole number that is all of a statement.
func constantOf(statement pwsh.Statement) (pwsh.Word, bool) {
	elements := statement.Chain[0].Elements
	e := elements[0]
	computes := slices.ContainsFunc(e.Words[0].Parts, func(part pwsh.Part) bool { return part.Form == pwsh.Bare })
	return e.Words[0], len(statement.Chain) == 1 && len(elements) == 1 && e.Kind == pwsh.Expression && len(e.Words) == 1 &&
		len(e.Redirects) == 0 && (!computes || strings.Trim(e.Words[0].Source, "0123456789") == "")
}

// stages follows a pipeline.
func (w *psWalker) stages(elements []pwsh.Element, in outcome, sc scope) flow {
	if len(elements) == 1 {
		return w.element(elements[0], in, sc)
	}
	result := in
	for i, element := range elements {
		stage := sc
		if i < len(elements)-1 {
			stage.piped = true
			stage.redirected = false
		}
		result = w.element(element, result, stage).all()
		// Select-Object -First stops a program before it, which then has no status.
		if i > 0 && w.isSelect(element) && slices.ContainsFunc(element.Words, cutsShort) && result.blame != in.blame {
			w.statusHidden = true
		}
	}
	return regardless(result)
}

func (w *psWalker) isSelect(e pwsh.Element) bool {
	return w.cmdletName(e.Words[0].Source) == "select-object"
}

func cutsShort(w pwsh.Word) bool {
	name, _, _ := strings.Cut(strings.ToLower(w.Source), ":")
	return len(name) > 1 && (strings.HasPrefix("-first", name) || strings.HasPrefix("-index", name))
}

// keyword follows if, try and the loops.
func (w *psWalker) keyword(words []pwsh.Word, before flow, sc scope) outcome {
	switch name := strings.ToLower(words[0].Source); name {
	case "if", "elseif":
		if len(words) < 3 || !words[1].Is(pwsh.Group) || !words[2].Is(pwsh.Block) {
			break
		}
		holds, fails := w.condition(words[1], before, sc)
		then := w.statements(words[2].Parts[0].Body, holds, sc).all()
		if len(words) == 3 {
			return then.or(fails)
		}
		return then.or(w.keyword(words[3:], regardless(fails), sc))
	case "else":
		if len(words) == 2 && words[1].Is(pwsh.Block) {
			return w.statements(words[1].Parts[0].Body, before.all(), sc).all()
		}
	case "try":
		result := before.all()
		w.statusHidden = true
		for _, word := range words {
			if word.Is(pwsh.Block) { // any step may be the last to run
				result = result.or(w.statements(word.Parts[0].Body, result, sc).all())
			}
		}
		return result
	case "foreach", "for", "while", "do":
		result := w.opaque(before.all(), sc)
		for _, word := range words {
			if word.Is(pwsh.Block) {
				result = w.repeated(word.Parts[0].Body, result, sc)
			}
		}
		return result
	}
	w.gaveUp = true
	return before.all()
}

// condition splits the paths by an if's condition.
func (w *psWalker) condition(group pwsh.Word, before flow, sc scope) (holds, fails outcome) {
	in := before.all()
	yes := before.yes
	no := before.no
	if before.falseOnSuccess {
		no = in
	}
	// Until a program has run, $LASTEXITCODE is neither 0 nor a failure.
	zero := in
	other := in
	if in.ok.passed != (stepSet{}) || in.ok.dead {
		other = in.failed()
	}
	if !in.blame.has(noStep) {
		zero = succeeds(in.ok)
	}
	switch strings.ToLower(strings.Join(strings.Fields(group.Source), "")) {
	case "($?)":
		return yes, no
	case "(-not$?)", "(!$?)":
		return no, yes
	case "($lastexitcode-eq0)":
		return zero, other
	case "($lastexitcode-ne0)":
		return other, zero
	}
	in = w.nested(group, in, sc)
	return in, in
}

// repeated follows a block that runs any number of times. Trial rounds first
// find the state that holds at the start of every round.
func (w *psWalker) repeated(body []pwsh.Statement, in outcome, sc scope) outcome {
	const maxTrials = 4
	first := len(w.steps)
	for trial := 0; ; trial++ {
		next := in.or(w.statements(body, in, sc).all())
		w.gaveUp = w.gaveUp || trial == maxTrials
		if w.gaveUp || next.either().sameAs(in.either()) {
			w.statusHidden = w.statusHidden || next.blame != in.blame || next.bad.dead != in.bad.dead
			return next
		}
		in = next
		w.steps = w.steps[:first]
		w.statusHidden = true
	}
}

// opaque stands for code that is not understood. It may write, assign, fail and run programs.
func (w *psWalker) opaque(in outcome, sc scope) outcome {
	w.add(Step{}, verdict{}, in.either(), sc)
	return w.afterUnknown(in)
}

func (w *psWalker) afterUnknown(in outcome) outcome {
	w.early = w.early.or(mayFail(in.either()).failed())
	return mayFail(in.either().forgetAll())
}

// exitOrThrow follows exit, return and throw.
func (w *psWalker) exitOrThrow(name string, args []word, in outcome) outcome {
	result := mayFail(in.either())
	switch {
	case name == "exit" && len(args) == 1 && strings.EqualFold(args[0].text, "$LASTEXITCODE"):
		result = in
	case name == "exit" && len(args) == 1 && args[0].text == "0":
		result = succeeds(in.either())
	case name == "throw" || (name == "exit" && len(args) == 1 && among(args[0].text, "1 2 3 4 5 42 99 127 255")):
		result.ok.dead = true
		if in.ok.dead {
			result.blame = in.blame
		}
	}
	w.early = w.early.or(result)
	return exited(in.either())
}
