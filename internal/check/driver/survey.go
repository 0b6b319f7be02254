package driver

import (
	"context"
	"errors"
	"os"
	"slices"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check/checkers"
	"chainguard/internal/check/syntax"
	"chainguard/internal/project/branch"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/mode"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// A Result is what a survey found.
type Result struct {
	Findings []diagnostic.Finding `json:"findings"`
	Checked  int                  `json:"checked"`

	// Unchecked names the source files and the named files that no check has read in full.
	Unchecked []string `json:"unchecked"`

	// Gaps say what the checks leave out in the languages of the other files.
	Gaps []string `json:"gaps,omitempty"`

	// Checkers has the project's own checkers that concern the files.
	Checkers []task.CheckerResult `json:"checkers,omitempty"`

	// Suppressions are the silenced warnings that a change adds with a rule or a reason. They are not findings.
	Suppressions []string `json:"suppressions,omitempty"`

	// TestChanges are the tests that went or changed in what may be ordinary upkeep. They are not findings either.
	TestChanges []string `json:"test_changes,omitempty"`

	// Skipped names those of them that are binary or too large, and Errors checks that broke.
	Skipped []string `json:"skipped,omitempty"`
	Errors  []string `json:"errors,omitempty"`

	// StaleSchema names the unchecked files whose queries wait for the schema snapshot to be read again.
	StaleSchema []string `json:"stale_schema,omitempty"`

	// UncheckedRules says which rules about the change could not be judged, and why.
	UncheckedRules []string `json:"unchecked_rules,omitempty"`

	wanted targets
}

// Add adds those of the findings that are in the surveyed files.
func (r *Result) Add(findings ...diagnostic.Finding) {
	for _, finding := range findings {
		if r.wanted.has(finding.Path) {
			r.Findings = append(r.Findings, finding)
		}
	}
}

// Survey checks files and folders, by default the whole worktree. With a change, which may be nil, it reports
// only the problems that the change introduced, and also runs the checks of a whole change.
func Survey(ctx context.Context, s *session.Session, targets []string, change *branch.Change, consent checkers.Consent) (Result, error) {
	result := Result{Findings: []diagnostic.Finding{}, Unchecked: []string{}}
	wanted, err := resolveTargets(s.Project, targets)
	if err != nil {
		return result, err
	}
	result.wanted = wanted
	paths, err := wanted.list(ctx, s.Project.Tree, change)
	if err != nil {
		return result, err
	}
	current, _ := task.Current(s) // without it the default mode applies
	// An explicit request checks code in every mode.
	d := New(ctx, s, s.Project.Tree, nil).In(mode.Mode{Code: true, Configuration: task.ModeOf(s, current).Configuration})
	defer d.Close()
	for _, path := range paths {
		if ctx.Err() != nil {
			return result, ctx.Err()
		}
		var before []byte
		if change != nil {
			before, _ = change.Earlier(path)
		}
		result.add(d, s.Project.Tree, path, before, filekind.IsProgram(path) || slices.Contains(wanted.files, path))
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return Ignores(s, path) })
	result.Gaps = Gaps(paths)
	result.Unchecked = append(result.Unchecked, result.Skipped...)
	result.Unchecked = append(result.Unchecked, result.StaleSchema...)
	slices.Sort(result.Unchecked)
	result.addCheckers(checkers.Survey(ctx, s, paths, change, consent), wanted)
	if change != nil {
		result.addBranch(ctx, s, change)
	}
	return result, nil
}

func (r *Result) addCheckers(outcomes []checkers.Outcome, wanted targets) {
	for _, outcome := range outcomes {
		r.Checkers = append(r.Checkers, outcome.CheckerResult)
	}
	theirs := slices.DeleteFunc(checkers.Findings(outcomes), func(f diagnostic.Finding) bool { return !wanted.has(f.Path) })
	r.Findings = slices.DeleteFunc(r.Findings, func(f diagnostic.Finding) bool { return checkers.Confirmed(f, theirs) })
	r.Findings = append(r.Findings, checkers.Unsaid(theirs, r.Findings)...)
}

// add checks one file. If no check reads it, it is only searched for conflicts, and is listed if it matters.
func (r *Result) add(d *Driver, tree worktree.Tree, path string, before []byte, matters bool) {
	step := Step{Path: path, BeforeKnown: true}
	if worktree.Checkable(before) {
		step.Before = before
	}
	var err error
	switch step.After, err = textfile.ReadRaw(tree.Abs(path), workspace.MaxFileSize); {
	case errors.Is(err, os.ErrNotExist):
		step.Deleted = true
	case errors.Is(err, textfile.ErrNotRegular):
		return
	case !d.reads(path, step.After):
		if matters {
			r.Unchecked = append(r.Unchecked, path)
		}
		if !worktree.Checkable(step.After) {
			return
		}
	case errors.Is(err, textfile.ErrTooLarge) || (err == nil && textfile.IsBinary(step.After)):
		r.Skipped = append(r.Skipped, path)
		return
	case err != nil:
		r.Errors = append(r.Errors, err.Error())
		return
	case syntax.PastLimits(path, step.After):
		r.Skipped = append(r.Skipped, path) // though the other checks may still find something
	default:
		r.Checked++
	}
	findings, err := d.Introduced(step)
	if err != nil {
		r.Errors = append(r.Errors, path+": "+err.Error())
	}
	if d.Depth().StaleSchema {
		r.StaleSchema = append(r.StaleSchema, path)
	}
	for _, finding := range findings {
		// A removed definition is found from both ends.
		if !slices.ContainsFunc(r.Findings, func(f diagnostic.Finding) bool { return f.Key() == finding.Key() && f.Line == finding.Line }) {
			r.Findings = append(r.Findings, finding)
		}
	}
}
