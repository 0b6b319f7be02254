// Package toon writes values as TOON (Token-Oriented Object Notation), which
// says what JSON says in fewer tokens: indentation for objects, tables for lists.
package toon

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Options change the layout. The zero value means commas and two spaces.
type Options struct {
	Delimiter rune // ',', '\t' or '|'
	Indent    int
}

// Encode writes anything that encoding/json can marshal, with the same names
// and order of fields. The text has no final newline.
func Encode(value any) (string, error) { return Options{}.Encode(value) }

// Encode is like the function Encode, with these options.
func (o Options) Encode(value any) (string, error) {
	e := encoder{delimiter: string(cmp.Or(o.Delimiter, ',')), indent: cmp.Or(o.Indent, 2)}
	if !strings.Contains(",\t|", e.delimiter) {
		return "", fmt.Errorf("toon: the delimiter is %q, but must be a comma, a tab or a pipe", e.delimiter)
	}
	if e.indent < 0 {
		return "", fmt.Errorf("toon: the indent is %d, but must be positive", e.indent)
	}
	data, err := json.Marshal(value)
	if err != nil {
		return "", fmt.Errorf("toon: %w", err)
	}
	e.root(newNode(gjson.ParseBytes(data)))
	return strings.Join(e.lines, "\n"), nil
}

// A node is a JSON value that remembers the order of its keys.
type node struct {
	gjson.Result
	keys     []string
	index    map[string]int
	children []node
}

func newNode(value gjson.Result) node {
	n := node{Result: value}
	switch {
	case value.IsArray():
		for _, item := range value.Array() {
			n.children = append(n.children, newNode(item))
		}
	case value.IsObject():
		n.index = map[string]int{}
		for key, item := range value.ForEach {
			if i, repeated := n.index[key.Str]; repeated {
				n.children[i] = newNode(item)
				continue
			}
			n.index[key.Str] = len(n.keys)
			n.keys, n.children = append(n.keys, key.Str), append(n.children, newNode(item))
		}
	}
	return n
}

func (n node) primitive() bool { return n.Type != gjson.JSON }

type encoder struct {
	delimiter string
	indent    int
	lines     []string
	dash      bool // the next line opens a list item, one level further out
}

func (e *encoder) line(depth int, text string) {
	if e.dash {
		depth, text, e.dash = depth-1, "- "+text, false
	}
	e.lines = append(e.lines, strings.Repeat(" ", depth*e.indent)+text)
}

func (e *encoder) root(n node) {
	switch {
	case n.primitive():
		e.line(0, e.primitive(n))
	case n.IsObject():
		if !e.table("", n, 0) {
			e.fields(n, 0)
		}
	case len(n.children) == 0:
		e.line(0, "[]")
	case !e.table("", n, 0):
		e.list("", n, 0)
	}
}

func (e *encoder) fields(object node, depth int) {
	for i, n := range object.children {
		switch name := key(object.keys[i]); {
		case n.primitive():
			e.line(depth, name+": "+e.primitive(n))
		case e.table(name, n, depth):
		case n.IsObject():
			e.line(depth, name+":")
			e.fields(n, depth+1)
		case len(n.children) == 0:
			e.line(depth, name+": []")
		default:
			e.list(name, n, depth)
		}
	}
}

// length is the bracket of a header, which also declares any delimiter but the comma.
func (e *encoder) length(n node) string {
	text := "[" + strconv.Itoa(len(n.children))
	if n.IsObject() {
		text += ":"
	}
	return text + strings.TrimPrefix(e.delimiter, ",") + "]"
}

// list writes primitives on one line, and anything else item by item.
func (e *encoder) list(name string, array node, depth int) {
	header := name + e.length(array) + ":"
	if len(array.children) > 0 && allPrimitive(array.children) {
		e.line(depth, header+" "+strings.Join(e.cells(nil, array.children, make([]column, len(array.children))), e.delimiter))
		return
	}
	e.line(depth, header)
	for _, item := range array.children {
		switch {
		case item.primitive():
			e.line(depth+1, "- "+e.primitive(item))
		case item.IsArray():
			e.list("- ", item, depth+1)
		case len(item.children) == 0:
			e.line(depth+1, "-")
		default:
			e.dash = true
			e.fields(item, depth+2)
		}
	}
}
