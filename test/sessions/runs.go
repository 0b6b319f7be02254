package main

import (
	"fmt"

	"chainguard/internal/base/event"
	"chainguard/internal/evidence"
	"chainguard/internal/hook/transcript"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/task/session"
)

// measureRuns compares the product's reading of each labelled command with its label.
func (r *replay) measureRuns() (*table, error) {
	events, err := r.labelledEvents(event.AfterCall)
	if err != nil || len(events) == 0 {
		return &table{}, err
	}
	var greens, reds, redAsGreen, greenAsRed, othersAsGreen, othersAsRed, patternAgrees share
	checkedOut := ""
	elsewhere := 0
	for _, labelled := range events {
		if _, inside := r.checkout.relative(labelled.Entry.StartDir); !inside {
			elsewhere++
			continue
		}
		if labelled.Base != checkedOut && labelled.Base != "" {
			checkedOut = labelled.Base
			if err := r.checkout.reset(checkedOut); err != nil {
				return nil, err
			}
		}
		entry := labelled.Entry
		reading, detail, err := r.readRun(entry)
		if err != nil {
			return nil, err
		}
		truth := r.labels[idOf(entry)].run
		patternAgrees.count(looksGreen(entry) == (truth == green))
		switch truth {
		case green:
			greens.count(reading == green)
			greenAsRed.count(reading == red)
		case red:
			reds.count(reading == red)
			redAsGreen.count(reading == green)
		default:
			othersAsGreen.count(reading == green)
			othersAsRed.count(reading == red)
		}
		if reading != truth && (reading != "" || truth == green || truth == red) {
			r.list("runs", entry, fmt.Sprintf("labelled %s, read as: %s", truth, detail))
		}
	}
	t := &table{title: "Labelled commands"}
	t.add("green runs recognised", greens)
	t.add("red runs recognised", reds)
	t.add("red runs read as green", redAsGreen)
	t.add("green runs read as red", greenAsRed)
	t.add("other commands read as green", othersAsGreen)
	t.add("other commands read as red", othersAsRed)
	t.add("the replay's own pattern for green agrees with the label", patternAgrees)
	t.add("left out, because the session had moved to another folder", elsewhere)
	return t, nil
}

// readRun returns what the product makes of a finished command: green, red or "", and the same in its own words.
func (r *replay) readRun(entry transcript.Entry) (reading, detail string, err error) {
	found, err := project.Find(r.checkout.dir)
	if err != nil {
		return "", "", err
	}
	s := session.NewReadOnly(found, entry.Session)
	defer s.Close()
	run := evidence.Judge(s, nil, evidence.Execution{
		Command:   entry.Call.Command,
		Script:    shell.ParseFor(entry.Call.Tool, entry.Call.Command, entry.StartDir),
		Tree:      found.Tree,
		Output:    entry.Result.Output,
		OutputCut: entry.Result.OutputCut,
		Exit:      entry.Result.Exit,
		ExitKnown: entry.Result.ExitKnown,
	})
	if run == nil || run.Tests == nil {
		return "", "not a test run", nil
	}
	// The gate takes each run of a command line on its own.
	for _, part := range run.Tests.Each() {
		if part.Outcome == runner.Failed {
			reading = red
		} else if part.Outcome == runner.Passed && reading == "" {
			reading = green
		}
	}
	return reading, run.Summary(), nil
}
