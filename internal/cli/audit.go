package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/hook/audit"
	"chainguard/internal/project"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/report"
)

func (a *app) audit() *cobra.Command {
	var since string
	var all bool
	command := &cobra.Command{
		Use: "audit [TRANSCRIPT|FOLDER...]", Short: "Find false claims, untested edits, weakened tests and discarded work in past sessions",
		Long: "Reads the transcripts that Claude Code has kept for this project, or those that you name. " +
			"It runs none of their commands, stores nothing and sends nothing.",
		Example: "  chainguard audit\n  chainguard audit --since 7d\n  chainguard audit ~/.claude/projects --json",
		RunE: func(command *cobra.Command, paths []string) error {
			start, err := parseSince(since, time.Now())
			if err != nil {
				return err
			}
			p, err := project.AroundReadOnly(".")
			if err != nil {
				return err
			}
			a.redactor = p.Redactor()
			debuglog.RedactWith(a.redactor)
			result, err := runAudit(command.Context(), p, audit.Options{Paths: paths, Since: start, Session: a.sessionID})
			if err != nil {
				return err
			} else if a.asJSON {
				return printJSON(a.redactor, result)
			}
			limit := 10
			if all {
				limit = audit.MaxFindings
			}
			text := result.Text(limit, p.Start)
			if result.Turns == 0 && len(paths) == 0 {
				text += "\nThis project's transcripts were looked for in " + filepath.Join(project.ClientHome(), "projects") + "."
			}
			_, err = fmt.Println(a.redactor.Text(text))
			return err
		},
	}
	command.Flags().StringVar(&since, "since", "", "only turns from this date (2026-01-31), time (RFC 3339) or age (12h, 7d, 2w) on")
	command.Flags().BoolVar(&all, "all", false, "list all findings, and not only the 10 newest of each kind")
	return command
}

func parseSince(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04"} {
		if moment, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return moment, nil
		}
	}
	for unit, hours := range map[string]int{"h": 1, "d": 24, "w": 7 * 24} {
		number, hasUnit := strings.CutSuffix(text, unit)
		if count, err := strconv.ParseUint(number, 10, 16); hasUnit && err == nil {
			total := int(count) * hours
			return now.AddDate(0, 0, -total/24).Add(-time.Duration(total%24) * time.Hour), nil
		}
	}
	return time.Time{}, fmt.Errorf("--since takes a date such as 2026-01-31, an RFC 3339 time, or an age such as 12h, 7d or 2w, not %q", text)
}

// runAudit keeps the heap small, and shows progress if standard error is a terminal.
func runAudit(ctx context.Context, p *project.Project, options audit.Options) (audit.Result, error) {
	const heapLimit = 32 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(heapLimit))
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	if term.IsTerminal(int(os.Stderr.Fd())) {
		line := ""
		options.Progress = func(done, total int64) {
			if next := fmt.Sprintf("Reading transcripts: %d%% of %d MB", 100*done/max(total, 1), total>>20+1); next != line {
				line = next
				fmt.Fprint(os.Stderr, "\r"+line)
			}
		}
		defer func() { fmt.Fprint(os.Stderr, "\r"+strings.Repeat(" ", len(line))+"\r") }()
	}
	return audit.Run(ctx, p, options)
}

// auditSection is the report's part about past sessions. It is nil if the user keeps Chainguard from reading them unasked.
func auditSection(ctx context.Context, s *session.Session) (*report.Audit, error) {
	const limit = 25
	if !s.Project.Config.Rules.Record {
		return nil, nil
	}
	result, err := runAudit(ctx, s.Project, audit.Options{})
	section := &report.Audit{Summary: result.Summary, Coverage: result.Coverage()}
	for _, group := range result.Groups(limit) {
		shown := report.AuditGroup{Title: group.Title, Count: group.Count}
		for _, f := range group.Findings {
			shown.Findings = append(shown.Findings, report.AuditFinding{Date: f.Date(), Text: f.Text, Resume: f.Resume()})
		}
		section.Groups = append(section.Groups, shown)
	}
	return section, err
}
