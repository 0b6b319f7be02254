package hook

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/event"
	"chainguard/internal/base/testenv"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

func serve(t *testing.T, handle func(*event.Decision)) gjson.Result {
	t.Helper()
	var output strings.Builder
	Program{Limit: time.Minute, Budget: func(event.Kind) int { return 20 },
		Handle: func(_ context.Context, _ *session.Session, _ *event.Event, decision *event.Decision) error {
			handle(decision)
			return nil
		},
	}.serve(strings.NewReader(`{"session_id": "s", "hook_event_name": "PreToolUse"}`), &output)
	return gjson.Parse(output.String())
}

func scratch(t *testing.T) {
	t.Helper()
	for _, name := range []string{"HOME", "USERPROFILE", "CLAUDE_PROJECT_DIR"} {
		t.Setenv(name, t.TempDir())
	}
	// A hook leaves its database open, and Windows removes no open file.
	state, err := os.MkdirTemp("", "chainguard") //nolint:usetesting // a failed removal must not fail the test
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(state) })
	t.Setenv("CHAINGUARD_HOME", state)
}

func TestPanicRefusesNothingAndIsReportedOnce(t *testing.T) {
	scratch(t)
	broken := func(decision *event.Decision) {
		decision.Deny("half a thought")
		panic("boom")
	}
	if got := serve(t, broken); got.Get("hookSpecificOutput").Exists() || !strings.Contains(got.Get("systemMessage").Str, "boom") {
		t.Errorf("first: %s", got)
	}
	if got := serve(t, broken); got.Exists() {
		t.Errorf("second: %s", got)
	}
}

func TestBudgetCutsContextButNoQuestion(t *testing.T) {
	scratch(t)
	long := strings.Repeat("ü", 50)
	got := serve(t, func(decision *event.Decision) {
		decision.Inform(long)
		decision.Ask(long)
	}).Get("hookSpecificOutput")
	if got.Get("additionalContext").Str != strings.Repeat("ü", 19)+"…" || got.Get("permissionDecisionReason").Str != long {
		t.Errorf("got %s", got)
	}
}

func TestDeepEnvFileIsKnownAfterACommandThatStoredNothing(t *testing.T) {
	scratch(t)
	root := os.Getenv("CLAUDE_PROJECT_DIR")
	for i := range int(worktree.NearRoot) {
		testenv.Write(t, root, fmt.Sprintf("many/%d/file", i), "")
	}
	testenv.Write(t, root, "a/b/c/file", "")
	hourAgo := time.Now().Add(-time.Hour)
	if err := os.Chtimes(filepath.Join(root, "a/b/c"), hourAgo, hourAgo); err != nil {
		t.Fatal(err)
	}
	const secret = "Deep-2222"
	answer := func(e event.Event, text string) string {
		program := Program{Limit: time.Minute, Budget: func(event.Kind) int { return EventBudget },
			Handle: func(_ context.Context, s *session.Session, _ *event.Event, decision *event.Decision) error {
				s.FirstTime("creates the state folder")
				decision.Inform(text)
				return nil
			}}
		decision, err := program.Answer(root, &e)
		if err != nil {
			t.Fatal(err)
		}
		return decision.Context
	}
	answer(event.Event{Kind: event.SessionStart}, "fills the cache of folders")
	testenv.Write(t, root, "a/b/c/.env", "DB_PASSWORD="+secret+"\n")
	answer(event.Event{Kind: event.AfterCall, Call: event.Call{Kind: event.Shell}}, "")
	if got := answer(event.Event{Kind: event.BeforeCall}, "saw "+secret); got != "saw [redacted]" {
		t.Errorf("the next hook said %q", got)
	}
}
