package verify

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/lang/harness"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/replica"
)

// A mix says which side of the change the source and the tests in a copy come from.
type mix struct{ oldSource, oldTests bool }

var (
	asNow         = mix{}
	onBase        = mix{oldSource: true, oldTests: true}
	withoutChange = mix{oldSource: true}
	oldTestsOnNew = mix{oldTests: true}
)

func (m mix) step() string {
	switch m {
	case onBase:
		return "on the base"
	case withoutChange:
		return "the new tests on the old source"
	case oldTestsOnNew:
		return "the old tests on the new source"
	}
	return "checking the copy"
}

func (v *verifier) newCopy() (*replica.Copy, error) {
	if v.listing == nil {
		listing, err := replica.List(v.ctx, v.tree.Root)
		if err != nil {
			return nil, err
		}
		stale := v.staleOutput(listing)
		listing.Entries = filter(listing.Entries, func(e replica.Entry) bool { return !stale[e.Ignored] })
		v.listing = listing
	}
	return v.area.Copy(v.ctx, v.listing.Entries)
}

// staleOutput returns the ignored files and folders that may have been built from the changed source. In a copy they
// would bring the new code into a run on the old.
func (v *verifier) staleOutput(listing *replica.Listing) map[string]bool {
	stem := func(name string) string { return strings.SplitN(path.Base(name), ".", 2)[0] }
	sources := v.change.paths(func(f *file) bool { return filekind.IsSource(f.path) })
	stale := map[string]bool{}
	for _, entry := range listing.Entries {
		if entry.Ignored == "" || stale[entry.Ignored] {
			continue
		}
		isOutput := slices.Contains([]string{"build", "dist", "out", "bin"}, path.Base(entry.Ignored))
		isCompiled := slices.Contains([]string{".js", ".mjs", ".cjs", ".class", ".o", ".so"}, path.Ext(entry.Path))
		stale[entry.Ignored] = (isOutput || isCompiled) && slices.ContainsFunc(sources, func(source string) bool {
			return isBelow(path.Dir(entry.Ignored), source) && (isOutput || stem(source) == stem(entry.Path))
		})
	}
	return stale
}

