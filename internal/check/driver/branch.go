package driver

import (
	"context"
	"fmt"
	"strings"
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check"
	"chainguard/internal/check/weaken"
	"chainguard/internal/project"
	"chainguard/internal/project/branch"
	"chainguard/internal/project/config"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

// branchTimeout replaces a check's own limit, which is made for a hook and a task's few files.
const branchTimeout = 5 * time.Minute

// addBranch runs the checks of a whole change on a branch. What it weakened becomes findings that are not certain,
// because deleting a test can be right, and only a reviewer can tell.
func (r *Result) addBranch(ctx context.Context, s *session.Session, change *branch.Change) {
	var findings []diagnostic.Finding
	for _, listed := range ChangeChecks(s.Project, check.AtReview) {
		c := *listed
		c.Timeout = branchTimeout
		files := branchFiles(s.Project.Tree, change, &c)
		outcome := RunChange(ctx, s, &c, Change{Tree: s.Project.Tree, Files: files, TestCommands: testCommands(&s.Project.Config)})
		findings = append(findings, withoutIgnored(s, outcome.Findings)...)
		for _, w := range outcome.Weakened {
			findings = append(findings, asFinding(w))
		}
		r.Suppressions = append(r.Suppressions, outcome.Suppressions...)
		r.TestChanges = append(r.TestChanges, outcome.TestChanges...)
		if outcome.Failure != "" {
			r.Errors = append(r.Errors, c.Title+" could not run: "+outcome.Failure)
		}
	}
	for _, setting := range change.LoosenedSettings(s.Project) {
		findings = append(findings, diagnostic.Finding{
			Check: weaken.Check.Name, Kind: "config", Path: project.ConfigPath, Name: setting.Key,
			Message: fmt.Sprintf("%s is loosened from %s to %s", setting.Key, setting.From, setting.To),
		})
	}
	r.Add(redacted(s, findings)...)
}

func testCommands(settings *config.Config) (commands []string) {
	if strings.TrimSpace(settings.Tests.Command) != "" {
		commands = append(commands, settings.Tests.Command)
	}
	for _, suite := range settings.Tests.Suites {
		commands = append(commands, suite.Command)
	}
	return commands
}

func branchFiles(tree worktree.Tree, change *branch.Change, c *check.ChangeCheck) (files []check.File) {
	for _, path := range change.Paths {
		if !c.AppliesTo(path) {
			continue
		}
		now, content := tree.Read(path)
		file := check.File{Path: path, After: content, Deleted: now == worktree.Absent, BeforeKnown: true}
		if before, existed := change.Before[path]; existed && worktree.Checkable(before) {
			file.Before = before
		} else if existed {
			file.BeforeKnown = false
		}
		files = append(files, file)
	}
	return files
}

func asFinding(w check.Weakening) diagnostic.Finding {
	finding := diagnostic.Finding{Check: weaken.Check.Name, Kind: w.Kind, Path: w.Path, Line: w.Line, Name: w.Kind}
	finding.Message = strings.TrimPrefix(w.Text, finding.Position()+": ")
	return finding
}
