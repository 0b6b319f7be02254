//go:build !unix

package syntax

import "os/exec"

// killWholeGroup has nothing to add here: only .exe files are run, never wrapper scripts.
func killWholeGroup(*exec.Cmd) {}
