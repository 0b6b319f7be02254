// Package symbol finds uses of functions, methods and classes that do not exist.
// It is the same for every language; see lang/parsers for adding one.
package symbol

import (
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/words"
	"chainguard/internal/check"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/workspace"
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

func applies(path string) bool { return parsers.For(path) != nil }

func run(pass *check.Pass) ([]diagnostic.Finding, error) {
	language := parsers.For(pass.Path)
	if language == nil {
		return nil, nil
	}
	project := index.For(pass.Workspace, &language.Extractor)
	path := project.Abs(pass.Path)
	file, err := parsers.Parse(pass.Workspace, pass.Path, pass.Content)
	if err != nil {
		return nil, err
	}
	project.StandIn(path, file)
	refs := wanted(pass, file.Refs)
	answers := resolveAll(project, language, refs, pass.Names == nil)
	if err := project.Err(); err != nil {
		return nil, err
	}
	if file.Broken {
		return nil, check.ErrCannotTell
	}
	var findings []diagnostic.Finding
	for i, ref := range refs {
		if isMissing(answers[i]) {
			findings = append(findings, describe(project, ref, answers[i]))
		}
	}
	slices.SortStableFunc(findings, func(a, b diagnostic.Finding) int { return a.Line - b.Line })
	return findings, nil
}

// wanted returns the references that the pass asks about, the most urgent first.
func wanted(pass *check.Pass, refs []code.Ref) []code.Ref {
	if pass.Names != nil {
		return mentioning(refs, pass.Names)
	}
	if pass.Allowance == nil || pass.Earlier == nil {
		return refs
	}
	old := map[string]bool{}
	for line := range strings.Lines(string(pass.Earlier)) {
		old[line] = true
	}
	lines := slices.Collect(strings.Lines(string(pass.Content)))
	isOld := func(ref code.Ref) bool { return ref.Node.Line() <= len(lines) && old[lines[ref.Node.Line()-1]] }
	return append(slices.DeleteFunc(slices.Clone(refs), isOld),
		slices.DeleteFunc(slices.Clone(refs), func(ref code.Ref) bool { return !isOld(ref) })...)
}

// mentioning returns the references in which some step shares a word with one of the names.
func mentioning(refs []code.Ref, names []string) []code.Ref {
	sought := map[string]bool{}
	for _, name := range names {
		sought[strings.ToLower(name)] = true
		for word := range strings.FieldsFuncSeq(name, words.Separates) {
			sought[strings.ToLower(word)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(refs), func(ref code.Ref) bool {
		for step := ref.Expr; step != nil; step = step.X {
			name := strings.ToLower(step.Name)
			if sought[name] || slices.ContainsFunc(strings.FieldsFunc(name, words.Separates), func(word string) bool { return sought[word] }) {
				return false
			}
		}
		return true
	})
}

// confirmAllowance is granted to confirm that names are missing. That is rare, and worth a longer wait.
const confirmAllowance = 64 << 10

// resolveAll resolves the references, if quick is set with what is quick to get. Names that
// then seem missing are looked up again, with a fresh index and the real toolchain.
func resolveAll(project *index.Project, language *resolve.Language, refs []code.Ref, quick bool) []resolve.Answer {
	allowance := project.Workspace.Allowance
	refusals := allowance.Refusals()
	project.Guessing(quick)
	defer project.Guessing(false)
	answers := make([]resolve.Answer, len(refs))
	resolver := resolve.New(project, language)
	for i, ref := range refs {
		answers[i] = resolver.Judge(ref)
	}
	if project.Err() != nil || (!project.Doubtful() && allowance.Refusals() == refusals) || !slices.ContainsFunc(answers, isMissing) {
		return answers
	}
	project.Guessing(false)
	wasFresh := project.Fresh()
	workspace.Shared(project.Workspace, grantKey{}, func() bool {
		project.Grant(confirmAllowance)
		return true
	})
	resolver = resolve.New(project, language)
	for i, ref := range refs {
		if !isMissing(answers[i]) {
			continue
		}
		refusals = allowance.Refusals()
		if answers[i] = resolver.Judge(ref); allowance.Refusals() > refusals {
			answers[i] = resolve.Answer{}
			resolver = resolve.New(project, language) // the old one remembers incomplete answers
		}
	}
	if project.Fresh() != wasFresh {
		return resolveAll(project, language, refs, quick) // a type that is found now may lack a member
	}
	return answers
}

type grantKey struct{}

func isMissing(answer resolve.Answer) bool { return answer.Verdict == resolve.Missing }
