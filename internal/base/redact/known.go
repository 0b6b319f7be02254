package redact

import (
	"slices"
	"strings"
)

const (
	// minKnownLength keeps a short value from being hidden all over ordinary text.
	minKnownLength = 6

	// A value of distinctLength is too long to be an ordinary word, or to occur by chance inside one.
	distinctLength = 12
)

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
	return slices.DeleteFunc(slices.Compact(sc.found), isOrdinary)
}

// isOrdinary accepts a short value or word, such as the development password "postgres", which means other things too.
func isOrdinary(value string) bool {
	if len(value) < minKnownLength || len(value) >= distinctLength {
		return len(value) < minKnownLength
	}
	return all(value[1:], func(c byte) bool { return isLower(c) || oneOf(c, "_- ") }) && isLetter(value[0])
}

// hideLiterals replaces the known secrets where they are a whole string, so that code stays code.
func (known Known) hideLiterals(text string) string {
	const maxSecrets = 32 // keeps the time linear
	for _, secret := range known[:min(len(known), maxSecrets)] {
		for _, quote := range [...]string{`"`, `'`} {
			text = strings.ReplaceAll(text, quote+secret+quote, quote+mark+quote)
		}
	}
	return text
}

// Hide replaces the known secrets, and what is left of one where text was cut at an
// ellipsis. It leaves all else, so that a parser still reads the text.
func (known Known) Hide(text string) string {
	var present []string
	for _, secret := range known {
		if strings.Contains(text, secret) {
			present = append(present, secret)
		}
	}
	// One secret may contain another.
	slices.SortFunc(present, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range present {
		text = hideEach(text, secret)
	}
	if len(known) == 0 || !strings.Contains(text, ellipsis) {
		return text
	}
	pieces := strings.Split(text, ellipsis)
	for i := 1; i < len(pieces); i++ {
		for _, secret := range known {
			pieces[i-1] = hideStart(pieces[i-1], secret)
			pieces[i] = hideEnd(pieces[i], secret)
		}
	}
	return strings.Join(pieces, ellipsis)
}

const ellipsis = "…"

// hideEach leaves a short number alone where it is part of a longer number or of a hash.
func hideEach(text, secret string) string {
	if len(secret) >= distinctLength || !all(secret, isHex) {
		return strings.ReplaceAll(text, secret, mark)
	}
	pieces := strings.Split(text, secret)
	var out strings.Builder
	out.WriteString(pieces[0])
	for i, after := range pieces[1:] {
		if before := pieces[i]; isHex(at(before, len(before)-1)) || isHex(at(after, 0)) {
			out.WriteString(secret)
		} else {
			out.WriteString(mark)
		}
		out.WriteString(after)
	}
	return out.String()
}

// hideStart hides the start of a secret with which text ends.
func hideStart(text, secret string) string {
	for n := min(len(secret), len(text), maxValue); n >= minKnownLength; n-- {
		if before, cut := strings.CutSuffix(text, secret[:n]); cut {
			return before + mark
		}
	}
	return text
}

// hideEnd hides the end of a secret with which text starts.
func hideEnd(text, secret string) string {
	for n := min(len(secret), len(text), maxValue); n >= minKnownLength; n-- {
		if after, cut := strings.CutPrefix(text, secret[len(secret)-n:]); cut {
			return mark + after
		}
	}
	return text
}
