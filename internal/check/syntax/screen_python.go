package syntax

import (
	"strings"

	"chainguard/internal/lang/code/tree"
)

const pythonKeywords = " False None True and as assert async await break class continue def del elif else except finally for from" +
	" global if import in is lambda nonlocal not or pass raise return try while with yield __debug__ "

func screenPython(root tree.Node, text string) bool {
	lines := pythonLines{text: text, indents: []string{""}}
	for n := range root.Descendants() {
		if !isSoundPython(n) || !lines.follow(n) {
			return false
		}
	}
	return lines.previous.Kind() != ":" && (isASCII(text) || !strings.Contains(text[:min(len(text), 200)], "coding"))
}

// pythonLines applies the rules for line ends and indentation, of which tree-sitter checks none.
type pythonLines struct {
	text     string
	indents  []string
	brackets int
	previous tree.Node // the last token
}

// follow takes each node in turn, and reports whether it may stand where it does.
func (l *pythonLines) follow(n tree.Node) bool {
	isToken := n.Kind() == "string" || !hasChildren(n)
	if !isToken || n.Start() < l.previous.End() || n.Kind() == "comment" || n.Kind() == "line_continuation" {
		return true
	}
	gap := l.text[l.previous.End():n.Start()]
	startsLine := !l.previous.Exists() || (strings.Contains(gap, "\n") && !strings.HasPrefix(strings.TrimLeft(gap, " \t"), "\\\n"))
	opensBlock := l.previous.Kind() == ":"
	followsSeparator := opensBlock || l.previous.Kind() == ";"
	l.previous = n
	sound := true
	if l.brackets == 0 && startsLine {
		sound = startsStatement(n) && l.indent(gap[strings.LastIndexByte(gap, '\n')+1:], opensBlock)
	} else if l.brackets == 0 && !followsSeparator {
		sound = !startsStatement(n) || n.Kind() == ";"
	}
	switch n.Kind() {
	case "(", "[", "{":
		l.brackets++
	case ")", "]", "}":
		l.brackets--
	}
	return sound
}

func hasChildren(n tree.Node) bool {
	for range n.All() {
		return true
	}
	return false
}

func (l *pythonLines) indent(indent string, opensBlock bool) bool {
	if outer := l.indents[len(l.indents)-1]; opensBlock {
		l.indents = append(l.indents, indent)
		return len(indent) > len(outer) && strings.HasPrefix(indent, outer)
	}
	for len(l.indents[len(l.indents)-1]) > len(indent) {
		l.indents = l.indents[:len(l.indents)-1]
	}
	return l.indents[len(l.indents)-1] == indent
}

// startsStatement reports whether a token is the first of a statement, a decorator, or a clause in line with its statement.
func startsStatement(token tree.Node) bool {
	for n := token; n.Exists() && n.Start() == token.Start(); n = n.Parent() {
		switch n.Kind() {
		case "elif_clause", "else_clause", "except_clause", "finally_clause":
			return n.Column() == n.Parent().Column()
		}
		if around := n.Parent().Kind(); around == "block" || around == "module" || around == "decorated_definition" {
			return true
		}
	}
	return false
}

// isSoundPython is false for a mistake, and for what is too rare or too new to have a rule here.
func isSoundPython(n tree.Node) bool {
	switch n.Kind() {
	case "print_statement", "exec_statement", "global_statement", "nonlocal_statement", "match_statement",
		"type_alias_statement", "except_group_clause", "<>", "constrained_type", "splat_type":
		return false
	case "type_parameter":
		return n.Role() != "type_parameters"
	case "identifier":
		return !isOneOf(pythonKeywords, n.Text()) && isASCII(n.Text())
	case "integer":
		digits := n.Text()
		return len(digits) == 1 || ((digits[0] != '0' || digits[1] > '9') && !strings.ContainsAny(digits[len(digits)-1:], "lL_"))
	case "block":
		return n.Child(0).Exists()
	case "string":
		return isSoundPythonString(n)
	case "concatenated_string":
		return !strings.Contains(n.Text(), `b"`) && !strings.Contains(n.Text(), `b'`)
	case "argument_list":
		return areSoundArguments(n)
	case "parameters", "lambda_parameters":
		return areSoundParameters(n)
	case "try_statement":
		return n.Find("except_clause").Exists() || (n.Find("finally_clause").Exists() && !n.Find("else_clause").Exists())
	case "except_clause":
		isBare := n.Child(0).Kind() == "block"
		return !n.Find(",").Exists() && (!isBare || n.Next().Kind() != "except_clause")
	case "import_statement", "import_from_statement", "with_clause", "for_in_clause":
		isAsync := n.Find("async").Exists()
		hasLooseComma := strings.HasSuffix(n.Text(), ",") || (n.Kind() == "for_in_clause" && n.Find(",").Exists())
		return !hasLooseComma && (!isAsync || pythonScope(n).Find("async").Exists())
	}
	return isInItsPlace(n)
}

