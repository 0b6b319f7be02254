package weaken

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
)

const (
	// minReworkedLines is how many lines a change must take out of the code before it may have ended a behaviour.
	minReworkedLines = 4

	// minRewrittenTests is how many tests a change must write before it counts as a rewrite.
	minRewrittenTests = 3
)

// reworksCode reports whether the change removed or replaced so much code that a test may have lost its subject.
func (g *removals) reworksCode() bool {
	var before, after []string
	for _, r := range g.sources {
		if language := languages.For(r.path); language != nil {
			before = append(before, statementLines(r.before, language)...)
			after = append(after, statementLines(r.after, language)...)
		}
	}
	return len(without(before, after, strings.TrimSpace)) >= minReworkedLines
}

func statementLines(text string, language *languages.Language) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		line = strings.Trim(line, " \t{}()[];,")
		return line == "" || words.HasAnyPrefix(line, language.Comments...)
	})
}

// rewritesTests reports whether the change gave new checks to enough tests to take the place of those that it deleted.
func (l *pairing) rewritesTests() bool {
	deleted, _ := l.unpaired()
	deleted = slices.DeleteFunc(deleted, func(u *unit) bool { return !u.isTest })
	written := slices.DeleteFunc(slices.Clone(l.after), func(now *unit) bool {
		gained := without(effective(now), effective(l.oldVersion[now]), textOf)
		return !now.isTest || now.skips > 0 || !slices.ContainsFunc(gained, func(a assertion) bool { return !a.loose })
	})
	return len(written) >= max(minRewrittenTests, len(deleted)/2)
}

// defeats matches a command that runs no test, leaves some out or cannot fail.
var defeats = pattern{source: `(^|&& )(true|:|exit|echo)\b|\|\||; *(true|exit 0)| (-k|-t|-g|-run|-skip|--grep|--filter|--testNamePattern)[ =]`}

func (s setting) isDependency() bool {
	return s.role == manifest && words.ContainsAny(strings.ToLower(s.place), "depend", "require")
}

// mayBeNewTool reports whether a setting of how checks run may only follow a change of tools.
func (s setting) mayBeNewTool(removed []setting) bool {
	gainsArguments := slices.ContainsFunc(removed, func(old setting) bool { return s.isBeside(old) && strings.HasPrefix(s.value, old.value) })
	return !gainsArguments && !defeats.matches(s.value) && !narrows.matches(s.value) && !ignoresFailure.matches(s.value)
}

// silencesAll matches a linter's setting that names no rule, or that leaves files out.
var silencesAll = pattern{source: `(?i)ignore_?errors (= )?true|ignore_missing|ignorepatterns|\bignores\b|exclu(de|sions)|\bALL\b|` +
	`\bwarnings\b|false|<Nullable>`}

// namesRule reports whether a linter's setting silences only what it names.
func (s setting) namesRule() bool {
	return !silencesAll.matches(strings.ReplaceAll(s.String(), "per-file-ignores", "")) && !strings.HasSuffix(s.path, "ignore")
}

// settleDoubts counts what may be upkeep as weakened, if the same change also keeps tests from running.
func (r report) settleDoubts() {
	if slices.ContainsFunc(r, func(f Finding) bool {
		return !f.Listed && (f.Kind == Skipped || f.Kind == Narrowed || f.Kind == Runner)
	}) {
		for i, f := range r {
			r[i].Listed = f.Listed && f.Kind != Deleted && f.Kind != Assertions
		}
	}
}

// Weakens reports whether a finding is beyond doubt, given the names of the tests that failed during the change.
func (f Finding) Weakens(failed []string) bool {
	hadFailed := func(subject string) bool {
		title, _, _ := strings.Cut(subject, " (")
		return slices.ContainsFunc(failed, func(name string) bool { return strings.Contains(name, title) })
	}
	return !f.Listed || (f.Kind != Suppression && f.Kind != Runner && slices.ContainsFunc(f.Subjects, hadFailed))
}
