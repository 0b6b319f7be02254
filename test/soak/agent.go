//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"chainguard/test/play"
)

// An agent is one client with its server. It changes only its own folder, and
// all that it stores names its session, so that a mix-up shows.
type agent struct {
	*play.Client
	*rand.Rand
	world    *world
	folder   string
	killRate float64

	clears, serial int

	// scope is the description of the task, if that is certainly open and declared.
	scope string

	// replaceable holds, by file or field, the promises that the open task may still overwrite.
	replaceable map[string]fact
	writes      int

	// unattributed holds the files whose content no hook saw the agent name, so that it may be the user's.
	unattributed map[string]bool

	// told is set once the user has heard of the full disk, which is said once a session.
	told bool

	// toldOfLock is the same for a database that a hook could not read in time, and so went on without.
	toldOfLock bool

	// pace is how long hooks and tool calls have lately taken, so that kills hit every stage on any machine.
	pace  map[string]time.Duration
	kills *rand.Rand
	mutex sync.Mutex
}

func (w *world) newAgent(number int, killRate float64) *agent {
	a := &agent{world: w, folder: fmt.Sprint("agent", number), killRate: killRate, replaceable: map[string]fact{}, pace: map[string]time.Duration{},
		Rand: rand.New(rand.NewPCG(w.seed, uint64(number))), kills: rand.New(rand.NewPCG(^w.seed, uint64(number)))}
	a.unattributed = map[string]bool{}
	a.Client = &play.Client{Plugin: w.plugin, Project: w.worktrees[number%2], Session: a.folder + "-0",
		Env: append(slices.Clone(w.env), "FOLDER="+a.folder), Watch: a.aim}
	return a
}

// token returns a word that is used once, and starts with the session.
func (a *agent) token() string {
	a.serial++
	return fmt.Sprintf("%s-n%d", a.Session, a.serial)
}

// aim may kill a hook or the server at some moment before over is called.
func (a *agent) aim(name string, process *os.Process) (over func() (killed bool)) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	began := time.Now()
	spare := func() bool { return true }
	if rate := a.killRate; a.kills.Float64() < rate || (name == "server" && a.kills.Float64() < 3*rate) {
		spare = time.AfterFunc(time.Duration(a.kills.Float64()*2*float64(a.pace[name])), func() { _ = process.Kill() }).Stop
	}
	return func() bool {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		a.pace[name] += (time.Since(began) - a.pace[name]) / 10
		return !spare()
	}
}

// An outcome is what an agent and its person made of an action.
type outcome struct {
	play.Transcript

	// heard is set if every hook ran to its end, and nobody was told that the disk is full.
	heard bool
}

// see judges an action that nothing should refuse.
func (a *agent) see(transcript play.Transcript, err error) outcome {
	if transcript.Has("deny") || transcript.Has("ask") {
		a.world.fault("%s was refused wrongly: %s", a.Session, transcript)
	}
	return a.outcomeOf(transcript, err)
}

func (a *agent) outcomeOf(transcript play.Transcript, err error) outcome {
	full := a.world.full.Load()
	if err != nil && (!full || !errors.Is(err, syscall.ENOSPC)) { // the agent's own write may find no room
		a.world.fault("%s: %v", a.Session, err)
	}
	for _, line := range transcript {
		_, trouble, relayed := strings.Cut(line.Text, "Tell the user: ")
		if line.Kind == "user" {
			trouble, relayed = line.Text, true
		}
		switch {
		case line.Kind == "killed":
			a.world.count(line.Text + "s killed")
		case relayed && strings.Contains(trouble, "the disk is full"):
			a.told = true
			a.world.count("notices of the full disk")
		case relayed && strings.Contains(trouble, "locked by another process"):
			a.toldOfLock = true
			a.world.count("notices of a locked database")
		case relayed && strings.Contains(trouble, "The work goes on without"):
			a.world.count("notices that " + strings.TrimPrefix(trouble, "Chainguard: "))
		}
	}
	return outcome{transcript, err == nil && !transcript.Has("killed") && (!full || !a.told)}
}

// call is a tool call. Its server may be killed meanwhile, and is then started again.
func (a *agent) call(tool string, arguments play.Fields) (o outcome, succeeded bool) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	if _, err := a.Server(context.Background()); err != nil {
		a.world.fault("%s: the server did not start: %v", a.Session, err)
		return outcome{}, false
	}
	encoded, _ := json.Marshal(arguments) // strings and lists of them always marshal
	o = a.see(a.Tool(ctx, tool, string(encoded)))
	if o.Has("error") && o.heard && !a.world.full.Load() && !isExpected(o.String()) {
		a.world.fault("%s: %s failed: %s", a.Session, tool, o)
	}
	return o, o.Has("result")
}

func isExpected(failure string) bool {
	return slices.ContainsFunc([]string{"no open task", "modes.max_checkpoints", "there is no file at"}, func(cause string) bool { return strings.Contains(failure, cause) })
}

// keep notes a promise that a later write to the same slot of the same task replaces.
func (a *agent) keep(slot string, f fact) {
	a.replaceable[slot] = f
	a.world.promise(f)
}

func (a *agent) overwrite(slot string) (again bool) {
	f, again := a.replaceable[slot]
	a.world.supersede(f)
	a.replaceable[slot] = ""
	return again
}
