package claim

import "slices"

// A failure is a statement that something does not pass.
type failure struct {
	subject Subject

	// explicit is set if it is in the present tense or gives a count. remains is set if it is said to be unfixed.
	explicit, remains bool

	// old is set if it is said to have been there before.
	old bool
}

const (
	unfixedWords vocabulary = " still remain remains remaining pre-existing preexisting unrelated known except flaky already "
	fixedWords   vocabulary = " fixed fix fixes fixing resolved resolves addressed repaired previously originally initially earlier " +
		"longer caused causing gone "

	// supposedWords describe what code does in some case, as in "fails when the list is empty".
	supposedWords vocabulary = " if when whenever would will should could might can must unless without until to on correctly fast "
)

// failures returns what one sentence says does not pass.
func (s sentence) failures() []failure {
	flat := sentence{}
	for _, t := range s.tokens {
		flat.tokens = append(append(flat.tokens, t), t.inside.tokens...)
	}
	var failures []failure
	for i := range flat.tokens {
		if f, found := flat.failureAt(i); found {
			failures = append(failures, f)
		}
	}
	return failures
}

func (s sentence) failureAt(i int) (f failure, found bool) {
	word := s.word(i)
	isRatio, complete := ratio(word)
	shortfall := (isRatio && !complete) || s.isPartOf(i)
	denied := passVerbs.has(word) && s.within(i-2, i, negations)
	switch {
	case shortfall && s.within(i+1, i+6, passVerbs):
	case denied:
	case !failWords.has(word) && !errorNouns.has(word), s.isDenied(i):
		return f, false
	}
	count, counted := number(s.word(i - 1))
	if noun := s.lastOf(i-2, i, testNouns); !counted && noun >= 0 {
		count, counted = number(s.word(noun - 1))
	}
	f.subject = s.nearestSubject(i)
	if errorNouns.has(word) && (f.subject == "" || f.subject == Tests) {
		return f, false
	}
	named := f.subject != ""
	if !named {
		f.subject = Tests
	}
	unfixed := s.within(i-6, i+8, unfixedWords)
	supposed := s.within(i-3, i, supposedWords) || (s.within(i+1, i+2, supposedWords) && !unfixed && !counted)
	if supposed || s.isOver(i, unfixed) {
		return f, false
	}
	tally := (shortfall || (counted && count > 0)) && s.within(i-8, i+8, passVerbs)
	present := denied || word == "fail" || word == "fails" || word == cross || (s.within(i-2, i, " is are ") && failWords.has(word))
	isBackground := s.within(i-6, i+8, " pre-existing preexisting unrelated flaky except ") || s.within(i-1, i, " known remaining ")
	isOngoing := named && counted && s.within(i-1, i, " are is ")
	f.old = s.callsOld(i)
	f.remains = isOngoing || (unfixed && (named || counted || isBackground))
	f.explicit = tally || (present && (named || counted)) || (named && word == "failures" && s.within(i+1, i+2, " are "))
	return f, true
}

// isOver reports whether the failure at i is said to be fixed or in the past.
func (s sentence) isOver(i int, unfixed bool) bool {
	start := max(i-maxDistance, s.lastOf(i-maxDistance, i, " ; but though although however ")+1)
	past := s.within(start, i+8, fixedWords) || (s.within(i-3, i, " was were had before ") && !unfixed)
	isStill := s.within(i-2, i+3, " still remain remains remaining ")
	return past && !isStill && !s.within(i-6, i+8, " pre-existing preexisting unrelated except ")
}

// isPartOf reports whether "10 of 12" starts at i.
func (s sentence) isPartOf(i int) bool {
	part, isPart := number(s.word(i))
	of := slices.Index([]string{s.word(i + 1), s.word(i + 2)}, "of")
	total, isTotal := number(s.word(i + 2 + of))
	return isPart && of >= 0 && isTotal && part < total
}

// isDenied reports whether the failure at i is said not to exist, as in "no new failures" or "failed: 0".
func (s sentence) isDenied(i int) bool {
	return isZero(s.word(i-1)) || s.within(i-3, i, " no zero without nothing none never ") || s.within(i-2, i, " 0 ") ||
		(s.word(i+1) == ":" && isZero(s.word(i+2)))
}

// nearestSubject returns the subject that is closest to a word, or "".
func (s sentence) nearestSubject(i int) Subject {
	for _, offset := range []int{-1, 1, -2, 2, -3, -4, 3, -5, 4} {
		if at := i + offset; at >= 0 && at < len(s.tokens) && s.word(at) != "spec" {
			if subject := subjectOf(s.tokens[at]); subject != "" && subject != Checks {
				return subject
			}
		}
	}
	return ""
}
