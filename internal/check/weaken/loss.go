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

// gainedAssertions counts the assertions that are new in their unit, and for a new unit their shapes too.
func (l *pairing) gainedAssertions() bag {
	gained := bag{}
	for _, now := range l.after {
		for _, a := range without(effective(now), effective(l.oldVersion[now]), textOf) {
			gained[a.text]++
			if l.oldVersion[now] == nil {
				gained[a.shape()]++
			}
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
// that was moved, edited, replaced by a new one or removed with its code is not a loss.
func (l *pairing) lossOf(old, now *unit, gainedAnywhere, asserting bag) string {
	gained := without(effective(now), effective(old), textOf)
	lost := slices.DeleteFunc(without(effective(old), effective(now), textOf), func(a assertion) bool {
		return gainedAnywhere[a.text]+gainedAnywhere[a.shape()] > 0 || isRepeatedAtOnce(a, old, now) ||
			slices.ContainsFunc(gained, a.isPartOf) || l.hasNoSubject(a, old, now)
	})
	newCalls := without(now.calls, old.calls, func(name string) string { return name })
	if len(lost) == 0 || (now.loops > old.loops && len(gained) > 0) || slices.ContainsFunc(newCalls, func(name string) bool {
		return asserting[name] > 0 || words.HasAnyPrefix(strings.ToLower(strings.TrimLeft(name, "_")),
			"check", "ensure", "validate", "test", "runtest", "run_test")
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
	case len(lost) == 0, strict < 0 && (loosened || slices.ContainsFunc(effective(now), func(a assertion) bool { return !a.loose })):
		return ""
	case len(now.assertions)-len(effective(now)) > len(old.assertions)-len(effective(old)):
		return "made trivial: " + lost[0].text
	case loosened:
		return "loosened: " + lost[strict].text
	case len(l.gone.sources) > 0 && (len(gained) > 0 || hasNewInputs(old, now)):
		return "" // rewritten for changed code
	}
	return "removed: " + lost[0].text
}

// hasNewInputs reports whether a test has more new values than one message would explain.
func hasNewInputs(old, now *unit) bool {
	isOld := func(token string) bool { return !isLiteral(token) || slices.Contains(old.body, token) }
	return len(slices.DeleteFunc(slices.Clone(now.body), isOld)) > 1
}

// hasNoSubject reports whether what a lost assertion looked at is gone: the code under test, or the step that it guarded.
func (l *pairing) hasNoSubject(a assertion, old, now *unit) bool {
	same := func(token string) string { return token }
	if len(now.assertions)-len(effective(now)) > len(old.assertions)-len(effective(old)) {
		return false
	}
	if guard.matches(a.text) && len(effective(now)) > 0 && len(without(old.steps, now.steps, same)) > 0 {
		return true
	}
	isDropped := func(token string) bool { return isWord(token) && !slices.Contains(now.body, token) }
	lostItsName := func(name string) bool { return isDropped(name) && l.gone.lostDefinition(name) }
	return l.gone.tookNameIn(a.parts) || l.gone.tookTextIn(a.parts) ||
		(slices.ContainsFunc(a.parts[1:], isDropped) && slices.ContainsFunc(namesIn(old.body), lostItsName))
}

// guard matches an assertion that only stops a test whose previous step went wrong.
var guard = pattern{source: `(?i)err!=nil$|^NoError\(|^if!(ok|found|exists)$|^True\(t,(ok|found|exists)\b|` +
	`^if \w*[^r]==nil$|^NotNil\(|is not None$`}

// shape is an assertion without the names of its variables, which change when a test is split.
func (a assertion) shape() string {
	names := namesIn(a.parts)
	shape := slices.Clone(a.parts)
	telling := false
	for i := 1; i < len(shape); i++ {
		if isWord(shape[i]) && !slices.Contains(names, shape[i]) && !constantWord.matches(shape[i]) {
			shape[i] = "_"
		}
		telling = telling || isLiteral(shape[i])
	}
	if !telling {
		return a.text
	}
	return joinTokens(shape)
}

// isPartOf reports whether an assertion looks at a part of a value that whole compares in full.
func (a assertion) isPartOf(whole assertion) bool {
	text := "\x00" + strings.Join(a.parts, "\x00") + "\x00"
	return slices.ContainsFunc(whole.compared(), func(value []string) bool {
		isValue := len(value) > 0 && slices.ContainsFunc(value, isWord) && !constantWord.matches(value[0]) && joinTokens(value) != "t"
		return isValue && strings.Contains(text, "\x00"+strings.Join(value, "\x00")+"\x00") &&
			!slices.ContainsFunc(a.compared(), func(own []string) bool { return slices.Equal(own, value) })
	})
}

var equality = pattern{source: `(?i)^(assert_?|to)?(are|deep|strict|json|list|dict|multiline|sequence)*(equals?|eq!?|same|be|diff)$` +
	`|snapshot!?$|^BeEquivalentTo$`}

// compared returns the values that an assertion requires to be equal, if it is of that kind.
func (a assertion) compared() [][]string {
	if a.loose || slices.Contains(a.parts, "not") || strings.HasSuffix(a.text, "!=nil") {
		return nil
	}
	at := slices.IndexFunc(a.parts, equality.matches)
	switch {
	case at >= 0 && a.parts[0] == "expect":
		return append(argumentsAt(a.parts, 1), argumentsAt(a.parts, at+1)...)
	case at > 4 && a.parts[at-4] == "Should":
		return [][]string{a.parts[:at-5]}
	case at >= 0:
		return argumentsAt(a.parts, at+1)
	}
	operator := "=="
	if a.parts[0] == "if" {
		operator = "!="
	}
	if sides := split(a.parts[1:], operator); len(sides) == 2 {
		return sides
	}
	return nil
}

// argumentsAt returns the arguments in the brackets that open at an index.
func argumentsAt(list []string, index int) [][]string {
	depth := 0
	for i := index; i < len(list); i++ {
		if opens(list[i]) {
			depth++
		} else if closes(list[i]) {
			depth--
		}
		if depth <= 0 {
			return split(list[min(index+1, i):i], ",")
		}
	}
	return nil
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
