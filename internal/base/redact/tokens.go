package redact

import "strings"

// vendorPrefixes lists, by first letter, how vendors' keys begin.
func vendorPrefixes(first byte) string {
	switch first {
	case 'A':
		return "AIza AGE-SECRET-KEY-1 ATATT ATBB AKCp"
	case 'E':
		return "EAAA"
	case 'G':
		return "GOCSPX- GR1348941"
	case 'N':
		return "NRAK-"
	case 'P':
		return "PMAK-"
	case 'd':
		return "dop_v1_ doo_v1_ dor_v1_ dckr_pat_ dapi"
	case 'f':
		return "figd_ fo1_"
	case 'g':
		return "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glsa_ glc_ gsk_"
	case 'h':
		return "hf_"
	case 'k':
		return "key-"
	case 'l':
		return "lin_api_ lsv2_"
	case 'n':
		return "npm_ ntn_ nfp_ nvapi-"
	case 'p':
		return "pypi- pplx- pscale_tkn_ pscale_pw_ pul- pcsk_"
	case 'r':
		return "rk_live_ rk_test_ rubygems_ r8_"
	case 's':
		return "sk- sk_ shpat_ shpss_ shpca_ shppa_ sq0atp- sq0csp- sbp_ sb_secret_ sntrys_ sntryu_ sqp_ squ_ secret_"
	case 't':
		return "tskey- tvly-"
	case 'w':
		return "whsec_"
	case 'x':
		return "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp- xai- xkeysib-"
	}
	return ""
}

// vendorToken hides a key that can be recognised by its format alone.
func (sc *scanner) vendorToken(start, end int) bool {
	s := sc.text
	word := s[start:end]
	if next := at(s, end); next == '.' || next == ':' || next == '/' {
		if sc.joinedToken(start, end) {
			return true
		}
	}
	const minKeyLength, minBodyLength = 20, 16
	if len(word) < minKeyLength {
		return false
	}
	if isAWSKeyID(word) {
		return sc.hide(start, end)
	}
	for prefix := range strings.FieldsSeq(vendorPrefixes(word[0])) {
		body, ok := strings.CutPrefix(word, prefix)
		if ok && len(body) >= minBodyLength && (looksRandom(body) || (len(body) >= 30 && len(prefix) == 4 && all(body, isAlnum))) {
			return sc.hide(start, end)
		}
	}
	return false
}

func isAWSKeyID(word string) bool {
	switch word[:4] {
	case "AKIA", "ASIA", "ABIA", "ACCA":
		return len(word) == 20 && all(word, isAlnum) && !some(word, isLower)
	}
	return false
}

// joinedToken hides keys made of several words: JWTs, bot tokens and web hooks.
func (sc *scanner) joinedToken(start, end int) bool {
	s := sc.text
	word := s[start:end]
	switch {
	case s[end] == '.' && ((len(word) >= 10 && word[:3] == "eyJ") || word == "SG" || word == "ya29" || word == "hvs" || word == "hvb"):
		stop := start + len(strings.TrimRight(s[start:span(s, end, isDotted)], "."))
		return stop-end > 20 && looksRandom(s[start:stop]) && sc.hide(start, stop)
	case s[end] == ':' && len(word) >= 8 && strings.HasPrefix(s[end:], ":AA") && all(strings.TrimPrefix(word, "bot"), isDigit):
		stop := span(s, end+1, isWord)
		return stop-end > 30 && sc.hide(end+1, stop)
	case s[end] == '/' && ((word == "services" && strings.HasSuffix(s[:start], "hooks.slack.com/")) ||
		(word == "webhooks" && (strings.HasSuffix(s[:start], "discord.com/api/") || strings.HasSuffix(s[:start], "discordapp.com/api/")))):
		stop := span(s, end+1, func(c byte) bool { return isWord(c) || c == '/' })
		return stop-end > 20 && sc.hide(end+1, stop)
	}
	return false
}

