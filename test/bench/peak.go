package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// peakCommand makes this program a go-between. Linux counts a parent's memory in
// the peak of the process it starts, so hooks are weighed from a fresh, small one.
const peakCommand = "peak-memory"

// weighed runs a command and returns its output and the peak resident size, in
// bytes, of the largest process among it and those it waited for.
func weighed(cmd *exec.Cmd, scratch string) (string, int64, error) {
	self, err := os.Executable()
	if err != nil {
		return "", 0, err
	}
	file := filepath.Join(scratch, "peak")
	cmd.Path = self
	cmd.Args = append([]string{self, peakCommand, file}, cmd.Args...)
	out, _, err := timed(cmd)
	if err != nil {
		return "", 0, err
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return "", 0, err
	}
	peak, err := strconv.ParseInt(string(text), 10, 64)
	return out, peak, err
}

// reportPeak takes a file's name and a command, and writes the command's peak to the file.
func reportPeak(args []string) int {
	cmd := exec.Command(args[1], args[2:]...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	err := cmd.Run()
	if err == nil {
		var peak int64
		if peak, err = peakBytes(cmd.ProcessState); err == nil {
			err = os.WriteFile(args[0], strconv.AppendInt(nil, peak, 10), 0o600)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 2
	}
	return 0
}
