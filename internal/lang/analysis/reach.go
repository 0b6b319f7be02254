package analysis

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

// A Reach is what some changes touch beyond their own files.
type Reach struct {
	// UsedBy are the other files that use a changed definition, not counting tests.
	UsedBy []User

	// Tests cover the changed files or their users.
	Tests []string

	// Complete is false if some files could not be searched.
	Complete bool
}

// ReachOf takes changed files with their former content, which is nil if it is not known.
func ReachOf(ws *workspace.Workspace, former map[string][]byte) Reach {
	search := &userSearch{ws: ws, inside: map[string]bool{}, candidates: map[string]float64{}, states: map[string]state{}}
	var subjects []string
	for file, content := range former {
		s, err := load(ws, file)
		if err != nil || filekind.IsTest(file) {
			continue
		}
		search.compare(s, content)
		search.add(s)
		subjects = append(subjects, file)
	}
	if len(subjects) == 0 {
		return Reach{Complete: ws.Context.Err() == nil}
	}
	users, complete := search.confirm()
	reach := Reach{Complete: complete}
	for _, user := range users {
		if filekind.IsTest(user.Path) {
			reach.Tests = append(reach.Tests, user.Path)
		} else if _, changed := former[user.Path]; !changed {
			reach.UsedBy = append(reach.UsedBy, user)
			subjects = append(subjects, user.Path)
		}
	}
	all, _ := worktree.Files(ws.Context, ws.Root) // the search has said if this fails
	all = slices.DeleteFunc(all, func(file string) bool { return !filekind.IsTest(file) || parsers.For(file) == nil })
	slices.Sort(subjects)
	for _, subject := range subjects[:min(len(subjects), maxCandidates)] {
		named := &Report{Target: subject}
		named.link(nil, []string{subject}, all)
		for _, test := range nearest(named.Tests, subject) {
			if !slices.Contains(reach.Tests, test.Path) {
				reach.Tests = append(reach.Tests, test.Path)
			}
		}
	}
	return reach
}

// nearest keeps the tests that share most folders with a file: not every index.test.ts is about this index.ts.
func nearest(tests []Test, file string) []Test {
	folders := strings.Split(path.Dir(file), "/")
	shared := func(test Test) int {
		return len(slices.DeleteFunc(strings.Split(path.Dir(test.Path), "/"), func(name string) bool {
			return !slices.Contains(folders, name)
		}))
	}
	most := 0
	for _, test := range tests {
		most = max(most, shared(test))
	}
	return slices.DeleteFunc(tests, func(test Test) bool { return shared(test) < most })
}
