// Package linediff finds the lines that differ between two texts.
package linediff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/diff"
)

// Edits returns the edits of whole lines that turn before into after, in order.
//
// udiff alone gives up after about 100 changed lines, and then calls the middle of the text replaced. So the texts are
// first aligned on their unique lines, which has no such limit, and udiff compares only what lies between those.
func Edits(before, after string) (edits []udiff.Edit) {
	var offsets []int
	offset := 0
	for line := range strings.Lines(before) {
		offsets = append(offsets, offset)
		offset += len(line)
	}
	offsets = append(offsets, offset)
	afterLines := slices.Collect(strings.Lines(after))
	for _, r := range regions(before, after) {
		start := offsets[r.oldStart]
		for _, edit := range udiff.Lines(before[start:offsets[r.oldEnd]], strings.Join(afterLines[r.newStart:r.newEnd], "")) {
			edits = append(edits, udiff.Edit{Start: start + edit.Start, End: start + edit.End, New: edit.New})
		}
	}
	return edits
}

// A region is a run of lines that replaced another. Lines count from 0.
type region struct{ oldStart, oldEnd, newStart, newEnd int }

// regions reads them from a unified diff, which is the only form that the library gives.
func regions(before, after string) (found []region) {
	const headerLines = 3
	lines := strings.Split(string(diff.Diff("a", []byte(before), "b", []byte(after))), "\n")
	var oldLine, newLine int
	inRegion := false
	for _, line := range lines[min(headerLines, len(lines)):] {
		switch line[:min(1, len(line))] {
		case "@":
			var oldCount, newCount int
			_, _ = fmt.Sscanf(line, "@@ -%d,%d +%d,%d", &oldLine, &oldCount, &newLine, &newCount)
			oldLine -= min(1, oldCount)
			newLine -= min(1, newCount)
			inRegion = false
		case " ":
			oldLine++
			newLine++
			inRegion = false
		case "-", "+":
			if !inRegion {
				found = append(found, region{oldStart: oldLine, newStart: newLine})
				inRegion = true
			}
			if line[0] == '-' {
				oldLine++
			} else {
				newLine++
			}
			found[len(found)-1].oldEnd = oldLine
			found[len(found)-1].newEnd = newLine
		}
	}
	return found
}