// looksRandom distinguishes generated text from names: a long stretch of it keeps
// switching between digits and letters, or between cases.
func looksRandom(s string) bool {
	var length, digits, digitEdges, caseEdges int
	for i := range len(s) {
		c := s[i]
		before := at(s, i-1)
		if !isBase64(c) {
			length = 0
			digits = 0
			digitEdges = 0
			caseEdges = 0
			continue
		}
		length++
		if isDigit(c) {
			digits++
		}
		if length > 1 && isDigit(c) != isDigit(before) {
			digitEdges++
		} else if isUpper(c) && isLower(before) {
			caseEdges++
		}
		if (length >= 8 && digitEdges >= 3) || (length >= 12 && digits >= 6) || (length >= 16 && 3*caseEdges >= length-2) {
			return true
		}
	}
	return false
}

// privateKey hides the body of a PEM or PGP private key, line by line, so that
// quotes, escapes and line numbers around it stay. The block may be cut off.
func (sc *scanner) privateKey(start int) bool {
	s := sc.text
	begin := span(s, start, func(c byte) bool { return c == '-' })
	if begin-start < 4 || !strings.HasPrefix(s[begin:], "BEGIN ") {
		return false
	}
	i := span(s, begin, func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' })
	if !strings.Contains(s[begin:i], "PRIVATE KEY") {
		return false
	}
	const maxGap, fullLine = 200, 16
	var found bool
	var tailStart, tailEnd int // the short line that may end the body
	for last := i; i < len(s) && i-last < maxGap && !strings.HasPrefix(s[i:], "--END"); {
		if s[i] == '\\' {
			i += 2
			continue
		}
		end := span(s, i, isBase64)
		switch line := s[i:end]; {
		case len(line) >= 3*fullLine || (len(line) >= fullLine && (looksRandom(line) || strings.HasPrefix(line, "MII"))):
			sc.hide(i, end)
			end = max(end, sc.copied)
			found = true
			last = end
		case len(line) >= 4 && len(line)%4 == 0 && at(s, i-1) != '[' && !all(line, isDigit):
			tailStart = i
			tailEnd = end
		}
		i = max(end, i+1)
	}
	if found && i < len(s) && strings.HasPrefix(s[i:], "--END") {
		sc.hide(tailStart, tailEnd)
	}
	return found
}

// userinfo hides the password in scheme://user:password@host and in
// user:password@tcp(host), given the position of a colon.
func (sc *scanner) userinfo(colon int) {
	s := sc.text
	if !strings.HasPrefix(s[colon:], "://") {
		if !isAlnum(at(s, colon-1)) {
			return
		}
		end := fullSpan(s, colon+1, func(c byte) bool { return isBare(c) && c != ':' })
		for _, network := range [...]string{"@tcp(", "@unix("} {
			if n := strings.Index(s[colon+1:end], network); n > 0 && !isPlaceholder(s[colon+1:colon+1+n]) {
				sc.hide(colon+1, colon+1+n)
			}
		}
		return
	}
	start := colon + len("://")
	userEnd := span(s, start, func(c byte) bool { return isBare(c) && !oneOf(c, ":/?#[") })
	if at(s, userEnd) != ':' {
		if user, _, ok := strings.Cut(s[start:userEnd], "@"); ok && len(user) >= 20 && all(user, isWord) && looksRandom(user) {
			sc.hide(start, start+len(user))
		}
		return
	}
	end := userEnd + 1
	for end < len(s) && isBare(s[end]) && !strings.HasPrefix(s[end:], "://") {
		end++
	}
	rest := s[userEnd+1 : end]
	if port := span(rest, 0, isDigit); port > 0 && oneOf(at(rest, port), "/?,)") {
		return
	}
	// Users leave '@' and '/' unescaped in passwords: the host starts at the last '@' before the path.
	first := strings.IndexByte(rest, '@')
	if first <= 0 {
		return
	}
	host := span(rest, first, func(c byte) bool { return !oneOf(c, "/?,") })
	if password := rest[:strings.LastIndexByte(rest[:host], '@')]; !isPlaceholder(password) {
		sc.hide(userEnd+1, userEnd+1+len(password))
	}
}
