//go:build unix

package syntax

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/check"
	"chainguard/internal/project/workspace"
)

func TestPython(t *testing.T) {
	testenv.Need(t, "python3")
	future := files{"pyproject.toml": "[project]\nrequires-python = \">=3.99,<4\"\n"}
	expect(t, []example{
		{"valid, and not run", "a.py", "import sys\nsys.exit('\\d')\n", "", nil},
		{"unexpected indent", "a.py", "a = 1\n b = 2\n", "2:1", nil},
		{"found by the compiler", "a.py", "a = 1\nreturn a\n", "2:1", nil},
		{"coding line", "a.py", "# coding: cp1251\n\xe0 = '\xff'\n", "", nil},
		{"byte order mark and CRLF", "a.py", "\xef\xbb\xbfa = 1\r\nb = )\r\n", "2:5", nil},
		{"stub", "a.pyi", "def f(a: int = ...) -> int: ...\n", "", nil},
		{"shebang", "tool", "#!/usr/bin/env python3\na = )\n", "2:5", nil},
		{"Python 2", "a.py", "print 'a'\n", "", files{".python-version": "2.7.18\n"}},
		{"old minimum", "a.py", "a = )\n", "1:5", files{"pyproject.toml": "requires-python = '>=3.6'\n"}},
		{"newer minimum", "x/a.py", "a = )\n", "1:5?", future},
		{"newer syntax", "a.py", "lazy import a\n", "", future},
		{"newer environment", "a.py", "a = )\n", "1:5?", files{".venv/pyvenv.cfg": "home = /x\nversion_info = 3.99.1\n"}},
		{"newer pin", "a.py", "a = )\n", "1:5?", files{".python-version": "# 3.8\n3.99\n"}},
		{"newer script", "a.py", "# /// script\n# requires-python = \">=3.99\"\n# ///\na = )\n", "4:5?", nil},
		{"notebook cell", "a.py", "# %%\n%time f()\n", "", nil},
	})
}

func TestPHP(t *testing.T) {
	testenv.Need(t, "php")
	const broken = "<?php\n$a = 1\n  echo $a;\n"
	needs := func(constraint string) files {
		return files{"composer.json": `{"require":{"php":"` + constraint + `"}}`}
	}
	expect(t, []example{
		{"valid, and not run", "a.php", "<?php exit(1);\n", "", nil},
		{"broken", "a.php", broken, "3:3", needs("^7.4 || ^8.0")},
		{"open range", "a.php", broken, "3:3", needs(">=7.1")},
		{"found by the compiler", "a.php", "<?php\nfunction f() {}\nfunction f() {}\n", "3:1", nil},
		{"newer project", "a.php", broken, "3:3?", needs("^8.99")},
		{"older major version", "a.php", broken, "3:3?", needs("^5.6")},
		{"newer syntax", "a.php", "<?php class A { public private(set) int $a; }\n", "", needs(">=8.4")},
		{"XML declaration", "a.phtml", "<?xml version=\"1.0\"?>\n<?= $a ?>\n", "", nil},
		{"short tags", "a.php", "<?php if ($a) { ?>x<? } ?>\n", "", nil},
		{"broken in short tags", "a.php", "<? f(; ?>\n", "1:6?", nil},
		{"Blade", "a.blade.php", "@if ($a) <?php } ?>\n", "", nil},
	})
}

func TestRust(t *testing.T) {
	testenv.Need(t, "rustfmt")
	const broken = "fn f() {\n    let a = ;\n}\n"
	const oldName = "fn f() { let async = 1; }\n"
	crate := func(settings string) files { return files{"Cargo.toml": "[package]\nname = \"a\"\n" + settings} }
	expect(t, []example{
		{"missing module", "src/lib.rs", "mod absent;\nasync fn   f() {}\n", "", crate("edition = \"2021\"\n")},
		{"broken", "src/lib.rs", broken, "2:13", crate("edition = \"2021\"\nrust-version = \"1.60\"\n")},
		{"default edition", "src/lib.rs", oldName, "", crate("")},
		{"no crate", "a.rs", oldName, "", nil},
		{"inherited edition", "a/src/lib.rs", oldName, "1:14", files{
			"Cargo.toml": "[workspace.package]\nedition = \"2021\"\n", "a/Cargo.toml": "[package]\nedition.workspace = true\n",
		}},
		{"newer crate", "src/lib.rs", broken, "2:13?", crate("rust-version = \"1.999\"\n")},
		{"toolchain not installed", "a.rs", broken, "2:13?", files{"rust-toolchain.toml": "[toolchain]\nchannel = \"1.999.0\"\n"}},
		{"project's format settings", "a.rs", broken, "2:13", files{"rustfmt.toml": "disable_all_formatting = true\n"}},
		{"included expression", "table.rs", "[1, 2]\n", "", nil},
	})
}

func TestShell(t *testing.T) {
	testenv.Need(t, "bash")
	expect(t, []example{
		{"Bash", "a.sh", "a=(1 2)\ncase $a in @(a|b)) ;; esac\n", "", nil},
		{"missing fi", "a.sh", "a\nif b; then\n  c\n", "2:1", nil},
		{"open quote", "bin/run", "#!/bin/sh\necho \"a\n", "2:6", nil},
		{"only the library objects", "a.sh", "echo ${a b} $((echo a) )\n", "", nil},
		{"open here-document", "a.sh", "cat <<E\na\n", "1:5?", nil},
		{"payload", "a.sh", "#!/bin/sh\nexec tclsh \"$0\"\nputs (\n", "", nil},
		{"another language", "a.sh", "#!/usr/bin/fish\nif a\nend\n", "", nil},
		{"no shebang", "LICENSE", "if (\n", "", nil},
	})
}

