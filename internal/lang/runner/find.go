package runner

import (
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/shell"
)

// Scripts and targets may call each other in circles, or fan out without end.
const (
	maxDepth      = 12
	maxExpansions = 200
)

// A run is one start of a test runner, directly or inside scripts. The flags of
// its step are relative to the outermost step that leads to it.
type run struct {
	shell.Step

	// runner is nil where the runner is unknown, as behind tox or a shell script.
	runner *runner

	// label names the run to a user.
	label string

	// operands are the paths and names that narrow the run, and limits the other ways in which it leaves tests out.
	operands, limits []string

	// loose is as in [Selection].
	loose bool

	// variants and settings are as in [Selection].
	variants, settings []string

	// folder is Dir relative to the project's root, or "" for the root itself.
	folder string

	// step is the index of that outermost step, and view the filters between the two.
	step int
	view view

	// id identifies a run inside a script, and after lists those that have succeeded if this one started.
	id    int
	after []int

	// doubt is the reason why it proves nothing, whatever it shows.
	doubt string

	// keepsGoing is set if an option makes the runner continue after a failure that would stop it.
	keepsGoing bool

	// tentative is set if only a summary in the output can show that it is a test run.
	// Unless it is namedForTests, that must be the summary of a known runner.
	tentative, namedForTests bool

	several   bool // it stands for several runs, which go on after one has failed
	parallel  bool // its output may be mixed with that of other runs
	succeeded bool // shown by the start of a later run
	// prebuilt is the folder that holds the programs which it runs, if it does not compile them first.
	prebuilt string

	isNoTest    bool // the project's files show that the command runs no test
	wrapped     bool // started by a script or a target
	runsNothing bool // a test script that runs no program
	outside     bool // started outside the project
}

// A finder looks for test runs in scripts.
type finder struct {
	root string

	// configured are the steps of the user's test command that count as test
	// runs even where no runner can be seen in them.
	configured []shell.Step

	// outermost is the step of the command line that is being followed.
	outermost shell.Step

	// builtImage is set once a step has built a container image.
	builtImage bool

	depth, expansions, lastID int
}

func newFinder(root, configured string) *finder {
	f := &finder{root: root}
	if configured == "" {
		return f
	}
	steps := significant(shell.Parse(configured, root))
	for i, step := range steps {
		if i == len(steps)-1 || slices.ContainsFunc(step.Args[:min(2, len(step.Args))], isTestScript) {
			f.configured = append(f.configured, step)
		}
	}
	return f
}

// find lists the test runs of an outermost script.
func (f *finder) find(script shell.Script) []run {
	var runs []run
	for i, step := range script.Steps {
		if len(step.Args) == 0 {
			continue
		}
		f.outermost = step
		f.expansions = 0
		for _, r := range f.orConfigured(step, f.inStep(alone(step))) {
			r.step = i
			f.place(&r)
			runs = append(runs, r)
		}
	}
	return runs
}

// alone returns a step as a script of its own, whose exit status is the step's.
func alone(step shell.Step) shell.Step {
	step.ProvenBySuccess = true
	step.OwnsFailure = true
	return step
}

// place says where in the project a run is.
func (f *finder) place(r *run) {
	if r.Dir == "" {
		r.doubt = reasonNoFolder
		return
	}
	rel, inside := within(f.root, r.Dir)
	r.outside = !inside || inOtherCheckout(f.root, rel)
	if rel != "." {
		r.folder = rel
	}
}

// inRemovedCheckout reports whether a finished command line made a second checkout for a run, and removed it again.
func inRemovedCheckout(script shell.Script, r run) bool {
	checksOut := func(step shell.Step) bool { return step.RunsGit("worktree", "clone") }
	return r.Dir != "" && slices.ContainsFunc(script.Steps[:r.step], checksOut) && !textfile.IsDir(r.Dir)
}

// orConfigured makes a run of a step that is the user's test command, where
// nothing else made one.
func (f *finder) orConfigured(step shell.Step, found []run) []run {
	if slices.ContainsFunc(found, func(r run) bool { return !r.tentative }) {
		return found
	}
	for _, want := range f.configured {
		if startsAs(step, want) && !slices.ContainsFunc(step.Args[len(want.Args):], asksForHelp) {
			return []run{unknownRun(alone(step), strings.Join(want.Args, " "), step.Args[len(want.Args):])}
		}
	}
	return found
}

