package lookback

import (
	"context"
	"errors"
	"sort"
	"strings"
	"time"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/hook/transcript"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/rules"
	"chainguard/internal/rules/activity"
)

const maxExcerpt = 300

// A Firing is a past prompt or tool call that a rule matches. Its Text is only an excerpt.
type Firing struct {
	At      time.Time `json:"at"`
	Session string    `json:"session"`
	activity.Activity
	Trigger string `json:"matched_by"`
}

// replayTriggers matches a rule against the project's past prompts and tool calls.
func replayTriggers(ctx context.Context, p *project.Project, rule rules.Rule) (firings []Firing, tried int, err error) {
	matcher := rule.Matcher()
	matches := func(a activity.Activity) bool {
		trigger, _ := matcher.Match(a.View()) // the whole text has shown any error
		return trigger != ""
	}
	var matchErr error
	err = walk(ctx, p, func(string) bool { return true }, func(entry transcript.Entry) {
		a, ok := activity.OfEvent(&entry.Event, p.Tree.Root)
		if !ok || matchErr != nil {
			return
		}
		tried++
		var trigger string
		if trigger, matchErr = matcher.Match(a.View()); trigger == "" {
			return
		}
		switch {
		case a.IsShell():
			a.Text = shell.ParseFor(a.Tool, a.Text, entry.Dir).Outline(a.Text).Text
		case a.Path != "" && redact.SecretContent(a.Path, a.Text):
			a.Text = ""
		default:
			a.Text = redact.Gist(matchingWords(a, p.Redact(a.Text), matches))
		}
		a.Text = words.Clip(p.Redact(a.Text), maxExcerpt)
		firings = append(firings, Firing{entry.Time.Truncate(time.Second), entry.Session, a, trigger})
	})
	return firings, tried, errors.Join(err, matchErr)
}

// matchingWords cuts words from both ends of text for as long as the activity still matches with it.
func matchingWords(a activity.Activity, text string, matches func(activity.Activity) bool) string {
	all := strings.SplitAfter(strings.ReplaceAll(text, "\n", " "), " ")
	matchesWith := func(part []string) bool {
		a.Text = strings.Join(part, "")
		return matches(a)
	}
	if !matchesWith(all) {
		return ""
	}
	all = all[:sort.Search(len(all), func(end int) bool { return matchesWith(all[:end]) })]
	all = all[sort.Search(len(all), func(start int) bool { return !matchesWith(all[start+1:]) }):]
	return strings.TrimSpace(strings.Join(all, ""))
}
