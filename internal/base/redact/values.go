package redact

import (
	"strings"
	"unicode/utf8"

	"chainguard/internal/base/words"
)

// A binding is a secret's name with the operator that gives it a value.
type binding struct {
	name     string
	kind     nameKind
	start    int  // of the name
	value    int  // where the value starts
	operator byte // '=', ':', or another byte if only a quoted value counts
	tight    bool // no space around the operator, as in NAME=value
}

// named hides the value that follows a secret's name.
func (sc *scanner) named(start, end int, kind nameKind) {
	s := sc.text
	b := binding{name: s[start:end], kind: kind, start: start}
	if (b.name == "PWD" && at(s, start-1) != ';') || (at(s, start-1) == '{' && at(s, start-2) == '$' && !strings.HasPrefix(s[end:], ":-")) {
		return
	}
	if !b.findOperator(s, end) && !b.findValueField(s, end) {
		sc.withoutOperator(b, end)
		return
	}
	from, to, quoted := quotedValue(s, b.value)
	switch {
	case kind == authHeader:
		sc.authorization(from)
	case kind == cookieHeader:
		sc.cookies(from)
	case quoted:
		if b.isSecretLiteral(s[from:to]) {
			sc.hide(from, to)
		}
	case b.operator == ':' && oneOf(at(s, b.value), "|>") && kind > proseKey:
		sc.blockScalar(b)
	case b.operator == '=' || b.operator == ':':
		sc.bareValue(b)
	}
}

// findOperator reads from the end of the name to the start of the value.
func (b *binding) findOperator(s string, end int) bool {
	i := end
	if at(s, i) == '\\' && isQuote(at(s, i+1)) {
		i++
	}
	quotedName := isQuote(at(s, i))
	if quotedName {
		i++
	}
	if at(s, i) == ']' {
		i++
	}
	i = span(s, i, isBlank)
	if after := afterType(s, i); after > i && !quotedName && !isQuote(at(s, b.start-1)) {
		b.operator = 't'
		b.value = after
		return true
	}
	op := s[i:span(s, i, func(c byte) bool { return oneOf(c, "=:>") })]
	switch {
	case op == "=" || op == ":":
		b.operator = op[0]
	case op == ":=" || op == "=>":
		b.operator = 't'
	case at(s, i) == ',' && quotedName && at(s, b.start-2) == '(' && (isConstantName(b.name) || b.kind >= authHeader):
		op = ","
		b.operator = ',' // define('DB_PASSWORD', '…')
	default:
		return false
	}
	b.value = span(s, i+len(op), isBlank)
	b.tight = b.value == end+1
	if b.tight && at(s, b.start-1) == '{' && at(s, b.value) == '-' {
		b.operator = '='
		b.value = b.value + 1 // ${PASSWORD:-default}
	}
	return true
}

// findValueField reads a name and its value that are fields of their own, as in Kubernetes'
// `name: DB_PASSWORD` with `value: …` below it, or in <add key="ApiKey" value="…"/>.
func (b *binding) findValueField(s string, end int) bool {
	const field = "value"
	start := span(s, end, func(c byte) bool { return oneOf(c, " \t\r\n\"'\\,+") })
	stop := span(s, start, isWord)
	if !endsIn(s[start:stop], field) {
		return false
	}
	before := s[max(0, b.start-maxLookBehind):b.start]
	label := strings.TrimRightFunc(before, func(r rune) bool { return r < utf8.RuneSelf && isDotted(byte(r)) })
	label = strings.TrimRight(label, " \t\"'\\:=")
	if !endsIn(label, "name") && !endsIn(label, "key") {
		return false
	}
	pair := binding{name: b.name, kind: b.kind, start: start}
	if !pair.findOperator(s, stop) {
		return false
	}
	*b = pair
	return true
}

// afterType skips the `: string = ` or `string = ` of a declaration, if a literal follows.
func afterType(s string, i int) int {
	j := i
	if at(s, j) == ':' {
		j = span(s, j+1, isBlank)
	}
	end := span(s, j, func(c byte) bool { return isIdent(c) || oneOf(c, "&[]?") })
	if end == j || !strings.HasPrefix(s[end:], " = ") || !isQuote(at(s, end+3)) {
		return i
	}
	return end + 3
}

