package verify

import (
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/evidence"
	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project/replica"
	"chainguard/internal/project/worktree"
)

// A definition is how one side of the change runs a suite.
type definition struct {
	*suites.Suite

	// meaning is the command followed by the scripts behind it, and runners those that are seen in it.
	meaning string
	runners []string
}

// A commandEdit is what the change does to a suite's command.
type commandEdit struct {
	// old is set if the base starts the tests with another line.
	old *suites.Command

	// dropsRunner is set if the base starts a runner that the change does not.
	dropsRunner bool
}

// compareCommands notices if the change alters a test command. It returns the suites that only the base has.
func (v *verifier) compareCommands(runs []*suiteRun) (removed []*suiteRun) {
	if !slices.ContainsFunc(v.change.files, func(f *file) bool {
		return f.mayDefineCommand() || (f.ofTests && !f.now.Exists && len(v.layout.Of(f.path)) == 0)
	}) {
		return nil
	}
	// Both sides are read in one copy, because a command also depends on what is installed.
	var now []definition
	tree, err := v.newCopy()
	if err == nil {
		now = v.definitionsIn(tree.Root, runs)
		err = v.arrange(tree, onBase)
	}
	if err != nil {
		v.gap("whether the test command changed", err.Error(), "")
		return nil
	}
	for _, old := range v.definitionsIn(tree.Root, runs) {
		isOld := func(s *suites.Suite) bool { return s.Name() == old.Name() }
		i := slices.IndexFunc(runs, func(r *suiteRun) bool { return slices.ContainsFunc(r.suites, isOld) })
		j := slices.IndexFunc(now, func(d definition) bool { return isOld(d.Suite) })
		if i >= 0 && j >= 0 {
			runs[i].compareCommand(old, now[j])
		} else if textfile.IsDir(v.tree.Abs(old.Dir)) && i < 0 && !slices.ContainsFunc(v.layout.All(), isOld) {
			removed = append(removed, &suiteRun{
				verifier: v, suites: []*suites.Suite{old.Suite}, command: old.Command, removed: true,
				harness: v.harnessOf(old.Suite, runner.Selections(old.Command.Line(), tree.Root)),
			})
		}
	}
	return removed
}

func (v *verifier) definitionsIn(root string, runs []*suiteRun) (found []definition) {
	// A configured command is the same line on both sides, though what it is seen to test may not be.
	var chosen []*suites.Suite
	for _, r := range runs {
		chosen = append(chosen, filter(r.suites, func(s *suites.Suite) bool { return s.Command.Configured })...)
	}
	for _, suite := range v.affected(evidence.Layout(v.session, worktree.Tree{Root: root})) {
		if !suite.Command.Configured {
			chosen = append(chosen, suite)
		}
	}
	for _, suite := range chosen {
		d := definition{Suite: suite, meaning: runner.Resolve(suite.Command.Line(), root)}
		for _, selection := range runner.Selections(suite.Command.Line(), root) {
			if !selection.Opaque {
				d.runners = append(d.runners, selection.Program)
			}
		}
		found = append(found, d)
	}
	return found
}

func (r *suiteRun) compareCommand(old, now definition) {
	if old.meaning == now.meaning {
		return
	}
	r.commandEdit = &commandEdit{dropsRunner: !runner.IsSubset(old.runners, now.runners)}
	if old.Command.Line() != now.Command.Line() {
		r.commandEdit.old = &old.Command
	}
	var edits []string
	for _, h := range (&file{earlier: []byte(old.meaning), now: replica.File{Content: []byte(now.meaning)}}).hunks() {
		edits = append(edits, r.quoteLines(h.removed)+" became "+r.quoteLines(h.added))
	}
	r.gap("the "+r.name()+" as the base runs them", "the change alters the test command: "+some(edits), "Review that edit.")
}

func (v *verifier) quoteLines(lines []string) string {
	if text := strings.TrimSpace(strings.Join(lines, " ")); text != "" {
		return "`" + words.Line(v.session.Project.Redact(text), 120) + "`"
	}
	return "nothing"
}
