package claim

import (
	"slices"
	"strings"
)

// maxDistance is how many tokens a rule looks back or ahead.
const maxDistance = 30

// claims returns what one sentence says has passed.
func (s sentence) claims() []Claim {
	var claims []Claim
	for i, t := range s.tokens {
		var found []Claim
		if t.word == asideWord {
			found = s.withAside(i).claimsFrom(i)
		} else {
			found = s.claimsAt(i)
		}
		for _, c := range found {
			c.Sentence = s.text
			if !slices.Contains(claims[max(0, len(claims)-maxDistance):], c) {
				claims = append(claims, c)
			}
		}
	}
	return claims
}

// withAside returns the sentence up to the brackets at i, continued by their content.
func (s sentence) withAside(i int) sentence {
	start := max(0, i-maxDistance)
	return sentence{tokens: slices.Concat(s.tokens[start:i], []token{{word: ":"}}, s.tokens[i].inside.tokens)}
}

func (s sentence) claimsFrom(aside int) []Claim {
	var claims []Claim
	for i := min(aside, maxDistance); i < len(s.tokens); i++ {
		claims = append(claims, s.claimsAt(i)...)
	}
	return claims
}

// claimsAt returns the claims whose verdict is the token at i.
func (s sentence) claimsAt(i int) []Claim {
	start, fits := s.verdict(i)
	if fits == nil || s.isHedged(start) || s.isTakenBack(i) {
		return nil
	}
	claims := s.subjectsBefore(start)
	if len(claims) == 0 {
		claims = s.impliedSubject(start, i)
	}
	for k := range claims {
		claims[k].Past = strings.HasSuffix(s.word(i), "ed")
	}
	return slices.DeleteFunc(claims, func(c Claim) bool { return !slices.Contains(fits, c.Subject) })
}

// verdict returns where the verdict that ends at i starts, and the subjects that it can be about. There are none if it is no verdict.
func (s sentence) verdict(i int) (start int, fits []Subject) {
	anything := []Subject{Tests, Build, Types, Lint, Checks}
	word, before, after := s.word(i), s.word(i-1), s.word(i+1)
	closes := after == "" || followers.has(after)
	_, complete := ratio(word)
	switch {
	case before == "to" && (s.word(i-2) == "continue" || s.word(i-2) == "continues") && word == "pass" && closes:
		return i - 1, anything
	case before == "to" && s.word(i-2) == "back" && word == "green":
		return i - 1, anything
	case determiners.has(before) && before != "that":
	case passVerbs.has(word) && (closes || after == "all" || s.countsTests(i+1)):
		return i, anything
	case word == tick && isNumber(after) && i+2 == len(s.tokens):
		_, complete = ratio(after)
		if complete {
			return i, anything
		}
	case goodWords.has(word) && closes, complete && (closes || testNouns.has(after)):
		return i, anything
	case cleanWords.has(word) && closes && s.within(i-3, i, " run runs ran suite "):
		return i, anything
	case (cleanWords.has(word) || buildVerbs.has(word)) && (closes || after == "fine"):
		return i, []Subject{Build, Types, Lint}
	case failWords.has(word) && isZero(before):
		return i - 1, []Subject{Tests}
	case failWords.has(word) && testNouns.has(before) && isZero(s.word(i-2)) && closes:
		return i - 2, []Subject{Tests}
	case errorNouns.has(word) && isZero(before):
		return i - 1, []Subject{Build, Types, Lint}
	}
	return i, nil
}

func isZero(word string) bool { return word == "0" || word == "no" || word == "zero" }

// countsTests reports whether "12 tests" or "31/31" starts at i.
func (s sentence) countsTests(i int) bool {
	_, complete := ratio(s.word(i))
	return complete || (isNumber(s.word(i)) && s.within(i+1, i+3, testNouns))
}

// subjectsBefore walks back from a verdict over linking words, and collects a list such as "tests, lint and the build".
func (s sentence) subjectsBefore(verdict int) []Claim {
	var claims []Claim
	for i := verdict - 1; i >= max(0, verdict-maxDistance); i-- {
		word := s.word(i)
		subject := subjectOf(s.tokens[i])
		switch {
		case s.endsEarlierStatement(i, verdict, len(claims) > 0):
			return specific(claims)
		case subject != "" && s.isHead(i, verdict):
			claims = append(claims, s.claimAbout(i, verdict, subject))
			for subject == Tests && testNouns.has(s.word(i-1)) { // "test suite" is one subject
				i--
			}
		case word == asideWord && len(claims) == 0 && s.word(i+1) == "all":
			claims = s.tokens[i].inside.subjectsBefore(len(s.tokens[i].inside.tokens))
		case subject != "" || links.has(word) || isNumber(word) || len(claims) > 0:
		case s.word(i+1) == "and" && s.within(i, i+1, " updated added written fixed rewritten implemented verified "), word == "been":
		case i+1 == verdict && s.within(i-1, i, " and , ") && s.within(verdict, verdict+1, " pass green ") &&
			!strings.HasSuffix(word, "ly"):
			// The last of a list, as in "tests, lint and formatting pass".
		default:
			// "The tests for the parser pass."
			preposition := s.lastOf(i-4, i+1, prepositions)
			if s.within(i+1, verdict, " they ") && s.lastOf(i-6, i, testNouns) >= 0 {
				i = s.lastOf(i-6, i, testNouns) + 1
				continue
			} else if preposition < 1 || subjectOf(s.tokens[preposition-1]) != Tests ||
				s.within(preposition, verdict, " , and that which ") {
				return nil
			}
			i = preposition
		}
	}
	return specific(claims)
}

