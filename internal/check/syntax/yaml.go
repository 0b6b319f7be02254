package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
	yaml12 "go.yaml.in/yaml/v4"
)

func parseYAML(src *source) (*problem, error) {
	if strings.Contains("/"+src.Path, "/templates/") && bytes.Contains(src.text, []byte("{{")) && src.nearest("Chart.yaml") != nil {
		return nil, nil
	}
	return parseData(src, yamlProblem), nil
}

// yamlProblem reports an error only if both a YAML 1.1 reader (v3) and a YAML 1.2 reader (v4) reject
// the file: each version allows things that the other does not, and real tools use both.
// Decoding to nodes accepts any tag and expands no alias.
func yamlProblem(src *source) *problem {
	if bytes.Contains(src.text, []byte("%YAML")) && bytes.Contains(src.text, []byte("tag:unity3d.com")) {
		return nil // Unity's dialect
	}
	// The 1.1 reader would refuse the file for its version number alone.
	text := bytes.ReplaceAll(src.text, []byte("%YAML 1.2"), []byte("%YAML 1.1"))
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var repeated *problem
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return repeated
		case err != nil:
			return yaml12Problem(src)
		case repeated == nil:
			repeated = repeatedKey(&document)
		}
	}
}

func yaml12Problem(src *source) *problem {
	decoder := yaml12.NewDecoder(bytes.NewReader(src.text))
	var err error
	for err == nil {
		err = decoder.Decode(new(yaml12.Node))
	}
	var failure *yaml12.LoadError
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case !errors.As(err, &failure):
		return &problem{message: err.Error()}
	}
	mark := failure.Mark
	// These two are noticed far from their cause, which is where the key or the quote starts.
	if failure.Message == "could not find expected ':'" || failure.Message == "found unexpected end of stream" {
		mark = failure.ContextMark
	}
	found := &problem{line: mark.Line, column: mark.Column, message: failure.Message}
	if strings.HasPrefix(found.message, "control characters are not allowed") {
		found = src.problemAt(mark.Index, found.message)
		found.markUncertain("some readers accept them")
	}
	if matches(`\\u[dD][89abAB]`, src.line(found.line)) {
		found.markUncertain("some readers accept surrogate pairs, as JSON does")
	}
	return found
}

func repeatedKey(node *yaml.Node) *problem {
	type key struct{ tag, value string }
	lines := map[key]int{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Value != "<<" {
			name := key{child.Tag, child.Value}
			if first, seen := lines[name]; seen {
				message := fmt.Sprintf("key %q is already set on line %d", child.Value, first)
				return &problem{line: child.Line, column: child.Column, message: message, caveat: "some readers accept this and keep the last"}
			}
			lines[name] = child.Line
		}
		if found := repeatedKey(child); found != nil {
			return found
		}
	}
	return nil
}
