package kanban

import (
	"fmt"
	"strings"
	"testing"
)

// manyCards is a board as Chainguard 6 writes it, on which each card depends on the one before.
func manyCards(count int) string {
	var text strings.Builder
	text.WriteString("cards:\n")
	for i := range count {
		fmt.Fprintf(&text, "- column: backlog\n  created_at: '2026-01-01T10:00:00.%06d'\n  depends_on:\n  - c%07d\n  detail_file: null\n  id: c%07d\n"+
			"  priority: medium\n  tags: []\n  title: Step %d of the plan\n  updated_at: '2026-01-01T10:00:00.000000'\n", i, i-1, i, i)
	}
	return text.String() + "columns:\n- backlog\n- in_progress\n- review\n- done\n"
}

// BenchmarkBoard shows that time is linear: ns/card is about the same at each size.
func BenchmarkBoard(b *testing.B) {
	for _, operation := range []struct {
		name string
		run  func(s Store, round, cards int)
	}{
		{"ready", func(s Store, _, _ int) { must(s.Read()).Ready() }},
		{"add", func(s Store, _, cards int) {
			must(s.Add(Fields{Title: "New", DependsOn: []string{fmt.Sprintf("c%07d", cards-1)}}))
		}},
		{"move", func(s Store, round, _ int) {
			must(s.Update("c0000100", Fields{Column: []string{"review", "done"}[round%2]}))
		}},
		{"archive and restore", func(s Store, _, _ int) { must(s.Archive("c0000100")); must(s.Restore("c0000100")) }},
		{"session start", func(s Store, _, _ int) { must(s.Summary()) }},
	} {
		for _, cards := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s/%d", operation.name, cards), func(b *testing.B) {
				s := storeWith(b, manyCards(cards))
				round := 0
				must(s.Read())
				for ; b.Loop(); round++ {
					operation.run(s, round, cards)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(round*cards), "ns/card")
			})
		}
	}
}
