package history

import (
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/task/session"
)

// The kinds of event of devops work.
const (
	Command    Kind = "command"
	Checkpoint Kind = "checkpoint"
	Health     Kind = "health"
)

const outputLinesKept = 5

// AddCommand logs an abridged command with its outcome and the end of its output.
func AddCommand(s *session.Session, command, outcome, output string) session.Op {
	text := []string{outcome}
	// The subject is one short line, which may not fit the whole command.
	if command = s.Project.Redact(strings.TrimSpace(command)); words.Line(command, maxSubject) != command {
		text = append(text, "$ "+words.Clip(command, maxText/2))
	}
	// Redaction comes first: the end of a secret cannot be recognised without its start.
	lines := strings.Split(strings.TrimSpace(s.Project.Redact(output)), "\n")
	for _, line := range lines[max(0, len(lines)-outputLinesKept):] {
		text = append(text, words.Line(line, 160))
	}
	return Add(s, Command, command, strings.TrimSpace(strings.Join(text, "\n")))
}
