package verify

import (
	"cmp"
	"slices"

	"chainguard/internal/evidence"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// chooseSuites returns the suites of the changed files and those that depend on them. Suites with the same command share a run.
func (v *verifier) chooseSuites() (runs []*suiteRun) {
	layout := evidence.Layout(v.session, v.tree)
	v.layout = layout
	for _, suite := range v.affected(layout) {
		command := suite.Command
		if v.Branch == nil {
			command = evidence.BestCommand(v.session, v.tree, layout, suite)
		}
		command = v.runnable(command, suite)
		r := &suiteRun{verifier: v, command: command}
		selections := runner.Selections(command.Line(), v.tree.Root)
		r.harness = v.harnessOf(suite, selections)
		r.hasSteps = len(selections) > 1 || slices.ContainsFunc(selections, func(s runner.Selection) bool { return s.Opaque })
		if i := slices.IndexFunc(runs, r.isSameAs); i >= 0 {
			r = runs[i]
		} else {
			runs = append(runs, r)
		}
		r.suites = append(r.suites, suite)
	}
	return runs
}

func (v *verifier) affected(layout *suites.Layout) (chosen []*suites.Suite) {
	files := v.change.paths(func(f *file) bool { return filekind.NeedsTests(f.path) })
	all := layout.All()
	for _, name := range files {
		for _, suite := range slices.Concat(layout.Of(name), all) {
			needed := slices.Contains(layout.Of(name), suite) || layout.Bearing(name, suite) == suites.Direct
			if needed && !slices.Contains(chosen, suite) {
				chosen = append(chosen, suite)
			}
		}
	}
	onlyShared := !slices.ContainsFunc(files, func(name string) bool { return !layout.IsShared(name) })
	if onlyShared || (len(chosen) == 0 && !slices.ContainsFunc(files, layout.IsUntested)) {
		// That a suite is not known to read what changed does not show that it does not.
		return all
	}
	return chosen
}

// harnessOf returns the harness for a suite's command, or nil.
func (v *verifier) harnessOf(suite *suites.Suite, selections []runner.Selection) *harness.Harness {
	// These harnesses work through the environment, and find whichever of the language's runners a script starts.
	behindAnyScript := map[*languages.Language]string{&languages.Go: "go test", &languages.Python: "pytest", &languages.JavaScript: "jest"}
	var programs []string
	for _, s := range selections {
		switch {
		case s.Opaque:
			programs = append(programs, behindAnyScript[suite.Language])
		case suite.Language == nil || slices.Contains(suites.LanguagesOf(s), suite.Language):
			programs = append(programs, s.Program)
		}
	}
	for _, program := range programs {
		if i := slices.IndexFunc(v.harnesses, func(h harness.Harness) bool { return h.Runner == program }); i >= 0 {
			return &v.harnesses[i]
		}
	}
	return nil
}

func (r *suiteRun) isSameAs(other *suiteRun) bool {
	return r.command.Line() == other.command.Line() && r.harness == other.harness
}

// noteUntested reports the changed source that no suite reaches.
func (v *verifier) noteUntested() {
	untested := v.change.paths(func(f *file) bool { return f.now.Exists && filekind.NeedsTests(f.path) && v.layout.IsUntested(f.path) })
	const remedy = "Add tests, or name their command under tests.suites in " + project.ConfigPath + "."
	source := slices.DeleteFunc(slices.Clone(untested), isNamedAsTest)
	if tests := filter(untested, isNamedAsTest); len(tests) > 0 {
		v.gap("the tests in "+some(tests), "no suite's command is known to run them",
			"Name one that does under tests.suites in "+project.ConfigPath+".")
	}
	switch {
	case len(source) > 0:
		v.gap("the change to "+some(source), "no test suite is known to reach it", remedy)
	case len(v.result.Suites) == 0:
		v.gap("the change", "no test suite was found", remedy)
	case len(v.change.files) == 0:
		v.gap("the change", "no file has changed", "To verify commits, give --base REF.")
		// The failures may well come from the commits that the user meant.
		v.unproven = v.unproven || (v.Branch == nil && len(v.result.OldFailures) > 0)
	}
	v.unproven = v.unproven || slices.ContainsFunc(untested, func(name string) bool {
		return languages.For(name).Toolchain().Has(languages.TestRunner)
	})
}

func (r *suiteRun) name() string { return r.suites[0].Name() }

// reads reports whether a change to the file can alter what the suite's tests show.
func (r *suiteRun) reads(f *file) bool {
	return filekind.IsCode(f.path) &&
		slices.ContainsFunc(r.suites, func(s *suites.Suite) bool { return r.layout.Bearing(f.path, s) != suites.Unrelated })
}

// owns reports whether a file is part of the suite's own package.
func (r *suiteRun) owns(f *file) bool {
	return filekind.IsCode(f.path) &&
		slices.ContainsFunc(r.layout.Of(f.path), func(s *suites.Suite) bool { return slices.Contains(r.suites, s) })
}

// covers reports whether a file is changed source whose coverage the suite can add to.
func (r *suiteRun) covers(f *file) bool {
	language := languages.For(f.path).Toolchain()
	manifest, _ := languages.ManifestFor(f.path)
	return language != nil && language.Has(languages.TestRunner) && manifest == nil && f.now.Exists && !f.ofTests &&
		!languages.IsGenerated(f.path) && !languages.InDependencyDir(f.path) &&
		slices.ContainsFunc(r.suites, func(s *suites.Suite) bool {
			return cmp.Or(s.Language, language) == language && r.layout.Bearing(f.path, s) == suites.Direct
		})
}
