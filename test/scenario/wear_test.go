package scenario

import (
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/project/worktree"
	"chainguard/test/play"
)

func query(t *testing.T, c *play.Client, statement string) (answer string) {
	t.Helper()
	db := must(sql.Open("sqlite", database(t, c)+"?_pragma=busy_timeout(60000)"))
	defer db.Close()
	if !strings.HasPrefix(statement, "SELECT") {
		must(db.Exec(statement))
	} else if err := db.QueryRow(statement).Scan(&answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

func stateFiles(t *testing.T, c *play.Client, pattern string) []string {
	return must(filepath.Glob(filepath.Join(filepath.Dir(database(t, c)), pattern)))
}

// workOn ages all that is stored by two hours, and adds more events than a history of 100 holds.
func workOn(t *testing.T, c *play.Client) {
	query(t, c, `UPDATE tasks SET updated = updated - 7200000; UPDATE runs SET at = at - 7200000; UPDATE notes SET at = at - 7200000;
		WITH RECURSIVE n(i) AS (VALUES(1) UNION SELECT i + 1 FROM n WHERE i < 150)
		INSERT INTO events(at, session, task, kind, subject, text) SELECT unixepoch() * 1000 - 60000, '', '', 'ran', '', '' FROM n`)
	if err := filepath.WalkDir(filepath.Dir(database(t, c)), func(path string, _ fs.DirEntry, _ error) error {
		_ = os.Chtimes(path, time.Time{}, time.Now().Add(-2*time.Hour)) // a server may have removed its log
		return nil
	}); err != nil {
		t.Fatal(err)
	}
}

const shortHistory = "history: {max_events: 100}\ntests: {command: sh test.sh}\n"

func TestALongDayIsPrunedButNothingInUse(t *testing.T) {
	c := newClient(t, map[string]string{".chainguard/config.yaml": shortHistory, "test.sh": "true", "done.txt": "done", "open.txt": "open", "running.txt": "running"})
	must(c.Write("done.txt", "changed"))
	must(c.Bash("sh test.sh"))
	must(c.Prompt("No, that is wrong"))
	must(c.Stop("Done.")) // today's pruning is over
	must(c.Fire("SessionEnd", nil))
	c.Session = "open"
	must(c.Write("open.txt", "changed"))
	must(c.Bash("sh test.sh"))
	c.Session = "running"
	running := must(c.Begin("Bash", play.Fields{"command": "make"}))
	testenv.Write(t, filepath.Dir(database(t, c)), "calls/.killed.json.1.tmp", "")
	gone := filepath.Join(t.TempDir(), "removed worktree")
	query(t, c, "INSERT INTO tasks(id, worktree, session, state, opened, updated) VALUES('gone', '"+gone+"', 'x', 'ended', 0, 0)")
	testenv.Write(t, filepath.Dir(database(t, c)), "cache/"+string(worktree.VersionOf([]byte(gone)))[:12]+"/index", "")
	workOn(t, c)

	c.Session = "other"
	wantText(t, must(c.Stop("Done.")), "")
	if got := query(t, c, `SELECT concat_ws(' ', (SELECT count(*) FROM events), (SELECT group_concat(session) FROM runs),
		(SELECT group_concat(key) FROM notes WHERE session = 'first'))`); got != "100 open ended" {
		t.Errorf("events, runs and the ended session's notes: %s", got)
	}
	for content, kept := range map[string]int{"done": 0, "open": 1, "running": 1} {
		if got := stateFiles(t, c, "copies/"+string(worktree.VersionOf([]byte(content)))); len(got) != kept {
			t.Errorf("copies of %s.txt: %v", content, got)
		}
	}
	if left := slices.Concat(stateFiles(t, c, "calls/.*.tmp"), stateFiles(t, c, "cache/*/index")); len(left) > 0 {
		t.Errorf("left: %v", left)
	}
	if got := stateFiles(t, c, "snapshots/*"); len(got) != 2 {
		t.Errorf("want the snapshots of the open task's run and the running call, got %v", got)
	}
	wantText(t, must(running.Run("echo more >> running.txt")), "")
	if c.Session = "running"; !slices.Equal(status(t, c).ChangedFiles, []string{"running.txt"}) {
		t.Errorf("the running call changed %v", status(t, c).ChangedFiles)
	}
}

func TestAClientWithoutHooksPrunesToo(t *testing.T) {
	c := newClient(t, map[string]string{".chainguard/config.yaml": shortHistory, "a.json": "{"})
	must(c.Connect(t.Context(), play.Connection{Hookless: true}))
	must(c.Tool(t.Context(), "chainguard_set_scope", `{"description":"Tidy"}`))
	workOn(t, c)
	must(c.Tool(t.Context(), "chainguard_set_phase", `{"phase":"review"}`))
	if got := query(t, c, "SELECT count(*) FROM events"); got != "100" {
		t.Errorf("%s events", got)
	}
	if got := stateFiles(t, c, "copies/"+string(worktree.VersionOf([]byte("{")))); len(got) != 1 {
		t.Error("the open task has lost its baseline")
	}
}

func TestCallRecordsDoNotPileUpBesideALongCommand(t *testing.T) {
	c := newClient(t, nil)
	must(c.Write("a.txt", "a"))
	long := must(c.Begin("Bash", play.Fields{"command": "make"}))
	c.Session = "second"
	for range 5 {
		must(c.Bash("sh -c 'exit 0' && env true && ./absent || true"))
	}
	must(c.Prompt("Go on"))
	if got := stateFiles(t, c, "calls/*.json"); len(got) != 2 {
		t.Errorf("want the long call and one witness, got %d records", len(got))
	}
	must(long.Run("echo b > b.txt"))
	must(c.Stop("Done."))
	if c.Session = "first"; !slices.Equal(status(t, c).UnsureFiles, []string{"b.txt"}) || len(stateFiles(t, c, "calls/*.json")) > 0 {
		t.Errorf("unsure of %v, records %v", status(t, c).UnsureFiles, stateFiles(t, c, "calls/*.json"))
	}
}

func TestAnotherSessionsEditIsNeverBlamedOnACommand(t *testing.T) {
	for name, edit := range map[string]func(t *testing.T, c *play.Client) (over func() error){
		"the scan saw another version": func(t *testing.T, c *play.Client) func() error {
			must(c.Write("theirs.json", "{}"))
			testenv.Write(t, c.Project, "theirs.json", "{")
			return func() error { return nil }
		},
		"it waits in the spool": func(t *testing.T, c *play.Client) func() error {
			holder := must(sql.Open("sqlite", database(t, c)))
			holder.SetMaxOpenConns(1)
			must(holder.Exec("BEGIN IMMEDIATE"))
			must(c.Write("theirs.json", "{"))
			return holder.Close
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t, nil)
			must(c.Write("own.txt", "a"))
			command := must(c.Begin("Bash", play.Fields{"command": "make"}))
			c.Session = "second"
			over := edit(t, c)
			wantText(t, must(command.Run("true")), "")
			if err := over(); err != nil {
				t.Fatal(err)
			}
			if c.Session = "first"; len(status(t, c).Open) > 0 {
				t.Errorf("open: %v", status(t, c).Open)
			}
		})
	}
}

