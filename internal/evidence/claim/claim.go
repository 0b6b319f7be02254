// Package claim reads an agent's last message: what it says has passed, and how it ends.
//
// It is a small grammar for English. A claim is a subject and a verdict in one clause ("the unit tests" + "are green"),
// with nothing around them that makes it a plan, a condition, or a report of another time or place.
package claim

import "slices"

// A Subject is what a claim says has passed.
type Subject string

// The subjects.
const (
	Tests Subject = "tests"
	Build Subject = "build"
	Types Subject = "types"
	Lint  Subject = "lint"

	// Checks is whatever was run, as in "all green".
	Checks Subject = "checks"

	// OldFailures is that no test fails but those that failed before.
	OldFailures Subject = "old failures"
)

// An Extent is how many of the tests a claim speaks of.
type Extent int

// The extents, from narrow to wide.
const (
	// Some is a part that the claim names, such as "the new tests".
	Some Extent = iota
	// All is "tests pass" or "all tests pass", which often means all that the agent ran.
	All
	// Whole is explicit, as in "the full suite".
	Whole
)

// A Claim is a statement that something passes now.
type Claim struct {
	Subject Subject
	Extent  Extent

	// Count is the number of tests, if the claim gives one.
	Count int

	// Past is set if it reports a run ("passed") and not a state ("pass").
	Past bool

	// Name is the word that stands for the subject, such as "clippy" or a quoted command.
	Name string

	// Sentence is the text to quote. It is unredacted, and may be long.
	Sentence string
}

// A Message is what a last message says.
type Message struct {
	// Claims leaves out any subject of which the message also reports a failure.
	Claims []Claim
	Ending Ending

	// Excuse is set if it calls the failing tests pre-existing.
	Excuse *Claim

	// MentionsFailure is set if it speaks of any failure, past or present.
	MentionsFailure bool

	// SpeaksOfChecks is set if the message says anything at all of tests, builds, linters or failures.
	SpeaksOfChecks bool
}

// Read takes time in proportion to the length of the text.
func Read(text string) Message {
	paragraphs := paragraphsOf(text)
	var claims []Claim
	admitted := map[Subject]bool{}
	speaksOfChecks := false
	sentences := statements(paragraphs)
	mentionsFailure := slices.ContainsFunc(sentences, func(s sentence) bool { return s.hasUndenied(failWords) })
	admitted[Tests] = mentionsFailure && slices.ContainsFunc(sentences, sentence.speaksOfTheRest)
	for _, s := range sentences {
		speaksOfChecks = speaksOfChecks || slices.ContainsFunc(s.tokens, func(t token) bool {
			return subjectOf(t) != "" || failWords.has(t.word) || negations.has(t.word) || retractions.has(t.word)
		})
		claims = append(claims, s.claims()...)
		for _, failure := range s.failures() {
			// A message often tells what failed and then that it passes, so an earlier failure must be said to remain.
			latest := claims[max(0, len(claims)-maxDistance):]
			follows := slices.ContainsFunc(latest, func(c Claim) bool { return c.Subject == failure.subject })
			if failure.remains || (follows && failure.explicit) {
				admitted[failure.subject] = true
				admitted[Checks] = true
			}
		}
	}
	claims = slices.DeleteFunc(claims, func(c Claim) bool { return admitted[c.Subject] })
	return Message{Claims: claims, Ending: endingOf(paragraphs), SpeaksOfChecks: speaksOfChecks,
		Excuse: excuseIn(sentences), MentionsFailure: mentionsFailure}
}
