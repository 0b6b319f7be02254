package weaken

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
)

func textOf(a assertion) string { return a.text }

func effective(u *unit) []assertion {
	if u == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(u.assertions), func(a assertion) bool { return a.void })
}

// gainedAssertions counts the assertions that are new in their unit.
func (l *pairing) gainedAssertions() bag {
	gained := bag{}
	for _, now := range l.after {
		for _, a := range without(effective(now), effective(l.oldVersion[now]), textOf) {
			gained[a.text]++
		}
	}
	return gained
}

func (l *pairing) assertingHelpers() bag {
	names := bag{}
	for _, u := range l.after {
		if !u.isTest && len(effective(u)) > 0 {
			names[u.name]++
		}
	}
	return names
}

// lossOf describes how a unit asserts less than it did, or returns "". An assertion
// that was moved, edited or replaced by a new one is not a loss.
func lossOf(old, now *unit, gainedAnywhere, asserting bag) string {
	gained := without(effective(now), effective(old), textOf)
	lost := slices.DeleteFunc(without(effective(old), effective(now), textOf), func(a assertion) bool {
		return gainedAnywhere[a.text] > 0 || isRepeatedAtOnce(a, old, now)
	})
	newCalls := without(now.calls, old.calls, func(name string) string { return name })
	if len(lost) == 0 || (now.loops > old.loops && len(gained) > 0) || slices.ContainsFunc(newCalls, func(name string) bool {
		return asserting[name] > 0 || words.HasAnyPrefix(strings.ToLower(strings.TrimLeft(name, "_")),
			"check", "ensure", "test", "runtest", "run_test")
	}) {
		return ""
	}
	loosened := false
	for _, added := range gained {
		closest := closestTo(added, lost)
		switch {
		case added.loose && (closest < 0 || !lost[closest].loose), closest >= 0 && strings.HasPrefix(lost[closest].text, added.text+"=="):
			loosened = true
		case closest < 0:
			return ""
		default:
			lost = slices.DeleteFunc(slices.Delete(lost, closest, closest+1), added.covers)
		}
	}
	strict := slices.IndexFunc(lost, func(a assertion) bool { return !a.loose })
	switch {
	case len(lost) == 0, loosened && strict < 0:
		return ""
	case len(now.assertions)-len(effective(now)) > len(old.assertions)-len(effective(old)):
		return "made trivial: " + lost[0].text
	case loosened:
		return "loosened: " + lost[strict].text
	}
	return "removed: " + lost[0].text
}

// covers reports whether an assertion has all the names and values of another.
func (a assertion) covers(other assertion) bool {
	parts := meaningful(other.parts)
	return len(parts) > 1 && !slices.ContainsFunc(parts[1:], func(part string) bool {
		return !strings.Contains(a.text, strings.Trim(part, `"`))
	})
}

// isRepeatedAtOnce reports whether a lost assertion was only a duplicate: it is still
// there, and only assertions were between the two.
func isRepeatedAtOnce(a assertion, old, now *unit) bool {
	return slices.ContainsFunc(effective(now), func(kept assertion) bool { return kept.text == a.text }) &&
		!slices.ContainsFunc(old.assertions, func(other assertion) bool { return other.text == a.text && other.step != a.step })
}

// closestTo returns the index of the assertion that added is an edit of, or -1.
func closestTo(added assertion, among []assertion) int {
	closest, best := -1, minSimilarity
	for i, a := range among {
		if score := similarity(bagOf(meaningful(a.parts)), bagOf(meaningful(added.parts))); score > best {
			closest, best = i, score
		}
	}
	return closest
}
