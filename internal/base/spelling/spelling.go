// Package spelling suggests corrections for misspelt names.
package spelling

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the candidate nearest to name, or "" if none is near.
func Closest(name string, candidates []string) string {
	best := ""
	bestDistance := max(2, len(name)/3) + 1
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); distance < bestDistance {
			best = candidate
			bestDistance = distance
		}
	}
	return best
}

// OneOf returns the hint for an error about an unknown name: the closest candidate, or else the list of all.
func OneOf(name string, candidates []string) string {
	if near := Closest(name, candidates); near != "" {
		return "did you mean " + near + "?"
	}
	return "use one of: " + strings.Join(candidates, ", ")
}
