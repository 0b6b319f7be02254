package redact

import "strings"

// authorization hides the credentials of a header value that starts at i.
func (sc *scanner) authorization(i int) {
	s := sc.text
	end := span(s, i, isToken)
	switch strings.ToLower(s[i:end]) {
	case "bearer", "basic", "token", "apikey", "api-key", "bot", "negotiate", "ntlm", "ssws":
		from := span(s, end, isBlank)
		to := span(s, from, func(c byte) bool { return isToken(c) || c == ':' || c == '|' })
		if value := s[from:to]; from > end && len(value) >= 3 && !isPlaceholder(value) && !isNameOrPath(value) && !all(value, isLower) {
			sc.hide(from, to)
		}
	default:
		if end-i >= 16 && looksRandom(s[i:end]) && at(s, end) != '(' {
			sc.hide(i, end)
		}
	}
}

// cookies hides the values in a list of name=value pairs that starts at i.
func (sc *scanner) cookies(i int) {
	s := sc.text
	for {
		equals := span(s, i, isDotted)
		if equals == i || at(s, equals) != '=' {
			return
		}
		end := span(s, equals+1, func(c byte) bool { return isBare(c) && !oneOf(c, ";,()") })
		switch strings.ToLower(s[i:equals]) {
		case "path", "domain", "expires", "max-age", "samesite":
		default:
			if value := s[equals+1 : end]; !isPlaceholder(value) && at(s, end) != '(' {
				sc.hide(equals+1, end)
			}
		}
		if at(s, end) != ';' {
			return
		}
		i = span(s, end+1, isBlank)
	}
}

// leadIn handles a word, followed by a space, that announces a secret further on.
func (sc *scanner) leadIn(word string, end int) {
	s := sc.text
	switch word {
	case "Bearer", "bearer":
		if to := span(s, end+1, isToken); to-end > 16 && looksRandom(s[end+1:to]) {
			sc.hide(end+1, to)
		}
	case "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE":
		if at(s, end+1) == '/' {
			sc.urlPath(end + 1)
		}
	case "IDENTIFIED", "identified":
		if rest := s[end:]; strings.HasPrefix(rest, " BY '") || strings.HasPrefix(rest, " by '") {
			sc.argument(end + len(" BY "))
		}
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump":
		sc.program = "mysql"
	case "login", "mongo", "mongosh", "mongodump", "mongorestore":
		sc.program = "login"
	case "curl", "sshpass", "redis-cli", "sqlcmd":
		sc.program = word
	}
}

// shortFlag hides the value of a flag that means a password only to certain programs.
func (sc *scanner) shortFlag(start, end int) bool {
	s := sc.text
	if sc.program == "" || !isBlank(at(s, start-1)) {
		return false
	}
	flag := s[start:end]
	next := span(s, end, isBlank)
	switch sc.program {
	case "mysql":
		return strings.HasPrefix(flag, "-p") && sc.argument(start+2)
	case "sshpass":
		sc.program = "" // a later -p is ssh's port
		return strings.HasPrefix(flag, "-p") && sc.argument(span(s, start+2, isBlank))
	case "login":
		return flag == "-p" && sc.argument(next)
	case "redis-cli":
		return flag == "-a" && sc.argument(next)
	case "sqlcmd":
		return flag == "-P" && sc.argument(next)
	}
	if at(s, end) == '=' {
		next++
	}
	from, to := argumentAt(s, next)
	switch {
	case flag == "-b" || flag == "--cookie":
		sc.cookies(from)
	case flag == "--user" || flag == "--proxy-user" || flag == "-U" || (flag[len(flag)-1] == 'u' && at(flag, 1) != '-'):
		user, password, _ := strings.Cut(s[from:to], ":")
		return !isPlaceholder(password) && sc.hide(from+len(user)+1, to)
	}
	return false
}

// argumentAt finds the text of the shell word at i.
func argumentAt(s string, i int) (from, to int) {
	if from, to, ok := quotedValue(s, i); ok {
		return from, to
	}
	return i, span(s, i, func(c byte) bool { return isBare(c) && !oneOf(c, ";|)") })
}

func (sc *scanner) argument(i int) bool {
	from, to := argumentAt(sc.text, i)
	value := sc.text[from:to]
	return !isPlaceholder(value) && value[0] != '-' && some(value, isAlnum) && !isCodeBetweenStrings(value) && sc.hide(from, to)
}

