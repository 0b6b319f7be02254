// Package symbol finds uses of functions, methods and classes that do not exist.
// It is the same for every language; see lang/parsers for adding one.
package symbol

import (
	"slices"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/parsers"
)

const checkName = "symbol"

// Check resolves the names in a file. The kinds of its findings are "function",
// "class", "name", "method", "member", "import" and "removed".
var Check = check.Check{
	Name:      checkName,
	Doc:       "Finds calls, constructors and imports of names that do not exist.",
	Applies:   applies,
	Run:       run,
	RunChange: findBrokenUses,
}

// A Report is the findings of one file, and how much of it could be resolved.
type Report struct {
	Findings []diagnostic.Finding
	Calls    int // calls and constructors of something with a name
	Judged   int // those that were found or missing

	// Unreadable says that the file has parse errors, so its lack of findings means nothing.
	Unreadable bool
}

func applies(path string) bool { return parsers.For(path) != nil }

func run(pass *check.Pass) ([]diagnostic.Finding, error) {
	report, err := Inspect(pass)
	if report.Unreadable {
		return nil, check.ErrCannotTell
	}
	return report.Findings, err
}

// Inspect is Check.Run with statistics.
func Inspect(pass *check.Pass) (Report, error) {
	language := parsers.For(pass.Path)
	if language == nil {
		return Report{}, nil
	}
	project := index.For(pass.Workspace, &language.Extractor)
	path := project.Abs(pass.Path)
	file, err := parsers.Parse(pass.Workspace, pass.Path, pass.Content)
	if err != nil {
		return Report{}, err
	}
	project.StandIn(path, file)
	answers := resolveAll(project, language, file.Refs)
	if err := project.Err(); err != nil {
		return Report{}, err
	}
	report := Report{Unreadable: file.Broken}
	for i, ref := range file.Refs {
		if ref.Use == code.Called || ref.Use == code.Constructed {
			report.Calls++
			if answers[i].Verdict != resolve.CannotTell {
				report.Judged++
			}
		}
		if answers[i].Verdict == resolve.Missing {
			report.Findings = append(report.Findings, describe(project, ref, answers[i]))
		}
	}
	return report, nil
}

// resolveAll resolves the references. If a name seems missing, it refreshes the
// index, which is slow, and tries again.
func resolveAll(project *index.Project, language *resolve.Language, refs []code.Ref) []resolve.Answer {
	answers := make([]resolve.Answer, len(refs))
	for {
		resolver := resolve.New(project, language)
		for i, ref := range refs {
			answers[i] = resolver.Judge(ref)
		}
		if project.Err() != nil || !project.Doubtful() || !slices.ContainsFunc(answers, isMissing) {
			return answers
		}
		project.Refresh()
	}
}

func isMissing(answer resolve.Answer) bool { return answer.Verdict == resolve.Missing }