func TestACallWhoseHookWasKilledGoesToNoOtherSession(t *testing.T) {
	c := newClient(t, nil)
	must(c.Tool(t.Context(), "chainguard_set_scope", `{"description":"The first task"}`))
	c.Session = "cleared"
	c.Watch = func(name string, process *os.Process) func() bool {
		killed := name == "hook" && process.Kill() == nil
		return func() bool { return killed }
	}
	// A hook may be quicker than its kill, and the call then rightly succeeds.
	if answer := must(c.Tool(t.Context(), "chainguard_set_scope", `{"description":"The second task"}`)); !answer.Has("result") {
		wantText(t, answer, "error: nothing was done")
	}
	c.Watch = nil
	wantText(t, must(c.Tool(t.Context(), "chainguard_set_scope", `{"description":"The second task"}`)), "result: Chainguard task")
	for session, want := range map[string]string{"first": "The first task", "cleared": "The second task"} {
		if c.Session = session; status(t, c).Description != want {
			t.Errorf("%s is on %q", session, status(t, c).Description)
		}
	}
}

func TestCheckpointsStopAtTheirLimit(t *testing.T) {
	c := newClient(t, map[string]string{".chainguard/config.yaml": "modes: {max_checkpoints: 1}\n", "a.conf": "one"})
	checkpoint := func(arguments string) play.Transcript {
		return must(c.Tool(t.Context(), "chainguard_checkpoint", arguments))
	}
	wantText(t, checkpoint(`{"name":"one","files":["a.conf"]}`), "result: Checkpoint one")
	testenv.Write(t, stateFiles(t, c, "checkpoints/*")[0], "killed/copy", "half")
	workOn(t, c)
	wantText(t, checkpoint(`{"name":"two","files":["a.conf"]}`), "error: nothing was saved: this worktree has 1 checkpoint, and modes.max_checkpoints is 1")
	testenv.Write(t, c.Project, "a.conf", "longer than before")
	wantText(t, checkpoint(`{"name":"one","action":"restore"}`), "Restored a.conf")
	if got := string(must(os.ReadFile(filepath.Join(c.Project, "a.conf")))); got != "one" || len(stateFiles(t, c, "checkpoints/*/*")) != 2 {
		t.Errorf("restored %q, checkpoints %v", got, stateFiles(t, c, "checkpoints/*/*"))
	}
}
