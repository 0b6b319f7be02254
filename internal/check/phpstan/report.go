package phpstan

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/nesting"
	"chainguard/internal/base/process"
	"chainguard/internal/base/redact"
)

const (
	maxRunTime = 10 * time.Minute
	maxOutput  = 32 << 20
)

// A message is one error in PHPStan's report.
type message struct {
	text, identifier string
	line             int

	// severe marks an error, such as one of syntax, after which a file is not analysed.
	severe bool
}

var places = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`@anonymous.*?\.php:\d+|AnonymousClass[0-9a-f]{32}|\S*[/\\]\S*\.php(:\d+)?|\bline \d+`)
})

// gist is the text without the paths and line numbers that some messages contain.
func (m message) gist() string { return places().ReplaceAllString(m.text, "…") }

// analyse returns the errors by absolute path.
func (job Job) analyse(ctx context.Context, paths []string) (map[string][]message, error) {
	if len(paths) == 0 {
		return map[string][]message{}, nil
	}
	command, err := Command(job.Root, job.Program, job.Level)
	if err != nil {
		return nil, err
	}
	result, err := process.Run(ctx, process.Spec{
		Command: command + " " + quotePaths(paths...), Dir: job.Root, Timeout: maxRunTime, MaxOutput: maxOutput,
		// PHPStan keeps its cache in the folder for temporary files.
		Env: []string{"TMPDIR=" + job.CacheDir, "TMP=" + job.CacheDir},
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("running PHPStan: %w", err)
	case result.TimedOut:
		return nil, fmt.Errorf("PHPStan was stopped after %s", maxRunTime)
	}
	return readReport(result)
}

// readReport finds the JSON among the notes and warnings that are printed around it.
func readReport(result process.Result) (map[string][]message, error) {
	byPath := map[string][]message{}
	start := strings.Index(result.Output, `{"totals":`)
	report := gjson.Get(`{"report":`+result.Output[max(start, 0):], "report")
	if start < 0 || !nesting.ValidJSON(report.Raw) {
		// The configuration may exclude every file.
		if strings.Contains(result.Output, "No files found to analyse") {
			return byPath, nil
		}
		return nil, fmt.Errorf("PHPStan ended with status %d and no report: %s", result.Exit, excerpt(result.Output))
	}
	for _, general := range report.Get("errors").Array() {
		if !isAboutIgnoring(general.Str) {
			return nil, errors.New("PHPStan could not finish: " + excerpt(general.Str))
		}
	}
	for name, file := range report.Get("files").All() {
		// A trait is reported once for each class that uses it.
		path, _, inTrait := strings.Cut(name.Str, " (in context of ")
		path = filepath.Clean(path)
		for _, entry := range file.Get("messages").Array() {
			m := message{
				text: entry.Get("message").Str, identifier: entry.Get("identifier").Str,
				line: int(entry.Get("line").Int()),
			}
			m.severe = m.identifier == "phpstan.parse" || strings.HasPrefix(m.text, "Syntax error")
			if !isAboutIgnoring(m.text) && (!inTrait || !slices.Contains(byPath[path], m)) {
				byPath[path] = append(byPath[path], m)
			}
		}
	}
	return byPath, nil
}

// isAboutIgnoring recognises errors about the configuration's ignore patterns. Those match
// by path, so a copy of the old content could never show that they are old.
func isAboutIgnoring(text string) bool { return strings.HasPrefix(text, "Ignored error") }

func excerpt(output string) string {
	const limit = 400
	text := []rune(strings.Join(strings.Fields(redact.Text(output)), " "))
	if len(text) > limit {
		return string(text[:limit]) + "…"
	}
	return string(text)
}
