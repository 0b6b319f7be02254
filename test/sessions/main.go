// Sessions replays recorded Claude Code sessions through the hooks, in process and in a
// scratch checkout, and counts what Chainguard gets right. It never runs a recorded command.
//
//	go run ./test/sessions [flags] FOLDER...
//
// Each FOLDER is a git repository with the branch entire/checkpoints/v1. See docs/dev/replay.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type options struct {
	// plugin is Chainguard's checkout, and cache a folder that outlasts the run.
	plugin, cache string

	measures, topics []string
	repository       string
	session          string
	limit            int

	// emptyProgram is the baseline of the measure of speed.
	emptyProgram string
}

const (
	allMeasures = "runs,messages,sessions,speed,prompts,corrections,sample"
	allTopics   = "runs,messages,continued,unproven,findings,advice,weakened,questions,notices,injections,corrections,cuts,slow"
)

// listFlag defines a flag that takes some of the comma-separated choices.
func listFlag(target *[]string, name, choices, usage string) {
	flag.Func(name, usage+"; any of "+choices, func(value string) error {
		*target = strings.Split(value, ",")
		for _, item := range *target {
			if !slices.Contains(strings.Split(choices, ","), item) {
				return fmt.Errorf("%q is not one of %s", item, choices)
			}
		}
		return nil
	})
}

func main() {
	o := options{measures: []string{"runs", "messages", "sessions"}}
	userCache, _ := os.UserCacheDir() // without one, the cache is in the current folder
	flag.StringVar(&o.plugin, "plugin", ".", "the `folder` of Chainguard's checkout")
	flag.StringVar(&o.cache, "cache", filepath.Join(userCache, "chainguard-sessions"), "the `folder` for what can be reused by the next run")
	listFlag(&o.measures, "measure", allMeasures, "what to measure (default runs,messages,sessions)")
	listFlag(&o.topics, "list", allTopics, "show each miss or message of these kinds with its id and recorded text")
	flag.StringVar(&o.repository, "repository", "", "use only the repositories whose name contains this `text`")
	flag.StringVar(&o.session, "session", "", "use only the sessions whose id contains this `text`")
	flag.IntVar(&o.limit, "limit", 0, "replay only the first `n` sessions of each repository; labelled runs and messages are not limited")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: sessions [flags] FOLDER...")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := run(o, flag.Args(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "sessions:", err)
		os.Exit(1)
	}
}

func run(o options, folders []string, out io.Writer) (err error) {
	repositories, err := choose(o, folders)
	if err != nil {
		return err
	}
	hooks, err := loadHooks(o.plugin)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(o.cache, 0o700); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "sessions-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if scratch, err = filepath.EvalSymlinks(scratch); err != nil {
		return err
	}
	if slices.Contains(o.measures, "speed") {
		if err := o.prepareSpeed(scratch); err != nil {
			return err
		}
	}
	for i, repository := range repositories {
		r := &replay{options: o, repository: repository, hooks: hooks, scratch: filepath.Join(scratch, fmt.Sprint(i)), out: out}
		if err := r.run(); err != nil {
			return fmt.Errorf("%s: %w", repository.name, err)
		}
	}
	return nil
}

// choose opens the repositories that the options ask for, the held-out one first.
func choose(o options, folders []string) (chosen []*repository, err error) {
	for _, folder := range folders {
		r, err := openRepository(folder)
		switch {
		case err != nil:
			return nil, err
		case !strings.Contains(r.name, o.repository):
		case !r.heldOut:
			chosen = append(chosen, r)
		case len(o.topics) > 0 || o.session != "":
			fmt.Fprintf(os.Stderr, "sessions: leaving out %s: it is held out, so -list and -session are refused for it\n", r.name)
		default:
			chosen = slices.Insert(chosen, 0, r)
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("none of the folders is left to replay")
	}
	return chosen, nil
}
