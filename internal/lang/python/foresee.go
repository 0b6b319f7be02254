package python

import (
	"slices"
	"strings"

	"chainguard/internal/lang/code"
)

// foresee announces whatever the extractor might.
func foresee(text string, announce func(topic, name string)) {
	has := func(word string) bool { return strings.Contains(text, word) }
	setsAttributes := has("setattr") || has("create=")
	opens := setsAttributes || slices.ContainsFunc([]string{"vars(", "vars (", "__dict__", "__class__"}, has)
	if setsAttributes {
		announce(topicOpened, anyInstance)
	}
	if opens {
		announce(topicOpened, "")
	}
	for at, word := range code.Words(text) {
		if opens {
			announce(topicOpened, word)
		}
		before := strings.TrimRight(text[:at], " \t\r\n\\")
		isAttribute := strings.HasSuffix(before, ".") || (at > 0 && text[at-1] >= 0x80)
		if setsAttributes || (isAttribute && !strings.HasPrefix(text[at+len(word):], "(")) {
			announce(topicPatched, word)
		}
	}
}
