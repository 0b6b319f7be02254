package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/languages"
)

// maxWalkedFiles bounds a scan outside git, where every file must be looked at.
const maxWalkedFiles = 50_000

// ErrTooManyFiles is returned for a folder outside git that is too large to scan.
var ErrTooManyFiles = fmt.Errorf("the folder holds more than %d files and is not a git repository", maxWalkedFiles)

// Files lists the files that are not ignored, relative to root and sorted. In
// git, a tracked file that was deleted is still listed.
func Files(ctx context.Context, root string) ([]string, error) {
	if !isRepository(root) {
		return walk(ctx, root)
	}
	output, err := git(ctx, root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if errors.Is(err, exec.ErrNotFound) {
		return walk(ctx, root)
	}
	paths := slices.DeleteFunc(records(output), func(path string) bool {
		return strings.HasSuffix(path, "/") || IsArtefact(path)
	})
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// IsArtefact reports whether a path is a tool's cache or report, which does not
// count as a change even where no .gitignore says so.
func IsArtefact(file string) bool {
	for name := range strings.SplitSeq(file, "/") {
		switch name {
		case ".git", ".hg", ".svn", ".DS_Store", "Thumbs.db":
			return true
		}
		if languages.IsCache(name) {
			return true
		}
	}
	return path.Ext(file) == ".swp"
}

func walk(ctx context.Context, root string) ([]string, error) {
	rules := readIgnores(root)
	var paths []string
	err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == root {
			return ctx.Err() // an unreadable folder hides only itself
		}
		relative := platform.Composed(filepath.ToSlash(strings.TrimPrefix(file[len(root):], string(filepath.Separator))))
		skip := IsArtefact(entry.Name()) || rules.match(relative, entry.IsDir())
		switch {
		case entry.IsDir() && skip:
			return filepath.SkipDir
		case entry.IsDir():
			return ctx.Err()
		case skip:
		case len(paths) == maxWalkedFiles:
			return ErrTooManyFiles
		default:
			paths = append(paths, relative)
		}
		return nil
	})
	slices.Sort(paths)
	return paths, err
}

// ignores replace git's rules outside a repository: the usual output
// folders, then the root's .gitignore.
type ignores []ignore

type ignore struct {
	pattern                       string
	negated, folderOnly, anchored bool
}

func readIgnores(root string) ignores {
	own, _ := textfile.Read(filepath.Join(root, ".gitignore"), 1<<20)
	var rules ignores
	const usual = "build/\ndist/\ntarget/\nvendor/\nvenv/\nobj/\ncoverage/\n**/bin/Debug/\n**/bin/Release/\n"
	for line := range strings.Lines(usual + string(own)) {
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		var rule ignore
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.folderOnly = strings.CutSuffix(line, "/")
		rule.anchored = strings.Contains(line, "/")
		rule.pattern = withoutBraces(strings.TrimPrefix(line, "/"))
		if folder, ok := strings.CutSuffix(rule.pattern, "/**"); ok {
			rule.pattern = folder + "/**/*" // what is inside, and not the folder itself
		}
		rules = append(rules, rule)
	}
	return rules
}

// withoutBraces escapes braces, which git does not read as alternatives.
func withoutBraces(pattern string) string {
	if !strings.ContainsAny(pattern, "{}") {
		return pattern
	}
	return strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`).Replace(pattern)
}

func (rules ignores) match(file string, folder bool) bool {
	for _, rule := range slices.Backward(rules) {
		subject := file
		if !rule.anchored {
			subject = path.Base(file)
		}
		if (folder || !rule.folderOnly) && doublestar.MatchUnvalidated(rule.pattern, subject) {
			return !rule.negated
		}
	}
	return false
}

// cover reports whether the path or a folder above it is ignored.
func (rules ignores) cover(file string) bool {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if rules.match(file, true) {
			return true
		}
	}
	return false
}
