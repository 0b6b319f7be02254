package symbol_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
)

// Only the index can show that step is no fault, and that invented is one.
const template = "class Job:\n    def run(self):\n        self.step()\n        self.invented()\n"

func templateProject(t *testing.T) string {
	files := map[string]string{"main.py": template, "z.py": "from main import Job\nclass Heir(Job):\n    def step(self): ...\n"}
	for i := range 150 {
		files[fmt.Sprintf("m%d.py", i)] = "def f(): ...\n"
	}
	return testenv.Tree(t, files)
}

func expectOnlyInvented(t *testing.T, root, cache string) {
	t.Helper()
	findings, err := inspect(t.Context(), root, cache, template)
	if err != nil || len(findings) != 1 || findings[0].Name != "invented" {
		t.Errorf("%v, %v", findings, err)
	}
}

func TestParallelRunsOnAColdCacheAgree(t *testing.T) {
	root := templateProject(t)
	cache := filepath.Join(t.TempDir(), "new")
	var runs sync.WaitGroup
	for range 8 {
		runs.Add(1)
		go func() {
			defer runs.Done()
			expectOnlyInvented(t, root, cache)
		}()
	}
	runs.Wait()
	expectOnlyInvented(t, root, cache)
}

func TestACacheThatTurnedReadOnlyHidesNoChange(t *testing.T) {
	root := templateProject(t)
	cache := t.TempDir()
	subclass := filepath.Join(root, "z.py")
	if err := os.Rename(subclass, subclass+".off"); err != nil {
		t.Fatal(err)
	}
	if findings, err := inspect(t.Context(), root, cache, template); err != nil || len(findings) != 2 {
		t.Fatalf("%v, %v", findings, err)
	}
	chmod := func(mode fs.FileMode) error {
		return filepath.WalkDir(cache, func(path string, _ fs.DirEntry, err error) error { return errors.Join(err, os.Chmod(path, mode)) })
	}
	if err := errors.Join(chmod(0o500), os.Rename(subclass+".off", subclass)); err != nil {
		t.Fatal(err)
	}
	expectOnlyInvented(t, root, cache)
	if err := chmod(0o700); err != nil {
		t.Fatal(err)
	}
}

func TestADeadlineAtAnyPointGivesNoWrongVerdict(t *testing.T) {
	root := templateProject(t)
	cache := t.TempDir()
	for allowed := 50 * time.Microsecond; ; allowed += allowed / 2 {
		ctx, cancel := context.WithTimeout(t.Context(), allowed)
		findings, err := inspect(ctx, root, cache, template)
		cancel()
		if err == nil && len(findings) == 1 {
			break
		}
		if !errors.Is(err, context.DeadlineExceeded) || findings != nil {
			t.Fatalf("after %v: %v, %v", allowed, findings, err)
		}
	}
	expectOnlyInvented(t, root, cache)
}