// withoutOperator handles a secret's name without an operator: a flag, an XML element, SQL or prose.
func (sc *scanner) withoutOperator(b binding, end int) {
	s := sc.text
	if b.kind >= authHeader {
		return
	}
	if at(s, end) == '>' && at(s, b.start-1) == '<' {
		to := span(s, end+1, func(c byte) bool { return isBare(c) && c != '<' })
		if strings.HasPrefix(s[to:], "</") && b.isSecretLiteral(s[end+1:to]) {
			sc.hide(end+1, to)
		}
		return
	}
	if at(s, end) != ' ' {
		return
	}
	from, to := argumentAt(s, end+1)
	switch value := s[from:to]; {
	case value == "":
	case b.name[0] == '-' && at(s, b.start-1) != ')':
		if isFlagSecret(b, value) {
			sc.argument(end + 1)
		}
	case (b.name == "PASSWORD" && s[end+1] == '\'') || b.name == "requirepass":
		sc.argument(end + 1)
	case followsSetter(s[:b.start]) && some(value, isDigit) && (b.kind > proseKey || looksRandom(value)) && !isNameOrPath(value):
		sc.argument(end + 1)
	default:
		sc.prose(b, end)
	}
}

// followsSetter reports whether text ends in a command that takes a name and a value with no operator between them.
func followsSetter(before string) bool {
	for _, setter := range [...]string{"env ", "setx ", "set ", "set -x ", "set -gx ", "set -ux "} {
		if endsIn(before, setter) {
			return true
		}
	}
	return false
}

func isFlagSecret(b binding, value string) bool {
	if strings.HasPrefix(b.name, "--no-") || strings.HasPrefix(b.name, "--ask-") || isCommonWord(value) || isNameOrPath(value) ||
		(isConstantName(value) && !some(value, isDigit)) {
		return false
	}
	if b.kind == weakName {
		return b.isGenerated(value) || (endsIn(b.name, "token") && some(value, isDigit))
	}
	const helpWords = " flag option argument is to and or the for with was when if "
	return !strings.Contains(helpWords, " "+value+" ") && !strings.HasPrefix(value, "id=")
}

// prose hides the word after "the password is", "password for root is" or
// "password", if it is no ordinary word.
func (sc *scanner) prose(b binding, end int) {
	s := sc.text
	i, linked := afterLink(s, end)
	from, to, quoted := quotedValue(s, i)
	if !quoted {
		to = from + len(strings.TrimRight(s[from:span(s, from, isBare)], ".,;:)?"))
	}
	value := s[from:to]
	if len(value) < 4 || isPlaceholder(value) || isCommonWord(value) || isNameOrPath(value) || isCodeBetweenStrings(value) ||
		(!quoted && isExpression(value, false)) {
		return
	}
	if !linked && !quoted && (oneOf(value[0], "*&") || endsOperand(s, b.start, to) || (at(s, b.start-1) == '\t' && isUpper(value[0]))) {
		return // a parameter or a field, with its type
	}
	unusual := some(value, isDigit) && some(value, isLetter) && len(value) >= 6 && !strings.ContainsAny(value, " /=:") &&
		!strings.Contains(value, "-char")
	switch {
	case b.kind != passwordName:
		if len(value) >= 16 && all(value, isToken) && looksRandom(value) && (linked || b.kind != weakName) {
			sc.hide(from, to)
		}
	case unusual, linked && ((quoted && !strings.Contains(value, " ")) || all(value, isDigit)):
		sc.hide(from, to)
	case linked && endsWithOwner(s[:b.start]) && endsClause(s, to) && all(value, isLetter) && !describesPassword(value):
		sc.hide(from, to)
	}
}

func endsWithOwner(before string) bool {
	for _, owner := range [...]string{"my ", "our ", "admin ", "root ", "db ", "database "} {
		if endsIn(before, owner) {
			return true
		}
	}
	return false
}

func endsClause(s string, i int) bool { return endsLine(s, i) || oneOf(at(s, i), ".,;") }

func describesPassword(word string) bool {
	const words = " weak strong long short correct right fine good blank unset lost known there here safe secure simple different "
	return endsIn(word, "ed") || endsIn(word, "ing") || endsIn(word, "ble") || strings.Contains(words, " "+word+" ")
}

// afterLink skips the words that lead from a name to its value.
func afterLink(s string, end int) (value int, linked bool) {
	const maxWords = 5
	i := end
	for n := 0; n < maxWords && at(s, i) == ' '; n++ {
		next := span(s, i+1, isDotted)
		switch word := s[i+1 : next]; {
		case word == "is" || word == "was" || (word == "to" && n == 0):
			if at(s, next) == ':' {
				next++
			}
			return span(s, next, isBlank), true
		case n == 0 && word != "for" && word != "of":
			return end + 1, false
		}
		i = next
	}
	return end + 1, false
}
