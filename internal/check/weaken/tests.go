package weaken

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
)

const (
	// minSimilarity is the score from which two tests or assertions count as versions of each other.
	minSimilarity = 0.5

	// maxComparisons bounds the search for tests that were both renamed and edited.
	maxComparisons = 250_000
)

// A pairing pairs each unit before the change with the same unit after it.
type pairing struct {
	before, after []*unit
	newVersion    map[*unit]*unit
	oldVersion    map[*unit]*unit
	gone          *removals
}

func compareTests(ctx context.Context, revisions []revision, gone *removals, found *report) error {
	l := &pairing{newVersion: map[*unit]*unit{}, oldVersion: map[*unit]*unit{}, gone: gone}
	unreadable, err := l.read(ctx, revisions)
	if err != nil {
		return err
	}
	l.pairAll()
	gained := l.gainedAssertions()
	asserting := l.assertingHelpers()
	rewritten, reworked := l.rewrittenFiles(), sync.OnceValue(gone.reworksCode)
	mayBeUpkeep := func(old *unit) bool { return rewritten[old.path] || reworked() }
	for _, old := range l.before {
		switch now := l.newVersion[old]; {
		case unreadable[old.path]:
		case now == nil:
			if old.isTest && old.skips == 0 && !l.isCovered(old) && !l.wentWithItsCode(old) {
				found.add(Deleted, old.path, 0, old.name, mayBeUpkeep(old))
			}
		case old.isTest && (leftPytest(old, now, revisions) || leftJUnit(old, now, revisions)):
			found.add(Deleted, old.path, 0, old.name, false)
		case old.isTest && now.skips > old.skips:
			mayBeNew := (old.name != now.name || old.path != now.path) && !slices.Equal(old.body, now.body)
			found.add(Skipped, now.path, now.line, now.name, mayBeNew && mayBeUpkeep(old))
		default:
			if loss := l.lossOf(old, now, gained, asserting); loss != "" {
				listed := (strings.HasPrefix(loss, "removed") && mayBeUpkeep(old)) || (strings.HasPrefix(loss, "loosened") && reworked())
				found.add(Assertions, now.path, now.line, now.name+" ("+loss+")", listed)
			}
		}
	}
	for _, now := range l.after {
		if old := l.oldVersion[now]; now.isTest && now.only && (old == nil || !old.only) {
			found.add(Narrowed, now.path, now.line, now.name, false)
		}
	}
	return ctx.Err()
}

// read collects the units of both versions, and returns the files that the change broke.
func (l *pairing) read(ctx context.Context, revisions []revision) (unreadable map[string]bool, err error) {
	unreadable = map[string]bool{}
	for _, r := range revisions {
		if !mayContainTests(r) {
			continue
		}
		go func() { _, _ = parse(ctx, r.path, r.after) }() // readSuite then finds the tree, or meets the same error
		before, wasWhole, err := readSuite(ctx, r.path, r.before)
		if err != nil {
			return nil, err
		}
		after, isWhole, err := readSuite(ctx, r.path, r.after)
		if err != nil {
			return nil, err
		}
		// A file that no longer parses is left to the syntax check.
		unreadable[r.path] = wasWhole && !isWhole
		if !isWhole && !languages.For(r.path).Has(languages.Parser) {
			before = withoutHidden(before, after, r)
		}
		l.before = append(l.before, before...)
		l.after = append(l.after, after...)
	}
	return unreadable, nil
}

// wentWithItsCode reports whether a deleted test, or a helper that was deleted with it, is about code that is gone.
func (l *pairing) wentWithItsCode(old *unit) bool {
	return l.gone.tookSubjectOf(old) || slices.ContainsFunc(l.before, func(helper *unit) bool {
		return !helper.isTest && l.newVersion[helper] == nil && slices.Contains(old.calls, helper.name) && l.gone.tookNameIn(helper.body)
	})
}

// leftPytest reports whether a test moved to a file that neither pytest nor unittest collects.
// A class still runs in a package's own file, or if another file imports it, as to inherit its tests.
func leftPytest(old, now *unit, revisions []revision) bool {
	collected := func(u *unit) bool {
		return strings.HasPrefix(path.Base(u.path), "test") || strings.HasSuffix(u.path, "_test.py")
	}
	if !languages.Python.Owns(now.path) || !collected(old) || collected(now) {
		return false
	}
	module := strings.TrimSuffix(path.Base(now.path), ".py")
	names := append(strings.Fields(now.group), module)
	mayImport := func(r revision) bool { return r.path != now.path && words.ContainsAny(r.after, names...) }
	return now.group == "" || (module != "__init__" && !slices.ContainsFunc(revisions, mayImport))
}