// quotedValue finds the inside of a one-line string that opens at i, also
// within another string. If there is none, from is i.
func quotedValue(s string, i int) (from, to int, ok bool) {
	open := i
	if oneOf(at(s, open), `\bru@`) {
		open++
	}
	quote := at(s, open)
	if !isQuote(quote) {
		return i, i, false
	}
	from = open + 1
	for to = from; !isBreak(at(s, to)); to++ {
		switch {
		case s[to] == quote:
			return from, to, true
		case s[to] == '\\' && s[i] == '\\' && at(s, to+1) == quote:
			return from, to, true
		case s[to] == '\\' && !isBreak(at(s, to+1)):
			to++
		}
	}
	return i, i, false
}

func (b binding) isSecretLiteral(value string) bool {
	if isPlaceholder(value) || isCommonWord(value) || isNameOrPath(value) || isCodeBetweenStrings(value) ||
		strings.Contains(value, "-----BEGIN") {
		return false
	}
	if !some(value, isDigit) && some(value, func(c byte) bool { return c >= utf8.RuneSelf }) {
		return false // a translated label
	}
	if strings.ContainsAny(value, " \t") {
		// Usually a label or a message.
		sentence := isUpper(value[0]) || strings.Contains(strings.ToLower(value), "password")
		return b.kind == passwordName && !sentence && ((b.tight && b.operator == '=') || isConstantName(b.name) || endsIn(b.name, "phrase"))
	}
	switch b.kind {
	case weakName, proseKey:
		return b.isGenerated(value)
	case keyName:
		return len(value) >= 4
	}
	return some(value, isAlnum)
}

// isCodeBetweenStrings spots a closing quote taken for an opening one, as in "password=" + p + "&".
func isCodeBetweenStrings(value string) bool {
	first := value[0]
	last := value[len(value)-1]
	return oneOf(first, " ,;)]}") || (oneOf(first, "+.|<") && oneOf(last, "+.|<( "))
}

func (b binding) isGenerated(value string) bool {
	if !all(value, func(c byte) bool { return isToken(c) || c == ':' || c == '|' }) {
		return false
	}
	if endsIn(b.name, "key") {
		return len(value) >= 20 && looksRandom(value) && (b.kind == proseKey || isConstantName(b.name) || (b.tight && b.operator == '='))
	}
	if isConstantName(b.name) && b.tight && len(value) >= 6 && some(value, isDigit) && some(value, isLetter) {
		return true
	}
	return len(value) >= 12 && looksRandom(value)
}

// bareValue hides an unquoted value, unless it reads as code.
func (sc *scanner) bareValue(b binding) {
	s := sc.text
	before := at(s, b.start-1)
	stops := ",;)}"
	if b.tight {
		stops = ",;)}&"
	}
	end := span(s, b.value, func(c byte) bool { return isBare(c) && !oneOf(c, stops) })
	// On a line of its own, a setting's value may hold any punctuation.
	ownLine := startsLine(s, b.start)
	if ownLine {
		end = throughPunctuation(s, end)
	}
	value := s[b.value:end]
	if len(value) < 3 || isPlaceholder(value) || isCommonWord(value) || (b.operator == ':' && b.tight && !looksRandom(value)) {
		return
	}
	setting := b.operator == '=' && b.tight && (isConstantName(b.name) || b.name[0] == '-' || oneOf(before, "?&;")) &&
		!oneOf(at(s, end), ",)")
	ownLine = ownLine && (endsLine(s, end) || len(value) == maxValue)
	if (isNameOrPath(value) && (!setting || !all(value, isLower))) || isExpression(value, setting) ||
		(isQuote(at(s, end)) && !setting && !isAlnum(s[end-1])) {
		return
	}
	if name := strings.TrimLeft(value, "&*!"); !setting && name != "" && all(name, isIdent) &&
		(endsOperand(s, b.start, end) || b.copiesVariable(s, name)) {
		return
	}
	if b.isSecretWord(value, setting, ownLine) {
		sc.hide(b.value, end)
	}
}

func throughPunctuation(s string, end int) int {
	if whole := span(s, end, isBare); whole > end+1 && endsLine(s, whole) && isAlnum(s[whole-1]) && !strings.Contains(s[end:whole], "=") {
		return whole
	}
	return end
}

