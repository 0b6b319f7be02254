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

// Check returns an error for an invalid pattern. Its text is meant to follow the pattern in a sentence.
func Check(pattern string) error {
	if TooComplex(pattern) {
		return ErrTooManyAlternatives
	}
	if !doublestar.ValidatePattern(pattern) {
		return errors.New("is not a valid glob")
	}
	return nil
}

// TooComplex reports whether a pattern has too many alternatives to be matched.
func TooComplex(pattern string) bool {
	type braces struct{ before, finished int }
	var open []braces
	combinations := 1
	for i := 0; i < len(pattern) && combinations <= maxAlternatives; i++ {
		switch last := len(open) - 1; {
		case pattern[i] == '\\':
			i++
		case pattern[i] == '{':
			open = append(open, braces{before: combinations})
			combinations = 1
		case pattern[i] == ',' && last >= 0:
			open[last].finished = min(open[last].finished+combinations, maxAlternatives)
			combinations = 1
		case pattern[i] == '}' && last >= 0:
			combinations = open[last].before * (open[last].finished + combinations)
			open = open[:last]
		}
	}
	return combinations > maxAlternatives
}
