package redact

import "strings"

// InPath returns the segments of a URL's path that may be tokens: those that look
// generated, and those with a digit or mixed case after a word such as "reset".
func InPath(path string) Known {
	var tokens Known
	announced := false
	for segment := range strings.SplitSeq(path, "/") {
		unusual := some(segment, isLetter) && (some(segment, isDigit) || (some(segment, isUpper) && some(segment, isLower)))
		if (len(segment) >= distinctLength && isGenerated(segment)) || (announced && unusual && len(segment) >= minKnownLength) {
			tokens = append(tokens, segment)
		}
		announced = announced || announcesToken(segment)
	}
	return tokens
}

// announcesToken accepts a segment such as "password-reset" or "webhooks", which a token usually follows.
func announcesToken(segment string) bool {
	const announcing = " reset verify verification confirm confirmation activate activation invite invites invitation invitations " +
		"magic unsubscribe token tokens secret key hook hooks webhook webhooks password recover recovery share otp "
	for _, word := range nameParts(segment) {
		if strings.Contains(announcing, " "+word+" ") {
			return true
		}
	}
	return false
}

// urlPath hides the announced tokens in the URL or path that starts at i. A generated segment
// that nothing announces stays, because it is more often the id of a commit or document.
func (sc *scanner) urlPath(i int) {
	s := sc.text
	end := span(s, i, func(c byte) bool { return isBare(c) && !oneOf(c, "?#)>,;") })
	announced := false
	for segment := range strings.SplitSeq(strings.TrimRight(s[i:end], ".:"), "/") {
		if announced && len(segment) >= distinctLength && all(segment, isToken) && isGenerated(segment) {
			sc.hide(i, i+len(segment))
		}
		announced = announced || (!strings.Contains(segment, ".") && announcesToken(segment))
		i += len(segment) + 1
	}
}
