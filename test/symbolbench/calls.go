package main

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// The forms of a call. They are told from the grammar's tree alone, so the choice of calls owes nothing to the check.
const (
	plain     = iota // f(), new T()
	onSelf           // self.f(), this.f(), Self::f(), or on the receiver of a Go method
	qualified        // a::f(), T.f(), or on a name that the file imports
	onValue          // on any other variable, field or result
	forms
)

var formNames = [forms]string{"plain", "self", "qualified", "value"}

// A call is the last name of a callee, where it stands in a file.
type call struct {
	path, name        string
	start, line, form int
}

func callsIn(path string, root tree.Node) (calls []call) {
	imported := importedWords(root)
	for node := range root.Descendants() {
		name := calleeName(node)
		if !name.Exists() || isOneOf(name.Text(), "super self static parent Self nameof") {
			continue
		}
		calls = append(calls, call{path, name.Text(), name.Start(), name.Line(), formOf(path, name, imported)})
	}
	return calls
}

func isOneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// calleeName returns the name that a node calls, if it is a call.
func calleeName(node tree.Node) tree.Node {
	switch node.Kind() {
	case "call", "call_expression", "function_call_expression", "invocation_expression":
		return lastName(node.Field("function"))
	case "member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression":
		return lastName(node.Field("name"))
	case "new_expression", "object_creation_expression":
		return lastName(node.Child(0))
	case "token_tree":
		if name := node.Previous(); strings.HasPrefix(node.Text(), "(") && isCalledInMacro(name) {
			return name
		}
	}
	return tree.Node{}
}

func lastName(callee tree.Node) tree.Node {
	switch callee.Kind() {
	case "identifier", "name", "field_identifier", "property_identifier", "private_property_identifier":
		return callee
	case "generic_function", "generic_name":
		return lastName(callee.Child(0))
	case "attribute", "member_expression", "selector_expression", "field_expression", "scoped_identifier", "qualified_name",
		"member_access_expression", "member_binding_expression", "conditional_access_expression":
		parts := slices.Collect(callee.Children())
		return lastName(parts[len(parts)-1])
	}
	return tree.Node{}
}

// isCalledInMacro tells calls from definitions, patterns and attributes in a Rust macro's arguments, which are only tokens.
func isCalledInMacro(name tree.Node) bool {
	if name.Kind() != "identifier" || isCapitalized(name.Text()) || name.Previous().Text() == "fn" {
		return false
	}
	around := name.Parent()
	for around.Kind() == "token_tree" && around.Previous().Text() != "#" && around.Previous().Previous().Text() != "#" {
		around = around.Parent()
	}
	return around.Kind() == "macro_invocation"
}

func isCapitalized(name string) bool { return name != "" && unicode.IsUpper(rune(name[0])) }

// selfWords returns the names of the enclosing object or type in a file's language.
func selfWords(path string) string {
	byExtension := map[string]string{
		".rs": "self Self", ".php": "$this self static parent", ".py": "self cls super()", ".cs": "this base", ".go": "",
	}
	if words, known := byExtension[filepath.Ext(path)]; known {
		return words
	}
	return "this super"
}

func formOf(path string, name tree.Node, imported map[string]bool) int {
	if name.Parent().Kind() == "generic_name" {
		name = name.Parent()
	}
	operator := name.Previous()
	if !isOneOf(operator.Text(), ". ?. -> ?-> ::") {
		return plain
	}
	receiver := operator.Previous()
	isWord := !strings.ContainsFunc(receiver.Text(), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	switch text := receiver.Text(); {
	case isOneOf(text, selfWords(path)) || (text != "" && text == goReceiver(name)):
		return onSelf
	case operator.Text() == "::" || (isWord && receiver.Previous().Text() != "." && (isCapitalized(text) || imported[text])):
		return qualified
	}
	return onValue
}

func goReceiver(node tree.Node) string {
	for node.Exists() && node.Kind() != "method_declaration" {
		node = node.Parent()
	}
	return node.Field("receiver").Child(0).Field("name").Text()
}

// noteDefinitions adds the names that a file declares, of whatever kind.
func noteDefinitions(root tree.Node, defined map[string]bool) {
	for node := range root.Descendants() {
		kind := node.Parent().Kind()
		if node.Role() == "name" && isOneOf(kind[strings.LastIndexByte(kind, '_')+1:], "definition declaration declarator item variant spec") {
			defined[node.Text()] = true
		}
	}
}

// importedWords returns the words of a file's imports.
func importedWords(root tree.Node) map[string]bool {
	words := map[string]bool{}
	for node := range root.Descendants() {
		isRequire := node.Role() == "name" && strings.HasPrefix(node.Parent().Field("value").Text(), "require(")
		isPythonName := node.Role() == "name" && strings.HasPrefix(node.Parent().Kind(), "import_")
		if !isRequire && !isPythonName && !isOneOf(node.Kind(), "import_clause import_spec") {
			continue
		}
		for _, word := range code.Words(node.Text()) {
			words[word] = true
		}
	}
	return words
}
