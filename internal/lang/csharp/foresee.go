package csharp

import (
	"strings"

	"chainguard/internal/lang/code"
)

// foresee announces whatever the extractor might.
func foresee(text string, announce func(topic, name string)) {
	hasExtensionBlock := strings.Contains(text, "extension(") || strings.Contains(text, "extension<") || strings.Contains(text, "extension (")
	// Each word up to the end of the declaration's head may be its name.
	headTopics, headEnd := []string(nil), 0
	extends := hasExtensionBlock
	previous := ""
	for at, word := range code.Words(text) {
		if at < headEnd {
			for _, topic := range headTopics {
				announce(topic, word)
			}
		}
		switch word {
		case "class", "struct", "record", "interface", "enum":
			headTopics = []string{topicType}
			headEnd = nextOf(text, at, ":{;(<")
		case "delegate":
			headTopics = []string{topicType}
			headEnd = nextOf(text, at, "{;")
		case "namespace":
			headTopics = []string{topicNamespace, topicSegment}
			headEnd = nextOf(text, at, "{;")
		case "using":
			if previous == "global" {
				announce(topicGlobalUsing, "")
			}
		case "this":
			after := strings.TrimLeft(text[at+len(word):], " \t\r\n")
			extends = extends || (after != "" && !strings.ContainsRune(".,;)[=", rune(after[0])))
		}
		previous = word
	}
	if extends {
		for _, word := range code.Words(text) {
			announce(topicExtension, word)
		}
	}
}

// nextOf returns the offset of the first of some characters at or after an offset, or else the length of text.
func nextOf(text string, at int, characters string) int {
	if i := strings.IndexAny(text[at:], characters); i >= 0 {
		return at + i
	}
	return len(text)
}
