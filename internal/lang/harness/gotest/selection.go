package gotest

import (
	"bytes"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"chainguard/internal/project"
)

// maxPattern keeps -run within what a command line can hold.
const maxPattern = 20_000

// A selection is what a job is narrowed to.
type selection struct {
	narrowed bool

	// packages are folders. tests are top-level functions, and do not count if wholePackages is set.
	packages, tests []string
	wholePackages   bool
}

func (s selection) pattern() string {
	pattern := "^(" + strings.Join(s.tests, "|") + ")$"
	if !s.narrowed || s.wholePackages || len(pattern) > maxPattern {
		return ""
	}
	return pattern
}

func (r *testRun) choose(ctx context.Context) selection {
	s := selection{narrowed: len(r.Files)+len(r.Tests)+len(r.RelatedTo) > 0}
	add := func(place string, tests ...string) {
		dir := place
		if path.Ext(place) == ".go" {
			dir = path.Dir(place)
		}
		if len(r.goFiles(dir, ".go")) > 0 {
			s.packages = append(s.packages, dir)
			s.tests = append(s.tests, tests...)
			s.wholePackages = s.wholePackages || len(tests) == 0
		}
	}
	for _, test := range r.Tests {
		if top, _, _ := strings.Cut(test.Name, "/"); test.Name == packageTest {
			add(test.Path)
		} else {
			add(test.Path, top)
		}
	}
	for _, file := range r.Files {
		if tests := r.functionsIn(file); slices.Contains(tests, "TestMain") {
			add(file)
		} else {
			add(file, tests...) // a file without tests has helpers, or a suite's methods, for the whole package
		}
	}
	if len(r.RelatedTo) > 0 {
		related, known := r.related(ctx)
		if !known {
			return selection{}
		}
		for _, dir := range related {
			for _, file := range r.goFiles(dir, "_test.go") {
				if tests := r.functionsIn(file); len(tests) > 0 {
					add(file, tests...)
				}
			}
		}
	}
	slices.Sort(s.packages)
	slices.Sort(s.tests)
	s.packages = slices.Compact(s.packages)
	s.tests = slices.Compact(s.tests)
	return s
}

type listedPackage struct {
	ImportPath, Dir                 string
	Deps, TestImports, XTestImports []string
}

// related returns the folders of the packages whose tests may run the job's files. known is false if any may.
func (r *testRun) related(ctx context.Context) (dirs []string, known bool) {
	changed, own := map[string]bool{}, map[string]bool{}
	for _, file := range r.RelatedTo {
		if name := path.Base(file); strings.HasPrefix(name, "go.") && path.Ext(name) != ".go" {
			return nil, false
		}
		dir := path.Dir(file)
		isTestData := strings.Contains("/"+file, "/testdata/")
		// A package may embed or read the data below it.
		for dir != "." && (strings.Contains("/"+dir+"/", "/testdata/") || (path.Ext(file) != ".go" && len(r.goFiles(dir, ".go")) == 0)) {
			dir = path.Dir(dir)
		}
		if path.Ext(file) != ".go" && len(r.goFiles(dir, ".go")) == 0 {
			return nil, false
		}
		own[r.importPath(dir)] = true
		changed[r.importPath(dir)] = changed[r.importPath(dir)] || (!strings.HasSuffix(file, "_test.go") && !isTestData)
	}
	packages, listed := r.list(ctx)
	isChanged := func(importPath string) bool { return changed[importPath] }
	reaches := func(importPath string) bool {
		return changed[importPath] || slices.ContainsFunc(packages[importPath].Deps, isChanged)
	}
	for _, p := range packages {
		if own[p.ImportPath] || slices.ContainsFunc(slices.Concat([]string{p.ImportPath}, p.TestImports, p.XTestImports), reaches) {
			if dir, inside := project.Within(r.Root, p.Dir); inside {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs, listed
}

func (r *testRun) list(ctx context.Context) (map[string]listedPackage, bool) {
	var output bytes.Buffer
	ended, err := r.Stream(ctx, &output, "go list -e -json=ImportPath,Dir,Deps,TestImports,XTestImports ./...")
	// With build tags the command may test what this list lacks.
	if err != nil || ended.Exit != 0 || strings.Contains(r.resolved, "-tags") {
		return nil, false
	}
	packages := map[string]listedPackage{}
	for decoder := json.NewDecoder(&output); decoder.More(); {
		var p listedPackage
		if decoder.Decode(&p) != nil {
			return nil, false
		}
		packages[p.ImportPath] = p
	}
	return packages, len(packages) > 0
}
