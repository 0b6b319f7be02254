package reports

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"chainguard/internal/lang/harness"
	"chainguard/internal/project"
)

// Inject writes files into the job's scratch folder, and beside them cover.txt, with the full path of each file to measure.
func Inject(job *harness.Job, files fs.FS) error {
	if err := os.CopyFS(job.Scratch, files); err != nil {
		return err
	}
	var list strings.Builder
	for _, file := range job.Cover {
		list.WriteString(filepath.Join(job.Root, file) + "\n")
	}
	return os.WriteFile(filepath.Join(job.Scratch, "cover.txt"), []byte(list.String()), 0o600)
}

// InjectedLines adds up the *.lcov files that injected code wrote.
func InjectedLines(job *harness.Job) Lines {
	lines := Lines{}
	for _, file := range WithExtension(job.Scratch, ".lcov") {
		lines.AddLcov(Text(file))
	}
	return lines
}

// InjectedIsolation judges a run by the *.loaded files in which injected code listed the real path of each source file that it loaded.
// isInstalled tells a dependency, which may come from the user's tree, by its relative path.
func InjectedIsolation(job *harness.Job, isInstalled func(rel string) bool) harness.Isolation {
	isolation := harness.Unproven
	for _, list := range WithExtension(job.Scratch, ".loaded") {
		for file := range strings.SplitSeq(Text(list), "\n") {
			if project.IsWithin(job.Root, file) {
				isolation = harness.Isolated
			} else if rel, inside := project.Within(job.Origin, file); inside && !isInstalled(rel) {
				return harness.Leaked
			}
		}
	}
	return isolation
}

// AddTo returns an assignment that adds a value to what a variable already holds.
func AddTo(variable, separator, value string) string {
	if present := os.Getenv(variable); present != "" {
		value = present + separator + value
	}
	return variable + "=" + value
}
