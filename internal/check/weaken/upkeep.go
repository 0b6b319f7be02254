package weaken

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
)

// minReworkedLines is how many lines a change must take out of the code before it may have ended a behaviour.
const minReworkedLines = 4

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

// rewrittenFiles returns the files whose lost tests may have successors, because tests were written or extended there or in a new file.
// One test for another, with no change to the code, is not a rewrite.
func (l *pairing) rewrittenFiles() map[string]bool {
	existed, lost, written := map[string]bool{}, bag{}, bag{}
	for _, old := range l.before {
		existed[old.path] = true
		if old.isTest && l.newVersion[old] == nil {
			lost[old.path]++
		}
	}
	inNewFiles := 0
	for _, now := range l.after {
		if old := l.oldVersion[now]; !now.isTest || now.skips > 0 || (old != nil && !checksMore(old, now)) {
			continue
		} else if existed[now.path] {
			written[now.path]++
		} else {
			inNewFiles++
		}
	}
	rewritten := map[string]bool{}
	for file := range existed {
		successors := written[file] + inNewFiles
		rewritten[file] = successors > 0 && (lost[file]+successors > 2 || len(l.gone.sources) > 0)
	}
	return rewritten
}

// checksMore reports whether a test has grown, or has taken another name and new assertions.
func checksMore(old, now *unit) bool {
	return (len(now.body) > len(old.body) && len(effective(now)) >= len(effective(old))) || now.loops > old.loops ||
		(old.name != now.name && len(without(effective(now), effective(old), textOf)) > 0)
}

// defeats matches a command that runs no test, leaves some out or cannot fail.
var defeats = pattern{source: `(^|&& )(true|:|exit|echo)\b|\|\||; *(true|exit 0)| (-k|-t|-g|-run|-skip|--grep|--filter|--testNamePattern)[ =]`}

func (s setting) isDependency() bool {
	return s.role == manifest && words.ContainsAny(strings.ToLower(s.place), "depend", "require")
}

// mayBeNewTool reports whether a setting of how checks run may only follow a change of tools.
func (s setting) mayBeNewTool(removed []setting) bool {
	gainsPath := slices.ContainsFunc(removed, func(old setting) bool {
		rest, extends := strings.CutPrefix(s.value, old.value+" ")
		return s.isBeside(old) && extends && !strings.HasPrefix(rest, "-")
	})
	return !gainsPath && !defeats.matches(s.value) && !narrows.matches(s.value) && !ignoresFailure.matches(s.value)
}

// silencesAll matches a linter's setting that names no rule, or that leaves files out.
var silencesAll = pattern{source: `(?i)ignore_?errors (= )?true|ignore_missing|ignorepatterns|\bignores\b|exclu(de|sions)|\bALL\b|` +
	`\bwarnings\b|false|<Nullable>`}

// namesRule reports whether a linter's setting silences only what it names.
func (s setting) namesRule() bool {
	text := strings.NewReplacer("per-file-ignores", "", "exclusions rules", "").Replace(s.String())
	return !silencesAll.matches(text) && !strings.HasSuffix(s.path, "ignore")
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
