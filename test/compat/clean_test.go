package compat

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

// plant adds rows to a released database. Its connection stays open, so they are still in the write-ahead log.
func (s *stage) plant(path, statements string) {
	db := must(sql.Open("sqlite", path))
	s.t.Cleanup(func() { _ = db.Close() })
	must(db.Exec(statements))
}

func secretsUnder(dir string) (found []string) {
	secret := regexp.MustCompile("(?i).{0,40}zebra.{0,20}")
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Base(filepath.Dir(path)) != "bin" {
			for _, match := range secret.FindAll(must(os.ReadFile(path)), -1) {
				found = append(found, fmt.Sprintf("%s: %q", entry.Name(), match))
			}
		}
		return err
	})
	return found
}

func TestWhatAReleaseLeftInClearIsErased(t *testing.T) {
	eachRelease(t, func(t *testing.T, folder string) {
		if !isBefore(folder, "0.3.0") {
			return // it stored nothing in clear
		}
		s := unpacked(t, folder)
		state := must(filepath.Glob(place + "/home/projects/*"))[0]
		testenv.Write(t, s.Project, "deploy/.env", "DB_PASSWORD=Zebra-Env-41\n")
		testenv.Write(t, state, "activity.old.jsonl", `{"tool":"prompt","text":"Mein Passwort ist zebra"}`)
		testenv.Write(t, place, "home/projects/other/activity.jsonl", `{"tool":"prompt","text":"Mein Passwort ist zebra"}`)
		testenv.Write(t, state, "report.html", "<p>zebra</p>")
		testenv.Write(t, state, "copies/0123", "# was Zebra-Env-41\n")
		testenv.Write(t, state, "copies/4567", "bank: zebra\n")
		s.plant(filepath.Join(state, "state.db"), `
			INSERT INTO events(at, session, task, kind, subject, text) VALUES
				(9999999999999, 'a', '', 'refused', 'Bash echo zebra | docker login --password-stdin', 'it is outside the scope'),
				(9999999999999, 'a', '', 'failed', 'zip -P Zebra-Zip-77 a.zip', 'error: bad Zebra-Zip-77'),
				(9999999999999, 'a', '', 'command', 'gh secret set X --body zebra', 'success' || char(10) || '$ gh secret set X --body zebra'),
				(9999999999999, 'a', '', 'ran', 'zip -P zebra a.zip; pytest -q', 'failed: Zebra-Env-41'),
				(9999999999999, 'a', '', 'requested', 'http://localhost', 'passed: GET /password-reset/zebra7 answered 200'),
				(9999999999999, 'a', '', 'deleted', printf('%.9000c zebra', 'x'), '');
			DELETE FROM events WHERE kind = 'deleted';
			INSERT INTO runs VALUES(NULL, '', 'a', '', 9999999999999, '', '{"command":"zip -P zebra a.zip; pytest","tests":{"reason":"Zebra-Env-41"}}');
			INSERT INTO changes VALUES('gone', 'passwords.txt', '4567', 'absent', 1, 0, '{}');
			INSERT INTO notes VALUES('a', 'signal:1', 'correction No, das Passwort ist zebra', 9999999999999);
			UPDATE tasks SET receipt = json_set(receipt, '$.tests_note', char(96) || 'zip -P Zebra-Zip-77 a; pytest' || char(96)) WHERE receipt != ''`)
		s.plant(filepath.Join(state, "errors.db"), `
			INSERT INTO errors(at, kind, subject, message, signature, session, worktree, awaits, commands, lesson) VALUES(9999999999999, 'command',
				'zip -P Zebra-Zip-77 a.zip', 'error: wrong archive Zebra-Zip-77', 'error wrong archive zebra zip', 'a', '',
				'command zip -P Zebra-Zip-77 a.zip', char(10) || 'htpasswd -b users ada zebra', 'Ask for Zebra-Env-41 first.')`)
		s.plant(filepath.Join(state, "memory.db"), `UPDATE notes SET text = text || ' Zebra-Env-41'`)
		if len(secretsUnder(place+"/home")) < 10 {
			t.Fatal("the search does not find what was planted")
		}

		history, _ := s.chainguard("history", "--limit", "1000")
		for _, found := range secretsUnder(place + "/home") {
			t.Error(found)
		}
		for _, kept := range []string{"docker login --password-stdin", "pytest -q", "Bash git push --force"} {
			if !strings.Contains(history, kept) {
				t.Errorf("%q is missing from:\n%s", kept, history)
			}
		}
		s.tool("chainguard_recall", `{"query":"wrong archive"}`, "Ask for [redacted] first.")
		s.tool("chainguard_memory_query", `{"query":"prices in cents","filter_type":"learnings"}`, "Prices are whole cents")
	})
}
