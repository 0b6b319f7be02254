// Package checkers runs a project's own linters and type checkers, and keeps the problems that a change introduced.
//
// The present code is checked in the user's tree, unless the checker may write there. Only if it has problems is the code
// before the change checked too, in a copy. For a task the server does this between tool calls, and hooks read what it stored.
package checkers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/linters"
	"chainguard/internal/project/branch"
	"chainguard/internal/project/scope"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// Consent says which checkers may run the project's code.
type Consent bool

// Granted is for `chainguard verify`, whose whole purpose is to run that code.
const (
	IfApproved Consent = false
	Granted    Consent = true
)

// An Outcome is what one checker says.
type Outcome struct {
	task.CheckerResult
	Findings []diagnostic.Finding `json:"findings,omitempty"`
}

func outcomeOf(c *linters.Checker, result, note string) Outcome {
	return Outcome{CheckerResult: task.CheckerResult{Name: c.Title(), Result: result, Note: note}}
}

// Request returns the approval that a checker needs if it runs the project's code.
func Request(c *linters.Checker) approval.Request {
	question := fmt.Sprintf("Let Chainguard run %s on changed files? It runs code from this project.\n  %s", c.Title(), c.Command())
	if meaning := strings.TrimSpace(strings.TrimPrefix(c.Script(), c.Command())); meaning != "" {
		question += "\nIt stands for:\n" + words.Block(meaning, 1200)
	}
	return approval.Request{Kind: approval.KindCommand, Subject: c.Command(), Content: c.Script(), Lasting: true, Question: question}
}

// All returns the checkers that the project has configured for any of its files.
func All(ctx context.Context, s *session.Session) []*linters.Checker {
	files, _ := worktree.Files(ctx, s.Project.Tree.Root) // a folder that cannot be listed has none to offer
	return forFiles(s, s.Project.Tree, files)
}

// Requests returns the approvals that the project's installed checkers need.
func Requests(ctx context.Context, s *session.Session) (requests []approval.Request) {
	for _, c := range All(ctx, s) {
		if c.Installed() && c.RunsProjectCode() {
			requests = append(requests, Request(c))
		}
	}
	return requests
}

// Obstacle returns why a checker may not run, or false if it may.
func Obstacle(s *session.Session, c *linters.Checker, consent Consent) (Outcome, bool) {
	switch {
	case !c.Installed():
		return outcomeOf(c, task.CheckerMissing, "configured, but not installed"), true
	case consent == IfApproved && c.RunsProjectCode() && !approval.Remembered(s, Request(c)):
		return outcomeOf(c, task.CheckerUnapproved, "not run until you approve it with `chainguard trust`"), true
	}
	return Outcome{}, false
}

func forFiles(s *session.Session, tree worktree.Tree, files []string) []*linters.Checker {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return isIgnored(s, file) })
	return linters.For(tree.Root, &s.Project.Config.Checks, files)
}

func isIgnored(s *session.Session, file string) bool {
	return scope.MatchListed(s.Project.Config.Checks.Ignore, file)
}

// Survey runs the checkers for some files and stores nothing. With a change, which may be nil, it keeps only what that introduced.
func Survey(ctx context.Context, s *session.Session, files []string, change *branch.Change, consent Consent) (outcomes []Outcome) {
	r := newRunner(s, s.Project.Tree)
	defer r.close()
	var before baseline
	if change != nil {
		files, before = change.Paths, baseline{}
		for _, file := range files {
			if content, existed := change.Before[file]; content != nil || !existed {
				before[file] = content
			}
		}
	}
	for _, c := range forFiles(s, r.tree, files) {
		outcome, blocked := Obstacle(s, c, consent)
		if !blocked {
			outcome = r.judge(ctx, c, before, record{}).Outcome
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

// Findings returns the findings of all outcomes, errors first. Of several checkers that object to one line, only one is heard.
func Findings(outcomes []Outcome) (findings []diagnostic.Finding) {
	for _, outcome := range outcomes {
		findings = append(findings, outcome.Findings...)
	}
	slices.SortStableFunc(findings, func(a, b diagnostic.Finding) int { return cmp.Compare(gravity(b), gravity(a)) })
	heard := map[string]string{}
	return slices.DeleteFunc(findings, func(f diagnostic.Finding) bool {
		line := fmt.Sprint(f.Path, ":", f.Line)
		heard[line] = cmp.Or(heard[line], f.Check)
		return heard[line] != f.Check
	})
}

func gravity(f diagnostic.Finding) linters.Level {
	switch {
	case f.Certain:
		return linters.Error
	case f.Style:
		return linters.Style
	}
	return linters.Doubtful
}

// Confirmed reports whether a checker is certain of what one of Chainguard's own checks only suspects.
func Confirmed(own diagnostic.Finding, theirs []diagnostic.Finding) bool {
	return !own.Certain && slices.ContainsFunc(theirs, func(f diagnostic.Finding) bool { return f.Certain && repeats(f, own) })
}

// Unsaid returns the checkers' findings that add to those of Chainguard's own checks of files.
func Unsaid(theirs, own []diagnostic.Finding) []diagnostic.Finding {
	return slices.DeleteFunc(slices.Clone(theirs), func(f diagnostic.Finding) bool {
		return slices.ContainsFunc(own, func(o diagnostic.Finding) bool { return (o.Certain || !f.Certain) && repeats(f, o) })
	})
}

// repeats reports whether a checker's finding is about the same problem as one of our own, which names only its first use in a function.
func repeats(theirs, own diagnostic.Finding) bool {
	if theirs.Path != own.Path {
		return false
	}
	name := strings.FieldsFunc(own.Name, words.Separates)
	if len(name) == 0 {
		return own.Certain || theirs.Line == own.Line // a syntax error, after which a checker can only guess
	}
	isNamed := slices.Contains(strings.FieldsFunc(theirs.Name, words.Separates), name[len(name)-1])
	return isNamed && (theirs.Line == own.Line || own.Certain && !theirs.Style)
}
