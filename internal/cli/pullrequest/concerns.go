// Package pullrequest turns a verified branch into what a CI job needs: a choice of what fails it, and GitHub's reports.
package pullrequest

import (
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/spelling"
	"chainguard/internal/check/weaken"
	"chainguard/internal/task/verification"
	"chainguard/internal/tools/verified"
)

// The kinds of concern that can fail a job.
const (
	Failed   = "failed"
	Unproven = "unproven"
	Findings = "findings"
	Weakened = "weakened"
	Unrun    = "unrun"

	// nothing lets a job report without ever failing.
	nothing = "nothing"
)

// A Concern is one thing that a reviewer should look at. Path is empty if it has no place, and Kind if it cannot fail a job.
type Concern struct {
	Kind, Title, Message string
	Path                 string
	Line, EndLine        int
}

// ParseKinds reads a list such as "failed, findings".
func ParseKinds(list string) ([]string, error) {
	known := []string{Failed, Unproven, Findings, Weakened, Unrun, nothing}
	kinds := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(kinds) == 0 {
		return nil, fmt.Errorf("--fail-on is empty; choose from %s", strings.Join(known, ", "))
	}
	for _, kind := range kinds {
		if !slices.Contains(known, kind) {
			return nil, fmt.Errorf("--fail-on does not know %q; %s", kind, spelling.OneOf(kind, known))
		}
	}
	return kinds, nil
}

// Concerns lists what is wrong or doubtful in a change, the gravest first, because GitHub shows only the first few.
func Concerns(change verified.Change) (concerns []Concern) {
	addTests := func(kind, title string, tests []verification.Test) {
		for _, test := range tests {
			concerns = append(concerns, Concern{Kind: kind, Title: title, Path: test.Path, Message: strings.TrimSpace(test.Name + "\n" + test.Message)})
		}
	}
	addTests(Failed, "New failure", change.NewFailures)
	addTests(Failed, "Failure", change.OtherFailures)
	if change.Outcome == verification.Unproven || (change.Outcome == verification.Failed && len(concerns) == 0) {
		concerns = append(concerns, Concern{Kind: string(change.Outcome), Title: "Tests " + string(change.Outcome), Message: reasons(change.Result)})
	}
	for _, finding := range change.Receipt.Findings {
		concern := Concern{Title: "Hint (" + finding.Check + ")", Path: finding.Path, Line: finding.Line, Message: finding.Message}
		if finding.Check == weaken.Check.Name {
			concern.Kind = Weakened
			concern.Title = "Proof weakened"
		} else if finding.Certain {
			concern.Kind = Findings
			concern.Title = "Finding (" + finding.Check + ")"
		}
		concerns = append(concerns, concern)
	}
	for _, problem := range change.Receipt.CheckErrors {
		concerns = append(concerns, Concern{Kind: Unproven, Title: "Not checked", Message: problem})
	}
	for _, gap := range change.Receipt.CheckerGaps() {
		concerns = append(concerns, Concern{Title: "Not checked", Message: gap})
	}
	addTests(Weakened, "Test lost", change.LostTests)
	addTests("", "Expectation changed", change.ChangedExpectations)
	addTests("", "No assertion that can fail", change.WithoutAssertions)
	for _, stub := range change.Stubs {
		concerns = append(concerns, Concern{Title: "Possible stub", Path: stub.Path, Line: stub.Line, Message: stub.Text})
	}
	for _, span := range change.Unrun {
		concerns = append(concerns, Concern{
			Kind: Unrun, Title: "Not run", Path: span.Path, Line: span.StartLine, EndLine: span.EndLine, Message: "No test ran this changed code.",
		})
	}
	return concerns
}

func reasons(result *verification.Result) string {
	var lines []string
	for _, suite := range result.Suites {
		if suite.Outcome != verification.Passed {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", suite.Command, suite.Outcome, suite.Reason), ": "))
		}
	}
	return strings.Join(append(lines, "The job's summary has the details."), "\n")
}

// Failing returns those of the chosen kinds that the concerns have.
func Failing(concerns []Concern, chosen []string) []string {
	return slices.DeleteFunc(slices.Clone(chosen), func(kind string) bool {
		return !slices.ContainsFunc(concerns, func(c Concern) bool { return c.Kind == kind })
	})
}
