// Package makefile reads makefiles without running anything. Both branches of a
// conditional are read, and functions are left unexpanded.
package makefile

import (
	"iter"
	"slices"
	"strings"
)

// A Rule is a rule as it is written, with variables unexpanded.
type Rule struct {
	Targets string
	Needs   string // the prerequisites, or the assignment of a target-specific variable
	Line    int
	Recipe  []Line
}

// A Line is a line of a file, joined with those that continue it.
type Line struct {
	Text   string
	Number int
}

// Rules returns the rules in the text of a makefile, or of a justfile, whose recipes may be indented with spaces.
func Rules(text string, justfile bool) []Rule {
	var rules []Rule
	for _, s := range parse(text, justfile) {
		if s.rule != nil {
			rules = append(rules, *s.rule)
		}
	}
	return rules
}

// A statement is a rule, an include or an assignment.
type statement struct {
	rule     *Rule
	includes string // patterns of file names

	variable string // what comes before the "=", such as "export FLAGS +"
	value    string
}

func parse(text string, justfile bool) []statement {
	var statements []statement
	var current *Rule
	for line := range logicalLines(text) {
		if strings.HasPrefix(line.Text, "\t") || (justfile && strings.HasPrefix(line.Text, " ")) {
			if current != nil {
				current.Recipe = append(current.Recipe, Line{line.Text[1:], line.Number})
			}
			continue
		}
		code, _, _ := strings.Cut(line.Text, "#")
		switch first, rest, _ := strings.Cut(strings.TrimSpace(code), " "); {
		case slices.Contains([]string{"", "ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"}, first):
		case slices.Contains([]string{"include", "-include", "sinclude"}, first):
			statements = append(statements, statement{includes: rest})
		default:
			definition := parseDefinition(code, line.Number)
			statements = append(statements, definition)
			current = definition.rule
		}
	}
	return statements
}

// parseDefinition reads an assignment or the first line of a rule.
func parseDefinition(code string, number int) statement {
	if head, value, ok := strings.Cut(code, "="); ok && !strings.Contains(strings.TrimRight(head, ":"), ":") {
		return statement{variable: head, value: strings.TrimSpace(value)}
	}
	targets, rest, ok := strings.Cut(code, ":")
	if !ok {
		return statement{}
	}
	needs, recipe, inline := strings.Cut(strings.TrimPrefix(rest, ":"), ";")
	rule := &Rule{Targets: targets, Needs: needs, Line: number}
	if inline {
		rule.Recipe = []Line{{recipe, number}}
	}
	return statement{rule: rule}
}

func logicalLines(text string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		var parts []string
		for i, line := range strings.Split(text+"\n", "\n") {
			part, continued := strings.CutSuffix(strings.TrimSuffix(line, "\r"), `\`)
			parts = append(parts, part)
			if continued {
				continue
			}
			if !yield(Line{strings.Join(parts, " "), i + 2 - len(parts)}) {
				return
			}
			parts = parts[:0]
		}
	}
}
