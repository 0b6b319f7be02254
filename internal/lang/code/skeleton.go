package code

import "strings"

// A Skeleton builds a copy of source without some parts, in which every line stays where it is.
type Skeleton struct {
	text strings.Builder
	done int
}

// Drop leaves out source[start:end]. Parts must come in order.
func (s *Skeleton) Drop(source string, start, end int) {
	s.text.WriteString(source[s.done:start])
	s.text.WriteString(strings.Repeat("\n", strings.Count(source[start:end], "\n")))
	s.done = end
}

// Text returns what is left of source.
func (s *Skeleton) Text(source string) string { return s.text.String() + source[s.done:] }
