// Package merge combines two sets of changes to one text, line by line.
package merge

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A hunk replaces the lines of the base from start up to end.
type hunk struct {
	start, end int
	text       string
}

// Lines applies to base both the changes that lead to ours and those that lead to theirs. It returns false
// if they overlap or the content is binary. Unlike in git, changes to adjacent lines do not overlap.
func Lines(base, ours, theirs []byte) ([]byte, bool) {
	if slices.ContainsFunc([][]byte{base, ours, theirs}, func(content []byte) bool { return bytes.IndexByte(content, 0) >= 0 }) {
		return nil, false
	}
	lines := split(base)
	all := slices.Concat(hunks(lines, split(ours)), hunks(lines, split(theirs)))
	slices.SortFunc(all, func(a, b hunk) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	all = slices.Compact(all) // a change that both made
	var pieces []string
	done := 0
	for i, h := range all {
		sameInsertionPoint := i > 0 && all[i-1].start == h.end
		if h.start < done || sameInsertionPoint {
			return nil, false
		}
		pieces = append(append(pieces, lines[done:h.start]...), h.text)
		done = h.end
	}
	return join(append(pieces, lines[done:]...))
}

func split(content []byte) []string { return slices.Collect(strings.Lines(string(content))) }

func hunks(base, changed []string) []hunk {
	var found []hunk
	for _, d := range lcs.DiffLines(base, changed) {
		h := hunk{d.Start, d.End, strings.Join(changed[d.ReplStart:d.ReplEnd], "")}
		if last := len(found) - 1; last >= 0 && found[last].end == h.start {
			found[last].end = h.end
			found[last].text += h.text
		} else {
			found = append(found, h)
		}
	}
	return found
}

// join returns false if a last line without a line end would run into another.
func join(pieces []string) ([]byte, bool) {
	merged := []byte{}
	for _, piece := range pieces {
		if piece != "" && len(merged) > 0 && merged[len(merged)-1] != '\n' {
			return nil, false
		}
		merged = append(merged, piece...)
	}
	return merged, true
}
