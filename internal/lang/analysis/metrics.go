package analysis

import (
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// A function past any of these is a hot spot.
const (
	longFunction = 60 // lines of code
	manyBranches = 10
	deepNesting  = 4
)

// Metrics are counts over a file or a folder.
type Metrics struct {
	Files     int `json:"files"`
	Lines     int `json:"lines"`
	CodeLines int `json:"code_lines"` // neither blank nor only a comment or a docstring
	Classes   int `json:"classes"`
	Functions int `json:"functions"`
	Branches  int `json:"branches"` // conditions, loops, cases, handlers, "and" and "or"
	Todos     int `json:"todos"`    // comments with TODO, FIXME, HACK or XXX
}

func (m *Metrics) add(other Metrics) {
	m.Files += other.Files
	m.Lines += other.Lines
	m.CodeLines += other.CodeLines
	m.Classes += other.Classes
	m.Functions += other.Functions
	m.Branches += other.Branches
	m.Todos += other.Todos
}

// A HotSpot is a function that is hard to change safely. Its counts include the functions inside it.
type HotSpot struct {
	Path      string `json:"path"`
	Function  string `json:"function"`
	Line      int    `json:"line"`
	CodeLines int    `json:"code_lines"`
	Branches  int    `json:"branches"`
	Nesting   int    `json:"nesting"`
	Why       string `json:"why"`
}

// weight orders hot spots by how far past the limits they are.
func (h HotSpot) weight() float64 {
	return float64(h.CodeLines)/longFunction + float64(h.Branches)/manyBranches + float64(h.Nesting)/deepNesting
}

// A profile is what one walk over the syntax tree finds, in the order of the file.
type profile struct {
	codeLines []int
	branches  []tree.Node
	todos     int
}

func (s *source) measure() (Metrics, []HotSpot) {
	var p profile
	p.walk(s.Syntax)
	functions := s.definitions(isFunction)
	var spots []HotSpot
	for _, def := range functions {
		if spot := p.examine(def); spot.Why != "" {
			spot.Path = s.rel
			spots = append(spots, spot)
		}
	}
	return Metrics{
		Files: 1, Lines: s.lines(), CodeLines: len(p.codeLines), Classes: len(s.definitions(isClass)),
		Functions: len(functions), Branches: len(p.branches), Todos: p.todos,
	}, spots
}

func (p *profile) walk(parent tree.Node) {
	for n := range parent.All() {
		switch {
		case strings.HasSuffix(n.Kind(), "comment"), n.Kind() == "expression_statement" && n.Child(0).Kind() == "string":
			if slices.ContainsFunc([]string{"TODO", "FIXME", "HACK", "XXX"}, func(mark string) bool {
				return strings.Contains(n.Text(), mark)
			}) {
				p.todos++
			}
			continue
		case nests(n) && !isSwitch(n), forks(n):
			p.branches = append(p.branches, n)
		}
		if n.Child(0).Exists() {
			p.walk(n)
		} else if strings.TrimSpace(n.Text()) != "" {
			p.noteCode(n)
		}
	}
}

func (p *profile) noteCode(leaf tree.Node) {
	for line := leaf.Line(); line <= leaf.EndLine(); line++ {
		if len(p.codeLines) == 0 || p.codeLines[len(p.codeLines)-1] < line {
			p.codeLines = append(p.codeLines, line)
		}
	}
}

func (p *profile) examine(function *code.Def) HotSpot {
	first, _ := slices.BinarySearch(p.codeLines, function.Line)
	end, _ := slices.BinarySearch(p.codeLines, function.EndLine+1)
	spot := HotSpot{Function: nameOf(function), Line: function.Line, CodeLines: end - first}
	at, _ := slices.BinarySearchFunc(p.branches, function.Line, func(n tree.Node, line int) int { return n.Line() - line })
	// A minified file has all its functions on one line, where they cannot be told apart.
	for ; function.EndLine > function.Line && at < len(p.branches) && p.branches[at].Line() <= function.EndLine; at++ {
		spot.Branches++
		spot.Nesting = max(spot.Nesting, depth(p.branches[at], function.Line))
	}
	var reasons []string
	if spot.CodeLines > longFunction {
		reasons = append(reasons, "long")
	}
	if spot.Branches > manyBranches {
		reasons = append(reasons, "many branches")
	}
	if spot.Nesting > deepNesting {
		reasons = append(reasons, "deeply nested")
	}
	spot.Why = strings.Join(reasons, " and ")
	return spot
}

// depth counts the conditions and loops around n, itself included, that begin on firstLine or later.
func depth(n tree.Node, firstLine int) (levels int) {
	for ; n.Exists() && n.Line() >= firstLine; n = n.Parent() {
		isElseIf := n.Role() == "alternative" || n.Parent().Kind() == "else_clause"
		if nests(n) && !isElseIf {
			levels++
		}
	}
	return levels
}

// The grammars use such similar node names that one list works for all.
func nests(n tree.Node) bool {
	switch n.Kind() {
	case "if_statement", "if_expression", "for_statement", "for_in_statement", "foreach_statement", "for_each_statement",
		"for_expression", "while_statement", "while_expression", "loop_expression", "do_statement":
		return true
	}
	return isSwitch(n)
}

func isSwitch(n tree.Node) bool {
	switch n.Kind() {
	case "switch_statement", "switch_expression", "expression_switch_statement", "type_switch_statement",
		"select_statement", "match_statement", "match_expression":
		return true
	}
	return false
}

func forks(n tree.Node) bool {
	switch n.Kind() {
	case "elif_clause", "else_if_clause", "catch_clause", "except_clause", "conditional_expression", "ternary_expression",
		"for_in_clause", "if_clause", "case_clause", "case_statement", "switch_case", "switch_section", "switch_expression_arm",
		"expression_case", "type_case", "communication_case", "match_arm", "match_conditional_expression":
		return true
	case "&&", "||", "and", "or":
		return n.Role() == "operator"
	}
	return false
}