func TestZsh(t *testing.T) {
	testenv.Need(t, "zsh")
	expect(t, []example{
		{"not Bash", "a.sh", "#!/bin/zsh\nfor a (1 2) echo ${(U)a}\nif [[ a ]] { b }\n", "", nil},
		{"completion", "_a.sh", "#compdef a\nfor a (1 2) echo ${(U)a}\n", "", nil},
		{"broken", "a.zsh", "if a; then\n  b\ndone\n", "3:1", nil},
	})
}

// The parsers that are linked in are held against the real tools.
func TestAgreesWithRealTools(t *testing.T) {
	testenv.Slow(t, "compares many cases with a real tool")
	for _, tool := range []struct {
		path    string
		command []string
		valid   string
	}{
		{"a.go", []string{"gofmt", "-e"}, "package a\n\nfunc f[T any](a T) { g(a, \"b\") }\n"},
		{"a.cjs", []string{"node", "--check"}, "f(a => { g([a], `${b}`) })\n"},
		{"a.sh", []string{"bash", "-n"}, "f() { if a; then b \"$(c)\"; fi; }\n"},
	} {
		t.Run(tool.path, func(t *testing.T) {
			program := testenv.Need(t, tool.command[0])
			root := t.TempDir()
			for cut, c := range tool.valid {
				if !strings.ContainsRune("()[]{}\";\n", c) {
					continue
				}
				content := tool.valid[:cut] + tool.valid[cut+1:]
				testenv.Write(t, root, tool.path, content)
				rejected := exec.Command(program, tool.command[1], filepath.Join(root, tool.path)).Run() != nil
				findings := findingsIn(t, root, tool.path, content)
				if rejected != (len(findings) == 1 && findings[0].Certain) {
					t.Errorf("%q: rejected by %s: %v; findings: %v", content, program, rejected, findings)
				}
			}
		})
	}
}

func script(t *testing.T, folder, name, body string) {
	t.Helper()
	testenv.Write(t, folder, name, "#!/bin/sh\n"+body+"\n")
	if err := os.Chmod(filepath.Join(folder, name), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestProjectProgramsAreNeverRun(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	trace := filepath.Join(outside, "ran")
	for _, name := range []string{"python3", "php", "rustfmt", "bash"} {
		script(t, root, "bin/"+name, ": >"+trace)
		script(t, outside, "relative/"+name, ": >"+trace)
		script(t, outside, "shims/"+name, ": >"+trace)
		if err := os.Symlink(filepath.Join(root, "bin", name), filepath.Join(outside, name)); err != nil {
			t.Fatal(err)
		}
	}
	script(t, outside, "proxy/rustup", ": >"+trace)
	script(t, outside, "proxy/rustfmt", ": >"+trace)
	testenv.Write(t, root, ".venv/pyvenv.cfg", "home = "+outside+"/relative\nversion = 3.11.0\n")
	testenv.Write(t, root, "rust-toolchain.toml", "[toolchain]\npath = \""+root+"\"\n")
	t.Chdir(outside)
	for _, name := range []string{"HOME", "RUSTUP_HOME", "UV_PYTHON_INSTALL_DIR"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("PATH", strings.Join([]string{root + "/bin", "relative", outside, outside + "/shims", outside + "/proxy"}, ":"))
	for path, content := range (files{"a.py": "f(1\n", "a.php": "<?php f(1;\n", "a.rs": "fn f() {\n", "a.sh": "if a\n"}) {
		if findings := findingsIn(t, root, path, content); len(findings) != 1 || findings[0].Certain {
			t.Errorf("%s: want a hint, got %+v", path, findings)
		}
	}
	if _, err := os.Stat(trace); err == nil {
		t.Error("a program that the project steers was run")
	}
}

func TestDeadlineEndsTheProgramAndItsChildren(t *testing.T) {
	sleep := testenv.Need(t, "sleep")
	tools := t.TempDir()
	trace := filepath.Join(tools, "survived")
	script(t, tools, "php", "("+sleep+" 0.5; : >"+trace+") &\nwait")
	t.Setenv("PATH", tools)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := Check.Run(&check.Pass{Workspace: &workspace.Workspace{Context: ctx, Root: t.TempDir()}, Path: "a.php", Content: []byte("<?php")})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	time.Sleep(700 * time.Millisecond)
	if _, err := os.Stat(trace); err == nil {
		t.Error("a child outlived the deadline")
	}
}

func TestMinVersionOf(t *testing.T) {
	for constraint, want := range map[string]string{
		">=3.9,<4": "3.9", "<3.13, >=3.10": "3.10", "!=3.12.1, >=3.8": "3.8", "^8.1 || ^7.4": "7.4", "~8.2.0|~8.3.0": "8.2", "*": "0.0", ",": "0.0",
	} {
		if got := minVersionOf(constraint).String(); got != want {
			t.Errorf("minVersionOf(%q) = %s, want %s", constraint, got, want)
		}
	}
}