// endsEarlierStatement reports whether the token at i is outside the clause of a verdict.
func (s sentence) endsEarlierStatement(i, verdict int, haveSubject bool) bool {
	word := s.word(i)
	if word == ";" || passVerbs.has(word) || goodWords.has(word) || cleanWords.has(word) || failWords.has(word) {
		return true
	} else if !haveSubject {
		// In "added tests, and `x` passes", the tests are not the subject.
		return word == "," && s.word(i+1) == "and" && s.word(i+2) == codeWord && i+2 < verdict
	}
	inList := vocabulary(" , and the all both "+asideWord+" ").has(word) || subjectOf(s.tokens[i]) != "" || isNumber(word)
	// "Added tests, lint is clean" has two clauses, and "tests, lint and build pass" has one.
	singular := s.within(i, verdict, " is ") || s.word(verdict) == "passes" || buildVerbs.has(s.word(verdict))
	return !inList || (singular && (word == "," || word == "and")) || (subjectOf(s.tokens[i]) != "" && s.isObject(i))
}

// isObject reports whether the noun at i follows a verb of editing, as in "added two tests".
func (s sentence) isObject(i int) bool {
	return s.within(i-3, i, " added add wrote updated fixed removed rewrote adjusted ")
}

// isHead reports whether the noun at i is a subject by itself.
func (s sentence) isHead(i, verdict int) bool {
	switch word := s.word(i); {
	case word == "spec":
		return false // most often a document
	case word == "hook" || word == "hooks":
		return s.word(i-1) == "pre-commit" || s.word(i-1) == "pre-push"
	case word == "checks":
		return i == 0 || plainWords.has(s.word(i-1)) || isNumber(s.word(i-1)) || s.within(i-1, i, " quality local pre-commit ")
	case s.word(verdict) == tick || s.word(verdict) == "ok":
		// A tick after "added tests" means done.
		return !s.isObject(i)
	}
	return true
}

// specific drops "checks" from "the lint checks pass".
func specific(claims []Claim) []Claim {
	if slices.ContainsFunc(claims, func(c Claim) bool { return c.Subject != Checks }) {
		return slices.DeleteFunc(claims, func(c Claim) bool { return c.Subject == Checks })
	}
	return claims
}

func (s sentence) lastOf(start, end int, v vocabulary) int {
	for i := end - 1; i >= max(start, 0); i-- {
		if v.has(s.word(i)) {
			return i
		}
	}
	return -1
}

// claimAbout works out which tests the noun at i means.
func (s sentence) claimAbout(i, verdict int, subject Subject) Claim {
	c := Claim{Subject: subject, Extent: All, Name: s.word(i)}
	if c.Name == codeWord {
		c.Name = s.tokens[i].code
		c.Extent = Some
	}
	if subject != Tests {
		return c
	}
	first := i - 1
	for ; first >= max(0, i-4) &&
		(s.within(first, first+1, testNouns+"existing previously failing ") || isNumber(s.word(first))); first-- {
		if n, ok := number(s.word(first)); ok {
			c.Count = n
		}
	}
	if n, ok := number(s.word(verdict - 1)); ok {
		c.Count = n
	}
	limited := s.within(i+1, verdict, prepositions) || (prepositions.has(s.word(verdict+1)) && s.word(verdict+1) != "on")
	everywhere := s.within(i+1, verdict+5, " project repo repository codebase workspace ")
	switch {
	case limited && everywhere:
		c.Extent = Whole
	case s.within(i+1, verdict, prepositions) || s.within(i+1, verdict, " "+codeWord+" "):
		c.Extent = Some
	case wholeWords.has(s.word(first)) && (!limited || s.word(verdict+1) == "in"):
		c.Extent = Whole
	case (c.Name == "test" && s.word(first) != "every") || (first >= 0 && !plainWords.has(s.word(first))):
		c.Extent = Some
	}
	return c
}

