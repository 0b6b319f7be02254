package verify

import (
	"strings"

	"chainguard/internal/lang/rust"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/replica"
)

// halves are the source and the tests of one version of a file that holds both.
type halves struct{ code, tests string }

// split returns false unless the file has tests inside it that can be told from its source, on both sides of the change.
func (f *file) split() (old, now halves, ok bool) {
	if languages.For(f.path) != &languages.Rust || !f.old.Exists || !f.now.Exists || !f.hasInlineTests() {
		return old, now, false
	}
	if old.code, old.tests, ok = rust.SplitTests(string(f.old.Content)); ok {
		now.code, now.tests, ok = rust.SplitTests(string(f.now.Content))
	}
	return old, now, ok
}

// stateIn returns the file as a mix has it.
func (f *file) stateIn(m mix) replica.File {
	if old, now, ok := f.split(); ok && m == withoutChange {
		return replica.File{Exists: true, Content: []byte(old.code + now.tests), Mode: f.now.Mode}
	} else if ok && m == oldTestsOnNew {
		return replica.File{Exists: true, Content: []byte(now.code + old.tests), Mode: f.now.Mode}
	}
	if (f.ofTests && m.oldTests) || (!f.ofTests && m.oldSource) {
		return f.old
	}
	return f.now
}

// hasInseparableTests reports whether a file's present tests cannot be tried on the old source.
func (f *file) hasInseparableTests() bool {
	_, _, separable := f.split()
	return f.now.Exists && f.hasInlineTests() && !separable
}

func (f *file) mayEditInlineTests() bool {
	old, now, separable := f.split()
	return f.hasInlineTests() && (!separable || strings.TrimSpace(old.tests) != strings.TrimSpace(now.tests))
}

// addInline adds the runs that an edit to a source file with tests inside it calls for.
func (e *testEdits) addInline(f *file) {
	e.dropped.files = append(e.dropped.files, f.path)
	old, now, ok := f.split()
	if !ok || !f.mayEditInlineTests() {
		return
	}
	if now.tests != "" {
		e.written.files = append(e.written.files, f.path)
	}
	if old.tests != "" {
		e.replaced.files = append(e.replaced.files, f.path)
	}
}
