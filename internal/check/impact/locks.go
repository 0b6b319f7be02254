package impact

import (
	"os"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
)

// A format is one kind of manifest.
type format struct {
	locks []string

	// locked returns the part of a manifest that its lock file depends on.
	locked func(text string) any
}

func formatOf(file string) (format, bool) {
	switch name := path.Base(file); {
	case name == "package.json":
		return format{[]string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"},
			jsonKeys("dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "overrides", "resolutions", "pnpm.overrides", "workspaces")}, true
	case name == "composer.json":
		return format{[]string{"composer.lock"}, jsonKeys("require", "require-dev", "conflict", "replace", "provide", "repositories", "minimum-stability")}, true
	case name == "Cargo.toml":
		return format{[]string{"Cargo.lock"}, tomlKeys("dependencies", "dev-dependencies", "build-dependencies", "target", "patch",
			"workspace.dependencies", "workspace.members", "workspace.package.version", "package.version", "package.name")}, true
	case name == "pyproject.toml":
		return format{[]string{"uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"}, tomlKeys("project.dependencies", "project.optional-dependencies",
			"project.requires-python", "dependency-groups", "tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group", "tool.uv.sources", "tool.uv.dev-dependencies")}, true
	case name == "Pipfile":
		return format{[]string{"Pipfile.lock"}, tomlKeys("packages", "dev-packages")}, true
	case name == "go.mod":
		return format{[]string{"go.sum"}, goRequirements}, true
	case path.Ext(name) == ".csproj", name == "Directory.Packages.props":
		return format{[]string{"packages.lock.json"}, packageReferences}, true
	}
	return format{}, false
}

func jsonKeys(keys ...string) func(string) any {
	return func(text string) any {
		var values []any
		for _, key := range keys {
			values = append(values, gjson.Get(text, key).Value())
		}
		return values
	}
}

func tomlKeys(keys ...string) func(string) any {
	return func(text string) any {
		var document map[string]any
		_ = manifest.DecodeTOML([]byte(text), &document) // the syntax check reports a broken one
		var values []any
		for _, key := range keys {
			var value any = document
			for name := range strings.SplitSeq(key, ".") {
				table, _ := value.(map[string]any)
				value = table[name]
			}
			values = append(values, value)
		}
		return values
	}
}

func goRequirements(text string) any {
	return sortedLines(text, func(line string) string {
		line, _, _ = strings.Cut(strings.TrimPrefix(line, "require "), "//")
		if fields := strings.Fields(line); len(fields) > 1 && strings.HasPrefix(fields[len(fields)-1], "v") && fields[0] != "retract" {
			return strings.Join(fields, " ")
		}
		return ""
	})
}

func packageReferences(text string) any {
	return sortedLines(text, func(line string) string {
		if strings.HasPrefix(line, "<PackageReference") || strings.HasPrefix(line, "<PackageVersion ") {
			return strings.Join(strings.Fields(line), "")
		}
		return ""
	})
}

func sortedLines(text string, pick func(string) string) (picked []string) {
	for line := range strings.Lines(text) {
		if line = pick(strings.TrimSpace(line)); line != "" {
			picked = append(picked, line)
		}
	}
	slices.Sort(picked)
	return picked
}

func (f format) differs(before, after []byte) bool {
	// The baseline is stored redacted.
	read := func(content []byte) any { return f.locked(redact.Text(string(textfile.Decode(content)))) }
	return !reflect.DeepEqual(read(before), read(after))
}

// staleLocks names the manifests whose dependencies changed while their lock file did not.
func staleLocks(tree worktree.Tree, t *task.Task) (lines []string) {
	for _, change := range t.Changes {
		f, isManifest := formatOf(change.Path)
		if !isManifest || !change.Certain {
			continue
		}
		_, after := tree.Read(change.Path)
		before, known := tree.Copy(change.Origin)
		if !known || after == nil || !f.differs(before, after) {
			continue
		}
		locks := f.locksOf(tree, change)
		// A lock file that git ignores is never among the changes, but its time tells.
		renewed := func(lock string) bool {
			return slices.Contains(t.ChangedFiles(), lock) || !isOlder(tree.Abs(lock), tree.Abs(change.Path))
		}
		if len(locks) > 0 && !slices.ContainsFunc(locks, renewed) {
			lines = append(lines, "The dependencies in "+change.Path+" changed, but "+locks[0]+" did not.")
		}
	}
	return lines
}

// locksOf returns the lock files beside a manifest, or else those of the workspace above it.
func (f format) locksOf(tree worktree.Tree, change task.Change) (locks []string) {
	shared := !slices.Contains([]string{"go.sum", "composer.lock", "Pipfile.lock", "packages.lock.json"}, f.locks[0])
	for dir := path.Dir(change.Path); ; dir = path.Dir(dir) {
		for _, name := range f.locks {
			if _, err := os.Stat(tree.Abs(path.Join(dir, name))); err == nil {
				locks = append(locks, path.Join(dir, name))
			}
		}
		if len(locks) > 0 || dir == "." || !shared {
			return locks
		}
	}
}

func isOlder(file, than string) bool {
	a, errA := os.Stat(file)
	b, errB := os.Stat(than)
	return errA == nil && errB == nil && !a.ModTime().After(b.ModTime())
}
