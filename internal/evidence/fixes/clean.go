package fixes

import (
	"errors"
	"slices"
	"strings"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// Expire drops the errors that are past history.keep_days and have no lesson, and erases them from the files.
func Expire(s *session.Session) error {
	return maintain(s, func(m memory) error { return m.WriteNow(m.prune()) })
}

// Clean abridges the command lines that release 0.2.0 stored whole, and redacts everything again.
func Clean(s *session.Session, a task.Abridgers) error {
	const ofCommand = "kind = '" + kindCommand + "' OR (kind = '" + kindTest + "' AND files = '')"
	column := func(name, where, with string, revise func(text, with string) string) sqlite.Column {
		return sqlite.Column{Table: "errors", Name: name, Where: where, With: with, Revise: revise}
	}
	return maintain(s, func(m memory) error {
		return m.Revise(
			column("message", "", "iif(kind = '"+kindCommand+"', subject, '')", a.Output),
			column("subject", ofCommand, "kind", func(subject, kind string) string {
				if kind == kindTest { // this may also be the name of a test
					return a.Output(subject, subject)
				}
				return a.Command(subject)
			}),
			column("subject", "", "", nil),
			column("signature", "", "subject || ' ' || message", func(old, text string) string {
				left := strings.Fields(signature(text))
				return strings.Join(slices.DeleteFunc(strings.Fields(old), func(word string) bool { return !slices.Contains(left, word) }), " ")
			}),
			column("awaits", "", "", func(awaits, _ string) string {
				if kind, work, ok := strings.Cut(awaits, " "); ok && work != "" {
					return kind + " " + hashSteps(strings.Split(work, "; "))
				}
				return awaits
			}),
			column("commands", "", "", func(commands, _ string) string {
				abridged := ""
				for _, command := range lines(commands) {
					abridged += "\n" + a.Command(command)
				}
				return abridged
			}),
			column("fix", "", "", a.Output),
			column("lesson", "", "", nil))
	})
}

func maintain(s *session.Session, work func(memory) error) error {
	if !exists(s) {
		return nil
	}
	m, err := open(s)
	if err != nil {
		return err
	}
	if err = work(m); err == nil {
		err = m.Scrub()
	}
	return errors.Join(err, m.Close())
}
