package main

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An edit is one call of the Edit tool.
type edit struct{ old, replacement string }

var hunkHeader = regexp.MustCompile(`(?m)^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// editsOf turns a diff without context into edits from top to bottom. As the
// tool demands, each takes in neighbouring lines until its text is unique.
func editsOf(before, after, diff string) []edit {
	lines := slices.Collect(strings.Lines(before))
	wanted := slices.Collect(strings.Lines(after))
	var edits []edit
	for _, header := range hunkHeader.FindAllStringSubmatch(diff, -1) {
		removed := number(header[1])
		start := number(header[2])
		added := number(header[3])
		if added > 0 {
			start-- // an empty range names the line before it
		}
		content := strings.Join(lines, "")
		replacement := wanted[start : start+added]
		for context := 0; ; context++ {
			above := strings.Join(lines[max(start-context, 0):start], "")
			below := strings.Join(lines[start+removed:min(start+removed+context, len(lines))], "")
			old := above + strings.Join(lines[start:start+removed], "") + below
			if strings.Index(content, old) == strings.LastIndex(content, old) {
				edits = append(edits, edit{old, above + strings.Join(replacement, "") + below})
				break
			}
		}
		lines = slices.Replace(lines, start, start+removed, replacement...)
	}
	return edits
}

func number(digits string) int {
	n, _ := strconv.Atoi(cmp.Or(digits, "1"))
	return n
}
