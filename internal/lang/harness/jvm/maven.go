package jvm

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/cmdline"
	"chainguard/internal/lang/harness/reports"
	"chainguard/internal/project/shell"
)

// Maven returns the harness for Maven.
func Maven() harness.Harness {
	return harnessOf("maven", runMaven, func(*harness.Job) []string { return []string{reports.AddTo("MAVEN_OPTS", " ", mavenProperties)} })
}

// mavenProperties keep the copy's version of the code out of the user's repositories and build cache.
const mavenProperties = "-Dmaven.install.skip=true -Dmaven.deploy.skip=true -Dmaven.build.cache.enabled=false"

// runMaven passes its settings in MAVEN_OPTS, which every version reads, also when a script starts it.
func runMaven(ctx context.Context, job *harness.Job, agent string) (*harness.Report, error) {
	properties := mavenProperties + " -Dmaven.test.failure.ignore=true"
	// -Dtest replaces the POM's choice of tests, so it would hand Failsafe's classes to Surefire.
	if classes := testClasses(job); len(classes) > 0 && !slices.ContainsFunc(classes, isIntegrationTest) {
		properties += " -Dtest=" + strings.Join(classes, ",") + " -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"
	}
	someModules := textfile.Exists(job.Root, job.Dir, "..", "pom.xml")
	command, direct := cmdline.Edit(job.Command, "mvn mvnw mvnd", func(written []string) []string {
		someModules = someModules || slices.ContainsFunc(written, func(word string) bool {
			return words.HasAnyPrefix(word, "-pl", "--projects", "-f", "--file", "-r", "--resume")
		})
		if shell.Program(written[0]) == "mvnd" { // its daemon has options of its own
			written = slices.Concat(written, []string{"-Dmvnd.noDaemon=true"}, strings.Fields(properties))
		}
		return append(cmdline.Without(written, "-ff", "--fail-fast", "-fn", "--fail-never"), "--fail-at-end")
	})
	env := []string{reports.AddTo("MAVEN_OPTS", " ", properties)}
	if agent != "" { // unlike the property argLine, no POM overrides this
		env = append(env, reports.AddTo("JAVA_TOOL_OPTIONS", " ", `"`+agent+`"`))
	}
	ran, err := job.Exec(ctx, command, env...)
	// Failing tests do not fail this build, so a failure means that something was left out. A crash may be ignored with them.
	crashed := words.ContainsAny(ran.Output, "The forked VM terminated", "There was an error in the forked process", "There was a timeout")
	report := &harness.Report{Process: ran, Incomplete: ran.Exit != 0 || crashed}
	// A module that is built alone gets the others from the local repository, as the user last installed them.
	if direct && !someModules && !strings.Contains(job.Command, "cd ") && !namesOrigin(job) {
		report.Isolation = harness.Isolated
	}
	return report, err
}

func isIntegrationTest(class string) bool {
	return !isUnitTestName(class) || words.ContainsAny(class, "Integration", "IT")
}

// buildFiles returns the text of the files that configure the build.
func buildFiles(job *harness.Job) string {
	var text strings.Builder
	for _, file := range reports.Files(job.Root, func(rel string) bool {
		name := path.Base(rel)
		return name == "pom.xml" || name == "gradle.properties" || strings.HasSuffix(strings.TrimSuffix(name, ".kts"), ".gradle")
	}) {
		text.WriteString(reports.Text(job.Root, file))
	}
	return text.String()
}

// namesOrigin reports whether an absolute path may lead the build to the user's tree.
func namesOrigin(job *harness.Job) bool {
	return strings.Contains(job.Command+buildFiles(job), filepath.ToSlash(job.Origin))
}
