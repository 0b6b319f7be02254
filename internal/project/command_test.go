package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/testenv"
)

func TestARunningProgramIsReplaced(t *testing.T) {
	if os.Getenv("WAIT_FOR_INPUT") != "" {
		_, _ = os.Stdin.Read(make([]byte, 1))
		return
	}
	self, _ := os.Executable()
	content, err := os.ReadFile(self)
	folder := testenv.Tree(t, map[string]string{"new": "new", "newer": "newer"})
	program := filepath.Join(folder, executableName())
	if err != nil || os.WriteFile(program, content, 0o700) != nil {
		t.Fatal("cannot copy the test's program", err)
	}
	running := exec.Command(program, "-test.run="+t.Name())
	running.Env = append(os.Environ(), "WAIT_FOR_INPUT=1")
	input, _ := running.StdinPipe()
	if err := running.Start(); err != nil {
		t.Fatal(err)
	}
	err = replaceProgram(filepath.Join(folder, "new"), program)
	input.Close()
	_ = running.Wait()
	if content, _ = os.ReadFile(program); err != nil || string(content) != "new" {
		t.Fatalf("%v: it holds %.10q", err, content)
	}
	err = replaceProgram(filepath.Join(folder, "newer"), program)
	if left, _ := os.ReadDir(folder); err != nil || len(left) != 1 {
		t.Errorf("%v: left %v", err, left)
	}
}

func TestThePrintedCommandRunsInPowerShellAndBash(t *testing.T) {
	if platform.Windows {
		t.Skip("the stand-in for the program is an sh script")
	}
	program := filepath.Join(testenv.Tree(t, map[string]string{"Zoë O'Doe (R&D)/keep": ""}), "Zoë O'Doe (R&D)", "chainguard")
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho ran $1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	line, _ := platform.WindowsCommand(program)
	for _, name := range []string{"pwsh", "bash"} {
		shell := exec.Command(testenv.Need(t, name), "-c", line+" trust")
		shell.Env = append(testenv.PowerShellEnvironment(), "HOME="+t.TempDir())
		if output, err := shell.CombinedOutput(); strings.TrimSpace(string(output)) != "ran trust" {
			t.Errorf("%s: %v: %s", name, err, output)
		}
	}
}
