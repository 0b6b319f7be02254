// Package python is the harness for pytest and unittest.
//
// It puts a sitecustomize module on PYTHONPATH, which loads the probe in inject/ into every Python process of the run.
// The probe narrows the run and writes events, so the command itself can be any launcher or script.
package python

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"chainguard/internal/lang/harness"
)

//go:embed inject/*.py inject/chainguard_probe/*.py
var probe embed.FS

// Pytest returns the harness for pytest.
func Pytest() harness.Harness { return harness.Harness{Runner: "pytest", Run: run, Prepare: prepare} }

// Unittest returns the harness for unittest and Django. It is the same, because the probe sees which runner starts.
func Unittest() harness.Harness {
	return harness.Harness{Runner: "unittest", Run: run, Prepare: prepare}
}

// A request is what job.py reads.
type request struct {
	Root    string              `json:"root"`
	Origin  string              `json:"origin"`
	Dir     string              `json:"dir"`
	Scratch string              `json:"scratch"`
	Cover   []string            `json:"cover"`
	Files   []string            `json:"files"`
	Tests   map[string][]string `json:"tests"`
}

func run(ctx context.Context, job *harness.Job) (*harness.Report, error) {
	asked := newRequest(job)
	folder := filepath.Join(job.Scratch, "inject")
	if err := writeProbe(folder, asked); err != nil {
		return nil, fmt.Errorf("writing the Python probe: %w", err)
	}
	command, env, err := launch(job, folder)
	if err != nil {
		return nil, err
	}
	result, err := job.Exec(ctx, command, env...)
	if err != nil {
		return nil, err
	}
	seen, err := readEvents(filepath.Join(job.Scratch, "events"), result)
	if err != nil {
		return nil, fmt.Errorf("reading the Python probe's events: %w", err)
	}
	return seen.report(job, asked.Cover), nil
}

func newRequest(job *harness.Job) request {
	r := request{Root: job.Root, Origin: job.Origin, Dir: path.Clean(job.Dir), Scratch: job.Scratch, Tests: map[string][]string{}}
	r.Cover = slices.DeleteFunc(slices.Clone(job.Cover), func(file string) bool { return !isSource(file) })
	for _, file := range slices.Concat(job.Files, related(job)) {
		r.Files = append(r.Files, reachOf(file))
	}
	for _, test := range job.Tests {
		r.Tests[test.Path] = append(r.Tests[test.Path], test.Name)
	}
	return r
}

func isSource(file string) bool { return path.Ext(file) == ".py" || path.Ext(file) == ".pyw" }

// reachOf returns the folder of a file that acts on all the tests in it, and any other file itself.
func reachOf(file string) string {
	if name := path.Base(file); name == "conftest.py" || name == "manage.py" {
		return path.Dir(file)
	}
	return file
}

func writeProbe(folder string, asked request) error {
	if err := os.CopyFS(filepath.Dir(folder), probe); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(asked.Scratch, "events"), 0o700); err != nil {
		return err
	}
	text, err := json.Marshal(asked)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "job.json"), text, 0o600)
}
