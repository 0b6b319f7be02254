// Gentable writes a table of built-ins to embed, from the rows that a real
// toolchain prints. Run it through go generate:
//
//	gentable OUTPUT PROGRAM [ARGUMENT...]
package main

import (
	"fmt"
	"os"
	"os/exec"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: gentable OUTPUT PROGRAM [ARGUMENT...]")
		os.Exit(2)
	}
	command := exec.Command(os.Args[2], os.Args[3:]...)
	command.Stderr = os.Stderr
	rows, err := command.Output()
	if err == nil {
		err = textfile.Write(os.Args[1], []byte(code.SortTable(string(rows))), 0o644)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "gentable:", err)
		os.Exit(1)
	}
}
