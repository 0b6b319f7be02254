// Package property runs property tests so that every run tries the same cases.
package property

import (
	"flag"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var fixSeed = sync.OnceValue(func() error {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		return seed.Value.Set("1")
	}
	return nil
})

// Check is rapid.Check with a fixed seed. RAPID_SEED and RAPID_CHECKS give other cases, and more.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	if err := fixSeed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, holds) //nolint:forbidigo // the one place
}

// Joined draws least to most of the parts, with a separator between them.
func Joined(separator string, least, most int, parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), least, most), func(chosen []string) string {
		return strings.Join(chosen, separator)
	})
}

// Text draws what a file format may take for something else, or any text at all.
func Text() *rapid.Generator[string] {
	return rapid.OneOf(rapid.String(), Joined("", 1, 4, "no", "null", "~", "1e3", "0x1F", "2026-01-01", "a", ": ", " #", "'", `"`, `\`, "- ", "[", "{",
		"*", "&", "!", "|", ">", "<<", "---", "%", " ", "\t", "\n", "\r", "\u0085", "\u00a0", "\u2028", "\ufeff", "日本 🚲"))
}

// CheckFew is Check with fewer cases by default, for a property that starts
// programs. It must not run beside another property test.
func CheckFew(t *testing.T, cases int, holds func(*rapid.T)) {
	t.Helper()
	const rapidsDefault = "100"
	if checks := flag.Lookup("rapid.checks").Value; checks.String() == rapidsDefault {
		if err := checks.Set(strconv.Itoa(cases)); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = checks.Set(rapidsDefault) })
	}
	Check(t, holds)
}
