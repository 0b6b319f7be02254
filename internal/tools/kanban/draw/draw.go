// Package draw shows a board as text that fits a terminal.
package draw

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"chainguard/internal/base/words"
	"chainguard/internal/tools/kanban"
)

const (
	// minWidth is the smallest width that a board can be drawn in.
	minWidth = 20

	minLaneWidth   = 12
	maxLaneWidth   = 44
	maxBarWidth    = 40
	maxTitleLength = 200

	// frame is the cells that each lane's left rule and padding take.
	frame = 3
)

// Board draws at most perLane cards of each column, or all for 0. No line takes
// more than width cells: columns that do not fit side by side go below.
func Board(b *kanban.Board, width, perLane int) string {
	width = max(width, minWidth)
	lanes := b.Lanes()
	fitting := (width - 1) / (minLaneWidth + frame)
	bands := (len(lanes) + fitting - 1) / fitting
	across := (len(lanes) + bands - 1) / bands
	laneWidth := min((width-1)/across-frame, maxLaneWidth)
	lines := progress(b, width)
	for band := range slices.Chunk(lanes, across) {
		var heads, bodies [][]string
		for _, lane := range band {
			heads = append(heads, head(lane, laneWidth))
			bodies = append(bodies, body(b, lane, laneWidth, perLane))
		}
		rule := func(left, middle, right string) []string {
			return []string{left + strings.Join(slices.Repeat([]string{strings.Repeat("─", laneWidth+2)}, len(band)), middle) + right}
		}
		lines = slices.Concat(lines, rule("┌", "┬", "┐"), sideBySide(heads, laneWidth), rule("├", "┼", "┤"),
			sideBySide(bodies, laneWidth), rule("└", "┴", "┘"))
	}
	return strings.Join(lines, "\n")
}

func progress(b *kanban.Board, width int) []string {
	total := max(1, len(b.Cards))
	label := fmt.Sprintf("%d%% · %s", 100*b.CountDone()/total, b.Progress())
	bar := func(length int) string {
		filled := length * b.CountDone() / total
		return strings.Repeat("█", filled) + strings.Repeat("░", length-filled)
	}
	if room := width - uniseg.StringWidth(label) - 1; room >= 10 {
		return []string{bar(min(room, maxBarWidth)) + " " + label}
	}
	return append([]string{bar(width)}, wrap(label, width)...)
}

func head(lane kanban.Lane, width int) []string {
	text := fmt.Sprintf("%s (%d)", words.Line(lane.Name, 60), len(lane.Cards))
	if lane.Unlisted {
		text += " not a listed column"
	}
	return wrap(text, width)
}

func body(b *kanban.Board, lane kanban.Lane, width, limit int) (lines []string) {
	for i, card := range lane.Cards {
		if i > 0 {
			lines = append(lines, "")
		}
		if i == limit && limit > 0 {
			return append(lines, wrap(fmt.Sprintf("and %d more", len(lane.Cards)-i), width)...)
		}
		parts := []string{card.ID, card.Title}
		if card.Priority != "medium" {
			parts[0] += " " + card.Priority
		}
		if len(card.Tags) > 0 {
			parts = append(parts, "#"+strings.Join(card.Tags, " #"))
		}
		for _, hold := range b.Holds(card) {
			parts = append(parts, "⊘ "+hold)
		}
		for _, part := range parts {
			lines = append(lines, wrap(words.Line(part, maxTitleLength), width)...)
		}
	}
	return lines
}

func sideBySide(columns [][]string, width int) []string {
	rows := make([]string, len(slices.MaxFunc(columns, func(a, b []string) int { return len(a) - len(b) })))
	for i := range rows {
		for _, column := range columns {
			cell := ""
			if i < len(column) {
				cell = column[i]
			}
			rows[i] += "│ " + cell + strings.Repeat(" ", max(0, width-uniseg.StringWidth(cell))) + " "
		}
		rows[i] += "│"
	}
	return rows
}

// wrap breaks at spaces, and inside a word that is too long, but never inside a character.
func wrap(text string, width int) (lines []string) {
	line := ""
	used := 0
	flush := func() {
		lines = append(lines, line)
		line = ""
		used = 0
	}
	for word := range strings.FieldsSeq(text) {
		if used > 0 && used+1+uniseg.StringWidth(word) > width {
			flush()
		} else if used > 0 {
			line += " "
			used++
		}
		for characters := uniseg.NewGraphemes(word); characters.Next(); {
			if used+characters.Width() > width {
				flush()
			}
			line += characters.Str()
			used += characters.Width()
		}
	}
	return append(lines, line)
}