// pairAll pairs units, using the most reliable keys first.
func (l *pairing) pairAll() {
	l.pairBy(func(u *unit) string { return u.path + u.group + "\x00" + u.name + "\x00" + joinTokens(u.body) })
	l.pairBy(func(u *unit) string { return u.path + u.group + "\x00" + u.name })
	l.pairBy(func(u *unit) string { return u.name + "\x00" + joinTokens(u.body) })
	l.pairBy(func(u *unit) string { return joinTokens(u.body) })
	l.pairBy(func(u *unit) string { return u.path + "\x00" + u.name })
	l.pairBy(func(u *unit) string { return u.name })
	l.pairBySimilarity()
}

func (l *pairing) pair(old, now *unit) {
	l.newVersion[old] = now
	l.oldVersion[now] = old
}

func (l *pairing) unpaired() (before, after []*unit) {
	return slices.DeleteFunc(slices.Clone(l.before), func(u *unit) bool { return l.newVersion[u] != nil }),
		slices.DeleteFunc(slices.Clone(l.after), func(u *unit) bool { return l.oldVersion[u] != nil })
}

func (l *pairing) pairBy(key func(*unit) string) {
	type slot struct {
		key    string
		isTest bool
	}
	before, after := l.unpaired()
	waiting := map[slot][]*unit{}
	for _, now := range after {
		at := slot{key(now), now.isTest}
		waiting[at] = append(waiting[at], now)
	}
	for _, old := range before {
		if at := (slot{key(old), old.isTest}); len(waiting[at]) > 0 {
			l.pair(old, waiting[at][0])
			waiting[at] = waiting[at][1:]
		}
	}
}

func (l *pairing) pairBySimilarity() {
	before, after := l.unpaired()
	if len(before)*len(after) > maxComparisons {
		return
	}
	type candidate struct {
		old, now *unit
		score    float64
	}
	bodies := map[*unit]bag{}
	names := map[*unit]bag{}
	for _, u := range slices.Concat(before, after) {
		bodies[u] = bagOf(meaningful(u.body))
		names[u] = bagOf(nameWords.get().FindAllString(strings.TrimPrefix(strings.TrimPrefix(u.name, "test"), "Test"), -1))
	}
	var candidates []candidate
	for _, old := range before {
		for _, now := range after {
			// A similar name makes up for a body that changed more.
			score := similarity(bodies[old], bodies[now]) + similarity(names[old], names[now])/2
			if old.path != now.path {
				score -= 0.1
			}
			if old.isTest && now.isTest && score >= minSimilarity {
				candidates = append(candidates, candidate{old, now, score})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for _, c := range candidates {
		if l.newVersion[c.old] == nil && l.oldVersion[c.now] == nil {
			l.pair(c.old, c.now)
		}
	}
}

var nameWords = pattern{source: `\p{Lu}?\p{Ll}+|\p{Lu}+|\d+`}

func meaningful(list []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(token string) bool { return !isWord(token) && !isLiteral(token) })
}

// isCovered reports whether a removed test is covered by another: as its
// duplicate, as rows of a table, or merged into it.
func (l *pairing) isCovered(old *unit) bool {
	values := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(old.body))), func(token string) bool {
		return !isLiteral(token) || slices.Contains(old.messages, token)
	})
	return slices.ContainsFunc(l.after, func(now *unit) bool {
		earlier := l.oldVersion[now]
		if earlier == nil {
			earlier = &unit{}
		}
		switch {
		case !now.isTest || now.skips > 0:
			return false
		case slices.Equal(old.body, now.body), old.name == now.name && old.path == now.path &&
			similarity(bagOf(old.body), bagOf(now.body)) > 0.95:
			return true
		case now.loops > earlier.loops && len(old.steps) > 0 && mostlyIn(old.steps, now.steps) && mostlyIn(values, now.fileTokens()):
			return true // the rows may be outside the test
		case earlier.name == now.name && len(now.body) <= len(earlier.body):
			return false
		}
		added := without(now.assertions, earlier.assertions, textOf)
		return (len(old.assertions) > 0 && len(without(old.assertions, added, textOf)) == 0) ||
			(len(values) > 1 && mostlyIn(values, now.body) && !mostlyIn(values, earlier.body))
	})
}

func mostlyIn(values, body []string) bool {
	missing := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return slices.Contains(body, value) })
	return len(missing)*4 <= len(values)
}
