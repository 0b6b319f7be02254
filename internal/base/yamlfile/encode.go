package yamlfile

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/textfile"
)

// Encode returns text that parses back to the same document. The library writes some
// multi-line strings wrongly; if that happens, it is asked again with those strings quoted.
func Encode(document *yaml.Node) ([]byte, error) {
	walk(document, func(node *yaml.Node) {
		if node.Tag == "!!merge" {
			node.Tag = "" // or "<<" would be written as "!!merge <<"
		}
	})
	text, err := encodeChecked(document)
	if err != nil {
		walk(document, func(node *yaml.Node) {
			isBlock := node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
			if node.Kind == yaml.ScalarNode && (isBlock || strings.ContainsAny(node.Value, "\n\r\u0085\u2028\u2029")) {
				node.Style = node.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
			}
			if node.Kind == yaml.ScalarNode && node.Value == "" && IsNull(node) {
				node.Value = "null" // in brackets it would be written as ''
			}
		})
		return encodeChecked(document)
	}
	return text, nil
}

func encodeChecked(document *yaml.Node) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := yaml.NewEncoder(&buffer)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(document), encoder.Close()); err != nil {
		return nil, err
	}
	// Removing an anchor that an alias still names would leave a broken file.
	saved, err := parse(textfile.Decode(buffer.Bytes()))
	if err == nil && !sameContent(document, saved) {
		err = errors.New("it would not read back the same")
	}
	return buffer.Bytes(), err
}

func sameContent(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && IsNull(a) == IsNull(b) && slices.EqualFunc(a.Content, b.Content, sameContent)
}

func walk(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, child := range node.Content {
		walk(child, visit)
	}
}

func nodeOf(value any) (*yaml.Node, error) {
	if node, ok := value.(*yaml.Node); ok {
		return node, nil
	}
	// Node.Encode writes the value and parses it again. In flow style it quotes the strings that it would get wrong in block style.
	var holder yaml.Node
	if err := holder.Encode(struct {
		Values []any `yaml:",flow"`
	}{[]any{value}}); err != nil {
		return nil, err
	}
	node := holder.Content[1].Content[0]
	walk(node, func(node *yaml.Node) {
		if node.Tag == "!!merge" {
			node.Tag = "!!str"
			node.Style = yaml.DoubleQuotedStyle
		} else if node.Style != yaml.DoubleQuotedStyle || strings.Contains(node.Value, "\n") {
			node.Style = 0
		}
	})
	return node, nil
}
