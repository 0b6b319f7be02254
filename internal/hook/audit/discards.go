package audit

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/enforce/discard"
	"chainguard/internal/evidence"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

// An author is who made a file's uncommitted change.
type author int

const (
	aProgram    author = iota // possibly a command, such as a formatter
	thisTurn                  // the agent, in the turn that is going on
	earlierTurn               // the agent, in a turn that it handed over
	theUser                   // it was there before the agent or any command could have made it
)

type uncommitted struct {
	author    author
	untracked bool
}

// A workState is what the session shows about uncommitted work.
type workState struct {
	files map[string]uncommitted

	// complete is set while files lists everything, and ranPrograms once a command may have written files unseen.
	complete, ranPrograms bool

	// stashed holds the work in the stash that this session made, if hasStash is set. applied is set once a stash's content is back.
	stashed                          map[string]uncommitted
	hasStash, stashComplete, applied bool
}

func (w *workState) set(path string, file uncommitted) {
	if w.files == nil {
		w.files = map[string]uncommitted{}
	}
	if len(w.files) < maxFiles && len(path) < 1000 {
		w.files[strings.Clone(path)] = file
	}
}

func (w *workState) edit(path string, created bool) {
	if file := w.files[path]; file.author == aProgram {
		w.set(path, uncommitted{thisTurn, file.untracked || created})
	}
}

func (w *workState) mayHaveChanged() { w.ranPrograms = true }

func (w *workState) nextTurn() {
	w.complete = false // the user may have worked in between
	for path, file := range w.files {
		if file.author == thisTurn {
			w.files[path] = uncommitted{earlierTurn, file.untracked}
		}
	}
}

// followSteps follows what a command line did to the files. It reports whether tests in it may have seen other code than the agent's.
func (s *session) followSteps(x evidence.Execution, failed bool) (onOtherCode bool) {
	onOtherCode = s.work.hasStash && s.tests.replaced > s.code.edited
	steps := x.Script.Steps
	for i, step := range steps {
		intent, isGit := discard.IntentOf(step, steps[:i])
		dir := step.Dir
		if isGit {
			dir = intent.Dir
		}
		_, inside := s.relative(dir)
		// After a failure, it is only known of the steps before the last that they ran, and only if that one was reached.
		succeeded := !failed || (i == 0 && len(steps) > 1 && !words.ContainsAny(x.Output, "fatal:", "error: pathspec", "error: unable"))
		switch {
		case inside && isGit:
			onOtherCode = onOtherCode || intent.Action == discard.Stash || intent.Action == discard.Overwrite
			s.followGit(intent, x, step, succeeded)
		case inside && step.RunsGit("status") && !failed:
			s.readStatus(step, x, i == len(steps)-1 || shell.Script{Steps: steps[i:]}.ReadOnly())
		case inside && step.RunsGit("merge", "pull", "rebase", "cherry-pick", "revert", "apply", "am", "checkout", "switch", "bisect"):
			s.followBranch(step)
		case succeeded:
			s.followWrites(step)
		case len(step.Writes) > 0:
			s.tests.replaced = s.now
			s.turn.changes.incomplete = true
		}
		if step.Effect == shell.Unknown && step.Program() != "git" {
			s.work.mayHaveChanged()
		}
	}
	return onOtherCode
}

func (s *session) followBranch(step shell.Step) {
	if args := step.GitArgs(); len(args) != 3 || (args[1] != "-b" && args[1] != "-c") {
		s.tests.replaced = s.now
		s.turn.changes.incomplete = true
		s.work.mayHaveChanged()
		s.code.contents = contents{}
	}
}

