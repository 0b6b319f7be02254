package golang

import (
	"go/scanner"
	"go/token"
	"strings"
)

// A lexeme is a token and its offset.
type lexeme struct {
	token token.Token
	text  string
	at    int
}

// prepare rewrites syntax that is newer than the grammar: new(value) becomes a call of
// another built-in, and a generic alias loses its "=".
func prepare(source string) string {
	if !strings.Contains(source, "new(") && !strings.Contains(source, "] = ") {
		return source
	}
	text := []byte(source)
	lexemes := scan(text)
	inTypeGroupUntil := 0
	for i := 1; i+1 < len(lexemes); i++ {
		before := lexemes[i-1].token
		word := lexemes[i]
		open := lexemes[i+1].token
		switch {
		case word.token == token.TYPE && open == token.LPAREN:
			inTypeGroupUntil = closing(lexemes, i+1)
		case word.text == "new" && open == token.LPAREN && before != token.PERIOD && before != token.FUNC && before != token.RPAREN:
			if !isPlainType(lexemes[i+2 : max(i+2, closing(lexemes, i+1))]) {
				copy(text[word.at:], "min")
			}
		case word.token == token.IDENT && open == token.LBRACK && (before == token.TYPE || i < inTypeGroupUntil):
			if end := closing(lexemes, i+1) + 1; end < len(lexemes) && lexemes[end].token == token.ASSIGN {
				text[lexemes[end].at] = aliasMark
			}
		}
	}
	return string(text)
}

// aliasMark replaces the "=" of a generic alias. The grammar treats it as white space.
const aliasMark = '\f'

func scan(text []byte) (lexemes []lexeme) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, text, nil, 0)
	for {
		position, kind, literal := s.Scan()
		if kind == token.EOF {
			return lexemes
		}
		lexemes = append(lexemes, lexeme{kind, literal, file.Offset(position)})
	}
}

// closing returns the index of the bracket that matches the one at open, or else of the last token.
func closing(lexemes []lexeme, open int) int {
	depth := 0
	for i := open; i < len(lexemes); i++ {
		switch lexemes[i].token {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(lexemes) - 1
}

// isPlainType reports whether the tokens can be read as a type.
func isPlainType(lexemes []lexeme) bool {
	dots := 0
	for i := 0; i < len(lexemes); i++ {
		switch lexemes[i].token {
		case token.FUNC, token.STRUCT, token.INTERFACE, token.CHAN:
			return true
		case token.LBRACK:
			beforeLiteral := i+1 < len(lexemes) && lexemes[i+1].token.IsLiteral() && lexemes[i+1].token != token.IDENT
			if i > 0 && lexemes[i-1].token == token.IDENT && beforeLiteral {
				return false
			}
			i = closing(lexemes, i)
		case token.PERIOD:
			dots++
		case token.MUL:
			if i > 0 && lexemes[i-1].token == token.IDENT {
				return false
			}
		case token.IDENT, token.MAP:
		default:
			return false
		}
	}
	return dots < 2
}
