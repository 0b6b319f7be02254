package rules

import (
	"chainguard/internal/rules/activity"
	"chainguard/internal/task/session"
)

// A Firing is a past activity that a rule matches.
type Firing struct {
	activity.Record
	Trigger string `json:"matched_by"`
}

// Replay matches a rule, approved or not, against the project's recorded activities.
func Replay(s *session.Session, rule Rule) (firings []Firing, tried int, err error) {
	records, err := activity.Trail(s)
	if err != nil {
		return nil, 0, err
	}
	firings = []Firing{}
	matcher := rule.Matcher()
	for _, record := range records {
		trigger, err := matcher.Match(record.View())
		if err != nil {
			return nil, 0, err
		}
		if trigger != "" {
			firings = append(firings, Firing{record, trigger})
		}
	}
	return firings, len(records), nil
}
