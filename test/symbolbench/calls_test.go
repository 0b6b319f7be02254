package main

import (
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/parsers"
)

func TestEachLanguageHasCallsOfAllForms(t *testing.T) {
	for path, source := range map[string]string{
		"a.py":  "import os\nf(); self.s(); os.q(); x.y.v()\n",
		"a.ts":  "import * as os from 'os'\nnew f(); this.s(); os.q(); x?.v()\n",
		"a.php": "<?php f(); $this->s(); A::q(); $x->v();",
		"a.cs":  "class A { void M() { f(); this.s<int>(); A.q(); x.v(); } }",
		"a.go":  "package a\nimport \"os\"\nfunc (r T) M() { f(); r.s(); os.q(); x.v() }\n",
		"a.rs":  "#[cfg(any(a))] fn m() { f::<u8>(); assert!(self.s()); a::q(); x.v(); m! { fn d() {} } }",
	} {
		root, err := tree.Parse(t.Context(), parsers.For(path).Grammar(path), path, source)
		var got []string
		for _, c := range callsIn(path, root) {
			got = append(got, source[c.start:c.start+len(c.name)]+" "+formNames[c.form])
		}
		if want := []string{"f plain", "s self", "q qualified", "v value"}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %q, %v", path, got, err)
		}
	}
}

func TestOnlyAFindingOfTheNewNameCounts(t *testing.T) {
	t.Setenv("PATH", "")
	*cache = t.TempDir()
	source := "def known(x):\n    known(x)\n    x.method()\n    Undefined.member()\n"
	s, err := measure(testenv.Tree(t, map[string]string{"a.py": source}))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"(1, 1 certain)", "plain 100% (1/1)", "qualified 0% (0/1)", "value 0% (0/1)"} {
		if !strings.Contains(s.String(), want) {
			t.Errorf("no %q in %s", want, s)
		}
	}
}
