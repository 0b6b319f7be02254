package hook

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/event"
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
