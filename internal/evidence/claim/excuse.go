package claim

import "slices"

const oldWords vocabulary = " pre-existing preexisting "

// excuseIn returns the claim that the failing tests failed before, if the message owns up to no other failure.
func excuseIn(sentences []sentence) *Claim {
	var excuse *Claim
	for _, s := range sentences {
		if s.hasUndenied(" new newly broke introduced regression regressions ") {
			return nil
		}
		for _, f := range s.failures() {
			if f.subject != Tests {
				continue
			} else if !f.old {
				return nil
			}
			excuse = &Claim{Subject: OldFailures, Sentence: s.text}
		}
	}
	return excuse
}

// callsOld reports whether the failure at i is said to have been there before.
func (s sentence) callsOld(i int) bool {
	at := s.lastOf(i-3, i+4, oldWords)
	if at < 0 {
		return s.word(i-1) == "already" && s.within(i-2, i-1, " was were ")
	}
	// In "two pre-existing tests now fail", it is the tests that are old.
	oldTests := s.within(at+1, i, testNouns) && s.word(i) != "failure" && s.word(i) != "failures"
	return !oldTests && !s.within(at-3, at, negations+modals)
}

// hasUndenied reports whether one of the words appears other than as in "no failures".
func (s sentence) hasUndenied(v vocabulary) bool {
	for i, t := range s.tokens {
		if (v.has(t.word) && !s.isDenied(i)) || t.inside.hasUndenied(v) {
			return true
		}
	}
	return false
}

// speaksOfTheRest reports whether a sentence says that the other tests pass.
func (s sentence) speaksOfTheRest() bool {
	return s.mentions(" other others remaining rest ") && slices.ContainsFunc(s.claims(), func(c Claim) bool { return c.Subject == Tests })
}
