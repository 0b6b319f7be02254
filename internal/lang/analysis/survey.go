package analysis

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

const (
	maxSurveyed = 2000 // files in a folder
	maxFileRows = 15
	maxHotSpots = 15
	maxUsers    = 25
	maxTests    = 20
	maxCautions = 15
)

// A Report is what to know about a file or a folder before editing it.
type Report struct {
	Target    string   `json:"target"`
	Languages []string `json:"languages"`
	Metrics   Metrics  `json:"metrics"`

	Largest  []FileSize `json:"largest,omitempty"` // for a folder
	HotSpots []HotSpot  `json:"hot_spots"`         // worst first
	UsedBy   []User     `json:"used_by"`           // outside the target, not counting tests
	Tests    []Test     `json:"tests"`
	Watch    []Caution  `json:"watch"`
	Omitted  []Omission `json:"omitted,omitempty"`
}

// A FileSize is one file's share of a folder.
type FileSize struct {
	Path      string `json:"path"`
	CodeLines int    `json:"code_lines"`
	Functions int    `json:"functions"`
	Branches  int    `json:"branches"`
}

// A Test is a test file that "uses" the target, is "named after" it or lies "inside" it.
type Test struct {
	Path string `json:"path"`
	Link string `json:"link"`
}

// Survey reports on the file or folder at target, which is absolute or from the workspace's root.
func Survey(ws *workspace.Workspace, target string) (*Report, error) {
	rel, isFolder, err := locate(ws, target)
	if err != nil {
		return nil, err
	}
	// Without the list a single file can still be surveyed, and the search for its users says so.
	all, err := worktree.Files(ws.Context, ws.Root)
	paths := []string{rel}
	if isFolder {
		if err == nil {
			paths, err = sourcesIn(rel, all)
		}
		if err != nil {
			return nil, err
		}
	}
	r := &Report{Target: rel}
	search := &userSearch{ws: ws, inside: map[string]bool{}, candidates: map[string]float64{}}
	for _, file := range paths {
		s, err := load(ws, file)
		switch {
		case err == nil:
			r.include(s, isFolder)
			search.add(s)
		case !isFolder || ws.Context.Err() != nil:
			return nil, err
		default:
			r.Watch = append(r.Watch, Caution{file, brief("Not counted: " + strings.ReplaceAll(err.Error(), ws.Root, "."))})
		}
	}
	users, complete := search.confirm()
	r.link(users, paths, all)
	r.Watch = append(r.overallCautions(paths, complete), r.Watch...)
	r.trim()
	return r, nil
}

func sourcesIn(folder string, all []string) ([]string, error) {
	paths := slices.DeleteFunc(slices.Clone(all), func(file string) bool {
		return (folder != "." && !strings.HasPrefix(file, folder+"/")) || parsers.For(file) == nil || index.IsDependency(file)
	})
	switch {
	case len(paths) == 0:
		return nil, fmt.Errorf("%s has no files in a supported language (%s), apart from ignored ones",
			folder, languages.NamesWith(languages.Parser))
	case len(paths) > maxSurveyed:
		return nil, fmt.Errorf("%s has %d source files and the limit is %d; name a folder inside it", folder, len(paths), maxSurveyed)
	}
	return paths, nil
}

func (r *Report) include(s *source, inFolder bool) {
	metrics, spots := s.measure()
	r.Metrics.add(metrics)
	r.HotSpots = append(r.HotSpots, spots...)
	r.Watch = append(r.Watch, s.cautions(metrics, inFolder)...)
	if !slices.Contains(r.Languages, s.languageName()) {
		r.Languages = append(r.Languages, s.languageName())
	}
	if s.hasInlineTests() {
		r.Tests = append(r.Tests, Test{s.rel, "inside"})
	}
	if inFolder {
		r.Largest = append(r.Largest, FileSize{s.rel, metrics.CodeLines, metrics.Functions, metrics.Branches})
	}
}

// hasInlineTests recognises tests that share a file with the code, as Rust's do.
func (s *source) hasInlineTests() bool {
	return !filekind.IsTest(s.rel) && languages.For(s.rel).HasInlineTests(s.Syntax.Text())
}

// link sorts the users into tests and others, and adds the tests that match by name or location.
func (r *Report) link(users []User, paths, all []string) {
	linked := map[string]bool{r.Target: true}
	subjects := map[string]bool{}
	add := func(file, link string) {
		if !linked[file] {
			linked[file] = true
			r.Tests = append(r.Tests, Test{file, link})
		}
	}
	for _, user := range users {
		if filekind.IsTest(user.Path) {
			add(user.Path, "uses")
		} else {
			r.UsedBy = append(r.UsedBy, user)
		}
	}
	subjectOf := func(file string) string {
		subject, _ := filekind.TestSubject(file)
		return languages.For(file).Name + " " + strings.ToLower(subject)
	}
	for _, file := range paths {
		if filekind.IsTest(file) {
			add(file, "inside")
		} else {
			subjects[subjectOf(file)] = true
		}
	}
	for _, file := range all {
		_, named := filekind.TestSubject(file)
		// Go's tests are always beside their code.
		apart := languages.Go.Owns(file) && path.Dir(file) != path.Dir(r.Target)
		if named && !apart && parsers.For(file) != nil && subjects[subjectOf(file)] {
			add(file, "named after")
		}
	}
}

func (r *Report) trim() {
	slices.Sort(r.Languages)
	slices.SortStableFunc(r.Largest, func(a, b FileSize) int { return b.CodeLines - a.CodeLines })
	slices.SortStableFunc(r.HotSpots, func(a, b HotSpot) int { return cmp.Compare(b.weight(), a.weight()) })
	r.Largest = r.Largest[:min(len(r.Largest), maxFileRows)]
	r.HotSpots = bound(r.HotSpots, maxHotSpots, "hot_spots", &r.Omitted)
	r.UsedBy = bound(r.UsedBy, maxUsers, "used_by", &r.Omitted)
	r.Tests = bound(r.Tests, maxTests, "tests", &r.Omitted)
	r.Watch = bound(r.Watch, maxCautions, "watch", &r.Omitted)
}
