package redact

import (
	"slices"
	"strings"

	"chainguard/internal/base/dotenv"
)

// minKnownLength keeps a short value from being hidden all over ordinary text.
const minKnownLength = 6

// Known is secrets that were recognised in one place, so that they can be
// hidden in another, where they appear without a name.
type Known []string

// In returns what Text would hide in a text.
func In(text string) Known {
	sc := scanner{text: text}
	sc.run()
	return sc.known()
}

func (sc *scanner) known() Known {
	slices.Sort(sc.found)
	// A short word, such as a development password "postgres", means other things too.
	return slices.DeleteFunc(slices.Compact(sc.found), func(value string) bool {
		return len(value) < minKnownLength || (len(value) < 12 && all(value, isLower))
	})
}

// InEnv is In for a .env file, where a value that looks generated is a secret whatever its name.
func InEnv(text string) Known {
	known := In(text)
	for entry := range dotenv.Entries(text) {
		value := entry.Value[:fullSpan(entry.Value, 0, isBare)]
		if len(value) >= 12 && all(value, isToken) && some(value, isDigit) && some(value, isUpper) && some(value, isLower) {
			known = append(known, value)
		}
	}
	return known
}

// HideLiterals replaces the known secrets where they are a whole string, so that code stays code.
func (known Known) HideLiterals(text string) string {
	const maxSecrets = 32 // keeps the time linear
	for _, secret := range known[:min(len(known), maxSecrets)] {
		for _, quote := range [...]string{`"`, `'`} {
			text = strings.ReplaceAll(text, quote+secret+quote, quote+mark+quote)
		}
	}
	return text
}

// Hide replaces the known secrets, the longest first. It leaves all else, so
// that a parser still reads the text.
func (known Known) Hide(text string) string {
	if len(known) == 0 {
		return text
	}
	for _, secret := range slices.SortedFunc(slices.Values(known), func(a, b string) int { return len(b) - len(a) }) {
		text = strings.ReplaceAll(text, secret, mark)
	}
	return text
}
