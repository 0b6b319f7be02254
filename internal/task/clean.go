package task

import (
	"context"
	"database/sql"
	"errors"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/internal/statedb"
	"chainguard/internal/task/session"
)

// Abridgers shorten the command lines that release 0.2.0 stored whole.
type Abridgers struct {
	// Call is for a tool's name followed by its command, Run for a command that ran tests, and Command for any other.
	Call, Run, Command func(line string) string

	// Output hides in a text the secrets of the command that it is about, and of the commands and requests that it quotes.
	Output func(text, command string) string
}

// Clean takes out of state.db what is no longer stored, and redacts the rest again. [Scrub] must follow.
func Clean(s *session.Session, a Abridgers) error {
	alone := func(abridge func(string) string) func(string, string) string {
		return func(text, _ string) string { return abridge(text) }
	}
	const ofCall = "kind IN ('refused', 'asked', 'observed') AND (subject LIKE 'Bash %' OR subject LIKE 'PowerShell %')"
	const ofCommand = "kind IN ('failed', 'command')"
	return statedb.Revise(s.DB,
		sqlite.Column{Table: "events", Name: "text", Revise: a.Output,
			With: "iif(" + ofCall + ", substr(subject, instr(subject, ' ') + 1), iif(kind = 'ran' OR " + ofCommand + ", subject, ''))"},
		sqlite.Column{Table: "events", Name: "subject", Where: ofCall, Revise: alone(a.Call)},
		sqlite.Column{Table: "events", Name: "subject", Where: ofCommand, Revise: alone(a.Command)},
		sqlite.Column{Table: "events", Name: "subject", Where: "kind = 'ran'", Revise: alone(a.Run)},
		sqlite.Column{Table: "events", Name: "subject"},
		sqlite.Column{Table: "runs", Name: "detail", Revise: func(run, _ string) string { return reviseAt(run, "command", a.Run) }},
		sqlite.Column{Table: "tasks", Name: "receipt", Revise: a.inReceipt},
		sqlite.Column{Table: "notes", Name: "value", Where: "key LIKE 'turn:settled %'", Revise: a.inReceipt},
		sqlite.Column{Table: "notes", Name: "value", Where: "key LIKE 'signal:%'", With: "substr(value, 1, instr(value || ' ', ' ') - 1)",
			Revise: func(_, kind string) string { return kind }},
		sqlite.Column{Table: "notes", Name: "value"},
		sqlite.Column{Table: "tasks", Name: "scope"},
		sqlite.Column{Table: "changes", Name: "detail"},
		sqlite.Column{Table: "entries", Name: "value", Where: "kind = 'request'", Revise: a.Output},
		sqlite.Column{Table: "entries", Name: "value"},
		sqlite.Column{Table: "entries", Name: "key", Where: "kind = 'claim'"},
		sqlite.Column{Table: "approvals", Name: "subject"})
}

func (a Abridgers) inReceipt(receipt, _ string) string {
	for _, path := range []string{"tests_note", "open", "requests", "Receipt.tests_note", "Receipt.requests"} {
		receipt = reviseAt(receipt, path, func(text string) string { return a.Output(text, "") })
	}
	return receipt
}

// reviseAt revises the string, or each of the strings, at a path in a JSON document.
func reviseAt(document, path string, revise func(string) string) string {
	found := gjson.Get(document, path)
	if found.IsArray() {
		found.ForEach(func(index, _ gjson.Result) bool {
			document = reviseAt(document, path+"."+index.String(), revise)
			return true
		})
	} else if found.Type == gjson.String {
		if revised, err := sjson.Set(document, path, revise(found.Str)); err == nil {
			return revised
		}
	}
	return document
}

// CleanBaselines redacts the stored baselines again, and deletes those of secret files.
func CleanBaselines(ctx context.Context, s *session.Session) error {
	paths := map[worktree.Version]string{}
	err := statedb.Each(s.DB, func(rows *sql.Rows) error {
		var path string
		var origin, latest worktree.Version
		err := rows.Scan(&path, &origin, &latest)
		paths[origin] = path
		paths[latest] = path
		return err
	}, "SELECT path, origin, latest FROM changes")
	return errors.Join(err, s.Project.Tree.RedactCopies(ctx, paths))
}

// Scrub erases deleted and replaced text from the files of state.db.
func Scrub(s *session.Session) error { return statedb.Scrub(s.DB) }
