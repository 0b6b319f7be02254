// Package cargo is the harness for `cargo test` and `cargo nextest run`.
package cargo

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/cmdline"
	"chainguard/internal/lang/harness/reports"
	"chainguard/internal/lang/runner"
)

const runnerName = "cargo test"

// Harness returns the harness. It needs a copy, since Cargo writes Cargo.lock into the tree.
func Harness() harness.Harness {
	return harness.Harness{Runner: runnerName, Run: run, Prepare: linkVendor, NeedsCopy: true, PlainEnv: ownTarget}
}

// targetDir is never shared between trees: Cargo would take one tree's programs for the other's, and not compile again.
func targetDir(job *harness.Job) string { return filepath.Join(job.Cache, "target") }

func ownTarget(job *harness.Job) []string {
	return []string{"CARGO_TARGET_DIR=" + targetDir(job), "CARGO_BUILD_BUILD_DIR=" + targetDir(job)}
}

func run(ctx context.Context, job *harness.Job) (*harness.Report, error) {
	env := []string{
		"CARGO_TERM_QUIET=false", "CARGO_TERM_VERBOSE=false", "CARGO_TERM_COLOR=never",
		"RUST_TEST_NOCAPTURE=0", "NEXTEST_STATUS_LEVEL=all", "LLVM_PROFILE_FILE=" + filepath.Join(job.Scratch, "%4m.profraw"),
	}
	space, err := readWorkspace(ctx, job)
	if err != nil {
		return nil, err
	}
	tools, instrumentation, err := instrument(ctx, job)
	if err != nil {
		return nil, err
	}
	keepsGoing := false
	command, _ := cmdline.Edit(job.Command, "cargo", func(written []string) []string {
		if !slices.ContainsFunc(written, func(word string) bool { return word == "test" || word == "t" || word == "nextest" }) {
			return written
		}
		keepsGoing = true
		return arguments(job, written)
	})
	output, err := os.Create(filepath.Join(job.Scratch, "output"))
	if err != nil {
		return nil, err
	}
	defer output.Close()
	ran, err := job.Stream(ctx, output, command, slices.Concat(ownTarget(job), env, instrumentation)...)
	if err != nil {
		return nil, err
	}
	text := reports.Text(output.Name())
	report := &harness.Report{Process: ran}
	hadDocTests := readOutput(job, report, space, runner.CleanLines(text))
	if ran.Exit != 0 && strings.Contains(text, "error: could not compile") {
		reports.AddCompileErrors(job, report, runnerName, reports.Path(job, space.Root), text)
	}
	failed := slices.ContainsFunc(report.Tests, func(test harness.Test) bool { return test.Status == harness.Failed })
	report.Incomplete = report.Incomplete || ran.TimedOut || len(report.Broken) > 0 || (ran.Exit != 0 && (!keepsGoing || !failed))
	report.Isolation = space.isolation(job)
	return report, addCoverage(ctx, job, report, space, tools, hadDocTests)
}

// arguments makes Cargo name each test, run every target, and keep to the job's folder for builds.
func arguments(job *harness.Job, written []string) []string {
	written = cmdline.Without(written, "-q", "--quiet", "-v", "-vv", "--verbose", "--nocapture", "--no-capture")
	written = cmdline.Without(written, "--fail-fast", "--no-fail-fast")
	for i, word := range written {
		if strings.HasPrefix(word, "--target-dir=") {
			written[i] = "--target-dir=" + words.ShellWord(targetDir(job))
		} else if i > 0 && written[i-1] == "--target-dir" {
			written[i] = words.ShellWord(targetDir(job))
		}
	}
	written = cmdline.WithOptions(written, "--no-fail-fast")
	names := testNames(job)
	if len(names) == 0 || slices.Contains(written, "nextest") || hasNameFilter(job) {
		return written
	}
	if !slices.Contains(written, "--") {
		written = append(written, "--")
	}
	return slices.Concat(cmdline.Without(written, "--exact"), []string{"--exact"}, names)
}

// hasNameFilter reports whether the command filters tests itself. --exact would change the meaning of such a filter.
func hasNameFilter(job *harness.Job) bool {
	return slices.ContainsFunc(runner.Selections(job.Command, filepath.Join(job.Root, job.Dir)), func(s runner.Selection) bool {
		return len(s.Paths) > 0 || slices.ContainsFunc(s.Filters, func(filter string) bool {
			return !strings.HasPrefix(filter, "-") || strings.HasPrefix(filter, "--skip")
		})
	})
}

// testNames returns the names to run, or nil for all. It narrows by name alone, since a choice of packages changes their features.
func testNames(job *harness.Job) (names []string) {
	const maxNames = 100
	if len(job.Files)+len(job.RelatedTo) > 0 || len(job.Tests) > maxNames {
		return nil
	}
	for _, test := range job.Tests {
		if strings.Contains(test.Name, " ") { // a documentation test, or one of several with the same name
			return nil
		}
		names = append(names, words.ShellWord(test.Name))
	}
	return names
}

// linkVendor links the crates that `cargo vendor` put into an ignored folder. Cargo only reads them.
func linkVendor(_ context.Context, job *harness.Job) error {
	from := filepath.Join(job.Origin, job.Dir, "vendor")
	to := filepath.Join(job.Root, job.Dir, "vendor")
	if !textfile.IsDir(from) || textfile.Exists(to) {
		return nil
	}
	return os.Symlink(from, to)
}
