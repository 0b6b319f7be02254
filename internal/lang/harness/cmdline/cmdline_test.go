package cmdline

import "testing"

func TestEditChangesOnlyTheProgramsWords(t *testing.T) {
	for line, want := range map[string]string{
		`cargo test`: `cargo test -k`,
		`A="b c" cargo test --features 'x y' -- -q`: `A="b c" cargo test --features 'x y' -k -- -q`,
		`cd cargo && ~/bin/cargo test 2>&1 | tail`:  `cd cargo && ~/bin/cargo test -k 2>&1 | tail`,
		`env A=1 cargo test; cargo test "$X" # c`:   `env A=1 cargo test -k; cargo test "$X" -k # c`,
		`make cargo`:   `make cargo`,
		`cargo test "`: `cargo test "`,
	} {
		got, found := Edit(line, "cargo cross", func(words []string) []string { return WithOptions(words, "-k") })
		if got != want || found != (line != want) {
			t.Errorf("%s: got %s, %t; want %s", line, got, found, want)
		}
	}
}