func (f *finder) isConfigured(step shell.Step) bool {
	return slices.ContainsFunc(f.configured, func(want shell.Step) bool { return startsAs(step, want) })
}

func startsAs(step, want shell.Step) bool {
	return len(step.Args) >= len(want.Args) && sameWords(step.Args[:len(want.Args)], want.Args)
}

func (f *finder) inStep(step shell.Step) []run {
	f.builtImage = f.builtImage || buildsImage(step)
	if launch, ok := step.Launch(); ok {
		return f.inLaunch(step, launch)
	}
	switch step.Program() {
	case "npm", "pnpm", "yarn", "bun":
		return f.inPackageManager(step)
	case "composer":
		return f.inComposer(step)
	case "make", "gmake":
		return f.inMake(step)
	case "npm-run-all", "run-s", "run-p", "concurrently":
		return f.inRunAll(step)
	}
	if t, args := runnerFor(step); t != nil {
		return t.runs(step, args)
	}
	if tasks := taskRunnerFor(step.Program()); tasks != nil {
		return f.inTaskRunner(step, tasks)
	}
	if line := inlineScript(step); line != "" {
		return f.inBody(step, shell.Parse(line, step.Dir))
	}
	if runs := f.inScriptFile(step); runs != nil {
		return runs
	}
	return inOtherProgram(step)
}

// inlineScript returns the command line that `sh -c` behind a launcher, `node --run` or an alias of cargo stands for, or "".
func inlineScript(step shell.Step) string {
	args := step.Args[1:]
	switch program := step.Program(); {
	case len(args) == 0:
	case listed("sh bash zsh dash ash", program):
		options, rest := shell.SyntaxOf(program).ParseLeading(args)
		if len(rest) > 0 && slices.ContainsFunc(options, func(option shell.Argument) bool { return option.Is("-c") }) {
			return rest[0]
		}
	case program == "node" && args[0] == "--run":
		return "npm run" + quoted(args[1:])
	case program == "cargo":
		const config = ".cargo/config.toml"
		if alias := texts(decodeTOML(nearest(step.Dir, config), config, "alias", args[0])); len(alias) > 0 &&
			!strings.HasPrefix(alias[0], "run") {
			return "cargo " + strings.Join(alias, " ") + quoted(args[1:])
		}
	}
	return ""
}

// inLaunch lists the runs in the command that a launcher starts.
func (f *finder) inLaunch(outer shell.Step, launch shell.Launch) []run {
	if launch.InContainer {
		return f.inContainer(outer, launch)
	}
	inner := launch.Inner
	runs := f.inStep(inner)
	found := slices.ContainsFunc(runs, func(r run) bool { return !r.tentative })
	if !found && launch.MayBeTask && !slices.ContainsFunc(inner.Args, asksForHelp) && !startsRunner(inner) {
		name, extra := inner.Args[0], inner.Args[1:]
		inner.Args = outer.Args
		var body shell.Script
		runs = nil
		if tasks := taskRunnerFor(outer.Program()); tasks != nil {
			body, runs, _ = f.inTask(inner, tasks, name, extra)
		}
		runs = asScript(inner, name, extra, body, runs)
	}
	for i := range runs {
		if launch.FiltersOutput {
			runs[i].view = append(runs[i].view, nil)
		}
		if isPackageManager(outer.Program()) {
			runs[i].limitTo(parseScriptCall(outer).selection)
		}
	}
	return runs
}

func startsRunner(step shell.Step) bool {
	t, _ := runnerFor(step)
	return t != nil
}

// limitTo records the arguments, if there are any, as a way in which the run leaves tests out.
func (r *run) limitTo(args []string) {
	if len(args) > 0 {
		r.limits = append(r.limits, strings.Join(args, " "))
	}
}

// enter reports whether one more script may be followed. If so, [finder.leave] must be called.
func (f *finder) enter() bool {
	if f.expansions++; f.depth >= maxDepth || f.expansions > maxExpansions {
		return false
	}
	f.depth++
	return true
}

func (f *finder) leave() { f.depth-- }

