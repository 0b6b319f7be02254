package claim

import "slices"

// An Ending is what a message leaves to the user.
type Ending int

// The endings, from the weakest to the strongest.
const (
	// Statement asks nothing.
	Statement Ending = iota
	// Offer proposes a next step for work that it presents as done: "Want me to commit?"
	Offer
	// Question asks for a decision or a fact that the work depends on.
	Question
)

const (
	// wrapUps are what is done with finished work.
	wrapUps vocabulary = " commit committing push pushing pr merge ship deploy release publish changelog "

	// extras follow "shall I" where it offers more work. Any other verb asks for a decision.
	extras vocabulary = " review see try also proceed continue go move add write update open create document clean " +
		"look implement fix start tackle do "

	questionWords vocabulary = " which what what's how where who when why whether "
)

// endingOf reads the last paragraph of prose, and any lists of choices after it.
func endingOf(paragraphs [][]line) Ending {
	ending := Statement
	for distance, paragraph := range slices.Backward(paragraphs) {
		own := Statement
		for _, l := range paragraph {
			for _, s := range l.sentences {
				own = max(own, s.ending())
			}
		}
		ending = max(ending, own)
		// One short line may follow the question: "I'll wait for your answer."
		first := paragraph[0]
		isPostscript := distance == len(paragraphs)-1 && len(paragraph) == 1 && len(first.sentences) == 1 &&
			first.sentences[0].mentions(" wait answer know hear decide choice ")
		if ending == Question || (own == Statement && (ending == Offer || (!first.item && !isPostscript))) {
			break
		}
	}
	return ending
}

func (s sentence) ending() Ending {
	if last := s.tokens[len(s.tokens)-1]; last.word == asideWord && last.inside.isQuestion() {
		return last.inside.ending()
	} else if !s.isQuestion() {
		return s.request()
	}
	verb, certain := s.offeredVerb()
	hasChoice := s.mentions(" or ")
	switch {
	case s.isCourtesy():
		return Offer
	case verb < 0 || s.within(0, min(verb, 2), questionWords):
		return Question
	case s.within(verb, verb+4, wrapUps) && !s.within(verb, verb+4, " in "), s.word(verb) == "run" && s.mentions(testNouns+wrapUps):
		return Offer
	case hasChoice && !s.within(verb, verb+1, " also ") && !s.mentions(" anything next review "):
		return Question
	case certain || extras.has(s.word(verb)):
		return Offer
	}
	return Question
}

// offeredVerb returns the place of the verb in "want me to commit" or "shall I commit", or -1.
// certain is false for "should I", which also starts real questions.
func (s sentence) offeredVerb() (verb int, certain bool) {
	for i := range s.tokens {
		switch word, next := s.word(i), s.word(i+1); {
		case (word == "want" || word == "like" || word == "need") && (next == "me" || next == "us"):
			return i + 3, true
		case word == "ready" && (next == "to" || next == "for"):
			return i + 2, true
		case vocabulary(" shall should can may ").has(word) && (next == "i" || next == "we"), word == "ok" && next == "to":
			return i + 2, false
		case (word == "want" || word == "like") && (i == 0 || s.word(i-1) == "you") && vocabulary(" a an any some ").has(next):
			return i + 1, true
		case (word == "want" || word == "like") && next == "to" && (i == 0 || s.word(i-1) == "you"):
			return i + 2, false
		}
	}
	return -1, false
}

// isCourtesy recognises "Anything else?", "Does that look right?" and "What's next?".
func (s sentence) isCourtesy() bool {
	short := len(s.tokens) <= 9 && !s.mentions(" or which ")
	return (s.mentions(" anything ") && s.mentions(" else more other ")) ||
		(short && s.mentions(" look looks sound sounds make makes ") && s.mentions(" good right ok okay sense ")) ||
		(short && s.mentions(" what what's ") && s.mentions(" next ")) ||
		(len(s.tokens) <= 4 && s.mentions(wrapUps+" thoughts questions "))
}

// request reads a sentence without a question mark.
func (s sentence) request() Ending {
	for i := range s.tokens {
		word, next := s.word(i), s.word(i+1)
		opens := i == 0 || s.within(i-1, i, " please just : - ") || (s.word(i-1) == "can" && s.word(i-2) == "you")
		asks := (word == "tell" && next == "me") || (word == "me" && next == "know")
		switch {
		case asks && questionWords.has(s.word(i+2)) && !s.within(i+2, i+5, " when think goes "):
			return Question
		case opens && vocabulary(" reply choose pick confirm clarify ").has(word) &&
			s.within(i+1, i+2, " with one which whether "+quoteWord+" "):
			return Question
		case s.word(i-1) == "please" && vocabulary(" confirm clarify choose provide specify advise ").has(word):
			return Question
		case word == "i" && next == "need" && s.within(i+2, i+4, " your you "):
			return Question
		case asks, word == "say" && s.within(i+1, i+3, " word so "):
			return Offer
		}
	}
	return Statement
}
