//go:build unix

package process

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
)

func TestRunReportsOutputAndStatus(t *testing.T) {
	dir := testenv.Tree(t, map[string]string{"here": "folder\n"})
	for command, want := range map[string]Result{
		`cat here; echo "$WORD" >&2; exit 3`: {Output: "folder\nword\n", Exit: 3},
		`cat; echo no input`:                 {Output: "no input\n"},
		`kill -9 $$`:                         {Exit: 137},
	} {
		got, err := Run(t.Context(), Spec{Command: command, Dir: dir, Env: []string{"WORD=word"}})
		if got.Duration = 0; err != nil || got != want {
			t.Errorf("%s: got %+v, %v; want %+v", command, got, err, want)
		}
	}
}

func TestRunRefusesBadInput(t *testing.T) {
	for cause, spec := range map[string]Spec{
		"empty":  {Command: " "},
		"absent": {Command: "true", Dir: filepath.Join(t.TempDir(), "absent")},
	} {
		if _, err := Run(t.Context(), spec); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error that says %q", err, cause)
		}
	}
}

func TestRunKeepsWholeLinesOfHeadAndTail(t *testing.T) {
	got, err := Run(t.Context(), Spec{Command: "seq 100000 300000", MaxOutput: 40})
	want := "100000\n... [1399973 bytes truncated] ...\n299997\n299998\n299999\n300000\n"
	if err != nil || got.Output != want {
		t.Errorf("got %q, %v; want %q", got.Output, err, want)
	}
}

// family starts descendants that each hide in another way and note their ids.
const family = `
note='echo $$ >> pids; exec sleep 600'
sh -c "$note" &
sh -c "trap '' TERM; $note" &
(set -m; sh -c "$note" &) 2>/dev/null
(setsid sh -c "$note" &)
env -i "$(command -v setsid)" /bin/sh -c "PATH=$PATH; $note" &
until [ "$(cat pids 2>/dev/null | wc -l)" -eq 5 ]; do sleep 0.02; done
echo ready; touch ready
`

func waitFor(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func wantAllEnded(t *testing.T, dir string) {
	t.Helper()
	pids, err := os.ReadFile(filepath.Join(dir, "pids"))
	if err != nil {
		t.Fatal(err)
	}
	for pid := range strings.FieldsSeq(string(pids)) {
		waitFor(t, "process "+pid+" ends", func() bool {
			state, _ := exec.Command("ps", "-o", "state=", "-p", pid).Output()
			return len(state) == 0 || state[0] == 'Z'
		})
	}
}

func familyFolder(t *testing.T) string {
	testenv.Need(t, "setsid")
	testenv.Need(t, "ps")
	t.Parallel()
	return t.TempDir()
}

func TestCancelEndsTheTree(t *testing.T) {
	dir := familyFolder(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got, err := Run(ctx, Spec{Command: family + "wait", Dir: dir, Timeout: time.Minute, Interval: 10 * time.Millisecond,
		Progress: func(_ time.Duration, line string) {
			if line == "ready" {
				cancel()
			}
		}})
	if !errors.Is(err, context.Canceled) || !strings.Contains(got.Output, "ready") {
		t.Errorf("got %+v, %v", got, err)
	}
	wantAllEnded(t, dir)
}

func TestTimeoutEndsTheTree(t *testing.T) {
	testenv.Slow(t, "it waits for a time limit")
	dir := familyFolder(t)
	got, err := Run(t.Context(), Spec{Command: family + "wait", Dir: dir, Timeout: 2 * time.Second})
	if err != nil || !got.TimedOut || got.Exit != -1 {
		t.Errorf("got %+v, %v", got, err)
	}
	wantAllEnded(t, dir)
}

func TestExitEndsWhatWasLeftBehind(t *testing.T) {
	dir := familyFolder(t)
	got, err := Run(t.Context(), Spec{Command: family, Dir: dir})
	if err != nil || got.Exit != 0 {
		t.Errorf("got %+v, %v", got, err)
	}
	wantAllEnded(t, dir)
}

func TestOurOwnDeathEndsTheTree(t *testing.T) {
	if dir := os.Getenv("RUN_FAMILY_IN"); dir != "" {
		_, err := Run(t.Context(), Spec{Command: family + "wait", Dir: dir, Timeout: time.Minute})
		t.Fatalf("outlived the kill: %v", err)
	}
	dir := familyFolder(t)
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), "RUN_FAMILY_IN="+dir)
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	waitFor(t, "the family is up", func() bool {
		_, err := os.Stat(filepath.Join(dir, "ready"))
		return err == nil
	})
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait()
	wantAllEnded(t, dir)
}

func TestOtherRunsAreLeftAlone(t *testing.T) {
	dir := t.TempDir()
	results := make(chan Result)
	go func() {
		got, _ := Run(t.Context(), Spec{Command: "touch up; until [ -e go ]; do sleep 0.02; done; echo alive", Dir: dir})
		results <- got
	}()
	if _, err := Run(t.Context(), Spec{Command: "until [ -e up ]; do sleep 0.02; done; sleep 600 &", Dir: dir}); err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, dir, "go", "")
	if got := <-results; got.Output != "alive\n" {
		t.Errorf("got %+v", got)
	}
}
