package verify

import (
	"strings"
	"testing"

	"chainguard/internal/project/replica"
)

func TestTestsInsideRustSourceAreMixedLikeTestFiles(t *testing.T) {
	version := func(result, expected string) replica.File {
		source := "fn f() -> i32 { " + result + " }\n" +
			"#[cfg(test)]\nmod tests { #[test] fn t() { assert_eq!(super::f(), " + expected + "); } }\n"
		return replica.File{Exists: true, Content: []byte(source)}
	}
	f := &file{path: "src/lib.rs", old: version("1", "1"), now: version("2", "2")}
	mixes := map[mix]replica.File{asNow: f.now, onBase: f.old, withoutChange: version("1", "2"), oldTestsOnNew: version("2", "1")}
	for m, want := range mixes {
		got := string(f.stateIn(m).Content)
		if strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(string(want.Content)), " ") {
			t.Errorf("%s: got %s", m.step(), got)
		}
	}

	var edited, untouched testEdits
	edited.addInline(f)
	untouched.addInline(&file{path: f.path, old: f.old, now: version("2", "1")})
	if edited.written.isEmpty() || edited.replaced.isEmpty() || !untouched.written.isEmpty() || !untouched.replaced.isEmpty() {
		t.Errorf("edited tests: %+v; edited source only: %+v", edited, untouched)
	}
	if added := (&file{path: f.path, now: f.now}); !added.hasInseparableTests() || f.hasInseparableTests() {
		t.Error("only a new file's tests have no old source")
	}
}
