package index

import (
	"slices"

	"chainguard/internal/lang/code"
)

// A wordSet holds the sorted hashes of a text's words, in any case. Making one is some fifty times
// faster than parsing, and a file that lacks a word can neither define nor use it.
type wordSet []uint32

func wordsOf(extractor *code.Extractor, text string) wordSet {
	var set wordSet
	var recent [1024]uint32 // drops most repeats before the sort
	add := func(hash uint32) {
		if slot := &recent[hash%uint32(len(recent))]; *slot != hash {
			*slot = hash
			set = append(set, hash)
		}
	}
	for _, word := range code.Words(text) {
		add(hashOf(word))
	}
	if extractor.Foresee != nil {
		extractor.Foresee(text, func(topic, name string) { add(clueFor(topic, name)) })
	}
	slices.Sort(set)
	return slices.Clone(slices.Compact(set))
}

func (s wordSet) has(clue uint32) bool {
	_, found := slices.BinarySearch(s, clue)
	return found || clue == hashOf("")
}

// clueFor returns what the wordSet of a file has if the file can have that name. Any set has a name without words.
func clueFor(topic, name string) uint32 {
	last := ""
	for _, word := range code.Words(name) {
		last = word
	}
	if topic == "" {
		return hashOf(last)
	}
	return hashOf(last) ^ (hashOf(topic) * 31)
}

// hashOf is FNV-1a, with letters in lower case.
func hashOf(word string) uint32 {
	hash := uint32(2166136261)
	for i := range len(word) {
		hash = (hash ^ uint32(word[i]|0x20)) * 16777619
	}
	return hash
}
