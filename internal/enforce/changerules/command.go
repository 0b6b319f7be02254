package changerules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/process"
	"chainguard/internal/base/words"
	"chainguard/internal/evidence"
	"chainguard/internal/project/branch"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/worktree"
	"chainguard/internal/rules"
	"chainguard/internal/rules/breach"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// commandPaths returns the changed files that call for a rule's command.
func commandPaths(rule rules.InForce, files []breach.File) (paths []string) {
	if rule.MustPass == "" {
		return nil
	}
	for _, file := range rule.Spec().Concerned(files) {
		paths = append(paths, file.Path)
	}
	return paths
}

// unprovenCommand returns a breach unless the rule's command was seen to pass on the present code.
func unprovenCommand(s *session.Session, rule rules.InForce, paths []string, runs *evidence.Assessor) (Breach, bool) {
	status := runs.StatusFor(rule.MustPass, rule.Spec().Covers)
	b := commandBreach(s, rule, paths, map[task.CriterionStatus]string{task.Disproven: "failed on this code",
		task.Outdated: "has not run since the code last changed", task.Unmet: "has not been seen to pass"}[status])
	if status == task.Disproven {
		b.Remedy = "Fix what it reports, and run it again."
	}
	return b, status != task.Proven
}

func commandBreach(s *session.Session, rule rules.InForce, paths []string, fact string) Breach {
	b := Breach{Rule: rule, Path: paths[0], Fact: "`" + words.Line(rule.MustPass, 200) + "` " + fact,
		Remedy: "Run `" + rule.MustPass + "` from the project's root, with no pipe that hides its exit status."}
	if s.Hookless {
		b.Remedy = "chainguard_run_checklist runs it."
	}
	return b
}

// Results maps each command that was run to what went wrong, or to "" if it passed.
type Results map[string]string

// Passed says of each command whether it passed.
func (r Results) Passed() map[string]bool {
	passed := map[string]bool{}
	for command, failure := range r {
		passed[command] = failure == ""
	}
	return passed
}

// A Prover runs the commands that the rules demand of a change.
type Prover struct {
	Spec process.Spec

	// MayRun decides on a rule whose command is due. fromBase is set for a rule of the base branch.
	MayRun func(rule rules.InForce, fromBase bool) bool

	// Starting is called before each command.
	Starting func(command string)
}

// Run proves a branch or, if change is nil, a loaded task.
func (p Prover) Run(ctx context.Context, s *session.Session, change *branch.Change, t *task.Task) (Results, error) {
	var held []branchRule
	var files []breach.File
	if change != nil {
		var err error
		if held, _, err = branchRules(ctx, s, change); err != nil {
			return nil, err
		}
		files = branchFiles(s.Project.Tree, change)
	} else {
		held = localRules(s)
		files = taskChange{ctx, s, t, s.Project.Tree}.files(sinceStart, notMerged)
	}
	results := Results{}
	for _, rule := range held {
		if _, done := results[rule.MustPass]; done || len(commandPaths(rule.InForce, files)) == 0 || !p.MayRun(rule.InForce, rule.fromBase) {
			continue
		}
		failure, err := p.run(ctx, s, rule.MustPass)
		if err != nil {
			return nil, err
		}
		results[rule.MustPass] = failure
	}
	return results, nil
}

func (p Prover) run(ctx context.Context, s *session.Session, command string) (failure string, err error) {
	tree := s.Project.Tree
	tree.ReadOnly = true
	before, err := tree.Scan(ctx)
	if err != nil {
		return "", err
	}
	p.Starting(command)
	spec := p.Spec
	spec.Command, spec.Dir, spec.Env = command, tree.Root, []string{"NO_COLOR=1"}
	result, err := process.Run(ctx, spec)
	switch {
	case err != nil:
		return "", err
	case result.TimedOut:
		return fmt.Sprintf("was stopped after %s", spec.Timeout), nil
	case result.Exit != 0:
		const linesShown = 3
		lines := strings.Split(strings.TrimSpace(s.Project.Redact(evidence.HideSecrets(s, command, result.Output))), "\n")
		end := words.Line(strings.Join(lines[max(0, len(lines)-linesShown):], "\n"), 250)
		return strings.TrimSuffix(fmt.Sprintf("failed with exit status %d: %s", result.Exit, end), ": "), nil
	}
	after, err := tree.Rescan(ctx, before)
	if err != nil {
		return "", err
	}
	// A formatter that rewrites a file exits 0, though the code was not as it should be.
	differences, err := tree.Compare(ctx, before, after)
	if n := slices.IndexFunc(differences, func(d worktree.Difference) bool { return filekind.IsSource(d.Path) }); n >= 0 {
		return "passed, but " + differences[n].Path + " changed while it ran", err
	}
	return "", err
}
