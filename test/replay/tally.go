package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"chainguard/test/play"
)

const stopStep = "Stop"

// What is counted, besides characters.
const (
	needsTests    = "turns that change code"
	redRuns       = "failed test runs"
	calls         = "tool calls"
	refusals      = "refusals"
	questions     = "questions"
	findings      = "findings shown"
	continuations = "continuations"
	notices       = "notices to the user"
	recalled      = "prompts with memory"
	recalledRight = "with a changed file"
)

// The sums of characters, beside those of each hook.
const (
	allHooks    = "all hooks"
	toolResults = "tool results"
)

// A tally logs and counts what Chainguard says.
type tally struct {
	log    io.Writer
	events map[string]int

	// characters has for each turn how many the model was given, by source.
	characters []map[string]int
}

func (t *tally) begin(title string) {
	fmt.Fprintln(t.log, "▸", title)
	t.characters = append(t.characters, map[string]int{})
}

func (t *tally) hear(step string, transcript play.Transcript) {
	name, _, _ := strings.Cut(step, " ")
	ownTool := strings.HasPrefix(name, "chainguard_")
	if ownTool || slices.Contains([]string{"Read", "Edit", "Write", "Bash"}, name) {
		t.events[calls]++
	}
	for _, line := range transcript {
		switch {
		case line.Kind == "deny" || (line.Kind == "error" && ownTool):
			t.events[refusals]++
		case line.Kind == "ask":
			t.events[questions]++
		case line.Kind == "user":
			t.events[notices]++
		case line.Kind == "model" && step == stopStep:
			t.events[continuations]++
		case line.Kind == "model" && line.Hook == "enforcer":
			t.events[findings]++
		case line.Kind == "result" && !ownTool:
			continue
		}
		t.measure(line, ownTool)
		lines := strings.Split(line.Text, "\n")
		if line.Hook == "" && !ownTool {
			lines = lines[max(len(lines)-8, 0):]
		}
		fmt.Fprintf(t.log, "  %s → %s %s\n      %s\n", step, line.Kind, line.Hook, strings.Join(lines, "\n      "))
	}
}

func (t *tally) measure(line play.Line, ownTool bool) {
	if len(t.characters) == 0 {
		t.characters = append(t.characters, map[string]int{}) // the session's start counts as a turn if it says anything
	}
	turn := t.characters[len(t.characters)-1]
	length := utf8.RuneCountInString(line.Text)
	switch {
	case line.Kind == "model" || line.Kind == "deny":
		turn[line.Hook] += length
		turn[allHooks] += length
	case line.Hook == "" && ownTool:
		turn[toolResults] += length
	}
}

func (t *tally) interrupted() bool {
	return t.events[refusals]+t.events[questions]+t.events[continuations] > 0
}

func (t *tally) print(w io.Writer) {
	fmt.Fprintf(w, "\n%-24s%6d\n", "turns", len(t.characters))
	for _, event := range []string{needsTests, redRuns, calls, refusals, questions, findings, continuations, notices, recalled, recalledRight} {
		fmt.Fprintf(w, "%-24s%6d\n", event, t.events[event])
	}
	sources := map[string]int{allHooks: 0}
	for _, turn := range t.characters {
		maps.Copy(sources, turn)
	}
	fmt.Fprintf(w, "\n%-24s%6s%6s%6s%6s\n", "characters a turn", "median", "p95", "max", "mean")
	for _, source := range slices.Sorted(maps.Keys(sources)) {
		var counts []int
		sum := 0
		for _, turn := range t.characters {
			counts = append(counts, turn[source])
			sum += turn[source]
		}
		slices.Sort(counts)
		rank := func(percent int) int { return counts[(len(counts)*percent+99)/100-1] }
		fmt.Fprintf(w, "%-24s%6d%6d%6d%6d\n", source, rank(50), rank(95), rank(100), sum/len(counts))
	}
}
