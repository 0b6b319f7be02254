package background

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/tasktest"
)

// withBrokenPHPStan returns a project whose PHPStan always fails, and a function that counts its runs.
func withBrokenPHPStan(t *testing.T) (*tasktest.Project, func() int) {
	testenv.Need(t, "sh")
	const program = "vendor/bin/phpstan"
	p := tasktest.New(t, map[string]string{program: "#!/bin/sh\necho run >> runs.log\necho out of memory\nexit 3\n"})
	root := p.Session.Project.Tree.Root
	p.Must(os.Chmod(filepath.Join(root, program), 0o755))
	return p, func() int {
		log, _ := os.ReadFile(filepath.Join(root, "runs.log"))
		return strings.Count(string(log), "run")
	}
}

func TestAProgramIsOfferedOnceAndNotRunWithoutApproval(t *testing.T) {
	p, runs := withBrokenPHPStan(t)
	s, later := p.Session, p.OtherSession()
	p.AgentEdit("cart.php", "<?php\n")
	p.Must(Offer(s, "cart.py"))
	if notices := s.Notices.All(); len(notices) > 0 {
		t.Errorf("offered for a file that it does not check: %q", notices)
	}
	p.Must(Offer(s, "cart.php"))
	p.Must(Offer(later, "cart.php"))
	if len(s.Notices.All()) != 1 || len(later.Notices.All()) != 0 {
		t.Errorf("offered %q, then %q", s.Notices.All(), later.Notices.All())
	}
	p.Must(Round(t.Context(), s))
	if outcomes := Outcomes(s, p.Task()); runs() != 0 || len(outcomes) != 0 {
		t.Errorf("%d runs, and outcomes %+v", runs(), outcomes)
	}
}

func TestAnOutcomeIsKeptUntilTheFilesChange(t *testing.T) {
	p, runs := withBrokenPHPStan(t)
	s := p.Session
	p.Must(approval.Grant(s, Requests(s)))
	p.AgentEdit("cart.php", "<?php\n")
	p.Must(Round(t.Context(), s))
	p.AgentEdit("notes.md", "Not PHP.\n")
	p.Must(Round(t.Context(), s))
	if got := Outcomes(s, p.Task()); runs() != 1 || len(got) != 1 || !strings.Contains(got[0].Failure, "out of memory") {
		t.Fatalf("%d runs, and outcomes %+v", runs(), got)
	}
	p.AgentEdit("cart.php", "<?php echo 1;\n")
	if got := Outcomes(s, p.Task()); len(got) != 1 || !got[0].Pending || got[0].Failure != "" {
		t.Errorf("after an edit the outcomes are %+v", got)
	}
}
