package verification

import "fmt"

// Summary gives a suite's counts and its reason. It is empty if there are neither.
func (s Suite) Summary() string {
	if s.Passed+s.Failed+s.Skipped == 0 {
		return s.Reason
	}
	summary := fmt.Sprintf("%d passed, %d failed", s.Passed, s.Failed)
	if s.Skipped > 0 {
		summary += fmt.Sprintf(", %d skipped", s.Skipped)
	}
	if s.Reason != "" {
		summary += ": " + s.Reason
	}
	return summary
}
