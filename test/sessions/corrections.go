package main

import (
	"fmt"
	"strings"

	"chainguard/internal/rules/corrections"
)

// measureCorrections compares the detection of corrections with the labels of prompts.
func (r *replay) measureCorrections() (*table, error) {
	conversations, err := r.conversations()
	if err != nil {
		return nil, err
	}
	t := &table{title: "Corrections"}
	for _, sample := range []string{"held-out", "tuned"} {
		labels, err := promptLabels(sample)
		if err != nil {
			return nil, err
		}
		var precision, recall share
		for _, c := range conversations {
			for _, p := range c.Prompts {
				label := labels[idOf(p.Entry)]
				if label != correction && label != otherPrompt {
					continue
				}
				found := corrections.IsCorrection(p.Entry.Prompt.Text, nil)
				if found {
					precision.count(label == correction)
				}
				if label == correction {
					recall.count(found)
				}
				if found != (label == correction) && sample == "tuned" {
					r.list("corrections", p.Entry, "labelled "+label)
				}
			}
		}
		t.add(sample+": prompts taken for a correction that are one", precision)
		t.add(sample+": corrections found", recall)
	}
	return t, nil
}

// The labels of a prompt.
const (
	correction      = "correction"
	maybeCorrection = "maybe"
	otherPrompt     = "other"
)

// promptLabels returns the labels of a sample by the id of their prompt.
func promptLabels(sample string) (map[string]string, error) {
	name := "labels/prompts-" + sample + ".tsv"
	data, err := labelFiles.ReadFile(name)
	labels := map[string]string{}
	for line := range strings.Lines(string(data)) {
		switch id, label, _ := strings.Cut(strings.TrimSpace(line), "\t"); {
		case strings.HasPrefix(line, "#"):
		case label == correction, label == maybeCorrection, label == otherPrompt:
			labels[id] = label
		default:
			return nil, fmt.Errorf("%s: not an id and a known label: %q", name, line)
		}
	}
	return labels, err
}
