package draw

import (
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"chainguard/internal/tools/kanban"
)

func TestEveryWidthFitsAndLinesUp(t *testing.T) {
	b := &kanban.Board{Columns: []string{"未着手", "überarbeitung", "review", "qa", "done"}, Cards: []*kanban.Card{
		{ID: "a0000001", Column: "未着手", Priority: "critical", Title: strings.Repeat("日本語のタイトル", 5), Tags: []string{"🚲"}},
		{ID: "a0000002", Column: "done", Priority: "medium", Title: "👩‍👩‍👧 🇩🇪 e\u0301\x1b[31m\nred"},
		{ID: "a0000003", Column: "elsewhere", Priority: "low", Title: strings.Repeat("x", 90)},
	}}
	for width := minWidth; width <= 200; width++ {
		text := Board(b, width, 0)
		frameWidth := 0
		for line := range strings.SplitSeq(text, "\n") {
			cells := uniseg.StringWidth(line)
			if strings.HasPrefix(line, "┌") {
				frameWidth = cells
			}
			if cells > width || (frameWidth > 0 && cells != frameWidth) {
				t.Fatalf("at %d, a line has %d cells:\n%s", width, cells, text)
			}
		}
		if strings.Count(text, "a000000") != 3 || !strings.Contains(text, "👩‍👩‍👧") || strings.Contains(text, "\x1b") {
			t.Fatalf("at %d:\n%s", width, text)
		}
	}
}

func TestDrawing(t *testing.T) {
	b := &kanban.Board{Columns: []string{"todo", "done"}, Cards: []*kanban.Card{
		{ID: "a", Column: "todo", Priority: "high", Title: "日本語 🚲"}, {ID: "b", Column: "todo", Priority: "medium"},
		{ID: "c", Column: "todo", Priority: "medium"}, {ID: "d", Column: "done", Priority: "medium", Title: "Ship"},
	}}
	want := `████░░░░░░░░░░░░ 25% · 1 of 4 cards done
┌──────────────────┬──────────────────┐
│ todo (3)         │ done (1)         │
├──────────────────┼──────────────────┤
│ a high           │ d                │
│ 日本語 🚲        │ Ship             │
│                  │                  │
│ and 2 more       │                  │
└──────────────────┴──────────────────┘`
	if got := Board(b, 40, 1); got != want {
		t.Errorf("got:\n%s", got)
	}
}
