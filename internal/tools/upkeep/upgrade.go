package upkeep

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/evidence/fixes"
	"chainguard/internal/lang/runner"
	"chainguard/internal/memory"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/research"
)

// Upgrade cleans, once, the state that release 0.2.0 or an earlier one left. Each of its steps can be repeated.
func Upgrade(ctx context.Context, s *session.Session) {
	if !s.DB.LastUpkeep().IsZero() || !textfile.IsDir(s.Project.Tree.StateDir) {
		return
	}
	debuglog.Error("cleaning the state of an earlier release", alone(s, func() error {
		a := abridgers(s.Project)
		return errors.Join(removeActivityRecords(s.Project.Home), remove(s.Project.Tree.StateDir, time.Now(), isReport),
			task.Clean(s, a), task.Scrub(s), fixes.Clean(s, a),
			memory.RedactNotes(s.Project), memory.EmptyIndexes(ctx, s.Project), research.Redact(s), task.CleanBaselines(ctx, s))
	}))
}

// removeActivityRecords deletes the copies of prompts and tool calls of every project, since some are never opened again.
func removeActivityRecords(home string) (err error) {
	projects, _ := os.ReadDir(filepath.Join(home, "projects"))
	for _, folder := range projects {
		err = errors.Join(err, remove(filepath.Join(home, "projects", folder.Name()), time.Now().Add(time.Hour),
			func(name string) bool { return name == "activity.jsonl" || name == "activity.old.jsonl" }))
	}
	return err
}

func abridgers(p *project.Project) task.Abridgers {
	root := p.Tree.Root
	outline := func(line string) shell.Abridged { return shell.Parse(line, root).Outline(line) }
	only := func(line string) shell.Abridged {
		return shell.Parse(line, root).Only(line, func(step shell.Step) bool {
			return runner.Recognise(shell.Script{Steps: []shell.Step{step}}, root, p.Config.Tests.Command)
		})
	}
	return task.Abridgers{
		Call: func(call string) string {
			tool, line, _ := strings.Cut(call, " ")
			return tool + " " + shell.ParseFor(tool, line, root).Name(line).Text
		},
		Run:     func(line string) string { return only(line).Text },
		Command: func(line string) string { return outline(line).Text },
		Output: func(text, command string) string {
			// The command log repeated a long command after its outcome.
			if outcome, line, repeats := strings.Cut(text, "\n$ "); repeats && command != "" {
				return outcome + "\n$ " + outline(line).Text
			}
			pieces := strings.Split(withoutTokens(text), "`")
			for i := 1; i < len(pieces); i += 2 {
				pieces[i] = only(pieces[i]).Withheld.Hide(pieces[i])
			}
			return only(command).Withheld.Hide(strings.Join(pieces, "`"))
		},
	}
}

// withoutTokens hides the tokens in the path of a request, in a line such as "passed: GET /reset/TOKEN answered 200".
func withoutTokens(text string) string {
	fields := strings.Fields(text)
	for i := 1; i < len(fields); i++ {
		if strings.HasPrefix(fields[i], "/") && slices.Contains(strings.Fields(endpoint.Methods), fields[i-1]) {
			text = redact.InPath(fields[i]).Hide(text)
		}
	}
	return text
}
