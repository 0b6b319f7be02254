package gate

import (
	"context"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/check/checkers"
	"chainguard/internal/project/config"
)

func TestACheckerThatFinishesLateIsNamedAndThenHeard(t *testing.T) {
	testenv.Need(t, "sh")
	p := newShop(t)
	const command = `grep -Hn 'tax' cart.go | sed 's/\(:[0-9]*:\).*/\1 wrong call/'`
	settings := &p.Session.Project.Config
	settings.Checks.Checkers, settings.Checks.SkipCheckers = true, []string{"go vet"}
	settings.Checks.Commands, settings.Trust.Commands = []config.CheckCommand{{Name: "slow", Command: command}}, []string{command}
	p.AgentEdit("cart.go", "package shop\n\nfunc Total() int { return 1 } // tax\n\nvar tax = 1\n")
	p.passTests()

	over, cancel := context.WithCancel(t.Context())
	cancel()
	awaitCheckers(over, p.Session, p.Task(), Stop{})
	if line := p.stop("Done.", "").Receipt; !strings.Contains(line, "not checked by slow") {
		t.Errorf("the user sees %q", line)
	}
	checkers.Settle(t.Context(), p.Session, p.Task(), checkers.IfApproved)
	if told := p.stop("Done.", "cart.go:3: wrong call (slow)").Continue; !strings.Contains(told, "cart.go:5: wrong call") {
		t.Errorf("the second call is missing from %q", told)
	}
	p.stop("Done.", "")
}