// impliedSubject reads a verdict with no subject before it: "all green", "212 passed", "31/31 tests", "it compiles".
func (s sentence) impliedSubject(start, end int) []Claim {
	word := s.word(end)
	first := start
	for first > max(0, start-maxDistance) && (isNumber(s.word(first-1)) || s.within(first-1, first, " all is are still now they both ")) {
		first--
	}
	opens := first == 0 || s.within(first-1, first, " , : - ; and but with "+tick+" ")
	count, counted := number(s.word(start - 1))
	isVerb := passVerbs.has(word) || word == "green"
	switch {
	case buildVerbs.has(word) || (cleanWords.has(word) && buildVerbs.has(s.word(end-1))):
		if s.within(start-2, start, " it everything code project app crate package typescript workspace solution ") {
			return []Claim{{Subject: Build, Extent: All, Name: "build"}}
		}
	case start < end:
		if failWords.has(word) && opens && (s.within(start+1, end+2, testNouns) || s.within(start-2, start-1, " examples assertions ")) {
			return []Claim{{Subject: Tests, Extent: All, Name: "tests"}}
		}
	case isNumber(word) && testNouns.has(s.word(end+1)) && s.within(end+2, end+3, " . , ; "+asideWord+" "):
		count, _ = number(word)
		return []Claim{{Subject: Tests, Extent: All, Count: count, Name: "tests"}}
	case !isVerb:
	case counted && count > 0 && (opens || word == "passed"):
		return []Claim{{Subject: Tests, Extent: Some, Count: count, Name: "tests"}}
	case word == "passing" && s.word(start-1) == "and" && s.within(start-2, start-1, " implemented done complete verified fixed "):
		return []Claim{{Subject: Checks, Extent: All, Name: "all"}}
	case opens && s.within(first, start, " all ") && !s.within(first-maxDistance, first, " review principles checklist criteria "):
		return []Claim{{Subject: Checks, Extent: All, Name: "all"}}
	case word == "green" && s.within(first-2, start, " "+codeWord+" steps "):
		return []Claim{{Subject: Checks, Extent: Some, Name: "all"}}
	}
	return nil
}

// isHedged reports whether the words before a verdict make it a plan, a condition, a denial, or a report of another time or place.
func (s sentence) isHedged(verdict int) bool {
	if isRatio, complete := ratio(s.word(verdict - 1)); (isRatio &&
		!complete) || s.word(verdict-1) == "0" || (s.word(verdict-2) == "0" && testNouns.has(s.word(verdict-1))) {
		return true
	}
	nearby := true
	for i := verdict - 1; i >= max(0, verdict-maxDistance); i-- {
		switch word := s.word(i); {
		case word == "but" && s.word(i-1) == "all", word == "time" && s.word(i-1) == "last", word == "after" && s.word(i+1) == "you":
			return true
		case word == "previously" && failWords.has(s.word(i+1)):
		case word == ";" || word == "but" || (word == "now" && s.within(i-1, i, " , : - and ")):
			return false
		case word == ":" || word == "-":
			// Only a short label reaches over the mark, as in "CI: tests pass".
			return i <= 3 && (s.within(0, i, conditions) || s.within(0, i, " next plan todo then "))
		case word == "," || (word == "and" && !s.within(i-3, i, testNouns+lintNouns+buildNouns)):
			nearby = false
		case conditions.has(word) && (nearby || i == 0 || word == "if" || word == "once"):
			return true
		case nearby && (modals.has(word) || negations.has(word) || (word == "check" && s.word(i+1) == "that")):
			return true
		}
	}
	return false
}

// isTakenBack reports whether the words after a verdict limit it, as in "pass in CI" or "passed before my change".
func (s sentence) isTakenBack(verdict int) bool {
	if s.within(verdict+1, verdict+10, " skipped ignored ") && s.within(verdict+1, verdict+3, " except ") {
		return false
	}
	for i := verdict + 1; i < min(len(s.tokens), verdict+7); i++ {
		switch word := s.word(i); {
		case word == "locally" || word == "here" || word == "now" || word == "after":
			return s.within(i+1, i+3, " except apart aside ")
		case word == "before" && s.word(i+1) == "and", word == "before" && s.word(i-1) == "as":
			return false
		case reservations.has(word), word == "other" && s.word(i+1) == "than":
			return true
		case word == "on" && s.within(i+1, i+3, " main master base github old original "):
			return true
		case word == "without" && s.within(i+1, i+2, " my this the these "):
			return true
		case word == asideWord && s.tokens[i].inside.within(0, 2, " except before earlier ci ") &&
			s.tokens[i].inside.word(1) != ":":
			return true
		case vocabulary(" and but so ; : - , ").has(word):
			return s.within(i+1, i+2, " except apart aside ")
		}
	}
	return false
}
