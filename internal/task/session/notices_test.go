package session

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
)

func hookIn(stateDir string) *Session {
	return New(&project.Project{Tree: worktree.Tree{StateDir: stateDir}}, "id")
}

func TestAFullDiskIsOneNoticeAnHour(t *testing.T) {
	dir := t.TempDir()
	told := func() []string {
		s := hookIn(dir)
		s.Warn("write calls/.a.123.tmp: no space left on device")
		s.Warn("errors are not being remembered: errors.db: no space left on device")
		return s.NewNotices()
	}
	first, second := told(), told()
	if err := os.Chtimes(hookIn(dir).marker(diskFull)[0], time.Time{}, time.Now().Add(-2*time.Hour)); err != nil {
		t.Fatal(err)
	}
	if later := told(); !slices.Equal(first, []string{diskFull}) || len(second) > 0 || !slices.Equal(later, first) {
		t.Errorf("told %q, then %q, and later %q", first, second, later)
	}
}

func TestANoticeIsGivenWhereNothingCanBeNoted(t *testing.T) {
	belowAFile := filepath.Join(testenv.Tree(t, map[string]string{"file": ""}), "file", "below")
	t.Setenv("TMPDIR", belowAFile)
	s := hookIn(belowAFile)
	if s.Warn("broken"); !slices.Equal(s.NewNotices(), []string{"broken"}) {
		t.Error("the user was not told")
	}
}
