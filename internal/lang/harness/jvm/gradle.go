package jvm

import (
	"context"
	"path/filepath"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/cmdline"
	"chainguard/internal/lang/harness/reports"
)

// Gradle returns the harness for Gradle.
func Gradle() harness.Harness {
	return harnessOf("gradle", runGradle, func(*harness.Job) []string {
		return []string{reports.AddTo("GRADLE_OPTS", " ", gradleProperties)}
	})
}

// gradleProperties keep a build from using or leaving a daemon and from filling the user's build cache, also when a script starts it.
const gradleProperties = "-Dorg.gradle.daemon=false -Dorg.gradle.caching=false -Dorg.gradle.configuration-cache=false" +
	" -Dorg.gradle.continue=true -Dorg.gradle.project.kotlin.compiler.execution.strategy=in-process"

func runGradle(ctx context.Context, job *harness.Job, agent string) (*harness.Report, error) {
	command, direct := cmdline.Edit(job.Command, "gradle gradlew", func(written []string) []string {
		written = cmdline.Without(written, "--daemon", "--build-cache", "--configuration-cache", "--fail-fast", "--continue", "--scan")
		return append(written, "--continue", "--init-script", words.ShellWord(filepath.Join(job.Scratch, "init.gradle")))
	})
	ran, err := job.Exec(ctx, command, reports.AddTo("GRADLE_OPTS", " ", gradleProperties),
		"CHAINGUARD_JVM_CLASSES="+strings.Join(testClasses(job), ","), "CHAINGUARD_JVM_AGENT="+agent)
	// With the init script failing tests do not fail the build, so a failure means that something was left out.
	report := &harness.Report{Process: ran, Incomplete: ran.Exit != 0 || strings.Contains(ran.Output, "finished with non-zero exit value")}
	if direct && !namesOrigin(job) {
		report.Isolation = harness.Isolated
	}
	return report, err
}
