package symbol_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/testenv"
	"chainguard/internal/check"
	"chainguard/internal/check/symbol"
	"chainguard/internal/project/workspace"
)

func inspect(ctx context.Context, root, cache, content string) ([]diagnostic.Finding, error) {
	ws := &workspace.Workspace{Context: ctx, Root: root, CacheDir: cache, SharedCacheDir: cache}
	defer ws.Close()
	return symbol.Check.Run(&check.Pass{Workspace: ws, Path: "main.py", Content: []byte(content)})
}

func TestFreshensTheIndexBeforeCallingANameMissing(t *testing.T) {
	const source = "class Base:\n    def run(self, other):\n        é = other.go(), self.step()\n    def __init__(self): ...\n"
	root := testenv.Tree(t, map[string]string{"main.py": source})
	cache := t.TempDir()
	findings, err := inspect(t.Context(), root, cache, source)
	want := diagnostic.Finding{
		Check: "symbol", Path: "main.py", Line: 3, Column: 30, Name: "step", Within: "Base.run",
		Kind: "method", Message: "`Base` has no method `step`", Certain: true,
	}
	if err != nil || len(findings) != 1 || findings[0] != want {
		t.Fatalf("%#v, %v", findings, err)
	}
	testenv.Write(t, root, "subclass.py", "from main import Base\nclass Heir(Base):\n    def step(self): ...\n")
	if findings, err = inspect(t.Context(), root, cache, source); err != nil || len(findings) != 0 {
		t.Errorf("with a subclass: %v, %v", findings, err)
	}
}

func TestPastTheDeadlineThereIsNoVerdict(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if findings, err := inspect(ctx, t.TempDir(), "", "missing()\n"); !errors.Is(err, context.DeadlineExceeded) || findings != nil {
		t.Errorf("%v, %v", findings, err)
	}
}

func TestAFindingOnAnUndefinedReceiverNamesTheCall(t *testing.T) {
	findings, err := inspect(t.Context(), t.TempDir(), "", "os.load_x(os.path.join(1)).strip()\nclass A(os): os . b()\n")
	var names []string
	for _, finding := range findings {
		names = append(names, finding.Name)
	}
	if got := strings.Join(names, " "); err != nil || got != "os.load_x os.path.join os os.b" {
		t.Errorf("%q, %v", got, err)
	}
}

func TestContentWithParseErrorsIsNoBaseline(t *testing.T) {
	ws := &workspace.Workspace{Context: t.Context(), Root: t.TempDir()}
	defer ws.Close()
	findings, err := symbol.Check.Run(&check.Pass{Workspace: ws, Path: "main.py", Content: []byte("missing()\ndef (\n")})
	if !errors.Is(err, check.ErrCannotTell) || findings != nil {
		t.Errorf("%v, %v", findings, err)
	}
}

func TestAHintSpellsANamespaceAsItsLanguageDoes(t *testing.T) {
	t.Setenv("PATH", "")
	ws := &workspace.Workspace{Context: t.Context(), Root: testenv.Tree(t, map[string]string{"user.php": "<?php namespace App\\Models; class User {}"})}
	defer ws.Close()
	findings, err := symbol.Check.Run(&check.Pass{Workspace: ws, Path: "a.php", Content: []byte("<?php namespace App; new User();")})
	if err != nil || len(findings) != 1 || !strings.Contains(findings[0].Message, `App\Models\User`) {
		t.Errorf("%v, %v", findings, err)
	}
}

func BenchmarkCleanFileOf500Lines(b *testing.B) {
	source := "import os\nfrom m0 import Repo\n" +
		strings.Repeat("def run(repo: Repo, key):\n    row = repo.find(key)\n    print(os.getcwd(), len(row))\n    return row\n\n", 100)
	for _, size := range []int{100, 1000} {
		b.Run(fmt.Sprint(size, "files"), func(b *testing.B) {
			files := map[string]string{}
			for i := range size {
				files[fmt.Sprintf("m%d.py", i)] = "class Repo:\n    def find(self, key): ...\n"
			}
			root := testenv.Tree(b, files)
			cache := b.TempDir()
			run := func() {
				if findings, err := inspect(b.Context(), root, cache, source); err != nil || findings != nil {
					b.Fatal(findings, err)
				}
			}
			run()
			for b.Loop() {
				run()
			}
		})
	}
}
