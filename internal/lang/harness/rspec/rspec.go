// Package rspec is the harness for RSpec. Its files reach Ruby through the environment, so any script may start the runner.
package rspec

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/reports"
)

//go:embed *.rb
var injected embed.FS

// Harness returns the harness. It needs a copy, since specs and their helpers write logs, examples.txt and Gemfile.lock.
func Harness() harness.Harness {
	return harness.Harness{Runner: "rspec", Run: run, Prepare: linkInstalled, NeedsCopy: true}
}

// linkInstalled links what Bundler and npm installed into the project. Gems find each other through the load path, not by their place.
func linkInstalled(_ context.Context, job *harness.Job) error {
	for _, name := range []string{"vendor", "vendor/bundle", "vendor/cache", "vendor/ruby", ".bundle", "node_modules"} {
		from := filepath.Join(job.Origin, job.Dir, name)
		to := filepath.Join(job.Root, job.Dir, name)
		if _, err := os.Lstat(to); err == nil || !textfile.IsDir(from) {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.Symlink(from, to)); err != nil {
			return err
		}
	}
	return nil
}

func isInstalled(rel string) bool {
	rel = "/" + rel
	return strings.Contains(rel, "/gems/") && (strings.Contains(rel, "/vendor/") || strings.Contains(rel, "/ruby/"))
}

// results is what chainguard_rspec.rb writes when a run ends.
type results struct {
	Examples []struct{ File, Name, Status, Message string }
	Broken   []struct{ File, Message string }
	Stopped  bool
}

func run(ctx context.Context, job *harness.Job) (*harness.Report, error) {
	only := []byte(strings.Join(specFiles(job), "\n"))
	if err := errors.Join(reports.Inject(job, injected), os.WriteFile(filepath.Join(job.Scratch, "only.txt"), only, 0o600)); err != nil {
		return nil, err
	}
	ran, err := job.Exec(ctx, job.Command,
		reports.AddTo("RUBYLIB", string(os.PathListSeparator), job.Scratch),
		reports.AddTo("RUBYOPT", " ", "-rchainguard_lines"),
		reports.AddTo("SPEC_OPTS", " ", "--require chainguard_rspec"),
		"DISABLE_SPRING=1", "DISABLE_BOOTSNAP_COMPILE_CACHE=1")
	if err != nil {
		return nil, err
	}
	report := &harness.Report{Process: ran, Isolation: reports.InjectedIsolation(job, isInstalled)}
	files := reports.WithExtension(job.Scratch, ".results")
	report.Incomplete = len(files) == 0
	for _, file := range files {
		addResults(job, report, file)
	}
	reports.MakeNamesStable(job, report.Tests)
	report.Tests = slices.DeleteFunc(report.Tests, func(test harness.Test) bool { return test.Status == "" })
	reports.SetCoverage(job, report, reports.InjectedLines(job))
	return report, nil
}

// specFiles returns the full paths of the files to run, or nil for all of them.
func specFiles(job *harness.Job) (files []string) {
	wanted := slices.Clone(job.Files)
	for _, test := range job.Tests {
		wanted = append(wanted, test.Path)
	}
	for _, file := range wanted {
		if !strings.HasSuffix(path.Base(file), "_spec.rb") || len(job.RelatedTo) > 0 {
			return nil
		}
		files = append(files, filepath.ToSlash(filepath.Join(job.Root, file)))
	}
	return files
}

func addResults(job *harness.Job, report *harness.Report, file string) {
	var found results
	if json.Unmarshal([]byte(reports.Text(file)), &found) != nil || found.Stopped {
		report.Incomplete = true
	}
	statuses := map[string]harness.Status{"passed": harness.Passed, "failed": harness.Failed, "pending": harness.Skipped}
	for _, example := range found.Examples {
		report.Tests = append(report.Tests, harness.Test{
			Path: reports.Path(job, example.File), Name: example.Name,
			Status: statuses[example.Status], Message: reports.Message(job, example.Message),
		})
	}
	for _, broken := range found.Broken {
		reports.AddBroken(job, report, reports.Path(job, broken.File), broken.Message)
	}
}
