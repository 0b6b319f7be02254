// Package dotnet is the harness for `dotnet test` on VSTest. MSBuild takes its properties from the environment,
// so a script may start the runner.
package dotnet

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/cmdline"
	"chainguard/internal/lang/harness/reports"
)

const runnerName = "dotnet test"

// Harness returns the harness. It needs a copy, since a build writes bin and obj beside each project.
func Harness() harness.Harness {
	return harness.Harness{Runner: runnerName, Run: run, NeedsCopy: true, PlainEnv: noServers}
}

func noServers(*harness.Job) []string {
	return []string{
		"MSBUILDDISABLENODEREUSE=1", "DOTNET_CLI_USE_MSBUILD_SERVER=0", "UseSharedCompilation=false", "UseRazorBuildServer=false",
	}
}

func run(ctx context.Context, job *harness.Job) (*harness.Report, error) {
	if !job.InCopy() {
		return nil, errors.New("dotnet test must run in a copy")
	}
	// A command's own --results-directory wins over ours, so the copy may hold the results, and those of earlier runs.
	for _, stale := range resultsIn(job.Root) {
		if err := os.Remove(stale); err != nil {
			return nil, err
		}
	}
	env := append(noServers(job),
		"VSTestLogger=trx", "VSTestResultsDirectory="+job.Scratch, "DOTNET_CLI_UI_LANGUAGE=en", "MSBUILDTERMINALLOGGER=off")
	code := readSources(job)
	if filter := code.filter(job); filter != "" {
		env = append(env, "VSTestTestCaseFilter="+filter)
	}
	measuring := len(job.Cover) > 0 && code.hasCoverlet()
	if measuring {
		env = append(env, "VSTestCollect=XPlat Code Coverage")
	}
	command, direct := cmdline.Edit(job.Command, "dotnet", arguments)
	ran, err := job.Exec(ctx, command, env...)
	if err != nil {
		return nil, err
	}
	report := &harness.Report{Process: ran}
	results := slices.Concat(resultsIn(job.Scratch), resultsIn(job.Root))
	addResults(job, report, code, results)
	if ran.Exit != 0 {
		reports.AddCompileErrors(job, report, runnerName, job.Dir, ran.Output)
		report.Incomplete = report.Incomplete || ran.TimedOut || words.ContainsAny(ran.Output, ": error ", "Test Run Aborted")
	}
	if len(results) == 0 && len(report.Broken) == 0 && strings.Contains(ran.Output, "Test run summary") {
		report.Gaps = append(report.Gaps, diagnostic.Gap{What: "each test's result", Why: "the tests run on Microsoft.Testing.Platform"})
	}
	if direct && !strings.Contains(command, ".dll") && !strings.Contains(command+code.projectText, job.Origin) {
		report.Isolation = harness.Isolated
	}
	if measuring {
		addCoverage(job, report, len(results))
	} else {
		reports.NoCoverage(job, report, "not every test project references coverlet.collector", "Add that package to each of them.")
	}
	return report, nil
}

// arguments makes the command build the copy, whose bin folder is the user's last build, and write TRX beside its own loggers.
func arguments(written []string) []string {
	written = cmdline.Without(written, "--no-build", "--no-restore")
	hasLogger := slices.ContainsFunc(written, func(word string) bool { return words.HasAnyPrefix(word, "-l", "--logger") })
	if hasLogger && !slices.ContainsFunc(written, func(word string) bool { return strings.Contains(word, "trx") }) {
		return cmdline.WithOptions(written, "--logger", "trx")
	}
	return written
}

func resultsIn(dir string) []string {
	files := reports.Files(dir, func(rel string) bool {
		inResults := !strings.Contains(rel, "/") || words.ContainsAny(strings.ToLower(path.Dir(rel)), "result", "report", "artifact")
		return path.Ext(rel) == ".trx" && inResults && !strings.Contains("/"+rel, "/bin/")
	})
	for i, file := range files {
		files[i] = filepath.Join(dir, file)
	}
	return files
}
