package evidence

import (
	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

const uncachedRemedy = "Run them with `go test -count=1`, because Go's cache does not notice changes outside the module."

// doubtCachedPasses takes back the passes that go test repeated from its cache, if the task changed data that they read from
// outside their module. Go checks only the files inside it.
func (a *Assessor) doubtCachedPasses() {
	for i, at := range a.attempts {
		if !at.Cached || at.Outcome != runner.Passed {
			continue
		}
		for _, suite := range a.layout.Behind(at.Selection) {
			if file := a.unseenByGoCache(suite); file != "" {
				a.attempts[i].Outcome = runner.Unproven
				a.attempts[i].Reason = "without -count=1, its cached result may be older than " + file
			}
		}
	}
}

// unseenByGoCache returns a changed file that a Go suite reads from outside its module, or "".
func (a *Assessor) unseenByGoCache(suite *suites.Suite) string {
	for _, change := range a.changes {
		if suite.Language == &languages.Go && !change.Undone() && filekind.NeedsTests(change.Path) &&
			a.layout.ReadsFromOutside(suite, change.Path) {
			return change.Path
		}
	}
	return ""
}

func (at attempt) isDoubtedCache() bool { return at.Cached && at.Outcome == runner.Unproven }
