package syntax

import (
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

// Tree-sitter accepts most of the broken samples. The real parser confirms each.
func TestScreenPassesUsualCodeAndNoBrokenCode(t *testing.T) {
	testenv.Slow(t, "it starts the real parsers")
	for _, language := range []struct{ program, path, head, valid, broken string }{
		{"python3", "a.py", "",
			`"""Doc."""~from __future__ import annotations~import os, sys~~@cache~async def f(a, /, b=1, *c, d, **e) -> list[int]:~` +
				`    for x in a:  # note~        if x: break~        elif (y := x): continue~    else:~        await g(a, *c, k=1, **e)~` +
				`    try:~        with open(f"{a!r}\n") as h: del h.x~    except (A, B) as e:~        raise~    return (1 +~      2) + \~ 3~`,
			`def f():~return 1|if a:~    b~  c|a~  b|if a:~    b~        c|if a:~~b|def f():|if a:~    b~    else:~        c|print "a"|` +
				`f(a=1, b)|f(a=1, a=2)|def f(a=1, b): pass|def f(a, a): pass|def f(*): pass|try:~    a~b|return 1|def f():~    await g()|` +
				`break|x = 1 +~2|class = 1|None = 1|x = 012|x = "C:\Users"|x = f"{a}}"|try: a~except: b~except A: c|from a import b,|` +
				`a, b += 1|del f()|import a~from __future__ import annotations|def f():~    from a import *|if a:~	b~        c|x = b"é"`},
		{"php", "a.php", "<?php\n",
			`declare(strict_types=1);~namespace A;~use B\C;~final class D extends C {~ const E = 1;~ private array $list = [];~` +
				` public function __construct(private readonly int $a) {}~` +
				` function list(): static { foreach ($this->list as $b) { if ($b) break; $c[] = f($b, n: 1); } return $this; }~}~`,
			`class A { function f() {} function F() {} }|use A\B; use C\B;|function f($a, $a) {}|class A { abstract function f(); }|` +
				`class A { function f(); }|interface A { function f() {} }|function f(): void { return 1; }|function f(): int { return; }|` +
				`break;|echo 1; declare(strict_types=1);|echo 1; namespace A;|class List {}|try {}|$a ? 1 : $b ? 2 : 3;|f() = 1;|` +
				`f(a: 1, 2);|class A { public $a; public $a; }|class A { public private $a; }|echo $a[];|$a = 1~$b = 2;`},
		{"rustfmt", "a.rs", "",
			`//! Doc.~use a::b;~/// Doc.~#[derive(Debug)]~struct A<'a> { b: &'static str }~` +
				`impl A { fn f(&self, c: u8) -> bool { assert!(c > 1); m!(if x); if let Some(d) = e { return true; } c == b'\n' } }~`,
			`fn f() { let type = 1; }|let a = 1;|fn f() {}~f();|fn f() { a < b < c; }|fn f() { a == b == c; }|fn f() {~/// doc~}|` +
				`fn f() {}~#[test]|fn f() {}~#![allow(x)]|fn f() {}~//! doc|fn f() { m!(a)~b; }|fn f(a: u8, self) {}|` +
				`impl A { struct B; }|fn f() { let a = 1~let b = 2; }`},
	} {
		t.Run(language.program, func(t *testing.T) {
			testenv.Need(t, language.program)
			root := t.TempDir()
			expand := func(sample string) string { return language.head + strings.ReplaceAll(sample, "~", "\n") + "\n" }
			valid := expand(language.valid)
			if findings := findingsIn(t, root, language.path, valid); len(findings) > 0 || !SeemsValid(t.Context(), language.path, []byte(valid)) {
				t.Errorf("usual code did not pass: %v", findings)
			}
			for sample := range strings.SplitSeq(language.broken, "|") {
				if SeemsValid(t.Context(), language.path, []byte(expand(sample))) {
					t.Errorf("passed the screen: %s", sample)
				}
				if len(findingsIn(t, root, language.path, expand(sample))) == 0 {
					t.Errorf("the real parser accepts: %s", sample)
				}
			}
		})
	}
}
