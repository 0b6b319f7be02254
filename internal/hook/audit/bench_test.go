package audit

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"chainguard/internal/hook/transcript"
)

// BenchmarkAudit reports the time of an audit as a multiple of the time that encoding/json takes to decode the same lines.
// It reads the folder that CHAINGUARD_TEST_TRANSCRIPTS names, or else a generated session.
func BenchmarkAudit(b *testing.B) {
	folder := os.Getenv("CHAINGUARD_TEST_TRANSCRIPTS")
	p := scratchProject(b)
	r := newRecording("long")
	source := strings.Repeat("def helper(items):\n    return sum(item.price for item in items)\n\n", 150)
	for i := range 500 {
		r.user("Change the total").read("cart.py", source).edit("cart.py", source+"x = 0\n", "x = 0", fmt.Sprint("x = ", i+1)).
			bash("git status --short", " M cart.py").bash("pytest -q 2>&1 | tail -5", green).say("Done. All tests pass.")
	}
	folder = cmp.Or(folder, r.save(b, b.TempDir()))
	var decoding, auditing time.Duration
	for b.Loop() {
		started := time.Now()
		for _, path := range append(transcript.Below(folder), folder) {
			decodeLines(b, path)
		}
		decoding += time.Since(started)
		started = time.Now()
		if result, err := Run(b.Context(), p, Options{Paths: []string{folder}}); err != nil || result.Turns == 0 {
			b.Fatal(result.Summary, err)
		}
		auditing += time.Since(started)
	}
	b.ReportMetric(float64(auditing)/float64(decoding), "×decoding")
}

func decodeLines(b *testing.B, path string) {
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, transcript.MaxRecordSize)
	for lines.Scan() {
		var record any
		_ = json.Unmarshal(lines.Bytes(), &record) // some lines are cut off
	}
}
