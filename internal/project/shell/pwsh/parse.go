package pwsh

import (
	"slices"
	"strings"
)

// Past these limits a line is refused.
const (
	maxDepth = 50
	maxWords = 10_000
)

// A parser consumes rest. Once it has failed, rest is empty and every loop ends.
type parser struct {
	rest         string
	depth, words int
	failed       bool
}

// Parse reads a command line. It is false for a syntax error and for a form it does not know.
func Parse(source string) ([]Statement, bool) {
	p := parser{rest: strings.ReplaceAll(source, "\r\n", "\n")}
	if strings.ContainsAny(p.rest, "\x00\r") {
		return nil, false
	}
	statements := p.statements("")
	return statements, !p.failed
}

func (p *parser) fail() {
	p.rest = ""
	p.failed = true
}

func (p *parser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// takeWhile consumes and returns the longest run of accepted characters.
func (p *parser) takeWhile(accept func(rune) bool) string {
	rest := strings.TrimLeftFunc(p.rest, accept)
	taken := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return taken
}

func (p *parser) at(characters string) bool {
	return p.rest != "" && strings.IndexByte(characters, p.rest[0]) >= 0
}

// skip passes spaces, comments and the given separators.
func (p *parser) skip(separators string) {
	for {
		switch {
		case p.at(" \t") || p.at(separators):
			p.rest = p.rest[1:]
		case p.take("`\n"):
		case p.take("<#"):
			_, after, closed := strings.Cut(p.rest, "#>")
			p.rest = after
			if !closed {
				p.fail()
			}
		case p.at("#"):
			p.takeWhile(func(r rune) bool { return r != '\n' })
		default:
			return
		}
	}
}

// statements reads up to and including closer, or to the end if that is empty.
func (p *parser) statements(closer string) (all []Statement) {
	p.depth++
	if p.depth > maxDepth {
		p.fail()
	}
	for p.skip(";\n"); p.rest != "" && !p.at(")}"); p.skip(";\n") {
		all = append(all, p.statement())
	}
	p.depth--
	if !p.take(closer) || (closer == "" && p.rest != "") {
		p.fail()
	}
	return all
}

func (p *parser) statement() Statement {
	s := Statement{Assigns: p.assignment()}
	for onFailure := false; ; p.skip("\n") {
		start := p.rest
		elements := p.pipeline()
		s.Chain = append(s.Chain,
			Pipeline{OnFailure: onFailure, Source: strings.TrimSpace(start[:len(start)-len(p.rest)]), Elements: elements})
		onFailure = p.take("||")
		if !onFailure && !p.take("&&") {
			s.Background = s.Chain[0].Elements[0].Kind != Keyword && p.take("&")
			return s
		}
	}
}

// assignment consumes `$name =` if that comes next.
func (p *parser) assignment() string {
	ahead := *p
	if !ahead.take("$") {
		return ""
	}
	name := ahead.variableName()
	ahead.skip("")
	if name == "" || !ahead.take("=") {
		return ""
	}
	*p = ahead
	p.skip("\n")
	return name
}

func (p *parser) pipeline() (elements []Element) {
	for ; ; p.skip("\n") {
		elements = append(elements, p.element(len(elements) == 0))
		if strings.HasPrefix(p.rest, "||") || !p.take("|") {
			return elements
		}
	}
}

func (p *parser) element(first bool) Element {
	var e Element
	switch name := p.nextName(); {
	case p.take("&"):
	case first && slices.Contains(strings.Fields("if foreach for while do switch try trap function filter"), name):
		return p.keyword()
	case p.at(`$'"(@[{-+!,`) || p.atNumber():
		e.Kind = Expression
	}
	for p.skip(""); p.rest != "" && !p.at(";\n|&)}"); p.skip("") {
		if redirect, ok := p.redirect(); ok {
			e.Redirects = append(e.Redirects, redirect)
			continue
		}
		word := p.word()
		p.skip("")
		if p.take(",") {
			word.Continued = true
			p.skip("\n")
		}
		e.Words = append(e.Words, word)
	}
	if len(e.Words) == 0 || e.Words[len(e.Words)-1].Continued {
		p.fail()
	}
	return e
}

// nextName returns the bare word that comes next, in lower case, without consuming it.
func (p *parser) nextName() string {
	ahead := *p
	return strings.ToLower(ahead.takeWhile(func(r rune) bool { return !strings.ContainsRune(wordEnds, r) }))
}

// atNumber distinguishes 1..3 from a program such as 7z.
func (p *parser) atNumber() bool {
	return p.at("0123456789") && strings.Trim(p.nextName(), "0123456789.") == ""
}

// keyword reads a statement that ends with a block, through all its clauses.
func (p *parser) keyword() Element {
	e := Element{Kind: Keyword}
	for !p.failed {
		word := p.word()
		e.Words = append(e.Words, word)
		ahead := *p
		ahead.skip("\n")
		next := ahead.nextName()
		ends := word.Is(Block) && !slices.Contains([]string{"else", "elseif", "catch", "finally"}, next)
		if strings.EqualFold(e.Words[0].Source, "do") {
			ends = word.Is(Group)
		}
		if ends {
			break
		}
		*p = ahead
	}
	return e
}

func (p *parser) redirect() (Redirect, bool) {
	redirect := Redirect{Stream: '1'}
	if p.at("123456*") && strings.HasPrefix(p.rest[1:], ">") {
		redirect.Stream = p.rest[0]
		p.rest = p.rest[1:]
	}
	if !p.take(">") {
		return redirect, false
	}
	if !p.take("&1") {
		redirect.Append = p.take(">")
		p.skip("")
		redirect.File = new(p.word())
	}
	return redirect, true
}
