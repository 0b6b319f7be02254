package main

import (
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// A result gathers the samples of one case.
type result struct {
	benchCase
	session   *session
	times     []time.Duration
	baselines []time.Duration
	cpu       []time.Duration // of the hook and the programs that it ran
	peak      int64           // bytes
	other     *result         // the same case with the plugin that -against names
}

// play runs one round, handing the measured event's command to run.
func (r *result) play(run func(*exec.Cmd) (string, error)) {
	if r.once() && r.session.written != "" {
		return
	}
	s, seen := r.session, 0
	s.observe = func(hook, event string, cmd *exec.Cmd) (string, error) {
		if (hook == r.hook || r.hook == anyHook) && event == r.event {
			seen++
			return run(cmd)
		}
		out, _, err := timed(cmd)
		return out, err
	}
	r.round(s)
	s.observe = nil
	s.expect(seen == 1, "a round ran %s on %s %d times", r.hook, r.event, seen)
}

// once reports whether the case is played a single time, from a cold cache.
func (r *result) once() bool { return r.name == bulkCase.name }

func (r *result) warmUp() {
	if r.once() {
		return
	}
	r.time()
	r.times = nil
	r.baselines = nil
	r.cpu = nil
}

func (r *result) time() {
	r.play(func(cmd *exec.Cmd) (string, error) {
		_, took, err := timed(r.baseline())
		if err != nil {
			return "", err
		}
		r.baselines = append(r.baselines, took)
		out, took, err := timed(cmd)
		r.times = append(r.times, took)
		if err == nil {
			r.cpu = append(r.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		}
		return out, err
	})
}

func (r *result) baseline() *exec.Cmd {
	s := r.session
	cmd := s.lab.command(s.project, s.lab.empty)
	if r.large {
		cmd = s.lab.command(s.project, "git", "status")
	}
	cmd.Stdin = strings.NewReader("{}")
	return cmd
}

func (r *result) weigh() {
	r.play(func(cmd *exec.Cmd) (string, error) {
		out, peak, err := weighed(cmd, r.session.lab.scratch)
		r.peak = max(r.peak, peak)
		return out, err
	})
}

// median is in milliseconds.
func median(samples []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	n := len(sorted)
	return (sorted[(n-1)/2] + sorted[n/2]).Seconds() * 1000 / 2
}

// report prints the table and tells whether every target was met.
func report(w io.Writer, o options, results []*result) (met bool) {
	fmt.Fprintf(w, "%s/%s, %d cores, %s; medians of %d rounds; peak memory at most %d MB\n\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), o.rounds, memoryTarget)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "case\tms\tbaseline\tms\tratio\ttarget\tpeak MB\tverdict")
	met = true
	for _, r := range results {
		baseline, target := "empty Go", "-"
		if r.large {
			baseline = fmt.Sprintf("git status, %d files", o.files)
		}
		if r.target > 0 {
			target = fmt.Sprint(r.target)
		}
		took := median(r.times)
		base := median(r.baselines)
		megabytes := float64(r.peak) / 1e6
		var misses []string
		if r.target > 0 && took/base > r.target {
			misses = append(misses, "TOO SLOW")
		}
		if megabytes > memoryTarget {
			misses = append(misses, "TOO LARGE")
		}
		verdict := "ok"
		if len(misses) > 0 {
			verdict = strings.Join(misses, ", ")
			met = false
		}
		fmt.Fprintf(table, "%s\t%.2f\t%s\t%.2f\t%.2f\t%s\t%.1f\t%s\n",
			r.name, took, baseline, base, took/base, target, megabytes, verdict)
	}
	return met
}

// reportComparison prints each case next to the other plugin's. A busy machine disturbs CPU time far less than elapsed time.
func reportComparison(w io.Writer, o options, results []*result) {
	fmt.Fprintf(w, "\nCompared with %s\n\n", o.against)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "case\tother ms\tms\tchange\tother CPU ms\tCPU ms\tchange")
	columns := func(other, own []time.Duration) string {
		return fmt.Sprintf("%.2f\t%.2f\t%+.0f%%", median(other), median(own), 100*(median(own)/median(other)-1))
	}
	for _, r := range results {
		fmt.Fprintf(table, "%s\t%s\t%s\n", r.name, columns(r.other.times, r.times), columns(r.other.cpu, r.cpu))
	}
}
