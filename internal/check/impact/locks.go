package impact

import (
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/worktree"
)

func dependenciesDiffer(m *languages.Manifest, before, after []byte) bool {
	return !reflect.DeepEqual(lockedPart(m, before), lockedPart(m, after))
}

// lockedPart returns the part of a manifest that its lock file depends on.
func lockedPart(m *languages.Manifest, content []byte) []any {
	// The baseline is stored redacted, so both sides are.
	text := redact.Text(string(textfile.Decode(content)))
	if m.LockedLines != "" {
		return []any{matchingLines(text, regexp.MustCompile(m.LockedLines))}
	}
	var document map[string]any
	// The syntax check reports a manifest that does not parse.
	if path.Ext(m.Name) == ".json" {
		document, _ = gjson.Parse(text).Value().(map[string]any)
	} else {
		_ = manifest.DecodeTOML([]byte(text), &document)
	}
	var values []any
	for _, key := range m.LockedKeys {
		var value any = document
		for name := range strings.SplitSeq(key, ".") {
			table, _ := value.(map[string]any)
			value = table[name]
		}
		values = append(values, value)
	}
	return values
}

// matchingLines returns the pattern's first group in each line, sorted and without spaces.
func matchingLines(text string, pattern *regexp.Regexp) (found []string) {
	for line := range strings.Lines(text) {
		if groups := pattern.FindStringSubmatch(strings.TrimSpace(line)); groups != nil && groups[1] != "" {
			found = append(found, strings.Join(strings.Fields(groups[1]), ""))
		}
	}
	slices.Sort(found)
	return found
}

// staleLocks names the manifests whose dependencies changed while their lock file did not.
func staleLocks(tree worktree.Tree, files []check.File) (lines []string) {
	for _, file := range files {
		m, _ := languages.ManifestFor(file.Path)
		if m == nil || m.Locks == nil || file.Unsure {
			continue
		}
		if !file.BeforeKnown || file.After == nil || !dependenciesDiffer(m, file.Before, file.After) {
			continue
		}
		locks := locksOf(m, tree, file.Path)
		// A lock file that git ignores is never among the changes, so its modification time decides.
		renewed := func(lock string) bool {
			changed := slices.ContainsFunc(files, func(other check.File) bool { return other.Path == lock })
			return changed || !isOlder(tree.Abs(lock), tree.Abs(file.Path))
		}
		if len(locks) > 0 && !slices.ContainsFunc(locks, renewed) {
			lines = append(lines, "The dependencies in "+file.Path+" changed, but "+locks[0]+" did not.")
		}
	}
	return lines
}

// locksOf returns the lock files beside a manifest, or else those of the workspace above it.
func locksOf(m *languages.Manifest, tree worktree.Tree, manifestPath string) (locks []string) {
	for dir := path.Dir(manifestPath); ; dir = path.Dir(dir) {
		for _, name := range m.Locks {
			if _, err := os.Stat(tree.Abs(path.Join(dir, name))); err == nil {
				locks = append(locks, path.Join(dir, name))
			}
		}
		if len(locks) > 0 || dir == "." || !m.WorkspaceLock {
			return locks
		}
	}
}

func isOlder(file, than string) bool {
	a, errA := os.Stat(file)
	b, errB := os.Stat(than)
	return errA == nil && errB == nil && !a.ModTime().After(b.ModTime())
}
