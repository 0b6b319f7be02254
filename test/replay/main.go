// Replay plays real commits as an agent's turns through the built plugin, prints
// all that Chainguard says, and counts it.
//
//	make build && go run ./test/replay -test COMMAND [flags] CHECKOUT FROM..TO
//
// CHECKOUT is a clean clone with its dependencies. The replay works on a detached
// HEAD there and goes back afterwards. The exit status is 1 if a call was refused
// or questioned or a turn was continued, and 2 if the replay itself failed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/testenv"
	"chainguard/test/play"
)

type options struct {
	plugin, checkout, commits string
	test, install, plant      string
	env                       []string
	tools, skipTests          bool
}

func main() {
	var o options
	flag.StringVar(&o.plugin, "plugin", ".", "the built checkout of Chainguard")
	flag.StringVar(&o.test, "test", "", "the `command` that runs the tests after a change to source, recipes or dependencies")
	flag.StringVar(&o.install, "install", "", "a `command` to run first where the dependencies changed")
	flag.BoolVar(&o.tools, "tools", false, "the agent also sets a scope, commits and calls chainguard_finish")
	flag.BoolVar(&o.skipTests, "skip-tests", false, "be careless: never run the tests")
	flag.StringVar(&o.plant, "plant", "", "be careless: add this `line` to a changed source file in each turn")
	flag.Func("env", "`NAME=VALUE` for the shell and the hooks, which otherwise get only PATH and a scratch home", func(pair string) error {
		o.env = append(o.env, pair)
		return nil
	})
	flag.Parse()
	if flag.NArg() != 2 || o.test == "" {
		fmt.Fprintln(os.Stderr, "usage: replay -test COMMAND [flags] CHECKOUT FROM..TO")
		flag.PrintDefaults()
		os.Exit(2)
	}
	o.checkout, o.commits = flag.Arg(0), flag.Arg(1)
	counted, err := run(context.Background(), o, os.Stdout)
	if err != nil {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(2)
	}
	counted.print(os.Stdout)
	if counted.interrupted() {
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, log io.Writer) (counted *tally, err error) {
	scratch, err := os.MkdirTemp("", "chainguard-replay-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	client, err := newClient(o, scratch)
	if err != nil {
		return nil, err
	}
	repo := repository{client.Project, client.Env}
	commits, err := repo.commits(o.commits)
	if err != nil {
		return nil, err
	}
	goBack, err := repo.detach(commits[0] + "^")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, goBack()) }()
	defer client.Close()

	a := &agent{Client: client, options: o, ctx: ctx, repo: repo, tally: &tally{log: log, events: map[string]int{}}}
	if err := a.start(); err != nil {
		return nil, err
	}
	for _, commit := range commits {
		if err := a.turn(commit); err != nil {
			return nil, fmt.Errorf("commit %.12s: %w", commit, err)
		}
	}
	_, err = client.Fire("SessionEnd", play.Fields{"reason": "prompt_input_exit"})
	return a.tally, err
}

func newClient(o options, scratch string) (*play.Client, error) {
	plugin, pluginErr := filepath.Abs(o.plugin)
	project, projectErr := filepath.Abs(o.checkout)
	env := append(testenv.GitEnvironment(), "PATH="+os.Getenv("PATH"), "HOME="+scratch, "CHAINGUARD_HOME="+filepath.Join(scratch, "state"))
	return &play.Client{Plugin: plugin, Project: project, Session: "replay", Approves: true, Env: append(env, o.env...)},
		errors.Join(pluginErr, projectErr)
}

// start opens the session, and waits for the index that the server builds unasked.
func (a *agent) start() error {
	if _, err := a.Server(a.ctx); err != nil {
		return fmt.Errorf("starting the server (run make build first): %w", err)
	}
	a.heard("SessionStart")(a.Fire("SessionStart", play.Fields{"source": "startup"}))
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(250 * time.Millisecond) {
		status, err := a.repo.run(filepath.Join(a.Plugin, "bin", "chainguard"), "memory", "status", "--json")
		if err != nil || gjson.Get(status, "state").Str == "fresh" {
			return errors.Join(a.err, err)
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the index was not built: %s", strings.TrimSpace(status))
		}
	}
}
