//go:build linux

package main

import (
	"database/sql"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

func TestMain(m *testing.M) {
	isolate()
	os.Exit(m.Run())
}

func wantFaults(t *testing.T, faults []string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !slices.ContainsFunc(faults, func(fault string) bool { return strings.Contains(fault, part) }) {
			t.Errorf("%q was not found among %d faults", part, len(faults))
		}
	}
}

// A run this short says nothing of latency or growth, so neither is judged.
func TestShortSoak(t *testing.T) {
	testenv.Need(t, "git")
	testenv.Need(t, "bash")
	plugin, err := testenv.BuiltCheckout()
	if err != nil {
		t.Fatal(err)
	}
	w, err := newWorld(t.TempDir(), options{events: 480, seed: 1, killRate: 0.04, plugin: plugin, progress: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	defer w.disk.unmount()
	if _, err := w.play(); err != nil {
		t.Fatal(err)
	}
	for _, fault := range w.audit() {
		t.Error(fault)
	}
	t.Log(w.counts)
	if len(w.promised) < 100 || w.counts["hooks killed"] == 0 {
		t.Errorf("too little happened: %d acknowledged writes, %v", len(w.promised), w.counts)
	}
	t.Run("the disk was full", func(t *testing.T) {
		if w.disk.unmounted != nil {
			t.Skipf("no tmpfs could be mounted: %v", w.disk.unmounted)
		}
		if w.counts["notices of the full disk"] == 0 {
			t.Errorf("nobody was told: %v", w.counts)
		}
	})
	t.Run("harm is found", func(t *testing.T) { findsHarm(t, w) })
	t.Run("bad hooks are found", func(t *testing.T) { findsBadHooks(t, w) })
}

func findsHarm(t *testing.T, w *world) {
	db, err := sql.Open("sqlite", w.stateDB())
	if err == nil {
		_, err = db.Exec("UPDATE tasks SET session = 'agent9-' || id")
	}
	if err = errors.Join(err, db.Close(), os.Truncate(filepath.Join(w.stateDir(), "errors.db"), 5000),
		os.RemoveAll(filepath.Join(w.stateDir(), "errors.db-wal")), os.Remove(filepath.Join(w.stateDir(), "memory.db"))); err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, w.worktrees[0], ".claude/kanban.yaml", "cards: [")
	testenv.Write(t, w.worktrees[1], ".claude/.kanban.yaml.1.tmp", "")
	testenv.Write(t, w.home, "instincts/learned.instincts.yaml", "instincts: {")
	testenv.Write(t, w.stateDir(), "calls/left.json", "")
	testenv.Write(t, w.stateDir(), "state.db.spool/1.json.rejected", "")
	wantFaults(t, w.audit(), "lost: change", "lost: criterion", "lost: receipt", "lost: learning", "lost: card", "lost: instinct",
		" holds agent", " is blamed for ", "errors.db", "kanban.yaml, line 1", "learned.instincts.yaml", "1.tmp", "left.json", ".rejected")

	if err := exec.Command("sh", "-c", "sleep 60 >/dev/null 2>&1 &").Run(); err != nil {
		t.Fatal(err)
	}
	wantFaults(t, strays(0), "a process was left")
}

func findsBadHooks(t *testing.T, w *world) {
	for script, want := range map[string]string{
		"exit 2": "exit status 2",
		`echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"No"}}'`: "refused wrongly",
		"true": "outside its scope",
	} {
		a := w.newAgent(0, 0)
		a.Plugin = testenv.Tree(t, map[string]string{"hook.sh": script, "hooks/hooks.json": `{"hooks":{"PreToolUse":[{"hooks":[{"command":"sh","args":["-c",". \"$CLAUDE_PLUGIN_ROOT/hook.sh\""]}]}]}}`})
		a.scope = "a task"
		w.faults = nil
		a.edit()
		a.stray()
		a.compact()
		wantFaults(t, w.faults, want, "not reminded")
	}
}

func TestGrowthIsFound(t *testing.T) {
	var level, growing []measures
	for tenth := 1.0; tenth <= 10; tenth++ {
		level = append(level, measures{"events": 1000 * tenth, "Edit": 20, baselines: min(tenth, 2) * 300, kept: 300 * tenth})
		growing = append(growing, measures{"events": 1000 * tenth, "Edit": 20 + 4*tenth, baselines: 300 * tenth, kept: 2000 * tenth, logs: 1000 * tenth})
	}
	if faults := growth(level); len(faults) > 0 {
		t.Error(faults)
	}
	wantFaults(t, growth(growing), "Edit", baselines, kept, logs)
}
