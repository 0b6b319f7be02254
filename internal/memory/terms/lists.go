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

// IsTalk reports whether a stem belongs to talk about work ("please", "fix",
// "commit") more often than to its subject. Alone, such words find nothing.
func IsTalk(stem string) bool { return talkStems()[stem] }

// IsGitWord reports whether a lower-case word is about moving commits around.
func IsGitWord(word string) bool {
	switch Stem(word) {
	case "git", "commit", "push", "pull", "merg", "rebas", "branch", "checkout", "pr":
		return true
	}
	return false
}

// IsBranchName reports whether a lower-case word, beside a git word, names a branch or remote rather than code.
func IsBranchName(word string) bool {
	switch word {
	case "main", "master", "develop", "dev", "trunk", "origin", "upstream":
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
