//go:build linux

package main

import (
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The measures, by their names in the table.
const (
	history     = "History, runs and notes, KB"
	logs        = "Write-ahead logs, KB"
	baselines   = "Copies and snapshots, KB"
	checkpoints = "Checkpoints, KB"
	callRecords = "Call records"
	spoolFiles  = "Spool files"
	drafts      = "Temporary files"
	capped      = "Errors, KB"
	kept        = "Tasks, learnings, cards and rules, KB"
	caches      = "Caches, KB"
)

type measures map[string]float64

// A row of the table must level off. slack is what it may rise by chance. With
// a cap it need only stay below that, and with perEvent below so much an event.
type row struct {
	name                 string
	slack, cap, perEvent float64
}

func table() []row {
	return []row{{name: "Prompt"}, {name: "Edit"}, {name: "Command that writes"}, {name: "Stop"},
		{name: history, slack: 50}, {name: logs, cap: 8000}, {name: baselines, slack: 50}, {name: checkpoints, slack: 100},
		{name: callRecords, slack: 2 * sessions}, {name: spoolFiles, slack: 2}, {name: drafts, slack: 3},
		{name: capped, cap: 6000}, {name: kept, perEvent: 1}, {name: caches, perEvent: 1}}
}

// classOf names the measure that a file counts for, or none.
func classOf(path string) string {
	name := filepath.Base(path)
	folder := filepath.Base(filepath.Dir(path))
	switch {
	case strings.HasSuffix(name, ".tmp"), strings.Contains(name, ".db.new"):
		return drafts
	case strings.HasSuffix(folder, ".spool"):
		return spoolFiles
	case folder == "calls":
		return callRecords
	case strings.HasSuffix(name, "-wal"):
		return logs
	case folder == "copies", folder == "snapshots":
		return baselines
	case strings.Contains(path, "/checkpoints/"):
		return checkpoints
	case name == "errors.db":
		return capped
	case strings.Contains(path, "/cache/"):
		return caches
	case name == "state.db":
		return ""
	case strings.Contains(path, "/home/"), strings.Contains(path, "/.claude/"):
		return kept
	}
	return ""
}

func (w *world) measure() (measures, error) {
	// An unfinished task stays until somebody takes it up, and so does what it needs then.
	waiting, err := rows(w.stateDB(), `WITH unfinished AS (SELECT id FROM tasks JOIN notes USING(session) WHERE state = 'open' AND key = 'ended')
		SELECT snapshot FROM runs WHERE task IN unfinished UNION SELECT origin FROM changes WHERE task IN unfinished`)
	if err != nil {
		return nil, err
	}
	m := measures{}
	w.eachFile(func(path string, size int64) {
		class := classOf(strings.TrimPrefix(path, w.disk.dir))
		if class == baselines && slices.Contains(waiting, filepath.Base(path)) {
			class = kept
		}
		if strings.HasSuffix(class, "KB") {
			m[class] += float64(size) / 1000
		} else {
			m[class]++
		}
	})
	sizes, err := rows(w.stateDB(), `SELECT (tbl_name IN ('tasks', 'changes', 'entries')) || ' ' || pgsize FROM dbstat JOIN sqlite_schema USING(name)`)
	for _, page := range sizes {
		ofTasks, size, _ := strings.Cut(page, " ")
		bytes, _ := strconv.ParseFloat(size, 64)
		m[map[string]string{"0": history, "1": kept}[ofTasks]] += bytes / 1000
	}
	if err != nil {
		return nil, err
	}
	m["events"] = float64(w.counts["events"])
	return m, w.time(m)
}

// time gives each event with all its hooks as a multiple of the empty program, run in turns.
func (w *world) time(m measures) error {
	if w.rounds == 0 {
		return nil
	}
	p := w.probe
	took := map[string][]float64{}
	timed := func(name string, action func()) {
		began := time.Now()
		action()
		took[name] = append(took[name], float64(time.Since(began)))
	}
	var err error
	for range w.rounds {
		for i, action := range []func(){p.prompt, p.edit, p.generate, p.endTurn} {
			if timed("empty", func() { err = exec.Command(w.empty).Run() }); err != nil {
				return err
			}
			timed(table()[i].name, action)
		}
	}
	for name, times := range took {
		m[name] = median(times) / median(took["empty"])
	}
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// growth compares the last three tenths with the second to fourth. Steady growth makes that a factor of three.
func growth(tenths []measures) (faults []string) {
	for _, r := range table() {
		var values []float64
		for _, m := range tenths {
			values = append(values, m[r.name])
		}
		now := median(values[7:])
		limit := 1.5*median(values[1:4]) + r.slack
		if r.cap+r.perEvent > 0 {
			now = slices.Max(values)
			limit = r.cap + r.perEvent*tenths[9]["events"]
		}
		if now > limit {
			faults = append(faults, fmt.Sprintf("%q does not level off: %.0f is more than %.0f", r.name, now, limit))
		}
	}
	return faults
}

func (w *world) report(out io.Writer, tenths []measures) {
	fmt.Fprintln(out, "| After tenth | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10 |\n|---|"+strings.Repeat("--:|", 10))
	for _, r := range table() {
		fmt.Fprintf(out, "| %s |", r.name)
		for _, m := range tenths {
			fmt.Fprintf(out, " %.0f |", m[r.name])
		}
		fmt.Fprintln(out)
	}
	counts := maps.Clone(w.counts)
	counts["acknowledged writes audited"] = len(w.promised)
	fmt.Fprintln(out, "\n| Count | |\n|---|--:|")
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(out, "| %s | %d |\n", name, counts[name])
	}
	if w.disk.unmounted != nil {
		fmt.Fprintf(out, "\nA FULL DISK WAS NOT TRIED, since no tmpfs could be mounted: %v\n", w.disk.unmounted)
	}
}
