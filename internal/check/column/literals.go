package column

import (
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/lang/code/tree"
	"chainguard/internal/project/languages"
)

// A passage is SQL as it appears in a file. Quotes and escapes are blanked and
// not removed, so that an offset in text is start plus that in the file.
type passage struct {
	text  string
	start int

	// open is set if the program may append to it.
	open bool

	// unfinished is set if text is only the constant start of a string, and formatted if the program fills in its % marks.
	unfinished, formatted bool
}

const stringKinds = "string template_string interpreted_string_literal raw_string_literal encapsed_string heredoc nowdoc " +
	"string_literal verbatim_string_literal interpolated_string_expression"

// passages returns the strings of a source file that start like a query.
func passages(file string, root tree.Node) (all []passage) {
	var visit func(node tree.Node)
	visit = func(node tree.Node) {
		for child := range node.Children() {
			if !among(child.Kind(), stringKinds) && !isConcatenation(child) {
				visit(child)
			} else if mayContainSQL(child.Text()) {
				if text, constant := constantText(child); startsLikeQuery(text) && !isReplacedIn(child) &&
					!isSentence(text, root.Text()[:child.Start()-root.Start()]) {
					all = append(all, passage{text, child.Start(), mayGrow(child, root.Text()), !constant, isFormatted(file, child, text)})
				}
			}
		}
	}
	visit(root)
	return all
}

// startsLikeQuery leaves out sentences, such as "Select one from users".
func startsLikeQuery(text string) bool {
	text = strings.TrimSpace(text)
	first := text[:wordLength(text)]
	return strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*") ||
		(among(strings.ToLower(first), "select with insert replace update delete create alter") &&
			(first == strings.ToLower(first) || first == strings.ToUpper(first)))
}

// isSentence is true of plain lower-case words, as in "select one from users",
// unless the code just before them mentions a query.
func isSentence(text, before string) bool {
	text = strings.TrimSpace(text)
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLower(r) && !unicode.IsSpace(r) }) {
		return false
	}
	before = strings.TrimSpace(before)
	lead := strings.ToLower(before[strings.LastIndexByte(before, '\n')+1:])
	return !slices.ContainsFunc([]string{"sql", "query", "exec", "prepare", "fetch"}, func(sign string) bool {
		return strings.Contains(lead, sign)
	})
}

func isConcatenation(node tree.Node) bool {
	return node.Kind() == "concatenated_string" ||
		(among(node.Kind(), "binary_expression binary_operator") && (node.Find("+").Exists() || node.Find(".").Exists()))
}

// constantText returns a string's value, padded to the length of its source. If it is not constant, it returns the start that is.
func constantText(node tree.Node) (string, bool) {
	if !isConcatenation(node) {
		if !among(node.Kind(), stringKinds) {
			return "", false
		}
		return literalText(node)
	}
	var joined []byte
	for part := range node.Children() {
		text, constant := constantText(part)
		// Padding must not split a word that the program joins.
		if last := strings.TrimRight(string(joined), padding); last != "" &&
			isWordByte(last[len(last)-1]) && wordLength(strings.TrimLeft(text, padding)) > 0 {
			return "", false
		}
		joined = append(append(joined, strings.Repeat(padding, part.Start()-node.Start()-len(joined))...), text...)
		if !constant {
			return string(joined), false
		}
	}
	return string(joined), true
}

// padding is blank to the lexer, and never part of a string.
const padding = "\v"

func literalText(node tree.Node) (string, bool) {
	source := node.Text()
	text := []byte(source)
	blank := func(from, to int) { copy(text[from:to], strings.Repeat(padding, to-from)) }
	from := strings.IndexAny(source, "\"'`")
	to := strings.LastIndexAny(source, "\"'`")
	raw := strings.HasPrefix(node.Kind(), "raw") || node.Kind() == "nowdoc" || (from > 0 && strings.ContainsAny(source[:from], "rR@"))
	if among(node.Kind(), "heredoc nowdoc") {
		from = strings.IndexByte(source, '\n')
		to = strings.LastIndexByte(source, '\n')
	} else if from >= 0 && to-from >= 5 && source[from+1] == source[from] && source[from+2] == source[from] {
		from, to = from+2, to-2
	}
	if from < 0 || to <= from {
		return "", false
	}
	blank(0, from+1)
	blank(to, len(text))
	constant := true
	for part := range node.Descendants() {
		if among(part.Kind(), "interpolation template_substitution variable_name") {
			at := part.Start() - node.Start()
			if node.Parent().Kind() != "call_expression" || !expectsValue(source[:at]) {
				text, constant = text[:at], false
				break
			}
			blank(at, part.End()-node.Start()) // a tagged template binds it
			text[at] = '?'
		}
	}
	if verbatim := strings.Contains(source[:from], "@"); verbatim {
		return strings.ReplaceAll(string(text), `""`, `"`+padding), constant
	} else if raw {
		return string(text), constant
	}
	value, known := unescaped(text)
	return value, known && constant
}

