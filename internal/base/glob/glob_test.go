package glob

import (
	"strings"
	"testing"
)

func TestAlternativesMultiplyInARowAndAddUpInsideBraces(t *testing.T) {
	ten := "{0,1,2,3,4,5,6,7,8,9}"
	for pattern, want := range map[string]bool{
		strings.Repeat(ten, 4):                        false,
		strings.Repeat(ten, 4) + "/*.{js,ts}":         true,
		"{" + strings.Repeat(ten+ten+",", 99) + "a}":  false,
		"{" + strings.Repeat(ten+ten+",", 100) + "a}": true,
		strings.Repeat("{,}", 200):                    true,
		strings.Repeat(`\{,\}`, 200):                  false,
		strings.Repeat("a,}", 200):                    false,
	} {
		if got := TooComplex(pattern); got != want {
			t.Errorf("%.60s: %t", pattern, got)
		}
	}
}