func pythonScope(n tree.Node) tree.Node {
	return enclosing(n, "function_definition", "class_definition", "lambda")
}

// isInItsPlace checks what is valid only inside something else.
func isInItsPlace(n tree.Node) bool {
	switch parent := n.Parent(); n.Kind() {
	case "return_statement":
		return pythonScope(n).Kind() == "function_definition"
	case "yield":
		isKeyword := parent.Kind() == "yield"
		return isKeyword || (pythonScope(n).Kind() == "function_definition" && !pythonScope(n).Find("async").Exists() &&
			isOneOf(" expression_statement assignment parenthesized_expression ", parent.Kind()))
	case "await":
		return pythonScope(n).Find("async").Exists()
	case "for_statement", "with_statement":
		return !n.Find("async").Exists() || pythonScope(n).Find("async").Exists()
	case "break_statement", "continue_statement":
		loop := enclosing(n, "for_statement", "while_statement", "function_definition", "class_definition")
		return strings.HasSuffix(loop.Kind(), "_statement") && n.Start() < loop.Field("body").End()
	case "wildcard_import":
		return !pythonScope(n).Exists()
	case "future_import_statement":
		return parent.Kind() == "module" && (parent.Child(0) == n || (parent.Child(1) == n && parent.Child(0).Child(0).Kind() == "string"))
	case "assignment", "augmented_assignment":
		needsOneTarget := n.Kind() == "augmented_assignment" || n.Field("type").Exists()
		isChained := parent.Kind() != "expression_statement"
		return parent.Kind() != "augmented_assignment" && (!needsOneTarget || (isTarget(n.Field("left")) && !isChained))
	case "delete_statement", "as_pattern_target":
		return isTarget(n.Child(0)) || n.Child(0).Kind() == "tuple"
	case "as_pattern":
		return parent.Kind() == "with_item" || parent.Kind() == "except_clause"
	case "named_expression":
		return isOneOf(" parenthesized_expression if_statement elif_clause while_statement ", parent.Kind())
	case "list_splat":
		return isOneOf(" argument_list list tuple set ", parent.Kind())
	case "list_splat_pattern":
		return isOneOf(" parameters lambda_parameters typed_parameter pattern_list tuple_pattern list_pattern ", parent.Kind())
	}
	return true
}

func isTarget(n tree.Node) bool { return isOneOf(" identifier attribute subscript ", n.Kind()) }

func areSoundArguments(list tree.Node) bool {
	keywords := nameSet{}
	afterDictionary := false
	for argument := range list.Children() {
		switch argument.Kind() {
		case "keyword_argument":
			if !keywords.add(argument.Field("name").Text()) {
				return false
			}
		case "dictionary_splat":
			afterDictionary = true
		default:
			if afterDictionary || (len(keywords) > 0 && argument.Kind() != "list_splat") {
				return false
			}
		}
	}
	return list.Child(0).Exists() || !list.Find(",").Exists()
}

func areSoundParameters(list tree.Node) bool {
	names := nameSet{}
	var afterDefault, afterStar, needsName, closed bool
	for parameter := range list.Children() {
		name := parameter
		for name.Child(0).Exists() {
			name = name.Child(0)
		}
		if closed || !names.add(name.Text()) || parameter.Kind() == "tuple_pattern" {
			return false
		}
		sound := true
		switch text := parameter.Text(); {
		case strings.HasPrefix(text, "**"):
			sound = !needsName
			closed = true
		case strings.HasPrefix(text, "*"):
			sound = !afterStar
			afterStar = true
		case text == "/":
			sound = !afterStar && len(names) > 1
		case parameter.Field("value").Exists():
			afterDefault = true
		default:
			sound = afterStar || !afterDefault
		}
		if needsName = parameter.Text() == "*"; !sound {
			return false
		}
	}
	return !needsName
}

func isSoundPythonString(n tree.Node) bool {
	start := n.Find("string_start").Text()
	prefix := strings.ToLower(strings.TrimRight(start, `"'`))
	quote := start[len(prefix):]
	if !isOneOf("  r u b f br rb fr rf ", prefix) || (strings.Contains(prefix, "b") && !isASCII(n.Text())) {
		return false
	}
	if len(quote) == 1 && strings.Contains(n.Text(), "\n") {
		return false
	}
	for part := range n.Children() {
		text := part.Text()
		switch {
		case part.Kind() == "interpolation":
			conversion := part.Find("type_conversion").Text()
			if strings.Contains(text, quote) || strings.ContainsAny(text, "\\#") || !isOneOf("  !r !s !a ", conversion) {
				return false
			}
		case strings.Contains(prefix, "f") && strings.Contains(strings.ReplaceAll(text, "}}", ""), "}"):
			return false
		case !strings.Contains(prefix, "r") && strings.Contains(text, `\`) && matches(badPythonEscape, []byte(text)):
			return false
		}
	}
	return true
}

const badPythonEscape = `\\([NU]|x.?([^0-9a-fA-F]|$)|u.{0,3}([^0-9a-fA-F]|$))`
