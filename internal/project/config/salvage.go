package config

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// salvage parses what it can of a file that is not YAML as a whole, so that one
// slip does not lift every guard. It fixes the usual slips, then reads each
// top-level key by itself.
func salvage(text string) *yaml.Node {
	lines := strings.Split(strings.ReplaceAll(text, "\u00a0", " "), "\n")
	var starts []int
	for i, line := range lines {
		content := strings.TrimLeft(line, " \t")
		indent := strings.ReplaceAll(line[:len(line)-len(content)], "\t", "  ")
		// To YAML a leading * is an alias, not a glob.
		if glob, isItem := strings.CutPrefix(content, "- *"); isItem {
			glob, _, _ = strings.Cut(glob, " #")
			content = "- '*" + strings.TrimSpace(glob) + "'"
		}
		if lines[i] = indent + content; indent == "" && content != "" && !strings.ContainsAny(content[:1], "#-]}") {
			starts = append(starts, i)
		}
	}
	whole := &yaml.Node{Kind: yaml.MappingNode}
	for i, start := range starts {
		end := len(lines)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		var block yaml.Node
		if yaml.Unmarshal([]byte(strings.Join(lines[start:end], "\n")), &block) == nil && len(block.Content) > 0 && block.Content[0].Kind == yaml.MappingNode {
			moveDown(&block, start)
			whole.Content = append(whole.Content, block.Content[0].Content...)
		}
	}
	return whole
}

func moveDown(node *yaml.Node, lines int) {
	node.Line += lines
	for _, child := range node.Content {
		moveDown(child, lines)
	}
}
