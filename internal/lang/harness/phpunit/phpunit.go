// Package phpunit is the harness for PHPUnit, and for Pest and `artisan test`, which are built on it.
// PHP loads its file before any script, so Composer or make may start the runner.
package phpunit

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/reports"
	"chainguard/internal/lang/runner"
)

//go:embed prepend.php
var injected embed.FS

// Harness returns the harness for PHPUnit. It needs a copy, since what a run writes depends on its version and configuration.
func Harness() harness.Harness {
	return harness.Harness{Runner: "phpunit", Run: run, Prepare: copyVendor, NeedsCopy: true}
}

// Pest returns the harness for Pest and `artisan test`.
func Pest() harness.Harness {
	h := Harness()
	h.Runner = "pest"
	return h
}

func run(ctx context.Context, job *harness.Job) (*harness.Report, error) {
	if err := errors.Join(reports.Inject(job, injected), writeSettings(job), keepGoing(job)); err != nil {
		return nil, err
	}
	gaps, err := refreshAutoloader(ctx, job)
	if err != nil {
		return nil, err
	}
	// An empty entry stands for PHP's own folder of settings.
	env := []string{"PHP_INI_SCAN_DIR=" + os.Getenv("PHP_INI_SCAN_DIR") + string(os.PathListSeparator) + job.Scratch}
	if classes := reports.Classes(job, classOf); len(classes) > 0 {
		env = append(env, `CHAINGUARD_PHP_FILTER=/\b(`+strings.Join(classes, "|")+`)\b/`)
	}
	if len(job.Cover) > 0 {
		env = append(env, "XDEBUG_MODE=coverage")
	}
	ran, err := job.Exec(ctx, job.Command, env...)
	if err != nil {
		return nil, err
	}
	report := &harness.Report{Process: ran, Gaps: gaps, Isolation: reports.InjectedIsolation(job, func(string) bool { return false })}
	addResults(job, report)
	if len(gaps) > 0 && report.Isolation == harness.Isolated {
		report.Isolation = harness.Leaked // its map of classes is that of the user's tree
	}
	if lines := reports.InjectedLines(job); len(lines) > 0 {
		reports.SetCoverage(job, report, lines)
	} else {
		reports.NoCoverage(job, report, "PHP has neither pcov nor Xdebug loaded, or the command uses it for its own report",
			"Install the pcov extension, and test without --coverage options.")
	}
	return report, nil
}

func writeSettings(job *harness.Job) error {
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`).Replace
	settings := fmt.Sprintf("auto_prepend_file=\"%s\"\n", quoted(filepath.Join(job.Scratch, "prepend.php")))
	if len(job.Cover) > 0 {
		settings += fmt.Sprintf("pcov.enabled=1\npcov.directory=\"%s\"\npcov.exclude=\"~/vendor/~\"\n", quoted(job.Root))
	}
	return os.WriteFile(filepath.Join(job.Scratch, "chainguard.ini"), []byte(settings), 0o600)
}

var (
	stopSetting = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bstopOn\w+\s*=\s*["'](true|1)["']`) })
	loadError   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:Parse|Fatal) error: +(.+) in (.+?\.php)(?: on line |:)\d+|(?m)^Message: +(.+)\s+Location: (.+):\d+`)
	})
)

// keepGoing removes stopOnFailure and its like from the copy's configuration. No option overrides them.
func keepGoing(job *harness.Job) error {
	for _, name := range []string{"phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"} {
		file := filepath.Join(job.Root, job.Dir, name)
		if text, err := os.ReadFile(file); err == nil && job.InCopy() && stopSetting().Match(text) {
			// It is removed first because it may be a link.
			if err := errors.Join(os.Remove(file), os.WriteFile(file, stopSetting().ReplaceAll(text, nil), 0o600)); err != nil {
				return err
			}
		}
	}
	return nil
}

func classOf(file string) string {
	if name := path.Base(file); strings.HasSuffix(name, "Test.php") {
		return strings.TrimSuffix(name, ".php")
	}
	return ""
}

func addResults(job *harness.Job, report *harness.Report) {
	files := reports.WithExtension(job.Scratch, ".junit")
	for _, file := range files {
		reports.AddJUnit(job, report, file, func(c runner.JUnitCase) (string, string) { return identify(job, c) })
	}
	reports.MakeNamesStable(job, report.Tests)
	output := strings.Join(runner.CleanLines(report.Process.Output), "\n")
	if len(files) == 0 || report.Incomplete {
		for _, match := range loadError().FindAllStringSubmatch(output, -1) {
			reports.AddBroken(job, report, reports.Path(job, match[2]+match[4]), match[1]+match[3])
		}
	}
	// Since version 10, a test whose data provider fails is in no report.
	report.Incomplete = report.Incomplete || len(files) == 0 || words.ContainsAny(output, " PHPUnit error:", " PHPUnit errors:")
}

func identify(job *harness.Job, c runner.JUnitCase) (file, name string) {
	file, _, _ = strings.Cut(c.File, "::") // Pest adds the test's name, to a relative path
	if file != "" && !filepath.IsAbs(file) {
		file = filepath.Join(job.Root, job.Dir, file)
	}
	return reports.Path(job, file), c.Class[strings.LastIndexAny(c.Class, `.\`)+1:] + "::" + c.Name
}
