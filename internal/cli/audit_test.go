package cli

import (
	"testing"
	"time"
)

func TestSinceTakesDatesTimesAndAges(t *testing.T) {
	now := time.Date(2026, 1, 20, 12, 0, 0, 0, time.Local)
	for text, want := range map[string]time.Time{
		"2026-01-05":           time.Date(2026, 1, 5, 0, 0, 0, 0, time.Local),
		"2026-01-05T10:00:00Z": time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC),
		"36h":                  now.Add(-36 * time.Hour),
		"2w":                   now.AddDate(0, 0, -14),
	} {
		if got, err := parseSince(text, now); err != nil || !got.Equal(want) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"01/02/2026", "-3d", "7", "soon"} {
		if got, err := parseSince(text, now); err == nil {
			t.Errorf("%s was read as %v", text, got)
		}
	}
}