func expectsValue(before string) bool {
	before = strings.ToLower(strings.TrimSpace(before))
	last := before[strings.LastIndexAny(before, " \n\t")+1:]
	return strings.ContainsAny(before[len(before)-1:], "=<>") || among(last, "limit offset like ilike") ||
		(strings.Contains(before, "values") && strings.ContainsAny(before[len(before)-1:], "(,"))
}

func unescaped(text []byte) (string, bool) {
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '\\' {
			continue
		}
		switch next := text[i+1]; {
		case next == 'n' || next == 'r' || next == 't':
			text[i], text[i+1] = padding[0], "\n  "[strings.IndexByte("nrt", next)]
		case strings.IndexByte("\"'`\\$\n", next) >= 0:
			text[i] = padding[0]
		default:
			return "", false
		}
		i++
	}
	return string(text), true
}

// user is the expression that a string is a part of.
func user(node tree.Node) tree.Node {
	for node = node.Parent(); node.Kind() == "parenthesized_expression"; {
		node = node.Parent()
	}
	return node
}

// isFormatted reports whether %s is filled in by the program. Only Python's drivers bind it.
func isFormatted(file string, node tree.Node, text string) bool {
	return (strings.Contains(text, "%s") && !languages.Python.Owns(file) && !strings.Contains(text, "'%s")) ||
		user(node).Kind() == "binary_operator"
}

// isReplacedIn reports whether the program replaces a part of a string, which may be any word.
func isReplacedIn(node tree.Node) bool {
	parent := user(node)
	return among(parent.Kind(), "attribute member_expression member_access_expression field_expression") &&
		strings.Contains(strings.ToLower(parent.Text()[node.End()-parent.Start():]), "replace")
}

// constantPart cuts a statement that the program completes after its last clause or condition that
// is known in full. It returns nil unless the list of tables has ended by then.
func (p passage) constantPart(ts tokens) tokens {
	end := slices.IndexFunc(ts, func(t token) (filled bool) {
		tokens{t}.walk(func(inner tokens, i int) {
			filled = filled || inner[i].raw == "{" || (p.formatted && strings.Contains(inner[i].raw, "%"))
		})
		return filled
	})
	switch {
	case end >= 0:
		ts = ts[:end]
	case !p.unfinished:
		return ts
	}
	for i := len(ts) - 1; i >= ts.find("where group order limit"); i-- {
		if ts[i].is("where and or group order limit") {
			return ts[:i]
		}
	}
	return nil
}

// mayGrow reports whether a string goes into a list, a builder or a variable that is added to.
func mayGrow(node tree.Node, source string) bool {
	for range 4 {
		child := node
		node = node.Parent()
		if among(node.Kind(), "list array array_element_initializer literal_element array_expression "+
			"initializer_expression collection_expression") {
			return true
		}
		lead := strings.ToLower(node.Text()[:max(0, child.Start()-node.Start())])
		for _, builder := range []string{"append", "push", "write", "builder", "concat", "+=", ".="} {
			if strings.Contains(lead[strings.LastIndexByte(lead, '\n')+1:], builder) {
				return true
			}
		}
		for _, field := range []string{"left", "name", "pattern"} {
			if name := node.Field(field); name.Exists() && strings.Contains(lead, "=") {
				return isAddedTo(name.Text(), source)
			}
		}
	}
	return false
}

func isAddedTo(name, source string) bool {
	for _, use := range []string{"+", " +", " .", ".=", "}", ".push", ".concat", ".Append"} {
		if strings.Contains(source, name+use) {
			return true
		}
	}
	return strings.Contains(source, `"`+name+" ")
}
