// Package skills holds the skills whose text is also served as an MCP prompt.
package skills

import (
	_ "embed"
	"strings"
)

//go:embed instill/SKILL.md
var instill string

// Instill returns the instructions of /instill for a topic, which may be empty.
func Instill(topic string) string {
	_, body, _ := strings.Cut(strings.ReplaceAll(instill, "\r\n", "\n"), "\n---\n")
	return strings.TrimSpace(strings.Replace(body, "$ARGUMENTS", topic, 1))
}
