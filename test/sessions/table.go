package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A table is a titled list of results.
type table struct {
	title string
	rows  []string
}

func (t *table) add(name string, value any) {
	t.rows = append(t.rows, fmt.Sprintf("    %-66s %v\n", name, value))
}

// addEach adds a row for each key, indented below the row before.
func addEach[V any](t *table, values map[string]V) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		t.add("  "+name, values[name])
	}
}

func (t *table) String() string {
	if len(t.rows) == 0 {
		return ""
	}
	return "  " + t.title + "\n" + strings.Join(t.rows, "")
}

// A share counts how many cases had some property.
type share struct{ yes, all int }

func (s *share) count(yes bool) {
	s.all++
	if yes {
		s.yes++
	}
}

func (s share) String() string {
	if s.all == 0 {
		return "0 of 0"
	}
	return fmt.Sprintf("%d of %d (%.0f%%)", s.yes, s.all, 100*float64(s.yes)/float64(s.all))
}

// per100 shows a count together with its rate for 100 edits.
func per100(count, edits int) string {
	return fmt.Sprintf("%d (%.1f for 100 edits)", count, 100*float64(count)/float64(max(edits, 1)))
}

type timings []time.Duration

func (t timings) String() string {
	sorted := slices.Sorted(slices.Values(t))
	milliseconds := func(percentile int) float64 { return sorted[(len(sorted)*percentile+99)/100-1].Seconds() * 1000 }
	return fmt.Sprintf("%7.1f %7.1f  (%d)", milliseconds(50), milliseconds(99), len(sorted))
}
