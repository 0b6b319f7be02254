// Package glob checks patterns from outside before they are matched.
package glob

import (
	"errors"
	"fmt"

	"github.com/bmatcuk/doublestar/v4"
)

// maxAlternatives bounds matching, which tries every choice in {a,b} with every choice in the next.
const maxAlternatives = 10_000

// ErrTooManyAlternatives is the error for a pattern whose matching could take hours.
var ErrTooManyAlternatives = fmt.Errorf("has more than %d combinations of {a,b}", maxAlternatives)

// Check says what is wrong with a pattern, in words that follow its name.
func Check(pattern string) error {
	if Explodes(pattern) {
		return ErrTooManyAlternatives
	}
	if !doublestar.ValidatePattern(pattern) {
		return errors.New("is not a valid glob")
	}
	return nil
}

// Explodes reports whether a pattern has too many alternatives to be matched.
func Explodes(pattern string) bool {
	type braces struct{ before, finished int }
	var open []braces
	ways := 1
	for i := 0; i < len(pattern) && ways <= maxAlternatives; i++ {
		switch last := len(open) - 1; {
		case pattern[i] == '\\':
			i++
		case pattern[i] == '{':
			open, ways = append(open, braces{before: ways}), 1
		case pattern[i] == ',' && last >= 0:
			open[last].finished, ways = min(open[last].finished+ways, maxAlternatives), 1
		case pattern[i] == '}' && last >= 0:
			open, ways = open[:last], open[last].before*(open[last].finished+ways)
		}
	}
	return ways > maxAlternatives
}
