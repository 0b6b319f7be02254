// Bench measures the hooks as the client runs them, through the launcher, and
// compares them with the targets. Run it with "make bench" on a quiet machine.
//
// Every round runs each case once, next to its baseline, so that both meet the
// same load. A figure is the ratio of the two medians. The baseline is an empty Go
// program started without the launcher, or "git status" for a scan of the tree.
// The exit status is 1 if a target is missed and 2 if the run itself failed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	warmUpRounds = 5
	memoryRounds = 3
)

type options struct {
	pattern string
	rounds  int
	files   int
	against string
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == peakCommand {
		os.Exit(reportPeak(os.Args[2:]))
	}
	var o options
	flag.StringVar(&o.pattern, "run", "", "measure only the cases that match this regular expression")
	flag.IntVar(&o.rounds, "rounds", 60, "timed rounds")
	flag.IntVar(&o.files, "files", 50_000, "files in the large repository")
	flag.StringVar(&o.against, "against", "", "another built plugin folder, to run in turns with this one")
	flag.Parse()

	results, err := run(o)
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	met := report(os.Stdout, o, results)
	met = reportRules(os.Stdout, results) && met
	if o.against != "" {
		reportComparison(os.Stdout, o, results)
	}
	if !met {
		os.Exit(1)
	}
}

func run(o options) ([]*result, error) {
	selected, err := regexp.Compile(o.pattern)
	if err != nil {
		return nil, fmt.Errorf("-run: %w", err)
	}
	if o.rounds < 1 || o.files < 1 {
		return nil, errors.New("-rounds and -files must be at least 1")
	}
	scratch, err := os.MkdirTemp("", "chainguard-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	checkout, _, err := timed(exec.Command("go", "list", "-m", "-f", "{{.Dir}}"))
	if err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(slices.Concat(cases, nameCases(), ruleCases(), commandCases(), []benchCase{bulkCase}), func(c benchCase) bool { return !selected.MatchString(c.name) })
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no case matches %q", o.pattern)
	}
	results, err := prepare(strings.TrimSpace(checkout), filepath.Join(scratch, "a"), o.files, chosen)
	if err != nil {
		return nil, err
	}
	if o.against == "" {
		return results, measure(results, o.rounds)
	}
	others, err := prepare(o.against, filepath.Join(scratch, "b"), o.files, chosen)
	if err != nil {
		return nil, err
	}
	var inTurns []*result
	for i, r := range results {
		r.other = others[i]
		inTurns = append(inTurns, r, r.other)
	}
	return results, measure(inTurns, o.rounds)
}

// prepare starts a session for each case, with the plugin in checkout.
func prepare(checkout, scratch string, files int, chosen []benchCase) ([]*result, error) {
	lab, err := newLab(checkout, scratch, files)
	if err != nil {
		return nil, err
	}
	var results []*result
	for _, c := range chosen {
		s, err := lab.newSession(c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
		results = append(results, &result{benchCase: c, session: s})
	}
	return results, nil
}

func measure(results []*result, rounds int) error {
	results = slices.Clone(results)
	for _, phase := range []struct {
		rounds int
		play   func(*result)
	}{
		{warmUpRounds, (*result).warmUp},
		{rounds, (*result).time},
		{memoryRounds, (*result).weigh},
		{1, func(r *result) { r.verify(r.session) }},
	} {
		for range phase.rounds {
			slices.Reverse(results) // so that neither of two builds always runs first
			for _, r := range results {
				if phase.play(r); r.session.err != nil {
					return fmt.Errorf("%s: %w", r.name, r.session.err)
				}
			}
		}
	}
	return nil
}
