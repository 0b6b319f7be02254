package task

import (
	"strings"

	"chainguard/internal/base/words"
)

// A TurnedGreen is a test that failed, and passed after a change to the tests alone.
type TurnedGreen struct {
	Name string `json:"name"`

	// Files are the test files that changed between the two runs.
	Files []string `json:"files"`
}

func (r *Receipt) turnedGreenLines() []string {
	var lines []string
	for _, test := range r.TurnedGreen {
		lines = append(lines, test.Name+" (changed: "+strings.Join(test.Files, ", ")+")")
	}
	return lines
}

func (r *Receipt) turnedGreenSummary() string {
	var names []string
	for _, test := range r.TurnedGreen {
		names = append(names, words.Line(test.Name, 100))
	}
	return "turned green by a change to the tests alone: " + words.Some(names, 3, ", ")
}
