package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
)

// Scripts and targets may call each other in circles, or fan out without end.
const (
	maxDepth      = 8
	maxExpansions = 200
)

// A run is one start of a test runner, directly or inside scripts. The flags of
// its step are relative to the outermost script.
type run struct {
	shell.Step

	// runner is nil where the runner is unknown, as behind tox or a shell script.
	runner *runner

	// label names the run to a user.
	label string

	// operands are the paths and names that narrow the run, and limits the other ways in which it leaves tests out.
	operands, limits []string

	// variants and settings are as in [Selection].
	variants, settings []string

	// folder is Dir relative to the project's root, or "" for the root itself.
	folder string

	view view

	// keepsGoing is set if an option makes the runner continue after a failure that would stop it.
	keepsGoing bool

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

	depth, expansions int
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
	f.expansions = 0
	runs := f.inScript(script)
	for i := range runs {
		r := &runs[i]
		if r.Dir == "" {
			continue
		}
		rel, inside := within(f.root, r.Dir)
		r.outside = !inside || inOtherCheckout(f.root, rel)
		if rel != "." {
			r.folder = rel
		}
	}
	return runs
}

func (f *finder) inScript(script shell.Script) []run {
	var runs []run
	for i, step := range script.Steps {
		if len(step.Args) == 0 {
			continue
		}
		found := f.inStep(step)
		if f.depth == 0 {
			found = f.orConfigured(step, found)
		}
		for _, r := range found {
			r.view = r.view.then(viewOf(script, i))
			runs = append(runs, r)
		}
	}
	return runs
}

// orConfigured makes a run of a step that is the user's test command, where
// nothing else made one.
func (f *finder) orConfigured(step shell.Step, found []run) []run {
	if len(found) > 0 {
		return found
	}
	for _, want := range f.configured {
		if len(step.Args) < len(want.Args) || !sameWords(step.Args[:len(want.Args)], want.Args) {
			continue
		}
		if extra := step.Args[len(want.Args):]; !slices.ContainsFunc(extra, asksForHelp) {
			return []run{unknownRun(step, strings.Join(want.Args, " "), extra)}
		}
	}
	return nil
}

func (f *finder) inStep(step shell.Step) []run {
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
	case "npm-run-all", "run-s", "run-p":
		return f.inRunAll(step)
	}
	if t, args := runnerFor(step); t != nil {
		return t.runs(step, args)
	}
	if tasks := taskRunnerFor(step.Program()); tasks != nil {
		return tasks.runs(step)
	}
	return inScriptFile(step)
}

// inLaunch lists the runs in the command that a launcher starts.
func (f *finder) inLaunch(outer shell.Step, launch shell.Launch) []run {
	inner := launch.Inner
	if launch.InContainer {
		return nil // it may hold other code than the project's
	}
	runs := f.inStep(inner)
	if len(runs) == 0 && launch.MayBeTask && !slices.ContainsFunc(inner.Args, asksForHelp) && !startsRunner(inner) {
		name := inner.Args[0]
		extra := inner.Args[1:]
		inner.Args = outer.Args
		runs = asScript(inner, name, extra, shell.Script{}, nil)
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

// inBody lists the runs in a command line that the outer step executes in dir.
func (f *finder) inBody(outer shell.Step, body shell.Script) []run {
	f.expansions++
	if f.depth >= maxDepth || f.expansions > maxExpansions {
		return nil
	}
	for i := range body.Steps {
		inner := &body.Steps[i]
		inner.Env = slices.Concat(outer.Env, inner.Env)
		inner.ProvenBySuccess = inner.ProvenBySuccess && outer.ProvenBySuccess
		inner.OwnsFailure = inner.OwnsFailure && outer.OwnsFailure
		inner.Background = inner.Background || outer.Background
	}
	f.depth++
	runs := f.inScript(body)
	f.depth--
	for i := range runs {
		runs[i].wrapped = true
	}
	return runs
}

// asScript finishes the runs found in the script or target of this name, whose
// own steps are body. A script that is named for tests counts as a test run whatever it
// holds, and any failure in it fails the suite, even one of a build step or a coverage check.
func asScript(step shell.Step, name string, extra []string, body shell.Script, runs []run) []run {
	if !isTestName(name) {
		return runs
	}
	// If no runner is visible, any of several steps may be the one that tests.
	knownRunner := slices.ContainsFunc(runs, func(r run) bool { return r.runner != nil })
	if len(runs) == 0 || (len(runs) < len(significant(body)) && !knownRunner) {
		r := unknownRun(step, step.Program()+" "+name, extra)
		if name != "test" && name != "tests" {
			r.limits = append(r.limits, name)
		}
		if steps := significant(body); len(steps) > 0 {
			r.ProvenBySuccess = r.ProvenBySuccess && steps[len(steps)-1].ProvenBySuccess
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
	r.limitTo(slices.DeleteFunc(slices.Clone(extra), func(arg string) bool {
		return listed("-- -v -vv -q --verbose --quiet --silent --coverage --no-color", arg)
	}))
	return r
}

func isTestScript(file string) bool {
	base := filepath.Base(file)
	return !strings.HasPrefix(file, "-") && isTestName(strings.TrimSuffix(base, filepath.Ext(base)))
}

// isTestName reports whether a script or target is named for running tests,
// and not, like test:types or clean-test, for a chore around them.
func isTestName(name string) bool {
	named := false
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune(":-_./", r) }) {
		if listed("lint eslint types typecheck typescript tsc format prettier style build setup clean install deps", word) {
			return false
		}
		named = named || listed("test tests runtests unittest unittests e2e", word)
	}
	return named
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

// within is [project.Within] that also compares the two paths with their links resolved.
func within(root, path string) (string, bool) {
	if rel, inside := project.Within(root, path); inside {
		return rel, true
	}
	realRoot, rootErr := filepath.EvalSymlinks(root)
	realPath, pathErr := filepath.EvalSymlinks(path)
	if rootErr != nil || pathErr != nil {
		return path, false
	}
	return project.Within(realRoot, realPath)
}

// inOtherCheckout reports whether rel lies in a second worktree below root. A submodule or a clone is part of the project.
func inOtherCheckout(root, rel string) bool {
	for ; rel != "."; rel = filepath.Dir(rel) {
		link := filepath.Join(rel, ".git")
		isFile := textfile.Exists(root, link) && !textfile.IsDir(filepath.Join(root, link))
		if isFile && !strings.Contains(readText(root, link), "/modules/") {
			return true
		}
	}
	return false
}

// from resolves a path argument of a step that runs in dir, which may be unknown.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, path)
}

// nearest returns the closest folder from dir upwards that holds the file, or else dir.
func nearest(dir, file string) string {
	for at := dir; at != "" && at != filepath.Dir(at); at = filepath.Dir(at) {
		if textfile.Exists(at, file) {
			return at
		}
	}
	return dir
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
