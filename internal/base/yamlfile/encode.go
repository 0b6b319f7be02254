package yamlfile

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/textfile"
)

// encode returns text that reads back as the document. The library misprints
// some texts of several lines, so if it does they are put in quotes.
func encode(document *yaml.Node) ([]byte, error) {
	walk(document, func(node *yaml.Node) {
		if node.Tag == "!!merge" {
			node.Tag = "" // or "<<" would be written as "!!merge <<"
		}
	})
	text, err := encodeAsItIs(document)
	if err != nil {
		walk(document, func(node *yaml.Node) {
			if node.Kind == yaml.ScalarNode && (strings.ContainsAny(node.Value, "\n\r\u0085\u2028\u2029") || node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0) {
				node.Style = node.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
			}
			if node.Kind == yaml.ScalarNode && node.Value == "" && IsNull(node) {
				node.Value = "null" // in brackets it would be written as ''
			}
		})
		return encodeAsItIs(document)
	}
	return text, nil
}

func encodeAsItIs(document *yaml.Node) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := yaml.NewEncoder(&buffer)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(document), encoder.Close()); err != nil {
		return nil, err
	}
	// Removing an anchor that an alias still names would leave a broken file.
	saved, err := parse(textfile.Decode(buffer.Bytes()))
	if err == nil && !saysTheSame(document, saved) {
		err = errors.New("it would not read back the same")
	}
	return buffer.Bytes(), err
}

func saysTheSame(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && IsNull(a) == IsNull(b) && slices.EqualFunc(a.Content, b.Content, saysTheSame)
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
	// Encode prints and parses. In brackets it quotes what it would misprint as a block.
	var holder yaml.Node
	if err := holder.Encode(struct {
		Values []any `yaml:",flow"`
	}{[]any{value}}); err != nil {
		return nil, err
	}
	node := holder.Content[1].Content[0]
	walk(node, func(node *yaml.Node) {
		if node.Tag == "!!merge" {
			node.Tag, node.Style = "!!str", yaml.DoubleQuotedStyle
		} else if node.Style != yaml.DoubleQuotedStyle || strings.Contains(node.Value, "\n") {
			node.Style = 0
		}
	})
	return node, nil
}