// inBody lists the runs in a command line that the outer step executes.
func (f *finder) inBody(outer shell.Step, body shell.Script) []run {
	if !f.enter() {
		return nil
	}
	defer f.leave()
	var runs []run
	provenBy := map[int][]int{} // the runs that succeeded if a step did
	for i, step := range body.Steps {
		if len(step.Args) == 0 {
			continue
		}
		step.Env = slices.Concat(outer.Env, step.Env)
		step.Background = step.Background || outer.Background
		for _, r := range f.inStep(alone(step)) {
			if r.id == 0 {
				f.lastID++
				r.id = f.lastID
			}
			for earlier := range i {
				if step.Follows(earlier) {
					r.after = slices.Concat(r.after, provenBy[earlier])
				}
			}
			if r.ProvenBySuccess {
				provenBy[i] = append(provenBy[i], r.id)
			}
			r.ProvenBySuccess = r.ProvenBySuccess && step.ProvenBySuccess && outer.ProvenBySuccess
			r.OwnsFailure = r.OwnsFailure && step.OwnsFailure && outer.OwnsFailure
			shown, _ := viewOf(body, i)
			r.view = r.view.then(shown)
			r.wrapped = true
			runs = append(runs, r)
		}
	}
	return runs
}

// inSequence joins the runs of two command lines, of which the second starts only if the first succeeds.
func inSequence(first, second []run) []run {
	for i := range second {
		for _, earlier := range first {
			if earlier.ProvenBySuccess && earlier.id != 0 {
				second[i].after = slices.Concat(second[i].after, []int{earlier.id})
			}
		}
	}
	return append(first, second...)
}

// asScript finishes the runs found in the script or target of this name, whose
// own steps are body. A script that is named for tests counts as a test run whatever it
// holds, and any failure in it fails the suite, even one of a build step or a coverage check.
func asScript(step shell.Step, name string, extra []string, body shell.Script, runs []run) []run {
	if !isTestName(name) {
		return runs
	}
	runs = slices.DeleteFunc(runs, func(r run) bool { return r.tentative })
	// If no runner is visible, any of several steps may be the one that tests.
	knownRunner := slices.ContainsFunc(runs, func(r run) bool { return r.runner != nil })
	if len(runs) == 0 || (len(runs) < len(significant(body)) && !knownRunner && !runs[0].several) {
		r := unknownRun(step, step.Program()+" "+name, extra)
		if !namesAllTests(name) {
			r.limits = append(r.limits, name)
		}
		if steps := significant(body); len(steps) > 0 {
			// A script of assertions, such as `! grep -q TODO notes`, has no runner whose status it could hide.
			onlyAsserts := body.ReadOnly()
			r.ProvenBySuccess = r.ProvenBySuccess && (steps[len(steps)-1].ProvenBySuccess || onlyAsserts)
		} else {
			r.runsNothing = len(body.Steps) > 0
		}
		runs = []run{r}
	}
	for i := range runs {
		runs[i].OwnsFailure = step.OwnsFailure
	}
	return runs
}

func unknownRun(step shell.Step, label string, extra []string) run {
	r := run{Step: step, label: label, wrapped: true}
	r.limitTo(withoutVerbosity(extra))
	return r
}

func withoutVerbosity(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return listed("-- -v -vv -q --verbose --quiet --silent --coverage --no-color --run --ci //... ./...", arg)
	})
}

func asksForHelp(arg string) bool {
	return arg == "--help" || arg == "-h" || arg == "--version"
}

// significant lists the steps that do a script's work.
func significant(script shell.Script) []shell.Step {
	var steps []shell.Step
	for i, step := range script.Steps {
		if len(step.Args) == 0 || listed("cd pushd popd echo printf true : exit set export source .", step.Args[0]) {
			continue
		}
		if fed(script, i) && listed("tee cat head tail", step.Args[0]) {
			continue
		}
		steps = append(steps, step)
	}
	return steps
}

// listed reports whether word is one of the space-separated words of list.
func listed(list, word string) bool {
	return strings.Contains(list, word) && slices.Contains(strings.Fields(list), word)
}

// trimWords drops the leading arguments that are among words.
func trimWords(args []string, words ...string) []string {
	for len(args) > 0 && slices.Contains(words, args[0]) {
		args = args[1:]
	}
	return args
}
