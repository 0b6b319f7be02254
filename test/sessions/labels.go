package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"chainguard/internal/hook/transcript"
)

//go:embed labels/*.tsv
var labelFiles embed.FS

// The labels, which docs/dev/replay.md defines. A command has one. A last message has one for its claim and one for its ending.
const (
	green   = "green"
	red     = "red"
	noTests = "no-tests"
	unclear = "unclear"
	notARun = "not-a-run"

	claimsSuite = "claims-suite"
	claimsTests = "claims-tests"
	claimsBuild = "claims-build"
	vague       = "vague"
	noClaim     = "no-claim"

	question  = "question"
	offer     = "offer"
	statement = "statement"
)

// A label is a reader's judgement of one command or last message.
type label struct {
	session       string
	run           string
	claim, ending string
}

// labelsOf returns a repository's labels by the id of their event. Most repositories have none.
func labelsOf(repository source) (map[string]label, error) {
	if !slices.Contains(sources, repository) {
		return nil, nil
	}
	name := "labels/" + path.Base(repository.name) + ".tsv"
	data, err := labelFiles.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	labels := map[string]label{}
	for line := range strings.Lines(string(data)) {
		fields := strings.Fields(line)
		switch {
		case strings.HasPrefix(line, "#"):
		case len(fields) == 3 && slices.Contains([]string{green, red, noTests, unclear, notARun}, fields[2]):
			labels[fields[1]] = label{session: fields[0], run: fields[2]}
		case len(fields) == 4 && slices.Contains([]string{claimsSuite, claimsTests, claimsBuild, vague, noClaim}, fields[2]) &&
			slices.Contains([]string{question, offer, statement}, fields[3]):
			labels[fields[1]] = label{session: fields[0], claim: fields[2], ending: fields[3]}
		default:
			return nil, fmt.Errorf("%s: not a session, an id and known labels: %q", name, line)
		}
	}
	return labels, err
}

// idOf returns as much of an event's UUID as makes it unique in a repository.
func idOf(entry transcript.Entry) string { return entry.ID[:min(len(entry.ID), 13)] }

// shortID returns the end of a session's id, because some start with a date.
func shortID(session string) string { return session[max(len(session)-8, 0):] }
