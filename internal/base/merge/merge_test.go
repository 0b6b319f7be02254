package merge

import (
	"strings"
	"testing"
)

func TestLines(t *testing.T) {
	const overlap = "overlap"
	// Each letter is a line.
	for _, c := range []struct{ base, ours, theirs, want string }{
		{"abcd", "Abcd", "abcD", "AbcD"},
		{"abcd", "aBcd", "abCd", "aBCd"},
		{"abcd", "abcdx", "abc", "abcx"},
		{"abcd", "xabcd", "Abcd", "xAbcd"},
		{"abcd", "aBcd", "aBcD", "aBcD"},
		{"", "x", "", "x"},
		{"abcd", "aXcd", "aYcd", overlap},
		{"abcd", "abxcd", "ad", overlap},
		{"abcd", "abxcd", "abycd", overlap},
		{"abcd", "acd", "aBcd", overlap},
		{"a\x00c", "A\x00c", "a\x00C", overlap},
	} {
		text := func(letters string) []byte { return []byte(strings.ReplaceAll(letters, "", "\r\n")[2:]) }
		for _, sides := range [][2]string{{c.ours, c.theirs}, {c.theirs, c.ours}} {
			merged, ok := Lines(text(c.base), text(sides[0]), text(sides[1]))
			if ok != (c.want != overlap) || (ok && string(merged) != string(text(c.want))) {
				t.Errorf("%q with %q: got %q, %t; want %q", c.base, sides, merged, ok, c.want)
			}
		}
	}
}

func TestALastLineWithoutALineEndIsNotJoinedToAnother(t *testing.T) {
	if merged, ok := Lines([]byte("a\nb\n"), []byte("a\nb\nc\n"), []byte("a\nb")); ok {
		t.Errorf("got %q", merged)
	}
}