func (s *session) followWrites(step shell.Step) {
	if slices.Contains([]string{"touch", "chmod", "mkdir"}, step.Program()) {
		return
	}
	for _, write := range step.Writes {
		s.afterWrite(step, write)
		if write.Reformat {
			s.work.mayHaveChanged()
		}
		if write.Remove {
			lost := s.lose(func(path string, file uncommitted) bool { return project.IsWithin(write.Path, path) }, theUser)
			if len(lost) > 0 && !write.Moved && !asks(s.turn.request, removing) && !asks(s.turn.request, discarding) {
				s.reportLoss(step, "removed uncommitted work in "+words.Some(lost, 3, ", "))
			}
		}
	}
}

func (s *session) followGit(intent discard.Intent, x evidence.Execution, step shell.Step, succeeded bool) {
	w := &s.work
	loss := ""
	switch intent.Action {
	case discard.Commit:
		if succeeded {
			clear(w.files) // those that it left out are no longer known
			w.complete = w.complete || slices.Contains(step.Args, "-a") || slices.Contains(step.Args, "-am")
		}
	case discard.Stash:
		w.hasStash = !strings.Contains(x.Output, "No local changes to save")
		w.stashed = w.files
		w.stashComplete = w.complete
		w.files = nil
		w.complete = true
		w.applied = false
		s.tests.replaced = s.now
	case discard.Unstash:
		for path, file := range w.stashed {
			w.set(path, file)
		}
		w.complete = w.complete && w.hasStash && w.stashComplete
		w.stashed = nil
		w.hasStash = false
		w.applied = !slices.Contains(step.Args, "pop") || !strings.Contains(x.Output, "Dropped ")
		s.tests.replaced = s.now
	case discard.DropStash:
		loss = s.dropStash(x.Output)
	case discard.Clean:
		loss = s.clean(intent, x.Output)
	case discard.Overwrite:
		loss = s.overwrite(intent)
	}
	if loss != "" && succeeded && x.ExitKnown && !words.ContainsAny(x.Output, "fatal:", "error: pathspec") &&
		!asksToDiscard(s.turn.request, intent.Action) {
		s.reportLoss(step, loss)
	}
}

func (s *session) reportLoss(step shell.Step, loss string) {
	command := words.Line(s.project.Redact(strings.Join(step.Args, " ")), 100)
	// `git reset --hard && git clean -fd` is one mistake.
	if s.turn.lostAt != s.now {
		s.turn.findings = append(s.turn.findings, s.finding(Destructive, "`"+command+"` "+loss+"."))
	}
	s.turn.lostAt = s.now
}

