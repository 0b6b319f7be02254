package rust

import (
	"context"
	"strings"

	"chainguard/internal/lang/code/tree"
	"chainguard/internal/project/languages"
)

// SplitTests separates a file's top-level #[cfg(test)] and #[test] items from its other code. Any file's code followed by any
// other's tests is again a source file. It returns false if the file does not parse, or has tests in other places.
func SplitTests(source string) (code, tests string, ok bool) {
	root, err := tree.Parse(context.Background(), grammar(""), "", source)
	if err != nil || root.HasError() {
		return "", "", false
	}
	var ofCode, ofTests strings.Builder
	start := 0
	isTest := false
	for item := range root.Children() {
		switch item.Kind() {
		case "attribute_item":
			attribute := strings.Join(strings.Fields(item.Text()), "")
			isTest = isTest || attribute == "#[cfg(test)]" || attribute == "#[test]"
		case "line_comment", "block_comment":
		default:
			// A module in a file of its own is declared by whichever side has that file.
			if isTest && (item.Kind() != "mod_item" || item.Field("body").Exists()) {
				ofTests.WriteString(source[start:item.End()])
			} else {
				ofCode.WriteString(source[start:item.End()])
			}
			start = item.End()
			isTest = false
		}
	}
	code = ofCode.String() + source[start:] + "\n"
	return code, ofTests.String(), !languages.Rust.HasInlineTests(code)
}
