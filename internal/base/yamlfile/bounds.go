package yamlfile

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

const (
	// maxExpandedSize limits what a file's aliases expand to, in bytes. Each value counts as at least valueCost.
	maxExpandedSize = 16 << 20
	valueCost       = 16

	// maxKeys bounds a mapping that is decoded: the library compares each key with every other.
	maxKeys = 1000
)

// CheckAliases refuses a document whose aliases expand to too much data, or refer to themselves.
func CheckAliases(document *yaml.Node) error {
	sizes := map[*yaml.Node]int{}
	expanded := 0
	var measure func(*yaml.Node) int
	measure = func(node *yaml.Node) int {
		size := valueCost + len(node.Value)
		if node.Alias != nil {
			expanded += sizes[node.Alias]
			return sizes[node.Alias]
		}
		if node.Anchor != "" {
			sizes[node] = maxExpandedSize + 1 // for an alias inside it
			defer func() { sizes[node] = size }()
		}
		for i := 0; i < len(node.Content) && expanded <= maxExpandedSize; i++ {
			size += measure(node.Content[i])
		}
		return size
	}
	if measure(document); expanded > maxExpandedSize {
		return fmt.Errorf("its aliases expand to more than %d MB", maxExpandedSize>>20)
	}
	return nil
}

// Decode is node.Decode in bounded time, for a node of a document that passed CheckAliases.
func Decode(node *yaml.Node, into any) error {
	if err := checkKeys(node); err != nil {
		return err
	}
	return node.Decode(into)
}

func checkKeys(node *yaml.Node) error {
	if node.Alias != nil {
		return checkKeys(node.Alias)
	}
	if node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys {
		return fmt.Errorf("line %d: a mapping has more than %d keys", node.Line, maxKeys)
	}
	// The library would report each of a thousand equal keys against every other.
	seen := map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			if seen[child.Value] {
				return fmt.Errorf("line %d: the key %q appears twice", child.Line, child.Value)
			}
			seen[child.Value] = true
		}
		if err := checkKeys(child); err != nil {
			return err
		}
	}
	return nil
}