func isBelow(dir, file string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") }

// arrange gives a copy the files of a mix.
func (v *verifier) arrange(tree *replica.Copy, m mix) error {
	if len(v.change.unknown) > 0 && m != asNow {
		return errors.New("the earlier content of " + some(v.change.unknown) + " is not available")
	}
	// Removals come first, because a file may have taken the name of a folder.
	for _, exists := range []bool{false, true} {
		for _, f := range v.change.files {
			state := f.stateIn(m)
			if state.Exists != exists || (!f.old.Exists && !f.now.Exists) {
				continue
			}
			if err := tree.Put(f.path, state); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *suiteRun) arrangeCopy(m mix) error {
	if r.arranged != nil && *r.arranged == m {
		return nil
	}
	r.arranged = nil
	if r.copy == nil {
		if err := r.prepareCopy(); err != nil {
			return fmt.Errorf("a copy of the project could not be made: %w", err)
		}
	}
	r.copy.Clean()
	if err := r.arrange(r.copy, m); err != nil {
		return err
	}
	r.arranged = &m
	return nil
}

func (r *suiteRun) prepareCopy() error {
	tree, err := r.newCopy()
	if err != nil {
		return err
	}
	if r.harness.Prepare != nil {
		job, err := r.newJob(tree.Root, "", scope{whole: true})
		if err == nil {
			err = r.harness.Prepare(r.ctx, job)
		}
		if err != nil {
			return err
		}
	}
	tree.MarkClean()
	r.copy = tree
	return nil
}

var (
	errLeaked     = errors.New("the tests load source from the project's own folder even when they run in a copy")
	errUnfaithful = errors.New("the present code gives other results in a copy of the project than in its own folder")
)

// A leakError is a harness's own reason why a run in a copy does not count.
type leakError diagnostic.Gap

func (e leakError) Error() string { return e.Why }

// couldNotCheck reports a question that a run in the copy did not answer.
func (r *suiteRun) couldNotCheck(what string, cause error) {
	remedy := ""
	var leak leakError
	switch {
	case errors.As(cause, &leak):
		remedy = leak.Remedy
	case errors.Is(cause, errLeaked):
		remedy = "Have the tests and their command find the code by a relative path."
	case cause.Error() == r.timedOut():
		remedy = "Give a longer --timeout."
	case errors.Is(cause, errUnfaithful) && len(r.listing.TooLarge) > 0:
		remedy = "The copy lacks " + some(r.listing.TooLarge) + ", which is ignored and too large."
	case errors.Is(cause, errUnfaithful):
		remedy = "Have the test command build what the tests need, and use no relative path that leaves the project."
	}
	r.gap(what, cause.Error(), remedy)
}

// trust returns an error unless a run on the old source is shown to have used it. Ask before concluding anything
// from results that are the same as on the present code.
func (r *suiteRun) trust(found *results, tests []id) error {
	if replaced := r.change.paths(func(f *file) bool { return r.reads(f) && f.replacesPackages() }); len(replaced) > 0 {
		return errors.New("the change to " + some(replaced) + " replaces packages, and only the present ones are installed")
	}
	isGenerated := func(e replica.Entry) bool { return e.Ignored != "" && filekind.IsSource(e.Path) }
	inputs := r.change.paths(func(f *file) bool { return r.reads(f) && !f.ofTests && f.feedsGenerator() })
	if i := slices.IndexFunc(r.listing.Entries, isGenerated); i >= 0 && len(inputs) > 0 {
		return errors.New(r.listing.Entries[i].Ignored + " is ignored, and may have been generated from the new " + some(inputs))
	}
	if found.Isolation == harness.Isolated {
		return nil
	}
	if !r.proofTried {
		r.proofTried = true
		r.isolation = r.proveIsolation(tests)
	}
	return r.isolation
}

const canary = "chainguard_canary"

// proveIsolation puts a syntax error into the copy's changed source, and expects a run to stumble over it.
func (r *suiteRun) proveIsolation(tests []id) error {
	targets := r.change.paths(r.covers)
	if len(targets) == 0 {
		targets = filter(pathsOf(tests), func(name string) bool { return languages.For(name) != nil })
	}
	if err := r.arrangeCopy(asNow); err != nil {
		return err
	}
	r.arranged = nil
	for _, target := range targets {
		original, err := replica.Read(r.tree.Abs(target))
		if err != nil {
			return err
		}
		defer func() { _ = r.copy.Put(target, original) }() // if it stays broken, later runs say that they could not check
		// At the end it is still inside PHP's opening tag, and behind any header that a tool reads first.
		content := append(slices.Clone(original.Content), "\n)]} "+canary+" {[(\n"...)
		if err := r.copy.Put(target, replica.File{Exists: true, Content: content, Mode: original.Mode}); err != nil {
			return err
		}
	}
	// The tests in question may not load the changed files at all.
	for _, s := range []scope{{tests: tests}, {whole: true}} {
		found, err := r.runIn(r.copy.Root, "proving that the copy is used", s, r.command)
		if found == nil {
			return err
		} else if found.Isolation != harness.Leaked && r.stumbled(found, targets, tests) {
			return nil
		}
	}
	return fmt.Errorf("%w, or never load %s", errLeaked, some(targets))
}

// stumbled reports whether a run quotes the canary, or names a file that has it and no longer gives the same results.
func (r *suiteRun) stumbled(found *results, targets []string, tests []id) bool {
	text := found.Process.Output
	for _, test := range found.tests {
		text += test.Message
	}
	differs := func(test id) bool { return found.tests[test].Status != r.now.tests[test].Status }
	isNamed := func(target string) bool { return strings.Contains(text, path.Base(target)) }
	return strings.Contains(text, canary) ||
		(slices.ContainsFunc(targets, isNamed) && slices.ContainsFunc(slices.Concat(tests, found.with(harness.Failed)), differs))
}
