package linediff_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"chainguard/internal/base/linediff"
)

func TestManyEditsLeaveTheLinesBetweenThemAlone(t *testing.T) {
	var before, after strings.Builder
	const functions = 500
	for i := range functions {
		fmt.Fprintf(&before, "def f%d():\n    old()\n    same()\n    old()\n\n", i)
		fmt.Fprintf(&after, "def f%d():\n    new()\n    same()\n    new()\n\n", i)
	}
	added := ""
	for _, edit := range linediff.Edits(before.String(), after.String()) {
		added += edit.New
	}
	if added != strings.Repeat("    new()\n", 2*functions) {
		t.Errorf("%d lines were added, want %d", strings.Count(added, "\n"), 2*functions)
	}
}

func TestEditsTurnOneTextIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"a\n", "b\n", "\n", "@@ -1,1 +1,1 @@\n", "--- a\n", "+\r\n", "\\ c\n", "d", "e\n", "f\n"}
	text := func() (s string) {
		for range random.IntN(25) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 2000 {
		shared := text()
		before := text() + shared + text()
		after := text() + shared + text()
		for _, pair := range [][2]string{{before, after}, {"", after}, {before, ""}, {before, before}} {
			if got, err := udiff.Apply(pair[0], linediff.Edits(pair[0], pair[1])); err != nil || got != pair[1] {
				t.Fatalf("%q became %q, want %q: %v", pair[0], got, pair[1], err)
			}
		}
	}
}
