package index_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/python"
	"chainguard/internal/project/workspace"
)

// A fixture is a project whose extractor counts the files it parses.
type fixture struct {
	*testing.T
	root, cache string
	parsed      atomic.Int32
	onParse     func()
}

func newFixture(t *testing.T) *fixture {
	return &fixture{T: t, root: testenv.Tree(t, nil), cache: t.TempDir(), onParse: func() {}}
}

func (f *fixture) open(ctx context.Context) *index.Project {
	extractor := python.Language.Extractor
	extractor.Extract = func(b *code.Builder, root tree.Node) {
		f.parsed.Add(1)
		f.onParse()
		python.Language.Extract(b, root)
	}
	ws := &workspace.Workspace{Context: ctx, Root: f.root, CacheDir: f.cache}
	f.Cleanup(func() { ws.Close() })
	f.parsed.Store(0)
	return index.For(ws, &extractor)
}

func (f *fixture) write(name, content string, age time.Duration) {
	testenv.Write(f, f.root, name, content)
	when := time.Now().Add(-age)
	if err := os.Chtimes(filepath.Join(f.root, name), when, when); err != nil {
		f.Fatal(err)
	}
}

func TestOutlineIsParsedOnlyWhenContentChanges(t *testing.T) {
	f := newFixture(t)
	expect := func(step, name string, parses int32) {
		t.Helper()
		project := f.open(t.Context())
		if found := project.Outline(project.Abs("a.py")).Root.Lookup(name); len(found) != 1 || f.parsed.Load() != parses {
			t.Errorf("%s: %d definitions after %d parses", step, len(found), f.parsed.Load())
		}
	}
	f.write("a.py", "one = 1\n", time.Hour)
	expect("cold", "one", 1)
	expect("warm", "one", 0)
	f.write("a.py", "one = 1\n", time.Minute)
	expect("touched", "one", 0)
	f.write("a.py", "two = 1\n", 0)
	expect("edited", "two", 1)
	entries, _ := filepath.Glob(filepath.Join(f.cache, "outlines", "*"))
	if err := os.Truncate(entries[0], 70); err != nil {
		t.Fatal(err)
	}
	expect("entry cut short", "two", 1)
}

func TestAfterAnEditTheIndexIsRefreshedOnlyOnRequest(t *testing.T) {
	f := newFixture(t)
	f.write(".gitignore", "ignored.py\n", time.Hour)
	f.write("ignored.py", "def old(): ...\n", time.Hour)
	f.write("a.py", "def old(): ...\n", time.Hour)
	if found := f.open(t.Context()).Definitions("old"); len(found) != 1 {
		t.Fatalf("%d definitions", len(found))
	}
	f.write("a.py", "", time.Minute)
	f.write("b.py", "def new(): ...\n", time.Minute)
	project := f.open(t.Context())
	project.Workspace.AfterEdit = true
	project.Guessing(true)
	if len(project.Definitions("old"))+len(project.Definitions("new")) != 0 || !project.Doubtful() {
		t.Error("a stale index must give no dead lead, read no new file, and admit its doubt")
	}
	if project.Refresh(); len(project.Definitions("new")) != 1 || project.Doubtful() {
		t.Error("the refreshed index lacks the new file")
	}
}

func TestIndexWorksWithoutWritableCache(t *testing.T) {
	f := newFixture(t)
	f.write("a.py", "class A(lib.Base): ...\n", time.Hour)
	f.write("b.py", "def (\n", time.Hour)
	f.cache = filepath.Join(f.root, "a.py", "cache")
	project := f.open(t.Context())
	if len(project.Subclasses("Base")) != 1 || len(project.BrokenFiles("def")) != 1 || project.Err() != nil {
		t.Errorf("subclasses %v, broken %v, error %v", project.Subclasses("Base"), project.BrokenFiles("def"), project.Err())
	}
}

