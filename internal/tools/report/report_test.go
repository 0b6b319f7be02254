package report

import (
	"testing"
	"time"
)

func TestChartSumsAllDaysAndDrawsTheLatest(t *testing.T) {
	got := chart(map[string]int{"2025-01-01": 4000, "2026-02-28": 200, "2026-03-01": 399}, time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
	yesterday := got.Days[daysDrawn-2]
	today := got.Days[daysDrawn-1]
	if grouped(got.Tokens) != "1,150" || got.Peak != 100 || today.Height != tallestBar || yesterday.Height != tallestBar/2 {
		t.Errorf("got %+v", got)
	}
}

func TestGraphPutsACardAfterAllThatItNeeds(t *testing.T) {
	first := &card{State: "done"}
	alone := &card{}
	second := &card{Needs: []*card{first}}
	third := &card{Needs: []*card{first, second}, Title: "日本語の長い長い長い長い題名です"}
	g := graphOf([]*card{third, alone, second, first})
	if len(g.Nodes) != 3 || len(g.Edges) != 3 || g.Nodes[0].X <= g.Nodes[1].X || g.Nodes[1].X <= g.Nodes[2].X {
		t.Fatalf("got %+v", g)
	}
	if want := "日本語の長い長い長い長い…"; g.Nodes[0].Label != want {
		t.Errorf("the label is %q, want %q", g.Nodes[0].Label, want)
	}
}
