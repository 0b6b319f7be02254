// Package jsregexp matches JavaScript regular expressions within a time limit and, unless
// stated otherwise, without regard to case.
package jsregexp

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/dlclark/regexp2/v2/syntax"
)

// timeLimit is the longest that one search for one pattern may take.
const timeLimit = 100 * time.Millisecond

// ErrTooSlow means that a pattern ran into the time limit.
var ErrTooSlow = errors.New("the pattern takes too long; simplify its nested repeats")

// setTimeoutPeriod makes the library check for timeouts more often. By default a search could take three times the limit.
var setTimeoutPeriod sync.Once

// A Pattern is a compiled expression.
type Pattern struct{ re *regexp2.Regexp }

// Compile compiles a JavaScript regular expression.
func Compile(source string) (*Pattern, error) { return compile(source, regexp2.IgnoreCase) }

// CompileByLine is like [Compile] with the m flag: ^ and $ match at every line.
func CompileByLine(source string) (*Pattern, error) {
	return compile(source, regexp2.IgnoreCase|regexp2.Multiline)
}

func compile(source string, flags regexp2.RegexOptions) (*Pattern, error) {
	// The original is parsed first, because rewriting could make an invalid pattern valid.
	if _, err := syntax.Parse(source, syntax.ParseOptions{RegexOptions: syntax.ECMAScript}); err != nil {
		return nil, err
	}
	re, err := regexp2.Compile(avoidCaseFolding(source), regexp2.ECMAScript|flags)
	if err != nil {
		return nil, err
	}
	setTimeoutPeriod.Do(func() { regexp2.SetTimeoutCheckPeriod(10 * time.Millisecond) })
	re.MatchTimeout = timeLimit
	return &Pattern{re}, nil
}

// OrPlain is like [Compile], but treats an invalid expression as literal text.
func OrPlain(source string) *Pattern { return orPlain(source, regexp2.IgnoreCase) }

// ExactOrPlain is like [OrPlain], but case matters unless the source starts with (?i).
func ExactOrPlain(source string) *Pattern {
	if rest, anyCase := strings.CutPrefix(source, AnyCase); anyCase {
		return OrPlain(rest)
	}
	return orPlain(source, regexp2.None)
}

// AnyCase starts a pattern in which case does not matter.
const AnyCase = "(?i)"

func orPlain(source string, flags regexp2.RegexOptions) *Pattern {
	if p, err := compile(source, flags); err == nil {
		return p
	}
	var escaped strings.Builder
	for _, r := range source {
		if strings.ContainsRune(`\^$.*+?()[]{}|`, r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	p, _ := compile(escaped.String(), flags) // cannot fail: every operator is escaped
	return p
}

func (p *Pattern) each(text string, visit func(*regexp2.Match) (more bool)) error {
	deadline := time.Now().Add(10 * timeLimit)
	match, err := p.re.FindStringMatch(text)
	for ; err == nil && match != nil && visit(match); match, err = p.re.FindNextMatch(match) {
		if time.Now().After(deadline) {
			return ErrTooSlow
		}
	}
	if err != nil {
		return ErrTooSlow // the library's error would quote the whole text
	}
	return nil
}

// Find reports whether there is a match that counts accepts. counts is given the match's byte range.
func (p *Pattern) Find(text string, counts func(start, end int) bool) (found bool, err error) {
	err = p.each(text, func(match *regexp2.Match) bool {
		start, length := match.ByteRange()
		found = counts(start, start+length)
		return !found
	})
	return found, err
}

// ReplaceAll replaces every match as JavaScript's String.replace does.
func (p *Pattern) ReplaceAll(text, replacement string) (string, error) {
	const maxGrowth = 8 << 20
	var out strings.Builder
	done := 0
	err := p.each(text, func(match *regexp2.Match) bool {
		start, length := match.ByteRange()
		out.WriteString(text[done:start])
		for rest := replacement; rest != "" && out.Len() <= len(text)+maxGrowth; {
			var piece string
			piece, rest = p.expand(rest, text, match)
			out.WriteString(piece)
		}
		done = start + length
		return out.Len() <= len(text)+maxGrowth
	})
	if err == nil && out.Len() > len(text)+maxGrowth {
		err = fmt.Errorf("the text would grow by more than %d bytes", maxGrowth)
	}
	if err != nil {
		return text, err
	}
	return out.String() + text[done:], nil
}

// expand expands the first byte or $ reference of a replacement, and returns it with the remaining text.
func (p *Pattern) expand(replacement, text string, match *regexp2.Match) (piece, rest string) {
	if replacement[0] != '$' || len(replacement) == 1 {
		return replacement[:1], replacement[1:]
	}
	start, length := match.ByteRange()
	switch rest = replacement[2:]; replacement[1] {
	case '$':
		return "$", rest
	case '&':
		return match.String(), rest
	case '`':
		return text[:start], rest
	case '\'':
		return text[start+length:], rest
	case '<':
		if name, after, closed := strings.Cut(rest, ">"); closed && strings.Join(p.re.GetGroupNames(), "") != "" {
			if group := match.GroupByName(name); group != nil {
				return group.String(), after
			}
			return "", after
		}
	}
	for end := min(3, len(replacement)); end > 1; end-- {
		if number, err := strconv.ParseUint(replacement[1:end], 10, 8); err == nil && number > 0 && int(number) < match.GroupCount() {
			return match.GroupByNumber(int(number)).String(), replacement[end:]
		}
	}
	return "$", replacement[1:]
}
