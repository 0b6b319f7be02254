package phpstan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
	"chainguard/internal/project/workspace"
)

// maxFiles keeps the command line within what systems accept.
const maxFiles = 400

// A Job is one run over the files as they are on disk.
type Job struct {
	Root     string
	Program  string
	Level    int
	CacheDir string // absolute, and outside the project
	Files    []check.File
}

// NewErrors returns the errors that the files' baselines do not have. For those
// it analyses copies in CacheDir, whose symbols PHPStan prefers to the project's.
func NewErrors(ctx context.Context, job Job) ([]diagnostic.Finding, error) {
	job.Files = slices.DeleteFunc(slices.Clone(job.Files), func(file check.File) bool {
		return !file.BeforeKnown || filepath.Ext(file.Path) != ".php" || strings.HasSuffix(file.Path, ".blade.php")
	})
	if err := job.prepare(); err != nil {
		return nil, err
	}
	var paths []string
	for _, file := range job.Files {
		if path := filepath.Join(job.Root, file.Path); textfile.IsFile(path) {
			paths = append(paths, path)
		}
	}
	now, err := job.analyse(ctx, paths)
	if err != nil || len(now) == 0 {
		return nil, err
	}
	before, err := job.baseline(ctx)
	if err != nil {
		return nil, err
	}
	// With neither, PHPStan sees no more of the project than the files it is given.
	certain := configuration(job.Root) != "" || textfile.IsFile(filepath.Join(vendorFolder(job.Root), "autoload.php"))
	var findings []diagnostic.Finding
	for _, file := range job.Files {
		path := filepath.Join(job.Root, file.Path)
		if slices.ContainsFunc(before[file.Path], isSevere) {
			continue
		}
		// The text only helps to choose among equal errors.
		content, _ := textfile.Read(path, workspace.MaxFileSize)
		for _, m := range added(now[path], before[file.Path], lines(content), lines(textfile.Decode(file.Before))) {
			findings = append(findings, diagnostic.Finding{
				Check: "phpstan", Path: file.Path, Line: max(m.line, 1),
				Name: m.gist(), Kind: m.identifier, Message: m.text, Certain: certain,
			})
		}
	}
	return findings, nil
}

func (job Job) prepare() error {
	if len(job.Files) > maxFiles {
		return fmt.Errorf("%d changed files are too many for PHPStan; the limit is %d", len(job.Files), maxFiles)
	}
	for _, file := range job.Files {
		if !filepath.IsLocal(file.Path) {
			return fmt.Errorf("%s is not inside the project", file.Path)
		}
	}
	if !filepath.IsAbs(job.CacheDir) {
		return fmt.Errorf("PHPStan needs an absolute cache folder, not %q", job.CacheDir)
	}
	return os.MkdirAll(job.CacheDir, 0o700)
}

// baseline returns the errors of the old contents, by the files' own paths.
func (job Job) baseline(ctx context.Context) (map[string][]message, error) {
	folder, err := os.MkdirTemp(job.CacheDir, "before-*"+textfile.TempSuffix)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	originals := map[string]string{}
	for _, file := range job.Files {
		if file.Before == nil {
			continue
		}
		path := filepath.Join(folder, file.Path)
		if err := textfile.Write(path, file.Before, 0o600); err != nil {
			return nil, err
		}
		originals[path] = file.Path
	}
	// One severe error may hide those of other files, so they run again without it.
	before := map[string][]message{}
	for count := -1; count != len(originals); {
		count = len(originals)
		report, err := job.analyse(ctx, slices.Sorted(maps.Keys(originals)))
		if err != nil {
			return nil, err
		}
		for path, original := range originals {
			if before[original] = report[path]; slices.ContainsFunc(report[path], isSevere) {
				delete(originals, path)
			}
		}
	}
	return before, nil
}

func isSevere(m message) bool { return m.severe }

type sourceLines []string

func lines(content []byte) sourceLines { return strings.Split(string(content), "\n") }

func (s sourceLines) at(line int) string {
	if line < 1 || line > len(s) {
		return ""
	}
	return strings.TrimSpace(s[line-1])
}

// added takes one error off now for each old one with the same gist. Those on
// unchanged code go first, so that a repeated error is shown where it was added.
func added(now, before []message, source, oldSource sourceLines) []message {
	now = slices.Clone(now)
	for _, sameCode := range []bool{true, false} {
		key := func(m message, text sourceLines) string {
			if sameCode {
				return m.gist() + "\n" + text.at(m.line)
			}
			return m.gist()
		}
		old := map[string][]message{}
		for _, m := range before {
			old[key(m, oldSource)] = append(old[key(m, oldSource)], m)
		}
		now = slices.DeleteFunc(now, func(m message) bool {
			k := key(m, source)
			matched := len(old[k]) > 0
			if matched {
				old[k] = old[k][1:]
			}
			return matched
		})
		before = slices.Concat(slices.Collect(maps.Values(old))...)
	}
	slices.SortStableFunc(now, func(a, b message) int { return cmp.Compare(a.line, b.line) })
	return now
}
