package driver

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check"
	"chainguard/internal/task/tasktest"
)

func changeCheck(run func(*check.ChangePass) (check.Report, error)) *check.ChangeCheck {
	return &check.ChangeCheck{Name: "test", Timeout: time.Minute, Run: run}
}

func TestThePassHasEachFileBeforeAndAfterTheTask(t *testing.T) {
	p := tasktest.New(t, map[string]string{"edited.py": "1", "undone.py": "1", "other.txt": "1"})
	p.AgentEdit("edited.py", "2")
	p.AgentEdit("edited.py", "3")
	p.AgentEdit("new.py", "1")
	p.AgentEdit("undone.py", "2")
	p.AgentEdit("undone.py", "1")
	p.AgentEdit("other.txt", "2")
	var got []string
	c := changeCheck(func(pass *check.ChangePass) (check.Report, error) {
		for _, file := range pass.Files {
			got = append(got, fmt.Sprintf("%s %s>%s %v", file.Path, file.Before, file.After, file.BeforeKnown))
		}
		return check.Report{}, nil
	})
	c.Applies = func(path string) bool { return strings.HasSuffix(path, ".py") }
	checkTask(t.Context(), p.Session, p.Task(), c, Change{})
	if want := []string{"edited.py 1>3 true", "new.py >1 true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFindingInAFileThatTheUserEditedTooIsUncertain(t *testing.T) {
	p := tasktest.New(t, nil)
	p.Session.Project.Config.Checks.Ignore = []string{"ignored"}
	for _, path := range []string{"own", "shared", "ignored"} {
		p.AgentEdit(path, "agent")
	}
	p.UserEdit("shared", "user")
	c := changeCheck(func(pass *check.ChangePass) (report check.Report, err error) {
		for _, file := range pass.Files {
			report.Findings = append(report.Findings, diagnostic.Finding{Path: file.Path, Name: file.Path, Certain: true})
		}
		return report, nil
	})
	if got := names(checkTask(t.Context(), p.Session, p.Task(), c, Change{}).Findings); got != "own shared?" {
		t.Errorf("got %q", got)
	}
}

func TestATestThatTheUserDeletedIsNotTheTasksWeakening(t *testing.T) {
	const (
		a = "def test_a():\n    assert total() == 1\n"
		b = "def test_b():\n    assert tax(3) > 2\n"
		c = "def test_c():\n    assert name().startswith('x')\n"
	)
	p := tasktest.New(t, map[string]string{"test_cart.py": a + b + c})
	weakened := func() (text string) {
		for _, outcome := range CheckTask(t.Context(), p.Session, p.Task(), check.AtReview, nil, nil) {
			for _, w := range outcome.Weakened {
				text += w.Text
			}
		}
		return text
	}
	p.AgentEdit("test_cart.py", "import os\n"+a+b+c)
	p.UserEdit("test_cart.py", "import os\n"+a+b)
	if got := weakened(); got != "" {
		t.Errorf("the user's deletion is reported: %s", got)
	}
	p.AgentEdit("test_cart.py", "import os\n"+a)
	if got := weakened(); !strings.HasSuffix(got, "1 test deleted: test_b") {
		t.Errorf("want only test_b, got %q", got)
	}
}

func TestAPanicInAChangeCheckIsAFailure(t *testing.T) {
	s := tasktest.New(t, nil).Session
	c := changeCheck(func(*check.ChangePass) (check.Report, error) { panic("boom") })
	if got := RunChange(t.Context(), s, c, Change{Tree: s.Project.Tree}); got.Failure != "internal error: boom" || got.Check != c {
		t.Errorf("got %+v", got)
	}
}
