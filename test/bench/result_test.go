package main

import (
	"strings"
	"testing"
	"time"
)

func TestReportJudgesMediansAndMemory(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		target float64
		peak   int64
		want   string
	}{
		{5, 40e6, "5.00 5 40.0 ok"},
		{4.9, 1e6, "5.00 4.9 1.0 TOO SLOW"},
		{0, 1e6, "5.00 - 1.0 ok"},
		{0, 41e6, "5.00 - 41.0 TOO LARGE"},
	} {
		var out strings.Builder
		met := report(&out, options{}, []*result{{
			benchCase: benchCase{target: c.target},
			times:     []time.Duration{900 * ms, 9 * ms, 11 * ms, ms},
			baselines: []time.Duration{2 * ms, 50 * ms, ms},
			peak:      c.peak,
		}})
		got := strings.Join(strings.Fields(out.String()), " ")
		if !strings.HasSuffix(got, c.want) || met != strings.HasSuffix(c.want, "ok") {
			t.Errorf("met = %v for %q, want %q", met, got, c.want)
		}
	}
}
