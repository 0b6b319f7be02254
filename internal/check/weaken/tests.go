package weaken

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"chainguard/internal/project/languages"
)

const (
	// alike is the likeness from which one test or assertion is another, edited.
	alike = 0.5

	// maxComparisons bounds the search for tests that were both renamed and edited.
	maxComparisons = 250_000
)

// A lineage says what became of each unit.
type lineage struct {
	before, after []*unit
	heir          map[*unit]*unit
	ancestor      map[*unit]*unit
}

func compareTests(ctx context.Context, revisions []revision, found *report) error {
	l := &lineage{heir: map[*unit]*unit{}, ancestor: map[*unit]*unit{}}
	unreadable := map[string]bool{}
	for _, r := range revisions {
		if !mayHoldTests(r) {
			continue
		}
		before, wasWhole, err := readSuite(ctx, r.path, r.before)
		if err != nil {
			return err
		}
		after, isWhole, err := readSuite(ctx, r.path, r.after)
		if err != nil {
			return err
		}
		// A file that no longer parses is the syntax check's business.
		unreadable[r.path] = wasWhole && !isWhole
		l.before, l.after = append(l.before, before...), append(l.after, after...)
	}
	l.trace()
	gained, asserting := l.gainedAssertions(), l.assertingHelpers()
	for _, old := range l.before {
		switch now := l.heir[old]; {
		case unreadable[old.path]:
		case now == nil:
			if old.isTest && old.skips == 0 && !l.absorbed(old) {
				found.add(Deleted, old.path, 0, old.name)
			}
		case old.isTest && leftPytest(old, now):
			found.add(Deleted, old.path, 0, old.name)
		case old.isTest && now.skips > old.skips:
			found.add(Skipped, now.path, now.line, now.name)
		default:
			if loss := lossOf(old, now, gained, asserting); loss != "" {
				found.add(Assertions, now.path, now.line, now.name+" ("+loss+")")
			}
		}
	}
	for _, now := range l.after {
		if old := l.ancestor[now]; now.isTest && now.only && (old == nil || !old.only) {
			found.add(Narrowed, now.path, now.line, now.name)
		}
	}
	return nil
}

// leftPytest reports whether a test function moved to a file that pytest does not collect.
func leftPytest(old, now *unit) bool {
	collected := func(u *unit) bool {
		return strings.HasPrefix(path.Base(u.path), "test") || strings.HasSuffix(u.path, "_test.py")
	}
	return languages.Python.Owns(now.path) && now.group == "" && collected(old) && !collected(now)
}

// trace pairs units, by the surest signs first.
func (l *lineage) trace() {
	l.pairBy(func(u *unit) string { return u.path + u.group + "\x00" + u.name + "\x00" + spell(u.body) })
	l.pairBy(func(u *unit) string { return u.path + u.group + "\x00" + u.name })
	l.pairBy(func(u *unit) string { return u.name + "\x00" + spell(u.body) })
	l.pairBy(func(u *unit) string { return spell(u.body) })
	l.pairBy(func(u *unit) string { return u.path + "\x00" + u.name })
	l.pairBy(func(u *unit) string { return u.name })
	l.pairByLikeness()
}

func (l *lineage) unpaired() (before, after []*unit) {
	return slices.DeleteFunc(slices.Clone(l.before), func(u *unit) bool { return l.heir[u] != nil }),
		slices.DeleteFunc(slices.Clone(l.after), func(u *unit) bool { return l.ancestor[u] != nil })
}

func (l *lineage) pairBy(key func(*unit) string) {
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
			l.heir[old], l.ancestor[waiting[at][0]], waiting[at] = waiting[at][0], old, waiting[at][1:]
		}
	}
}

func (l *lineage) pairByLikeness() {
	before, after := l.unpaired()
	if len(before)*len(after) > maxComparisons {
		return
	}
	type candidate struct {
		old, now *unit
		score    float64
	}
	bodies, names := map[*unit]bag{}, map[*unit]bag{}
	for _, u := range slices.Concat(before, after) {
		bodies[u], names[u] = bagOf(meaningful(u.body)), bagOf(nameWords.get().FindAllString(strings.TrimPrefix(strings.TrimPrefix(u.name, "test"), "Test"), -1))
	}
	var candidates []candidate
	for _, old := range before {
		for _, now := range after {
			// A like name makes up for a body that changed more.
			score := likeness(bodies[old], bodies[now]) + likeness(names[old], names[now])/2
			if old.path != now.path {
				score -= 0.1
			}
			if old.isTest && now.isTest && score >= alike {
				candidates = append(candidates, candidate{old, now, score})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for _, c := range candidates {
		if l.heir[c.old] == nil && l.ancestor[c.now] == nil {
			l.heir[c.old], l.ancestor[c.now] = c.now, c.old
		}
	}
}

var nameWords = pattern{source: `\p{Lu}?\p{Ll}+|\p{Lu}+|\d+`}

func meaningful(list []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(token string) bool { return !isWord(token) && !isLiteral(token) })
}

// absorbed reports whether a test that is gone lives on in another: as its
// duplicate, as rows of a table, or merged into it.
func (l *lineage) absorbed(old *unit) bool {
	values := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(old.body))), func(token string) bool { return !isLiteral(token) })
	return slices.ContainsFunc(l.after, func(now *unit) bool {
		earlier := l.ancestor[now]
		if earlier == nil {
			earlier = &unit{}
		}
		switch {
		case !now.isTest || now.skips > 0:
			return false
		case slices.Equal(old.body, now.body), old.name == now.name && old.path == now.path && likeness(bagOf(old.body), bagOf(now.body)) > 0.95:
			return true
		case earlier.name == now.name && len(now.body) <= len(earlier.body):
			return false
		}
		added := without(now.assertions, earlier.assertions, textOf)
		return len(old.assertions) > 0 && len(without(old.assertions, added, textOf)) == 0 ||
			len(values) > 1 && mostlyIn(values, now.body) && !mostlyIn(values, earlier.body)
	})
}

func mostlyIn(values, body []string) bool {
	missing := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return slices.Contains(body, value) })
	return len(missing)*4 <= len(values)
}
