package verify

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"chainguard/internal/lang/harness"
	"chainguard/internal/task/verification"
)

// An id names a test in any run. Without a name it is a file or package that did not build or load.
type id struct{ path, name string }

func (i id) isBuild() bool { return i.name == "" }

func (i id) compare(other id) int {
	return cmp.Or(strings.Compare(i.path, other.path), strings.Compare(i.name, other.name))
}

// holds reports whether a test's path, which may be its package's folder, stands for a file.
func holds(testPath, file string) bool { return testPath == file || testPath == path.Dir(file) }

// results are those of one run, or of several on the same code.
type results struct {
	*harness.Report
	tests map[id]harness.Test

	// formerly has the old names of tests that were entered under their present ones.
	formerly map[id]string
}

func newResults(report *harness.Report) *results {
	r := &results{Report: report, tests: map[id]harness.Test{}, formerly: map[id]string{}}
	for _, test := range report.Tests {
		key := id{test.Path, cmp.Or(test.Name, test.Path)}
		if r.status(key) != harness.Failed {
			r.tests[key] = test
		}
	}
	for _, broken := range report.Broken {
		r.tests[id{path: broken.Path}] = harness.Test{Path: broken.Path, Status: harness.Failed, Message: broken.Message}
	}
	return r
}

// status is "" for a test that has no result. What did not build passes if tests in it have reported.
func (r *results) status(test id) harness.Status {
	found, reported := r.tests[test]
	if !reported && test.isBuild() && r.hasTestsIn(test.path) {
		return harness.Passed
	}
	return found.Status
}

// ran reports whether a test was run to a result.
func (r *results) ran(test id) bool {
	status := r.tests[test].Status
	return !test.isBuild() && status != "" && status != harness.Skipped
}

func (r *results) hasTestsIn(place string) bool {
	for test := range r.tests {
		if !test.isBuild() && (holds(test.path, place) || holds(place, test.path)) {
			return true
		}
	}
	return false
}

// isBroken reports whether a test's file, or its package, did not build or load.
func (r *results) isBroken(file string) bool {
	return r.tests[id{path: file}].Status != "" || r.tests[id{path: path.Dir(file)}].Status != ""
}

// all returns the tests that satisfy keep, in order.
func (r *results) all(keep func(id) bool) []id {
	return filter(slices.SortedFunc(maps.Keys(r.tests), id.compare), keep)
}

func (r *results) with(status harness.Status) []id {
	return r.all(func(test id) bool { return r.tests[test].Status == status })
}

// add takes over the results of a later run on the same code.
func (r *results) add(later *results) {
	maps.Copy(r.tests, later.tests)
	r.Incomplete = r.Incomplete || later.Incomplete
	if later.Isolation == harness.Unproven {
		r.Isolation = harness.Unproven
	}
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func pathsOf(tests []id) (paths []string) {
	for _, test := range tests {
		paths = append(paths, test.path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// innermost leaves out a test if one of its subtests is listed, since it only repeats that one's result.
func innermost(tests []id) []id {
	parents := map[id]bool{}
	for _, test := range tests {
		for _, parent := range test.parents() {
			parents[parent] = true
		}
	}
	return filter(tests, func(test id) bool { return !parents[test] })
}

// parents returns the Go tests that a test is a subtest of. In other runners' names a slash is just text.
func (i id) parents() (parents []id) {
	if !strings.HasSuffix(i.path, "_test.go") {
		return nil
	}
	for end, r := range i.name {
		if r == '/' && end > 0 {
			parents = append(parents, id{i.path, i.name[:end]})
		}
	}
	return parents
}

// report adds tests to a list of the result, with their messages in a run.
func (v *verifier) report(list *[]verification.Test, tests []id, from *results) {
	for _, test := range tests {
		problem := " does not build or load"
		if test.isBuild() && from.hasTestsIn(test.path) {
			problem = " fails outside its tests"
		}
		entry := verification.Test{
			Name: cmp.Or(test.name, test.path+problem), Path: test.path, Message: v.quote(from.tests[test].Message),
			Formerly: from.formerly[test],
		}
		if !slices.ContainsFunc(*list, func(t verification.Test) bool { return t.Name == entry.Name && t.Path == entry.Path }) {
			*list = append(*list, entry)
		}
	}
}
