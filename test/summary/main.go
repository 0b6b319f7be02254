// Command summary runs a "go test -json" command line. It prints one line for each package and the output of
// each failure, and ends with what was skipped and why. It fails if the command does.
//
//	go run ./test/summary go test -json ./...
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "summary:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	if len(args) == 0 {
		return errors.New("usage: summary go test -json PACKAGE")
	}
	command := exec.Command(args[0], args[1:]...)
	command.Stderr = os.Stderr
	events, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	readErr := summarize(events, out)
	return errors.Join(readErr, command.Wait())
}
