// Package spelling finds the name that a misspelt one was meant to be.
package spelling

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the candidate nearest to name, or "" if none is near.
func Closest(name string, candidates []string) string {
	best, bestDistance := "", max(2, len(name)/3)+1
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// OneOf is the end of an error about an unknown name: the near one, or else all.
func OneOf(name string, candidates []string) string {
	if near := Closest(name, candidates); near != "" {
		return "did you mean " + near + "?"
	}
	return "use one of: " + strings.Join(candidates, ", ")
}
