package verify

import (
	"slices"

	"chainguard/internal/base/textfile"
	"chainguard/internal/check/weaken"
	"chainguard/internal/lang/stubs"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/task/verification"
)

// findShortCuts reads the change for what no run shows: a stub and a test without an assertion both run, and fail without the change.
func (v *verifier) findShortCuts() {
	var tests []weaken.File
	for _, f := range v.change.files {
		switch {
		case !filekind.IsSource(f.path) || slices.Contains(v.change.unknown, f.path):
		case f.ofTests:
			tests = append(tests, weaken.File{Path: f.path, Before: f.old.Content, After: f.now.Content})
		case !languages.IsGenerated(f.path) && !languages.InDependencyDir(f.path):
			for _, stub := range stubs.Find(v.ctx, f.path, string(textfile.Decode(f.now.Content)), f.changedLines()) {
				v.result.Stubs = append(v.result.Stubs, verification.Stub{Path: f.path, Line: stub.Line, Text: v.quote(stub.Text)})
			}
		}
	}
	hollow, err := weaken.WithoutAssertions(v.ctx, tests)
	if err != nil {
		v.gap("whether the added tests have assertions", err.Error(), "")
	}
	for _, test := range hollow {
		v.result.WithoutAssertions = append(v.result.WithoutAssertions, verification.Test{Name: v.quote(test.Name), Path: test.Path})
	}
}
