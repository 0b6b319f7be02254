package changerules

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/words"
	"chainguard/internal/check/driver"
	"chainguard/internal/check/weaken"
	"chainguard/internal/project/branch"
	"chainguard/internal/project/worktree"
	"chainguard/internal/rules"
	"chainguard/internal/rules/breach"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/task/session"
)

// A branchRule is a rule that a branch is held to.
type branchRule struct {
	rules.InForce
	fromBase bool
}

// binds is false for a rule that only the branch itself has, and that nobody has approved.
func (r branchRule) binds() bool { return r.fromBase || r.Approved }

func localRules(s *session.Session) (held []branchRule) {
	for _, rule := range rules.AboutChanges(s) {
		held = append(held, branchRule{InForce: rule})
	}
	return held
}

// branchRules returns the rules on the base, so that a change cannot choose how it is judged, and then the user's own.
func branchRules(ctx context.Context, s *session.Session, change *branch.Change) (held []branchRule, problems []string, err error) {
	onBase, problems, err := rules.InCommit(ctx, s, change.Tip)
	for _, rule := range onBase {
		if rule.JudgesChanges() {
			held = append(held, branchRule{rule, true})
		}
	}
	for _, rule := range localRules(s) {
		if rule.Approved || !slices.ContainsFunc(onBase, func(other rules.InForce) bool { return other.ID == rule.ID }) {
			held = append(held, rule)
		}
	}
	return held, problems, err
}

func branchFiles(tree worktree.Tree, change *branch.Change) (files []breach.File) {
	for _, path := range change.Paths {
		files = append(files, breach.File{Path: path, Judged: true, Read: sync.OnceValue(func() breach.Content {
			now, after := tree.Read(path)
			before, existed := change.Before[path]
			return breach.Content{Before: before, After: after, Created: !existed, Deleted: now == worktree.Absent}
		})})
	}
	return files
}

// AddToSurvey adds what the rules say about a branch. results is nil if no command may be run at all.
func AddToSurvey(ctx context.Context, s *session.Session, change *branch.Change, results Results, survey *driver.Result) error {
	held, problems, err := branchRules(ctx, s, change)
	if err != nil {
		return err
	}
	for _, problem := range problems {
		// A branch that changes the file may be the one that repairs it.
		if !slices.ContainsFunc(change.Paths, func(path string) bool { return strings.HasPrefix(problem, path) }) {
			survey.Errors = append(survey.Errors, "the rules of "+change.Ref+" are not all checked: "+problem)
		}
	}
	var shared []rules.Rule
	for _, rule := range held {
		if rule.SharedIn != "" && forReader(s, rule).Approved {
			shared = append(shared, rule.Rule)
		}
	}
	judgeBranch(ctx, s, held, branchFiles(s.Project.Tree, change), results, survey)
	for _, warning := range rules.StrayPaths(ctx, s.Project.Tree.Root, shared...) {
		s.Warn(warning)
	}
	loosened, err := loosenedRules(ctx, s, change)
	survey.Add(loosened...)
	return err
}

func judgeBranch(ctx context.Context, s *session.Session, held []branchRule, files []breach.File, results Results, survey *driver.Result) {
	var breaches, notRun []Breach
	for _, rule := range held {
		shown := forReader(s, rule)
		lines, err := forbiddenLines(ctx, s, []rules.InForce{shown}, files)
		if breaches = append(breaches, lines...); err != nil && !slices.Contains(survey.Errors, err.Error()) {
			survey.Errors = append(survey.Errors, err.Error())
		}
		if b, missing := missingChange(shown, files); missing {
			breaches = append(breaches, b)
		}
		paths := commandPaths(shown, files)
		if failure, ran := results[rule.MustPass]; len(paths) > 0 && failure != "" {
			breaches = append(breaches, commandBreach(s, shown, paths, failure))
		} else if len(paths) > 0 && !ran && rule.binds() {
			notRun = append(notRun, Breach{Rule: shown})
		}
	}
	for _, b := range onceEach(breaches) {
		survey.Add(b.Finding())
	}
	for _, b := range onceEach(notRun) {
		survey.UncheckedRules = append(survey.UncheckedRules, whyNotRun(s, b.Rule, results != nil))
	}
}

// forReader returns a rule as it is reported. A person or a CI job may read any rule, and an agent only an approved one.
func forReader(s *session.Session, rule branchRule) rules.InForce {
	shown := rule.InForce
	if !rule.binds() {
		advice := *rule.Instinct
		advice.Action = instinct.Advise
		shown.Instinct = &advice
	}
	shown.Approved = shown.Approved || (s.ID == "" && !s.InAgentsShell && !s.Hookless)
	return shown
}

func whyNotRun(s *session.Session, rule rules.InForce, wouldRun bool) string {
	name := "a rule of the repository needs a command to pass"
	if rule.Approved {
		name = fmt.Sprintf("rule %s needs `%s` to pass", rule.ID, words.Line(rule.MustPass, 200))
	}
	if wouldRun {
		return name + ", which runs only once the user has approved it with: " + s.Project.Command() + " trust"
	}
	return name + ", which only `chainguard verify` runs"
}

// loosenedRules reports the ask and deny rules that the change removes or alters. That can be right, so none is certain.
func loosenedRules(ctx context.Context, s *session.Session, change *branch.Change) (findings []diagnostic.Finding, err error) {
	if !slices.ContainsFunc(change.Paths, func(path string) bool { return strings.HasPrefix(path, ".chainguard/") }) {
		return nil, nil
	}
	before, _, err := rules.InCommit(ctx, s, change.Base)
	now := rules.SharedNow(s)
	for _, old := range before {
		kept := slices.ContainsFunc(now, func(rule rules.Rule) bool {
			return rule.Conditions() == old.Conditions() && (rule.Action == old.Action || rule.Action == instinct.Deny)
		})
		if old.Enforces() && !kept {
			findings = append(findings, diagnostic.Finding{Check: weaken.Check.Name, Kind: CheckName, Path: old.SharedIn, Name: old.ID,
				Message: "the rule " + old.ID + " is removed, switched off or changed"})
		}
	}
	return findings, err
}
