package cargo

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/reports"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project"
)

// A workspace is what `cargo metadata` says. Its paths are absolute.
type workspace struct {
	Root     string `json:"workspace_root"`
	Packages []crate
}

type crate struct {
	Name     string
	Manifest string `json:"manifest_path"`
	Targets  []target
}

type target struct {
	Name   string
	Kind   []string
	Source string `json:"src_path"`
}

func (t target) isLibrary() bool {
	return !slices.ContainsFunc(t.Kind, func(kind string) bool {
		return slices.Contains([]string{"bin", "test", "bench", "example", "custom-build"}, kind)
	})
}

// readWorkspace returns a workspace without packages if the manifest is not valid. The run then says why.
func readWorkspace(ctx context.Context, job *harness.Job) (workspace, error) {
	dir := filepath.Join(job.Root, job.Dir)
	for _, selection := range runner.Selections(job.Command, dir) {
		if selection.Program == runnerName {
			dir = filepath.Join(dir, selection.Dir)
			break
		}
	}
	file := filepath.Join(job.Scratch, "metadata.json")
	_, err := job.Exec(ctx, "cd "+words.ShellWord(dir)+" && cargo metadata --no-deps --format-version 1 > "+words.ShellWord(file))
	space := workspace{Root: dir}
	_ = json.Unmarshal([]byte(reports.Text(file)), &space)
	return space, err
}

// sourcesOf returns the files that a program or library was compiled from, its root first, as the compiler listed them.
func (w workspace) sourcesOf(depInfo string) (files []string) {
	for line := range strings.Lines(reports.Text(depInfo)) {
		if file, ok := strings.CutSuffix(line, ":\n"); ok && !strings.HasPrefix(file, "#") {
			if file = strings.ReplaceAll(file, `\ `, " "); !filepath.IsAbs(file) {
				file = filepath.Join(w.Root, file)
			}
			files = append(files, file)
		}
	}
	return files
}

// rootOfProgram returns the root source file of a test program. Cargo prints only its path within an unnamed package.
func (w workspace) rootOfProgram(program string) string {
	if sources := w.sourcesOf(strings.TrimSuffix(program, ".exe") + ".d"); len(sources) > 0 {
		return sources[0]
	}
	return ""
}

// rootOfBinaryID does the same for nextest's "package", "package::test" and "package::bin/name".
func (w workspace) rootOfBinaryID(id string) string {
	for _, c := range w.Packages {
		for _, t := range c.Targets {
			kind := strings.Join(t.Kind, "")
			if (id == c.Name && t.isLibrary()) || (id == c.Name+"::"+t.Name && kind == "test") || id == c.Name+"::"+kind+"/"+t.Name {
				return t.Source
			}
		}
	}
	return ""
}

// fileOf returns the file of the innermost module in a test's name that has one.
func fileOf(root, name string) string {
	file := root
	dir := filepath.Dir(root)
	modules := strings.Split(name, "::")
	for _, module := range modules[:len(modules)-1] {
		dir = filepath.Join(dir, strings.TrimPrefix(module, "r#"))
		for _, candidate := range []string{dir + ".rs", filepath.Join(dir, "mod.rs")} {
			if root != "" && textfile.IsFile(candidate) {
				file = candidate
			}
		}
	}
	return file
}

// isolation goes by the files that the compiler read, which an absolute path in a manifest or a patch leads to the user's tree.
// Downloaded crates do not count: CI may keep CARGO_HOME in the project.
func (w workspace) isolation(job *harness.Job) harness.Isolation {
	isolation := harness.Unproven
	for _, depInfo := range reports.WithExtension(targetDir(job), ".d") {
		for _, file := range w.sourcesOf(depInfo) {
			rel, inOrigin := project.Within(job.Origin, file)
			if project.IsWithin(job.Root, file) {
				isolation = harness.Isolated
			} else if inOrigin && !words.ContainsAny("/"+rel, "/registry/src/", "/git/checkouts/") {
				return harness.Leaked
			}
		}
	}
	return isolation
}
