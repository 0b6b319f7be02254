package shell

import (
	"iter"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

// A Launch is a launcher such as npx or `uv run` together with the command that it starts.
type Launch struct {
	// Inner is the launcher's step with the command's Args, Dir and Env, and with
	// what the exit status says about the command.
	Inner Step

	// InContainer is set if the command runs in a container, which may see other files.
	InContainer bool

	// MayBeTask is set if the first word may name one of the project's scripts, as in `pdm run test`.
	MayBeTask bool

	// FiltersOutput is set if the launcher drops or rewrites what the command prints.
	FiltersOutput bool

	// Options are the launcher's own, and Target is the operand before the command, such as a service or an image.
	Options []Argument
	Target  string
}

// Launch looks inside one launcher. It returns false if the step does not start another command.
func (s Step) Launch() (Launch, bool) {
	if len(s.Args) < 2 || !isLauncher(s.Program()) {
		return Launch{}, false
	}
	args := literals(s.Args[1:])
	for i := range args {
		args[i].known = !s.Dynamic || !strings.ContainsAny(args[i].text, "$`")
	}
	found, ok := findLaunch(s.Program(), args)
	if !ok {
		return Launch{}, false
	}
	s.Args = texts(found.command)
	s.Dir = found.dir(s.Dir)
	s.Env = slices.Concat(s.Env, texts(found.assignments))
	if found.row.hidesStatus {
		s.ProvenBySuccess = false
		s.OwnsFailure = false
	}
	launch := Launch{Inner: s, InContainer: found.row.container, MayBeTask: found.row.tasks, FiltersOutput: found.row.filtersOutput,
		Options: found.options.arguments()}
	if found.row.skip > 0 && len(found.options.operands) > 0 {
		launch.Target = found.options.operands[0].text
	}
	return launch, true
}

// maxLaunchers bounds how many launchers inside one another are followed.
const maxLaunchers = 16

// Layers yields the step followed by each command that it launches, outermost first.
// Commands in containers are included only if intoContainers is set.
func (s Step) Layers(intoContainers bool) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for step, depth := s, 0; depth <= maxLaunchers && yield(step); depth++ {
			launch, ok := step.Launch()
			if !ok || (launch.InContainer && !intoContainers) {
				return
			}
			step = launch.Inner
		}
	}
}

func isLauncher(name string) bool {
	return slices.ContainsFunc(programs, func(row program) bool { return row.runs != "" && among(name, row.names) })
}

// A launchLine is the parsed command line of a wrapper or a launcher.
type launchLine struct {
	row         *program
	options     options
	assignments []word
	command     []word // never empty
}

// findLaunch returns the command that the named program runs when it is given args.
func findLaunch(name string, args []word) (launchLine, bool) {
	for i := range programs {
		row := &programs[i]
		if row.runs == "" || !among(name, row.names) {
			continue
		}
		for subcommands := range strings.SplitSeq(row.runs, "|") {
			if rest, ok := removeSubcommands(row.syntax(), args, strings.TrimSuffix(subcommands, directly)); ok {
				return row.launch(rest)
			}
		}
	}
	return launchLine{}, false
}

// launch parses the words of a launcher, from which its subcommands have been removed.
func (p *program) launch(args []word) (launchLine, bool) {
	own, command := p.splitAtCommand(args)
	opts, ok := p.syntax().parse(own, command == nil)
	if !ok || opts.has("-h --help --version") || opts.has(p.inert) {
		return launchLine{}, false
	}
	line := launchLine{row: p, options: opts, command: command}
	if command != nil {
		return line, len(command) > 0
	}
	rest := opts.operands[min(p.skip, len(opts.operands)):]
	for p.assigns && len(rest) > 0 && isAssignment(rest[0]) {
		line.assignments = append(line.assignments, rest[0])
		rest = rest[1:]
	}
	line.command = rest
	needsMark := p.afterDashes || (p.starts != "" && !strings.HasSuffix(p.runs, directly))
	return line, len(rest) > 0 && !needsMark && strings.Contains(rest[0].text, p.only)
}

// splitAtCommand finds a command that is marked by "--" or by an option such as -m.
// Without such a mark, command is nil and own is all of args.
func (p *program) splitAtCommand(args []word) (own, command []word) {
	if at := slices.Index(args, literal("--")); p.afterDashes && at >= 0 {
		return args[:at], args[at+1:]
	}
	for rest := args; p.starts != "" && len(rest) > 0; {
		if !p.syntax().isOption(rest[0]) {
			if strings.HasSuffix(p.runs, directly) {
				break // a script, whose own options follow
			}
			rest = rest[1:]
			continue
		}
		var opts options
		after, _ := p.syntax().readOption(&opts, rest[0], rest[1:])
		if first := opts.values(p.starts); len(first) > 0 {
			return args[:len(args)-len(rest)], slices.Concat(first, after)
		}
		rest = after
	}
	return args, nil
}

func isAssignment(arg word) bool {
	name, _, ok := strings.Cut(arg.text, "=")
	return ok && syntax.ValidName(name) && (arg.known || arg.operand)
}

// dir returns the folder that the command runs in if the launcher starts in start, or "" if that is unknown.
func (l launchLine) dir(start string) string {
	for _, folder := range l.options.values(l.row.chdir) {
		if !folder.known {
			return ""
		}
		start = resolve(start, folder.text)
	}
	return start
}

// An invocation is a command without its wrappers.
type invocation struct {
	args  []word
	state state   // with the folder and variables that the wrappers give it
	own   verdict // what the wrappers themselves write

	timeLimit time.Duration

	external bool // it cannot be one of the shell's own commands
	replaces bool // exec replaces the shell with it
	detached bool // setsid does not wait for it
}

// unwrap removes the wrappers from a command. One that has an unlisted option stays.
func (w *walker) unwrap(args []word, in state) invocation {
	run := invocation{args: args, state: in, own: reads()}
	for len(run.args) > 0 && w.spend(1) {
		name := programName(run.args[0])
		if name == "exec" && len(run.args) == 1 { // it only applies its redirections
			run.enter(name, nil)
			break
		}
		line, ok := findLaunch(name, run.args[1:])
		if !ok || !line.row.wrapper {
			break
		}
		for _, assignment := range line.assignments {
			key, value, _ := strings.Cut(assignment.text, "=")
			run.state = run.state.with(key, variable{text: value, known: assignment.known, exported: true})
		}
		run.state.dir = line.dir(run.state.dir)
		if strings.HasSuffix(name, "timeout") {
			run.timeLimit = parseTimeLimit(line.options.operands[0].text)
		}
		run.enter(name, line.command)
	}
	return run
}

// parseTimeLimit reads timeout's operand, whose unit is seconds by default. It returns 0 if that is unknown.
func parseTimeLimit(text string) time.Duration {
	if strings.Trim(text, "0123456789.") == "" {
		text += "s"
	}
	limit, _ := time.ParseDuration(text)
	return limit
}

// enter steps inside the named wrapper.
func (run *invocation) enter(name string, command []word) {
	run.own.incompleteIf(name == "nohup" || run.state.altersPrograms()) // nohup may write nohup.out
	run.args = command
	run.external = run.external || (name != "command" && name != "builtin")
	run.replaces = run.replaces || name == "exec"
	run.detached = run.detached || name == "setsid"
}
