package column

import (
	"slices"
	"strings"

	"chainguard/internal/lang/dbschema"
)

type tokenKind int

const (
	absent  tokenKind = iota
	word              // a keyword or a bare name
	quoted            // a quoted name
	text              // a string
	value             // a number, placeholder or variable
	mark              // an operator or punctuation
	group             // parentheses or brackets, with their contents
	foreign           // not valid in this dialect
)

// A token's text is in lower case for a word, and without quotes for a name or string.
type token struct {
	kind  tokenKind
	text  string
	raw   string
	start int
	inner tokens
}

type tokens []token

// at returns an absent token beyond either end.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// find returns the first of the given words at this depth, or the length.
func (ts tokens) find(words string) int {
	if i := slices.IndexFunc(ts, func(t token) bool { return t.is(words) }); i >= 0 {
		return i
	}
	return len(ts)
}

func (ts tokens) has(words string) bool { return ts.find(words) < len(ts) }

// walk visits every token at every depth, with its siblings.
func (ts tokens) walk(visit func(siblings tokens, i int)) {
	for i, t := range ts {
		visit(ts, i)
		t.inner.walk(visit)
	}
}

func among(name, words string) bool {
	for candidate := range strings.SplitSeq(words, " ") {
		if candidate == name {
			return true
		}
	}
	return false
}

// is compares a word or mark with a list that spaces separate.
func (t token) is(words string) bool {
	return (t.kind == word || t.kind == mark) && among(t.text, words)
}

const reserved = "select from where and or not in is null on using join inner left right full outer cross " +
	"natural as by group order having " +
	"limit offset union intersect except all distinct case when then else end between like ilike exists insert into values update set " +
	"delete returning with recursive asc desc conflict do materialized lateral over filter window escape"

func (t token) isName() bool { return t.kind == quoted || (t.kind == word && !t.is(reserved)) }

func (t token) isQuery() bool { return t.kind == group && t.inner.at(0).is("select with values") }

// maxDepth bounds the nesting, and with it all recursion.
const maxDepth = 100

// statements splits source at semicolons, and nests parentheses.
func statements(source string, engine dbschema.Engine) []tokens {
	l := lexer{source: source, engine: engine}
	var all []tokens
	for l.at < len(source) {
		if statement := l.until(";", 0); len(statement) > 0 {
			all = append(all, statement)
		}
	}
	return all
}

type lexer struct {
	source string
	engine dbschema.Engine
	at     int
}

func (l *lexer) until(closer string, depth int) (ts tokens) {
	for {
		t := l.next()
		switch {
		case t.is(closer) || (t.kind == absent && depth == 0):
			return ts
		case t.kind == absent:
			return append(ts, token{kind: foreign})
		case t.is("(") && depth < maxDepth:
			t.kind = group
			t.inner = l.until(")", depth+1)
		case t.is("[") && depth < maxDepth && l.engine == dbschema.Postgres:
			t.kind = group
			t.inner = l.until("]", depth+1)
		case t.is("( ) [ ] ;"):
			t.kind = foreign
		}
		ts = append(ts, t)
	}
}

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || (b|0x20 >= 'a' && b|0x20 <= 'z') || isDigit(b)
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func wordLength(s string) (n int) {
	for n < len(s) && (isWordByte(s[n]) || (n > 0 && s[n] == '$')) {
		n++
	}
	return n
}

// through is the length of s up to and including closer, searching from an offset.
func through(s string, from int, closer string) int {
	if i := strings.Index(s[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(s)
}

func (l *lexer) next() token {
	for l.at < len(l.source) {
		switch rest := l.source[l.at:]; {
		case rest[0] <= ' ':
			l.at++
		case strings.HasPrefix(rest, "--"), rest[0] == '#' && l.engine == dbschema.MySQL:
			l.at += through(rest, 1, "\n")
		case strings.HasPrefix(rest, "/*"):
			l.at += through(rest, 2, "*/")
		default:
			t, length := l.scan(rest)
			if t.start, t.raw = l.at, rest[:length]; t.kind == word || t.kind == mark || t.kind == value {
				t.text = strings.ToLower(t.raw)
			}
			l.at += length
			return t
		}
	}
	return token{}
}

func (l *lexer) scan(rest string) (token, int) {
	postgres := l.engine == dbschema.Postgres
	mysql := l.engine == dbschema.MySQL
	first := rest[0]
	name := wordLength(rest[1:])
	switch {
	case first == '\'', first == '"' && mysql:
		return scanQuoted(rest, text, first, mysql)
	case strings.IndexByte("eEnNxXbB", first) >= 0 && strings.HasPrefix(rest[1:], "'"):
		t, length := scanQuoted(rest[1:], text, '\'', mysql || first|0x20 == 'e')
		return t, length + 1
	case first == '"', first == '`' && !postgres:
		return scanQuoted(rest, quoted, first, false)
	case first == '[' && l.engine == dbschema.SQLite:
		return scanQuoted(rest, quoted, ']', false)
	case isDigit(first):
		length := wordLength(rest)
		if strings.HasPrefix(rest[length:], ".") {
			length += 1 + wordLength(rest[length+1:])
		}
		return token{kind: value}, length
	case isWordByte(first):
		return token{kind: word}, wordLength(rest)
	case first == '$' && postgres && (name == 0 || !isDigit(rest[1])):
		if tag := through(rest, 1, "$"); tag <= name+2 {
			return token{kind: text}, through(rest, tag, rest[:tag])
		}
	case first == '?', name > 0 && (first == ':' || first == '@' || (first == '$' && !mysql)):
		return token{kind: value}, 1 + name
	case strings.HasPrefix(rest, "%s") && name == 1:
		return token{kind: value}, 2
	case strings.HasPrefix(rest, "%(") && strings.HasPrefix(rest[2+wordLength(rest[2:]):], ")s"):
		return token{kind: value}, through(rest, 0, ")s")
	}
	return l.scanMark(rest)
}

func (l *lexer) scanMark(rest string) (token, int) {
	marks := "->> -> <= >= <> != == || << >> ( ) [ ] , ; . = < > + - * / % & |"
	switch l.engine {
	case dbschema.Postgres:
		marks = ":: := !~* !~ ~* ~ @> <@ @@ && #>> #> <-> <=> ^ " + marks
	case dbschema.MySQL:
		marks = "<=> && ^ " + marks
	}
	for candidate := range strings.SplitSeq(marks, " ") {
		if strings.HasPrefix(rest, candidate) {
			return token{kind: mark}, len(candidate)
		}
	}
	return token{kind: foreign}, 1
}

func scanQuoted(rest string, kind tokenKind, closer byte, backslashes bool) (token, int) {
	for i := 1; i < len(rest); i++ {
		switch {
		case rest[i] == '\\' && backslashes, rest[i] == closer && i+1 < len(rest) && rest[i+1] == closer:
			i++
		case rest[i] == closer:
			inner := strings.ReplaceAll(rest[1:i], padding, "") // the backslash of an escaped quote
			return token{kind: kind, text: strings.ReplaceAll(inner, string([]byte{closer, closer}), string(closer))}, i + 1
		}
	}
	return token{kind: foreign}, len(rest)
}
