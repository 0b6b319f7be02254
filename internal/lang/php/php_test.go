package php_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/testenv"
	"chainguard/internal/check"
	"chainguard/internal/check/symbol"
	"chainguard/internal/check/symbol/symboltest"
	"chainguard/internal/lang/php"
	"chainguard/internal/project/workspace"
)

func TestWithInterpreter(t *testing.T) {
	testenv.Need(t, "php")
	symboltest.Run(t, "testdata/*.txtar")
}

func TestWithoutInterpreter(t *testing.T) {
	t.Setenv("PATH", "")
	symboltest.Run(t, "testdata/fallback/*.txtar")
}

func findings(t *testing.T, source string) []diagnostic.Finding {
	t.Helper()
	ws := &workspace.Workspace{Context: t.Context(), Root: t.TempDir()}
	defer ws.Close()
	found, err := symbol.Check.Run(&check.Pass{Workspace: ws, Path: "a.php", Content: []byte(source)})
	if err != nil && !errors.Is(err, check.ErrCannotTell) {
		t.Fatal(err)
	}
	return found
}

func TestVerdictsAgreeWithPHP(t *testing.T) {
	testenv.Slow(t, "compares many cases with a real tool")
	program := testenv.Need(t, "php")
	t.Setenv("PATH", "")
	const prelude = `<?php namespace N;
		trait T { function t() {} }
		class A { use T { t as u; } const K = 1; static function s() {} }
		class Magic { function __call($n, $a) {} function inside() { self::x(); } }
		class Facade { static function __callStatic($n, $a) {} }
		enum E: int { case One = 1; } enum Pure { case One; }
		function local() {}
	`
	for statement := range strings.SplitSeq(`(new a)->T(); (new A)->u(); (new A)->s(); (new A)->v(); A::s(); A::x(); A::K; A::L;
		(new Magic)->x(); (new Magic)->inside(); Magic::x(); Facade::x(); (new Facade)->x(); E::from(1); Pure::from(1); E::Two;
		LOCAL(); \local(); strlen(""); namespace\strlen(""); new ArrayObject; new \ArrayObject; Nothing::class;
		(new \IteratorIterator(new \ArrayIterator))->count(); (new \ArrayIterator)->size()`, ";") {
		source := prelude + statement + ";"
		run := exec.CommandContext(t.Context(), program, "-n")
		run.Stdin = strings.NewReader(source)
		output, err := run.CombinedOutput()
		if found := findings(t, source); (err != nil) != (len(found) > 0) {
			t.Errorf("%s: PHP says %q, the check %v", statement, output, found)
		}
	}
}

func TestTheUsersPHPAddsToTheTable(t *testing.T) {
	program := testenv.Need(t, "php")
	const source = "<?php only_in_this_build();"
	if len(findings(t, source)) != 1 {
		t.Fatal("the function should be missing at first")
	}
	// The real PHP, with one more function, and only if it listed its own.
	folder := testenv.Tree(t, map[string]string{
		"php": "#!/bin/sh\n'" + program + "' \"$@\" | sed 's/^\\/\tstrlen\t/\\/\tonly_in_this_build\t/'\n",
	})
	if err := os.Chmod(filepath.Join(folder, "php"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	if found := findings(t, source); len(found) > 0 {
		t.Errorf("got %v", found)
	}
}

func TestDefinitionsKeepSpanSignatureAndDoc(t *testing.T) {
	source := "\ufeff<?php\r\nnamespace A\\B;\r\nclass C {\r\n/** Adds. */\r\n#[Pure]\r\npublic function add(int $a): int\r\n{\r\n}\r\n}\r\n"
	file, err := php.Language.Parse(t.Context(), "a.php", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	defs := slices.Collect(file.Definitions())
	add := defs[len(defs)-1]
	if len(defs) != 3 || add.Signature != "public function add(int $a): int" || add.Doc != "/** Adds. */" ||
		add.Line != 5 || add.EndLine != 8 {
		t.Errorf("got %d definitions, the last %+v", len(defs), add)
	}
}
