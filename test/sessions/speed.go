package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/hook/claudecode"
	"chainguard/internal/hook/transcript"
)

// The targets for the 99th percentile, as ratios to an empty Go program.
const (
	eventTarget = 50
	stopTarget  = 250

	// maxFilesInTurn is the largest turn that stopTarget applies to.
	maxFilesInTurn = 20
)

// A stopwatch sends every event to the built hooks through the launcher, as the client does, and times them.
type stopwatch struct {
	*replay
	baseline cost
	costs    map[string]*cost
	edited   map[string]bool // in this turn
}

// A cost holds samples of elapsed time and of CPU time, which a busy machine disturbs far less.
type cost struct{ elapsed, cpu timings }

func (c *cost) add(elapsed, cpu time.Duration) {
	c.elapsed = append(c.elapsed, elapsed)
	c.cpu = append(c.cpu, cpu)
}

func (r *replay) measureSpeed() (*table, error) {
	o := &stopwatch{replay: r, costs: map[string]*cost{}}
	if _, err := r.walk(o); err != nil {
		return nil, err
	}
	t := &table{title: "Speed, as ratios to an empty Go program"}
	if len(o.costs) == 0 {
		return t, nil
	}
	unit := percentile(o.baseline.elapsed, 50)
	cpuUnit := percentile(o.baseline.cpu, 50)
	t.add("the empty program", fmt.Sprintf("%v, CPU %v", unit.Round(time.Microsecond), cpuUnit))
	t.add("elapsed time, then CPU time", " median    99th     max    median    99th     max  (events)")
	rows := map[string]string{}
	for kind, c := range o.costs {
		rows[kind] = fmt.Sprintf("%s   %s  (%d)", ratios(c.elapsed, unit), ratios(c.cpu, cpuUnit), len(c.cpu))
	}
	addEach(t, rows)
	return t, nil
}

func percentile(samples timings, percent int) time.Duration {
	return slices.Sorted(slices.Values(samples))[(len(samples)*percent+99)/100-1]
}

func ratios(samples timings, unit time.Duration) string {
	ratio := func(percent int) float64 { return float64(percentile(samples, percent)) / float64(max(unit, 1)) }
	return fmt.Sprintf("%7.1f %7.1f %7.1f", ratio(50), ratio(99), ratio(100))
}

// begin starts each stretch with no state, and so with cold caches.
func (o *stopwatch) begin(bool) error {
	o.edited = map[string]bool{}
	return resetState(o.scratch)
}

func (o *stopwatch) observe(entries []transcript.Entry) error {
	entry := entries[0]
	if isPrompt(entry) {
		clear(o.edited)
	} else if o.checkout.isEdit(entry) {
		o.edited[entry.Call.Path] = true
	}
	input, err := encode(entry.Event)
	if err != nil {
		return err
	}
	var hooks [][]string
	for _, subscribed := range o.hooks[claudecode.EventName(&entry.Event)] {
		if subscribed.tools.MatchString(entry.Call.Tool) {
			hooks = append(hooks, []string{filepath.Join(o.plugin, "hooks", "launch"), subscribed.program.Name})
		}
	}
	if len(hooks) == 0 {
		return nil
	}
	elapsed, cpu, err := o.together([][]string{{o.emptyProgram}}, []byte("{}"))
	if err != nil {
		return err
	}
	o.baseline.add(elapsed, cpu)
	if elapsed, cpu, err = o.together(hooks, input); err != nil {
		return err
	}
	kinds, target := o.kindsOf(entry)
	for _, kind := range kinds {
		if o.costs[kind] == nil {
			o.costs[kind] = &cost{}
		}
		o.costs[kind].add(elapsed, cpu)
	}
	if cpu > target*percentile(o.baseline.cpu, 50) {
		o.list("slow", entry, fmt.Sprint(kinds[0], " took ", elapsed, ", CPU ", cpu, " ", entry.Call.Path))
	}
	return nil
}

// kindsOf returns the rows that an event counts in, and its target.
func (o *stopwatch) kindsOf(entry transcript.Entry) (kinds []string, target time.Duration) {
	switch {
	case entry.Kind != event.TurnEnd:
		call := map[event.CallKind]string{event.FileEdit: ": edit", event.Shell: ": command"}[entry.Call.Kind]
		return []string{string(entry.Kind) + call, fmt.Sprintf("ANY EVENT BUT STOP (target %d)", eventTarget)}, eventTarget
	case len(o.edited) > maxFilesInTurn:
		return []string{"stop after a larger turn"}, stopTarget
	}
	return []string{fmt.Sprintf("STOP AFTER UP TO %d FILES (target %d)", maxFilesInTurn, stopTarget)}, stopTarget
}

// together runs commands in parallel. Their CPU time includes the programs that they ran.
func (o *stopwatch) together(commands [][]string, input []byte) (elapsed, cpu time.Duration, err error) {
	var running []*exec.Cmd
	started := time.Now()
	for _, args := range commands {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir = o.checkout.dir
		cmd.Env = append(os.Environ(), "CLAUDE_PROJECT_DIR="+o.checkout.dir, "CLAUDE_PLUGIN_ROOT="+o.plugin)
		cmd.Stdin = bytes.NewReader(input)
		cmd.Stdout = &strings.Builder{}
		if err = cmd.Start(); err != nil {
			break
		}
		running = append(running, cmd)
	}
	for _, cmd := range running {
		err = errors.Join(err, cmd.Wait())
		cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	return time.Since(started), cpu, err
}

// prepareSpeed builds the empty program. It must run before the environment is cleared.
func (o *options) prepareSpeed(scratch string) (err error) {
	if o.plugin, err = filepath.Abs(o.plugin); err != nil {
		return err
	}
	// Without the programs, the launcher would start setting them up, and that would be timed.
	if _, err := exec.LookPath(filepath.Join(o.plugin, "build", "enforcer")); err != nil {
		return fmt.Errorf("%w; run make build first", err)
	}
	o.emptyProgram = filepath.Join(scratch, "empty")
	if err := os.WriteFile(o.emptyProgram+".go", []byte("package main\n\nfunc main() {}\n"), 0o600); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", o.emptyProgram, o.emptyProgram+".go")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	build.Stderr = os.Stderr
	return build.Run()
}
