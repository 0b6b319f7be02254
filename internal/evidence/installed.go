package evidence

import (
	"path"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
)

// ecosystemOf returns "" for a language whose test command fetches what the manifest asks for, or refuses to run.
func ecosystemOf(language *languages.Language) manifest.Ecosystem {
	return map[*languages.Language]manifest.Ecosystem{
		&languages.JavaScript: manifest.Npm, &languages.Python: manifest.PyPI, &languages.PHP: manifest.Composer,
	}[language]
}

func installKey(ecosystem manifest.Ecosystem, dir string) string {
	return string(ecosystem) + " " + dir
}

func isManifest(file string) bool { return manifest.EcosystemOf(file) != "" }

// noteInstalled records the packages that the tests ran on. They are ignored files, so no snapshot has them.
func (run *Run) noteInstalled(tree worktree.Tree) {
	reader := manifest.NewReader(tree.Root, nil)
	run.Installed = map[string]string{}
	for _, part := range run.parts(tree.Root) {
		for _, language := range suites.LanguagesOf(part.Selection) {
			if ecosystem := ecosystemOf(language); ecosystem != "" && part.Dir != "" {
				run.Installed[installKey(ecosystem, part.Dir)] = reader.Installed(tree.Abs(part.Dir), ecosystem)
			}
		}
	}
}

// reinstalled reports whether a suite's packages are no longer those that a run used.
func (a *Assessor) reinstalled(run *Run, suite *suites.Suite) bool {
	ecosystem := ecosystemOf(suite.Language)
	for key, then := range run.Installed {
		dir, sameEcosystem := strings.CutPrefix(key, installKey(ecosystem, ""))
		own, used := a.tree.Abs(suite.Dir), a.tree.Abs(dir)
		if !sameEcosystem || (!project.IsWithin(own, used) && !project.IsWithin(used, own)) {
			continue
		}
		if _, known := a.installed[key]; !known {
			a.installed[key] = manifest.NewReader(a.tree.Root, nil).Installed(used, ecosystem)
		}
		if a.installed[key] != then {
			return true
		}
	}
	return false
}

// checkInstalled takes back a pass that ran on other versions than a changed manifest asks for.
func (a *Assessor) checkInstalled(state *SuiteState) {
	for _, change := range a.changes {
		if change.Undone() || !isManifest(change.Path) || a.layout.Bearing(change.Path, state.Suite) == suites.Unrelated {
			continue
		}
		earlier, kept := a.tree.Copy(change.Origin)
		if !kept {
			earlier = a.tree.Committed(a.ctx, change.Path)
		}
		if unmet := manifest.NewReader(a.tree.Root, nil).Uninstalled(a.tree.Abs(change.Path), earlier); len(unmet) > 0 {
			state.Evidence = task.Partial
			state.Note += "; but " + change.Path + " asks for " + words.Line(words.Some(unmet, 3, ", "), 150) + ", which is not installed"
			state.remedy = "Install what " + path.Base(change.Path) + " asks for, then run the tests again."
			return
		}
	}
}
