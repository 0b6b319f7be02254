package terms

import (
	_ "embed"
	"strings"
	"sync"
)

var (
	//go:embed stop.txt
	stopList string

	//go:embed talk.txt
	talkList string

	//go:embed cues.txt
	cueList string

	//go:embed synonyms.txt
	synonymList string
)

var (
	stopWords = sync.OnceValue(func() map[string]bool { return setOf(stopList, strings.ToLower) })
	cueStems  = sync.OnceValue(func() map[string]bool { return setOf(cueList, Stem) })
	talkStems = sync.OnceValue(func() map[string]bool { return setOf(talkList, Stem) })
)

func setOf(list string, key func(string) string) map[string]bool {
	set := make(map[string]bool, len(list)/5)
	for word := range strings.FieldsSeq(list) {
		set[key(word)] = true
	}
	return set
}

// IsFiller reports whether a stem is one that requests commonly contain ("please", "fix", "commit") and
// that rarely names their subject. A question with only such words finds nothing.
func IsFiller(stem string) bool { return talkStems()[stem] }

// IsGitWord reports whether a lower-case word names a git operation.
func IsGitWord(word string) bool {
	switch Stem(word) {
	case "git", "commit", "push", "pull", "merg", "rebas", "branch", "checkout", "pr":
		return true
	}
	return false
}

// IsRoutine reports whether a stem names a part of the routine around a change: reviewing, checking and merging it.
func IsRoutine(stem string) bool {
	switch stem {
	case "review", "feedback", "lint", "ci", "fail", "failur", "conflict":
		return true
	}
	return IsGitWord(stem)
}

// IsBranchName reports whether a lower-case word is a common name of a branch or a remote.
func IsBranchName(word string) bool {
	switch word {
	case "main", "master", "develop", "dev", "trunk", "origin", "upstream":
		return true
	}
	return false
}

// PointsBack reports whether a lower-case word refers to the listener or to something earlier in a conversation.
// Some do so only as the first word of a message.
func PointsBack(word string, first bool) bool {
	switch word {
	case "you", "your", "yours", "again", "too", "still", "instead", "above",
		"du", "dein", "deine", "nochmal", "wieder":
		return true
	case "yes", "yeah", "yep", "no", "but", "and", "so", "hmm", "oh", "ah", "ja", "nein", "aber", "und":
		return first
	}
	return IsPronoun(word)
}

// IsPronoun reports whether a lower-case word stands for a thing that was named before.
func IsPronoun(word string) bool {
	switch word {
	case "it", "this", "that", "these", "those", "them", "dies":
		return true
	}
	return false
}

// IsCue reports whether a stem is a sign that a prompt is about code.
func IsCue(stem string) bool { return cueStems()[stem] }

var synonyms = sync.OnceValue(func() map[string][]string {
	groups := make(map[string][]string, len(synonymList)/7)
	for line := range strings.Lines(synonymList) {
		group := strings.Fields(line)
		for i, word := range group {
			group[i] = Stem(word)
			groups[group[i]] = group
		}
	}
	return groups
})

// Synonyms returns the stems that mean much the same as stem, itself included, or nil.
func Synonyms(stem string) []string { return synonyms()[stem] }
