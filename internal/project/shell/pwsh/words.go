package pwsh

import (
	"strings"
	"unicode"
)

const (
	wordEnds = " \t\n;|&(){},"

	// PowerShell takes typographic quotes and dashes for plain ones, and other spaces for spaces.
	smartQuotes = "‘’‚‛“”„"
	smartDashes = "–—―"
)

func (p *parser) word() Word {
	start := p.rest
	parts := p.value()
	if parts == nil {
		parts = p.bareWord()
	} else {
		parts = append(parts, p.members()...)
		// Only a plain variable goes on as text, as in $dir\file.
		if len(parts) == 1 && parts[0].Form == Variable {
			parts = append(parts, p.bareWord()...)
		}
	}
	source := start[:len(start)-len(p.rest)]
	p.words++
	if source == "" || source == "--%" || p.words > maxWords {
		p.fail()
	}
	return Word{Source: source, Parts: parts}
}

// value reads the string, variable, group or block with which a word starts, if it does.
func (p *parser) value() []Part {
	switch {
	case p.take("@'"):
		return []Part{{Form: Quoted, Text: p.hereString("'")}}
	case p.take(`@"`):
		inner := parser{rest: p.hereString(`"`), depth: p.depth, words: p.words}
		parts := inner.expandable("")
		p.words = inner.words
		if inner.failed {
			p.fail()
		}
		return parts
	case p.take("(") || p.take("@("):
		return []Part{{Form: Group, Body: p.statements(")")}}
	case p.take("{") || p.take("@{"):
		return []Part{{Form: Block, Body: p.statements("}")}}
	case p.take("@"): // a splat, which may stand for any arguments
		if p.variableName() == "" {
			p.fail()
		}
		return []Part{{Form: Member, Text: "@"}}
	}
	return p.embedded()
}

// embedded reads a string or a $ form, which may also appear within a bare word.
func (p *parser) embedded() []Part {
	switch {
	case p.take("'"):
		return []Part{{Form: Quoted, Text: p.singleQuoted()}}
	case p.take(`"`):
		return p.expandable(`"`)
	case p.take("$"):
		return []Part{p.dollar()}
	}
	return nil
}

func (p *parser) dollar() Part {
	if p.take("(") {
		return Part{Form: Group, Body: p.statements(")")}
	}
	if name := p.variableName(); name != "" {
		return Part{Form: Variable, Text: name}
	}
	return Part{Form: Quoted, Text: "$"}
}

func isNameCharacter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

func (p *parser) variableName() string {
	if p.take("{") {
		name, after, closed := strings.Cut(p.rest, "}")
		p.rest = after
		if !closed || strings.Contains(name, "`") {
			p.fail()
		}
		return name
	}
	if p.at("?$^") {
		name := p.rest[:1]
		p.rest = p.rest[1:]
		return name
	}
	name := p.takeWhile(func(r rune) bool { return isNameCharacter(r) || r == '?' })
	if name != "" && !strings.HasPrefix(p.rest, "::") && p.take(":") {
		name += ":" + p.takeWhile(isNameCharacter)
	}
	return name
}

// members reads the selectors after a value: .Name, ::Name, [0], and a method's arguments.
func (p *parser) members() (parts []Part) {
	for {
		start := p.rest
		switch {
		case len(parts) > 0 && p.take("("):
			parts = append(parts, Part{Form: Group, Body: p.statements(")")})
			continue
		case p.take(".") || p.take("::"):
			if p.takeWhile(isNameCharacter) == "" {
				p.fail()
			}
		case p.take("["):
			p.takeWhile(func(r rune) bool { return isNameCharacter(r) || strings.ContainsRune(`-+.,$'" `, r) })
			if !p.take("]") {
				p.fail()
			}
		default:
			return parts
		}
		parts = append(parts, Part{Form: Member, Text: start[:len(start)-len(p.rest)]})
	}
}

func (p *parser) bareWord() (parts []Part) {
	for p.rest != "" && !p.at(wordEnds) && !strings.HasPrefix(p.rest, "`\n") {
		if embedded := p.embedded(); embedded != nil {
			parts = append(parts, embedded...)
			continue
		}
		if p.take("`") {
			parts = append(parts, p.escaped())
			continue
		}
		// Whether a > within a word redirects depends on what comes before it.
		text := p.takeWhile(func(r rune) bool {
			return !unicode.IsSpace(r) && !strings.ContainsRune(wordEnds+"'\"$`<>"+smartQuotes+smartDashes, r)
		})
		if text == "" {
			p.fail()
		}
		parts = append(parts, Part{Form: Bare, Text: text})
	}
	// In [IO.File]::Delete('a') the group belongs to the word.
	if len(parts) > 0 && strings.HasPrefix(parts[0].Text, "[") && p.at("(") {
		parts = append(append(parts, p.value()...), p.members()...)
	}
	return parts
}

// escaped reads what follows a backtick.
func (p *parser) escaped() Part {
	if p.rest == "" || strings.HasPrefix(p.rest, "u{") {
		p.fail()
		return Part{}
	}
	text := p.rest[:1]
	p.rest = p.rest[1:]
	if i := strings.Index("0abefnrtv", text); i >= 0 {
		text = "\x00\a\b\x1b\f\n\r\t\v"[i : i+1]
	}
	return Part{Form: Quoted, Text: text}
}

func (p *parser) singleQuoted() string {
	var text strings.Builder
	for {
		text.WriteString(p.takeWhile(func(r rune) bool { return !strings.ContainsRune("'‘’‚‛", r) }))
		if !p.take("''") {
			break
		}
		text.WriteByte('\'')
	}
	if !p.take("'") {
		p.fail()
	}
	return text.String()
}

// expandable reads a double-quoted string through its closer, or else the body of a here-string.
func (p *parser) expandable(closer string) (parts []Part) {
	special := "$`"
	if closer != "" {
		special += `"“”„`
	}
	for {
		parts = append(parts, Part{Form: Quoted, Text: p.takeWhile(func(r rune) bool { return !strings.ContainsRune(special, r) })})
		switch {
		case p.take("$"):
			parts = append(parts, p.dollar())
		case p.take("`"):
			parts = append(parts, p.escaped())
		case p.take(`""`):
			parts = append(parts, Part{Form: Quoted, Text: `"`})
		default:
			if !p.take(closer) {
				p.fail()
			}
			return parts
		}
	}
}

func (p *parser) hereString(quote string) string {
	p.rest = strings.TrimLeft(p.rest, " \t")
	body, after, closed := strings.Cut(p.rest, "\n"+quote+"@")
	if !closed || !p.at("\n") {
		p.fail()
		return ""
	}
	p.rest = after
	return strings.TrimPrefix(body, "\n")
}
