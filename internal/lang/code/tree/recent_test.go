package tree_test

import (
	"testing"

	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/parsers"
)

func TestTheSameSourceIsParsedOnceForEachGrammar(t *testing.T) {
	parse := func(path, source string) tree.Node {
		root, err := tree.Parse(t.Context(), parsers.For(path).Grammar(path), path, source)
		if err != nil {
			t.Fatal(err)
		}
		return root
	}
	first := parse("a.py", "f(1)\n")
	if parse("a.js", "f(1)\n").Kind() != "program" || parse("a.py", "f(2)\n").Text() != "f(2)\n" {
		t.Error("another grammar or source got the remembered tree")
	}
	if parse("b.py", "f(1)\n") != first {
		t.Error("the source was parsed again")
	}
}
