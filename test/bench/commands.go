package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// commandLine stands in a case's hook for the chainguard command, whose arguments are then the event.
const commandLine = "chainguard"

func commandCases() []benchCase {
	return []benchCase{
		{"Command: --version", 0, false, commandLine, "--version", commanding("--version", "chainguard version"), holdsScope},
		{"Command: statusline", 0, false, commandLine, "statusline", showsStatus, tracked},
	}
}

// commanding runs a command through the launcher, with the input that the client gives a status line.
func commanding(argument, want string) func(*session) {
	return func(s *session) {
		cmd := s.lab.command(s.project, filepath.Join(s.lab.checkout, "bin", commandLine), argument)
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id": %q, "cwd": %q}`, s.id, s.project))
		said, err := s.observe(commandLine, argument, cmd)
		s.fail(err)
		s.expect(strings.Contains(said, want), "%s said %q", argument, said)
	}
}

func showsStatus(s *session) {
	if s.written == "" {
		editing(goFile)(s)
	}
	commanding("statusline", "1 file")(s)
}
