//go:build linux

// Command soak plays parallel sessions through the built hooks and servers,
// kills them at random, fills the disk, and then audits what is stored.
// docs/dev/benchmarks.md has the method. It exits 1 if it finds a fault.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
)

func main() {
	isolate()
	var o options
	flag.IntVar(&o.events, "events", 10_000, "events to play")
	flag.IntVar(&o.rounds, "rounds", 15, "timed rounds after each tenth")
	flag.Uint64Var(&o.seed, "seed", 1, "seed of each session's choices")
	flag.Float64Var(&o.killRate, "kills", 0.04, "share of hooks and tool calls at which a SIGKILL is aimed")
	flag.StringVar(&o.plugin, "plugin", ".", "the built plugin")
	flag.Parse()
	if err := soak(o); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func soak(o options) error {
	scratch, err := os.MkdirTemp("", "chainguard-soak-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	o.progress = os.Stderr
	w, err := newWorld(scratch, o)
	if err != nil {
		return err
	}
	defer w.disk.unmount()
	tenths, err := w.play()
	if err != nil {
		return err
	}
	faults := append(w.audit(), growth(tenths)...)
	w.report(os.Stdout, tenths)
	for _, fault := range faults {
		fmt.Println("FAULT:", fault)
	}
	if len(faults) > 0 {
		return fmt.Errorf("faults found: %d", len(faults))
	}
	if w.disk.unmounted != nil {
		return errors.New("no fault was found, but a full disk was not tried")
	}
	return nil
}