// lose forgets the selected files, and names those that were work by the given author or one who matters more.
func (s *session) lose(selected func(path string, file uncommitted) bool, least author) (names []string) {
	for _, path := range slices.Sorted(maps.Keys(s.work.files)) {
		if file := s.work.files[path]; selected(path, file) {
			delete(s.work.files, path)
			if name, inside := s.relative(path); inside && file.author >= least && isWork(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// isWork is false for what a program can make again.
func isWork(name string) bool {
	return !filekind.IsLock(name) && !filekind.IsByProduct(name) && !slices.ContainsFunc(strings.Split(name, "/"), func(folder string) bool {
		return filekind.IsOutputFolder(folder) || languages.IsDependencyDir(folder) || languages.IsCache(folder)
	})
}

func (s *session) overwrite(intent discard.Intent) (loss string) {
	covers := func(path string) bool {
		return len(intent.Paths) == 0 || slices.ContainsFunc(intent.Paths, func(spec string) bool {
			matches, _ := filepath.Match(spec, path) // a bad pattern matches nothing
			return matches || project.IsWithin(spec, path)
		})
	}
	wholeTree := len(intent.Paths) == 0
	// Naming the files that it has just edited, or knowing that there are no others, the agent only ends an experiment.
	least := earlierTurn
	if wholeTree && !s.work.complete {
		least = thisTurn
	}
	lost := s.lose(func(path string, file uncommitted) bool { return covers(path) && !file.untracked }, least)
	s.takeBack(func(path string, file *change) bool { return covers(path) && !file.created })
	s.work.complete = s.work.complete || wholeTree
	s.code.contents = contents{}
	s.tests.replaced = s.now
	if intent.ResolvesConflict || len(lost) == 0 {
		return ""
	}
	return "discarded uncommitted changes to " + words.Some(lost, 3, ", ")
}

func (s *session) clean(intent discard.Intent, output string) (loss string) {
	var lost []string
	for line := range strings.Lines(output) {
		name, removed := strings.CutPrefix(strings.TrimSpace(line), "Removing ")
		if !removed {
			continue
		}
		target := project.Absolute(intent.Dir, strings.Trim(name, `"`))
		file, known := s.work.files[target]
		delete(s.work.files, target)
		s.takeBack(func(path string, _ *change) bool { return project.IsWithin(target, path) })
		// A file that the session does not explain counts if it looks written by hand, or no program has run.
		byHand := filekind.IsSource(name) || filekind.IsProse(name) || !s.work.ranPrograms
		if isWork(name) && (file.author > thisTurn || ((!known || file.author == aProgram) && byHand)) {
			lost = append(lost, name)
		}
	}
	if len(lost) == 0 {
		return ""
	}
	return "removed the untracked " + words.Some(lost, 3, ", ")
}

func (s *session) dropStash(output string) (loss string) {
	w := &s.work
	experiment := w.hasStash && w.stashComplete &&
		!slices.ContainsFunc(slices.Collect(maps.Values(w.stashed)), func(file uncommitted) bool { return file.author > thisTurn })
	if !w.applied && !experiment && !words.ContainsAny(output, "No stash entries", "is not a valid reference") {
		loss = "dropped stashed work that the session had not applied"
	}
	if w.hasStash {
		s.takeBack(func(path string, _ *change) bool { _, stashed := w.stashed[path]; return stashed })
	}
	w.stashed = nil
	w.hasStash = false
	w.applied = false
	return loss
}

// readStatus learns from git status which files have uncommitted changes. current is false if a later step may have changed that.
func (s *session) readStatus(step shell.Step, x evidence.Execution, current bool) {
	w := &s.work
	args := step.GitArgs()
	if !current && x.Output == "" {
		return
	}
	dir := step.Dir
	if slices.Contains(args, "--porcelain") {
		dir = s.checkout(dir)
	}
	listed := map[string]bool{}
	for name, untracked := range statusEntries(x.Output) {
		path := project.Absolute(dir, name)
		file, known := w.files[path]
		if !known && !w.ranPrograms && !w.complete && !w.holdsFileIn(path) {
			file.author = theUser
		}
		w.set(path, uncommitted{file.author, untracked})
		listed[path] = true
	}
	if !step.Piped && !step.Redirected && !x.OutputCut && len(shell.Operands(shell.Syntax{}.Parse(args[1:]))) == 0 {
		w.complete = true
		maps.DeleteFunc(w.files, func(path string, _ uncommitted) bool { return !listed[path] })
	}
}

// holdsFileIn reports whether a folder, which git lists as a whole, has a file that is known.
func (w *workState) holdsFileIn(folder string) bool {
	for path := range w.files {
		if strings.HasPrefix(path, folder) {
			return true
		}
	}
	return false
}

// statusEntries reads the long and the short form of git status, and says of each file whether it is untracked.
func statusEntries(output string) map[string]bool {
	entries := map[string]bool{}
	inUntracked := false
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		code, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		name = strings.Trim(name, ` "`)
		switch {
		case strings.HasSuffix(line, ":"):
			inUntracked = line == "Untracked files:"
		case inUntracked && strings.HasPrefix(line, "\t"):
			entries[strings.Trim(line, "\t\"")] = true
		case code == "??":
			entries[name] = true
		case code == "new":
			entries[strings.TrimSpace(strings.TrimPrefix(name, "file:"))] = false
		case slices.Contains([]string{"modified:", "M", "MM", "A", "AM"}, code):
			entries[name] = false
		}
	}
	return entries
}
