package syntax

import (
	"strings"

	"chainguard/internal/lang/component"
)

// parseComponent checks each script of a Vue or Svelte file by itself, as their compilers do. The markup is not checked.
func parseComponent(src *source) (*problem, error) {
	text := string(src.text)
	for _, script := range component.Scripts(text) {
		if !script.Closed {
			return src.problemAt(strings.LastIndex(text[:script.Start], "<script"), "<script> is never closed"), nil
		}
		if script.Extension == "" {
			continue
		}
		part := &source{Pass: src.Pass, text: component.Only(text[:script.End], script), dialect: script.Extension}
		found, err := parseScript(part)
		// A script may export what the other script or the markup declares.
		if err != nil || (found != nil && !strings.HasSuffix(found.message, "is not declared in this file")) {
			return found, err
		}
	}
	return nil, nil
}
