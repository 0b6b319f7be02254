package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

// A recorder writes the transcript of a session that took place in /work/sum.
type recorder struct {
	lines []string
}

func (r *recorder) add(kind string, content, result any) {
	line, _ := json.Marshal(object{"type": kind, "uuid": fmt.Sprint("record-", len(r.lines)), "cwd": "/work/sum",
		"timestamp": "2099-01-01T00:00:00Z", "message": object{"content": content}, "toolUseResult": result})
	r.lines = append(r.lines, string(line))
}

func (r *recorder) call(tool string, input, result object) {
	r.add("assistant", []object{{"type": "tool_use", "id": "call", "name": tool, "input": input}}, nil)
	r.add("user", []object{{"type": "tool_result", "tool_use_id": "call"}}, result)
}

func (r *recorder) edit(original any, old, replacement string) {
	r.call("Edit", object{"file_path": "/work/sum/sum.go", "old_string": old, "new_string": replacement}, object{"originalFile": original})
}

func (r *recorder) turn(work func()) {
	r.add("user", "Change the constant.", nil)
	work()
	r.add("assistant", "Done.", nil)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// keepEnvironment undoes what a replay does to the environment.
func keepEnvironment(t *testing.T) {
	saved := os.Environ()
	t.Cleanup(func() {
		os.Clearenv()
		for _, pair := range saved {
			name, value, _ := strings.Cut(pair, "=")
			_ = os.Setenv(name, value) //nolint:usetesting // t.Setenv would undo this again
		}
	})
}

func TestReplay(t *testing.T) {
	testenv.Need(t, "git")
	keepEnvironment(t)
	root := testenv.Tree(t, nil)
	must(t, isolate(root))
	const original = "package sum\n\nconst Two = 2\n"
	outside := filepath.ToSlash(filepath.Join(root, "outside"))

	var session recorder
	session.turn(func() { // a syntax error that the next edit settles, then a green run
		session.edit(original, "= 2", "= (1 + 1")
		session.edit(nil, "+ 1", "+ 1)")
		session.call("Bash", object{"command": "go test ./..."}, object{"stdout": "ok  \tsum\t0.002s"})
	})
	shortCopy := strings.Join(session.lines, "\n")
	session.turn(func() { // an untested edit after a formatter's change, and calls that must have no effect
		session.edit(nil, "(1+1)", "2 * 1")
		session.call("Bash", object{"command": "touch " + outside}, object{})
		session.call("Write", object{"file_path": outside, "content": "x"}, object{"type": "create"})
	})
	session.turn(func() { session.edit(nil, "no such text", "x") })

	source, err := newCheckout(filepath.Join(root, "source"), "")
	must(t, err)
	defer source.files.Close()
	commit := func(files map[string]string) {
		for name, content := range files {
			must(t, source.write(name, content))
		}
		must(t, source.commitAll())
	}
	commit(map[string]string{"go.mod": "module sum\n", "sum.go": original, "sum_test.go": "package sum\n"})
	commit(map[string]string{"sum.go": "package sum // newer, but not what the session saw\n"})
	_, err = git(source.dir, "", "checkout", "--orphan", checkpointBranch)
	must(t, err)
	const metadata = `{"session_id": "one"}`
	commit(map[string]string{"aa/01/0/full.jsonl": strings.Join(session.lines, "\n"), "aa/01/0/metadata.json": metadata,
		"bb/02/0/full.jsonl": shortCopy, "bb/02/0/metadata.json": metadata})

	var out strings.Builder
	must(t, run(options{plugin: "../..", cache: t.TempDir(), measures: []string{"sessions"}}, []string{source.dir}, &out))
	report := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{"sessions 1 ", "turns replayed 2 of 3", "edits replayed 3 of 4", "commands replayed 2 of 2",
		"match a commit 1 of 1", "resynchronised before an edit 1 ", "an edit does not fit its file 1 ", "turns continued 1 of 2",
		"continued although a green run followed the last edit 0 ", "still held at Stop 0 ", "no longer held at Stop 1 "} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, &out)
		}
	}
	if _, err := os.Stat(outside); err == nil {
		t.Error("a recorded call changed a file outside the checkout")
	}
}

func TestEverySourceHasLabels(t *testing.T) {
	for _, known := range sources {
		if labels, err := labelsOf(known); err != nil || len(labels) == 0 {
			t.Errorf("%s: %d labels, %v", known.name, len(labels), err)
		}
	}
}

func TestRelocateLeavesSimilarFoldersAlone(t *testing.T) {
	got := relocate(`{"cwd":"/work/app","command":"cd /work/app && ls /work/app/src /work/app-docs"}`, "/new")
	if want := `{"cwd":"/new","command":"cd /new && ls /new/src /work/app-docs"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
