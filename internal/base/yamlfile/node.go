package yamlfile

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Mapping returns an empty mapping.
func Mapping() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map"} }

// Text returns a string, which is quoted where it would read as something else.
func Text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

// IsNull reports whether a value is absent or null.
func IsNull(node *yaml.Node) bool { return node == nil || node.ShortTag() == "!!null" }

func indexOf(mapping *yaml.Node, key string) int {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// Get returns the value of a key in a mapping, or nil.
func Get(mapping *yaml.Node, key string) *yaml.Node {
	_, value := Lookup(mapping, key)
	return value
}

// Lookup is like [Get], but also returns the key's node.
func Lookup(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	if i := indexOf(mapping, name); i >= 0 {
		return mapping.Content[i], mapping.Content[i+1]
	}
	return nil, nil
}

// Set gives a key a value, which is a node or anything that marshals. A new key goes last.
func Set(mapping *yaml.Node, key string, value any) error {
	node, err := nodeOf(value)
	if err != nil {
		return err
	}
	if old := Get(mapping, key); old != nil {
		Replace(old, node)
		return nil
	}
	grow(mapping, Text(key), node)
	return nil
}

// Append adds an item to the list under a key, and starts the list if there is none.
func Append(mapping *yaml.Node, key string, item any) error {
	list := Get(mapping, key)
	if list == nil || list.Kind != yaml.SequenceNode {
		var items []any
		if !IsNull(list) {
			if err := Decode(list, &items); err != nil { // an alias gets a copy of its own
				return err
			}
		}
		return Set(mapping, key, append(items, item))
	}
	node, err := nodeOf(item)
	if err == nil {
		grow(list, node)
	}
	return err
}

// Delete removes a key and its value.
func Delete(mapping *yaml.Node, key string) {
	if i := indexOf(mapping, key); i >= 0 {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
}

// Replace puts another value in a node's place, keeping its comments and anchor.
func Replace(node, with *yaml.Node) {
	old := *node
	*node = *with
	node.Anchor = old.Anchor
	node.HeadComment = old.HeadComment
	node.LineComment = old.LineComment
	node.FootComment = old.FootComment
	if old.Kind == node.Kind && len(old.Content) > 0 {
		node.Style = old.Style
	}
	moveLineComment(node)
}

func grow(collection *yaml.Node, nodes ...*yaml.Node) {
	if len(collection.Content) == 0 {
		collection.Style = 0 // {} and [] are the only way to write an empty one, not a choice of style
	}
	collection.Content = append(collection.Content, nodes...)
	moveLineComment(collection)
}

// moveLineComment puts a block collection's line comment above its first item, because the collection has no line of its own.
func moveLineComment(node *yaml.Node) {
	if node.LineComment != "" && len(node.Content) > 0 && node.Style&yaml.FlowStyle == 0 {
		first := node.Content[0]
		if first.HeadComment != "" {
			node.LineComment += "\n"
		}
		first.HeadComment = node.LineComment + first.HeadComment
		node.LineComment = ""
	}
}