func TestInterruptedRefreshKeepsItsProgress(t *testing.T) {
	f := newFixture(t)
	for i := range 10 {
		f.write(fmt.Sprintf("m%d.py", i), "x = 1\n", time.Hour)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.onParse = func() {
		if f.parsed.Load() == 4 {
			cancel()
		}
	}
	project := f.open(ctx)
	if project.Refresh(); !errors.Is(project.Err(), context.Canceled) {
		t.Fatalf("error %v", project.Err())
	}
	done := f.parsed.Load()
	project = f.open(t.Context())
	if project.Refresh(); f.parsed.Load() != 10-done || len(project.Definitions("x")) != 10 {
		t.Errorf("%d parses, %d definitions", f.parsed.Load(), len(project.Definitions("x")))
	}
}

func TestEntriesOfDeletedFilesArePruned(t *testing.T) {
	f := newFixture(t)
	f.write(".gitignore", "deps/\n", time.Hour)
	read := func(names ...string) {
		project := f.open(t.Context())
		project.Refresh()
		for _, name := range names {
			f.write(name, "x = 1\n", time.Hour)
			project.Outline(project.Abs(name))
		}
	}
	expect := func(step string, want int) {
		t.Helper()
		if entries, _ := filepath.Glob(filepath.Join(f.cache, "outlines", "[0-9a-f]*")); len(entries) != want {
			t.Errorf("%s: %d entries", step, len(entries))
		}
	}
	read("kept.py", "gone.py", "deps/with space.py", "deps/gone.py")
	read()
	if err := errors.Join(os.Remove(filepath.Join(f.root, "gone.py")), os.Remove(filepath.Join(f.root, "deps", "gone.py"))); err != nil {
		t.Fatal(err)
	}
	read("new.py")
	expect("a project's file goes with the refresh", 4)
	old := time.Now().Add(-48 * time.Hour)
	if err := os.Chtimes(filepath.Join(f.cache, "outlines", "pruned"), old, old); err != nil {
		t.Fatal(err)
	}
	read("newer.py")
	expect("a dependency's goes a day later", 4)
}

// writeMany writes more than is indexed at once. Each file defines one function and calls "shared".
func (f *fixture) writeMany() {
	for i := range 40 {
		f.write(fmt.Sprintf("m%d.py", i), fmt.Sprintf("def only%d(): shared()\n", i)+strings.Repeat("# padding\n", 200), time.Hour)
	}
}

func TestOnlyFilesThatContainANameAreParsed(t *testing.T) {
	f := newFixture(t)
	f.writeMany()
	project := f.open(t.Context())
	// The one file is read for its keys and for its outline.
	if found := project.Definitions("ONLY7"); len(found) != 1 || len(project.Definitions("absent")) != 0 || f.parsed.Load() != 2 {
		t.Errorf("%d definitions after %d parses", len(found), f.parsed.Load())
	}
	if users := project.PossibleUsers("shared"); len(users) != 40 || f.parsed.Load() != 2 {
		t.Errorf("%d possible users after %d parses", len(users), f.parsed.Load())
	}
	project.Complete()
	f.write("m3.py", "def other(): ...\n"+strings.Repeat("# padding\n", 4000), time.Minute)
	project = f.open(t.Context())
	if users := project.Users("shared"); len(users) != 39 || f.parsed.Load() != 0 {
		t.Errorf("%d users after %d parses of a complete index with one changed file", len(users), f.parsed.Load())
	}
}

func TestAllowanceBoundsTheParsing(t *testing.T) {
	f := newFixture(t)
	f.writeMany()
	project := f.open(t.Context())
	allowance := workspace.NewAllowance(16 << 10)
	project.Workspace.Allowance = allowance
	if project.Users("shared"); f.parsed.Load() > 8 || allowance.Refusals() == 0 {
		t.Errorf("%d parses, %d refusals", f.parsed.Load(), allowance.Refusals())
	}
	for range 2 {
		refusals := allowance.Refusals()
		if file := project.Outline(project.Abs("m39.py")); !file.Broken || allowance.Refusals() == refusals {
			t.Error("each use of an outline that was left for later must count as incomplete")
		}
	}
	if project.Grant(4 << 10); project.Outline(project.Abs("m39.py")).Broken {
		t.Error("the outline was not tried again")
	}
}