func (b binding) isSecretWord(value string, setting, ownLine bool) bool {
	switch {
	case b.kind <= proseKey:
		assigned := setting || (b.tight && b.operator == '=' && len(value) >= 16)
		return b.isGenerated(value) || (assigned && endsIn(b.name, "token") && some(value, isDigit) && len(value) >= 6)
	case setting || looksRandom(value):
		return true
	case all(value, isDigit):
		return b.kind == passwordName && (ownLine || b.tight) && len(value) >= 4
	case !all(value, isIdent):
		return ownLine || some(value, isDigit)
	case isConstantName(value):
		return false
	case some(value, isDigit):
		return len(value) >= 6
	}
	return len(value) >= 4 && ((all(value, isLower) && b.tight) ||
		(ownLine && b.operator == ':' && (all(value, isLower) || isConstantName(b.name))))
}

// copiesVariable spots `name = other` where other is named like a secret too, or the line is indented as code is.
func (b binding) copiesVariable(s, value string) bool {
	if b.tight || b.operator != '=' {
		return false
	}
	before := s[max(0, b.start-maxLookBehind):b.start]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return words.HasAnyPrefix(line, "var ", "let ", "const ") || classify(value) != plainName ||
		(len(value) > 1 && classify(value[:len(value)-1]) != plainName) ||
		(isBlank(at(line, 0)) && (len(value) < 32 || !looksRandom(value)))
}

// endsOperand reports whether punctuation shows a word to be part of a statement, a call or a literal.
func endsOperand(s string, name, end int) bool {
	next := span(s, end, isBlank)
	if at(s, next) != ',' {
		return oneOf(at(s, next), ";)}")
	}
	before := s[max(0, name-maxLookBehind):name]
	return endsLine(s, next+1) || strings.ContainsAny(before[strings.LastIndexByte(before, '\n')+1:], "({")
}

// isExpression accepts calls, members, indexes, generics and operators.
func isExpression(value string, setting bool) bool {
	if oneOf(value[0], "([=>-:") {
		return true
	}
	rest := strings.TrimLeft(value, "&*!@+^~")
	if !isLetter(at(rest, 0)) && at(rest, 0) != '_' {
		return !some(value, isAlnum) || strings.ContainsAny(value, "([")
	}
	i := span(rest, 0, isIdent)
	if i == len(rest) {
		return rest != value && !setting && !some(rest, isDigit)
	}
	for _, operator := range [...]string{"(", "[", "<", "{", "::", "->", "?.", "!.", "!(", "||"} {
		if strings.HasPrefix(rest[i:], operator) {
			return true
		}
	}
	if rest[i] == '.' {
		return strings.ContainsAny(rest, "([") || (!looksRandom(rest) && (!setting || strings.Contains(rest, "env.")))
	}
	return !setting && i == len(rest)-1 && oneOf(rest[i], ":?")
}

// maxLookBehind bounds every backward search, which keeps the scan linear.
const maxLookBehind = 120

// startsLine reports whether only indentation, a list dash or a dotted prefix precedes i.
func startsLine(s string, i int) bool {
	limit := max(0, i-maxLookBehind)
	for i > limit && isDotted(s[i-1]) {
		i--
	}
	for i > limit && (isBlank(s[i-1]) || s[i-1] == '-' || s[i-1] == '+') {
		i--
	}
	return i == 0 || s[i-1] == '\n'
}

func endsLine(s string, i int) bool {
	next := at(s, span(s, i, isBlank))
	return isBreak(next) || next == '#'
}

// blockScalar hides the first line of a YAML block below a secret's name.
func (sc *scanner) blockScalar(b binding) {
	s := sc.text
	i := span(s, b.value+1, func(c byte) bool { return oneOf(c, "-+ \r") })
	if at(s, i) != '\n' {
		return
	}
	from := span(s, i+1, isBlank)
	to := span(s, from, isBare)
	if value := s[from:to]; from > i+1 && (endsLine(s, to) || to-from == maxValue) && some(value, isDigit) && !isPlaceholder(value) &&
		!isExpression(value, true) {
		sc.hide(from, to)
	}
}
