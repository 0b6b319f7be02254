package doctor

import (
	"fmt"
	"strings"

	"chainguard/internal/base/words"
)

// A Level says how much a finding matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Note    Level = "note"    // optional, or not there yet
	Warning Level = "warning" // works, but less well than it could
	Fault   Level = "fault"   // does not work, or works twice
)

// A Finding is the outcome of one check. Every warning and fault has a remedy.
type Finding struct {
	Area    string `json:"area"`
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// A Report holds the findings, area by area.
type Report struct {
	Version string `json:"version"`

	// Project is empty in a home folder or at the top of a drive.
	Project string `json:"project"`

	Faults   int       `json:"faults"`
	Warnings int       `json:"warnings"`
	Findings []Finding `json:"findings"`
}

// Text is the report for a user.
func (r Report) Text() string {
	var text strings.Builder
	place := "outside a project"
	if r.Project != "" {
		place = "in " + words.Line(r.Project, 1000)
	}
	fmt.Fprintf(&text, "Chainguard %s, %s\n", r.Version, place)
	for i, finding := range r.Findings {
		if i == 0 || finding.Area != r.Findings[i-1].Area {
			fmt.Fprintf(&text, "\n%s%s\n", strings.ToUpper(finding.Area[:1]), finding.Area[1:])
		}
		label := string(finding.Level)
		if finding.Level == Fault || finding.Level == Warning {
			label = strings.ToUpper(label)
		}
		fmt.Fprintf(&text, "  %-8s %s\n", label, finding.Message)
		if finding.Remedy != "" {
			fmt.Fprintf(&text, "  %8s %s\n", "->", finding.Remedy)
		}
	}
	if r.Faults+r.Warnings == 0 {
		return text.String() + "\nAll is well."
	}
	return fmt.Sprintf("%s\n%s, %s.", &text, words.Count(r.Faults, "fault"), words.Count(r.Warnings, "warning"))
}
