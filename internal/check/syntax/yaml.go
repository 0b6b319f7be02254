package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

func parseYAML(src *source) (*fault, error) {
	if strings.Contains("/"+src.Path, "/templates/") && bytes.Contains(src.text, []byte("{{")) && src.nearest("Chart.yaml") != nil {
		return nil, nil
	}
	return parseData(src, yamlFault), nil
}

// yamlFault decodes to nodes, which takes any tag and expands no alias.
func yamlFault(src *source) *fault {
	text := src.text
	if bytes.Contains(text, []byte("%YAML")) {
		if bytes.Contains(text, []byte("tag:unity3d.com")) {
			return nil // Unity's dialect
		}
		text = bytes.ReplaceAll(text, []byte("%YAML 1.2"), []byte("%YAML 1.1")) // the library refuses the number alone
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var repeated *fault
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return repeated
		case err != nil:
			return explainYAML(src, decoder, err)
		case repeated == nil:
			repeated = repeatedKey(&document)
		}
	}
}

func explainYAML(src *source, decoder *yaml.Decoder, err error) *fault {
	parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	found := &fault{message: parts[2]}
	found.line, _ = strconv.Atoi(parts[1]) // absent for the first line
	mark := []string{"parser", "parser", "problem_mark"}
	switch {
	case strings.HasPrefix(found.message, "unknown anchor"):
		mark = []string{"parser", "event", "start_mark"}
	case found.message == "could not find expected ':'", found.message == "found unexpected end of stream":
		mark = []string{"parser", "parser", "context_mark"}
	}
	if line, column := hiddenInt(decoder, append(mark, "line")), hiddenInt(decoder, append(mark, "column")); line >= 0 {
		found.line, found.column = line+1, column+1
	}
	if found.message == "control characters are not allowed" {
		found = src.faultAt(hiddenInt(decoder, []string{"parser", "parser", "problem_offset"}), found.message)
		found.doubt("some readers accept them")
	}
	// The library follows YAML 1.1, which is stricter than 1.2 about tabs, anchors, escapes and "?" in brackets.
	const newer = `^\s*\t\s*(#|$)|^ *- *\t|(^|\s)[&*][\w-]+[^\w\s,\]}-]|\\/|\\u[dD][89abAB]|[\[{,][^"']*\w\?|[\[,] *:\S`
	if matches(newer, src.line(found.line)) {
		found.doubt("YAML 1.2 may allow this")
	}
	return found
}

// hiddenInt reads an unexported field, or returns -1. The library's errors name
// the line where the enclosing block starts, often far from the fault, and no
// column; the true position is only in its state. The tests pin these fields.
func hiddenInt(owner any, fields []string) int {
	value := reflect.ValueOf(owner)
	for _, field := range fields {
		if value = reflect.Indirect(value); value.Kind() != reflect.Struct {
			return -1
		}
		value = value.FieldByName(field)
	}
	if !value.CanInt() {
		return -1
	}
	return int(value.Int())
}

func repeatedKey(node *yaml.Node) *fault {
	type key struct{ tag, value string }
	lines := map[key]int{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Value != "<<" {
			name := key{child.Tag, child.Value}
			if first, seen := lines[name]; seen {
				message := fmt.Sprintf("key %q is already set on line %d", child.Value, first)
				return &fault{line: child.Line, column: child.Column, message: message, caveat: "some readers accept this and keep the last"}
			}
			lines[name] = child.Line
		}
		if found := repeatedKey(child); found != nil {
			return found
		}
	}
	return nil
}
