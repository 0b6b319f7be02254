package dotenv

import (
	"maps"
	"testing"
)

func TestParse(t *testing.T) {
	got := map[string]string{}
	Parse("# OLD='open\nexport A = one # note\nB=\"${A}\n\\\"two\\\"\" # note\nC='${A}'\nD=${HOME:-none}$A#x\nE=\"open\nF=\n", got)
	want := map[string]string{"A": "one", "B": "one\n\"two\"", "C": "${A}", "D": "none$A#x", "F": ""}
	if !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
