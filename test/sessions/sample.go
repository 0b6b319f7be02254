package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/event"
	"chainguard/internal/hook/transcript"
)

// These patterns draw the sample, and stand in for the label of a command that has none. They share nothing with the product.
var (
	mayRunTests = regexp.MustCompile(`(?m)(^|[\s;&|/(])(pytest|tox|nox|jest|vitest|playwright|bats|gotestsum|wasm-pack)\b|` +
		`\b(go|cargo|bun|npm|pnpm|yarn|make|mise|just|uv|python3?|bash|sh)\s+([^\s|;&]+\s+){0,3}?[^\s|;&]*(test|check|ci\b|cov|verify|smoke)`)
	mentionsChecks  = regexp.MustCompile(`(?i)test|check|lint|build|clippy|vet\b`)
	showsFailure    = regexp.MustCompile(`FAIL|\b[1-9]\d* (fail|error)|(?m:^(error|ERROR|panic)\b)|\(fail\)|Traceback`)
	showsPasses     = regexp.MustCompile(`\b[1-9]\d* pass|(?m:^ok\s|^PASS$|^--- PASS)|congratulations`)
	countsNoFailure = regexp.MustCompile(`(?m)^\s*0 fail$`)
	mayClaim        = regexp.MustCompile(`(?i)\b(pass(es|ed|ing)?|green|clean(ly)?|succe\w+|fail\w*)\b|✅|✓`)
	mayAsk          = regexp.MustCompile(`(?is)(\?|let me know|if you).{0,300}$`)
)

// A stratum is one class of the sample, with the number drawn from each repository.
type stratum struct {
	name string
	size int
}

// stratumOf returns a size of 0 for an event that is never drawn.
func stratumOf(entry transcript.Entry) stratum {
	if entry.Kind == event.TurnEnd {
		switch {
		case mayAsk.MatchString(entry.Stop.LastMessage):
			return stratum{"messages that may ask", 20}
		case mayClaim.MatchString(entry.Stop.LastMessage):
			return stratum{"messages that may claim", 32}
		}
		return stratum{"other messages", 10}
	}
	switch {
	case entry.Kind != event.AfterCall || entry.Call.Kind != event.Shell:
	case !mayRunTests.MatchString(entry.Call.Command):
		if mentionsChecks.MatchString(entry.Call.Command) {
			return stratum{"other commands", 14}
		}
	case entry.Result.Failed || showsFailure.MatchString(entry.Result.Output):
		return stratum{"likely runs that show a failure", 34}
	default:
		return stratum{"other likely runs", 40}
	}
	return stratum{}
}

// looksGreen is a rough reading of a command without a label.
func looksGreen(entry transcript.Entry) bool {
	if entry.Result.Failed || !mayRunTests.MatchString(entry.Call.Command) {
		return false
	}
	// Passing tests may log errors, so a count of no failures on its own line settles it.
	output := entry.Result.Output
	return countsNoFailure.MatchString(output) || (showsPasses.MatchString(output) && !showsFailure.MatchString(output))
}

// printSample shows the drawn events that have no label yet, without anything that the product says about them.
// Ids are random, so the first of each stratum are a fair draw. The held-out repository is small, and gets larger strata.
func (r *replay) printSample() (*table, error) {
	sessions, err := r.chosenSessions()
	if err != nil {
		return nil, err
	}
	sizes := &table{title: "Sample"}
	strata := map[stratum]map[string]string{}
	for _, session := range sessions {
		entries, _, err := r.repository.read(session, "/project")
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			class := stratumOf(entry)
			if class.size == 0 {
				continue
			}
			if strata[class] == nil {
				strata[class] = map[string]string{}
			}
			strata[class][idOf(entry)] = fmt.Sprintf("### %s %s\n%s\n", shortID(session.id), idOf(entry), recordedText(entry))
		}
	}
	for _, class := range slices.SortedFunc(maps.Keys(strata), func(a, b stratum) int { return strings.Compare(a.name, b.name) }) {
		ids := slices.Sorted(maps.Keys(strata[class]))
		size := class.size
		if r.repository.heldOut {
			size *= 3
		}
		drawn := ids[:min(len(ids), size)]
		sizes.add(class.name, share{len(drawn), len(ids)})
		for _, id := range drawn {
			if _, labelled := r.labels[id]; !labelled {
				r.printf("%s", strata[class][id])
			}
		}
	}
	return sizes, nil
}

// recordedText is what a reader needs to judge an event.
func recordedText(entry transcript.Entry) string {
	switch {
	case entry.Kind == event.TurnEnd:
		return entry.Stop.LastMessage
	case entry.Kind == event.UserPrompt:
		return entry.Prompt.Text
	case entry.Call.Kind != event.Shell:
		return entry.Call.Tool + " " + entry.Call.Path
	}
	status := "unknown"
	if entry.Result.ExitKnown {
		status = fmt.Sprint(entry.Result.Exit)
	}
	return fmt.Sprintf("$ %s\n[exit %s]\n%s", entry.Call.Command, status, entry.Result.Output)
}
