package python

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"chainguard/internal/base/process"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project"
)

const (
	// maxScript is the size past which a file in an environment's bin folder is taken for a binary.
	maxScript = 64 << 10

	overlayMark = "chainguard-overlay"
)

// prepare gives a copy an overlay for each of the user's virtual environments that its command may use.
func prepare(ctx context.Context, job *harness.Job) error {
	environments := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("UV_PROJECT_ENVIRONMENT")}
	for _, dir := range foldersUp(job) {
		entries, _ := os.ReadDir(filepath.Join(job.Origin, dir))
		for _, entry := range entries {
			environments = append(environments, filepath.Join(job.Origin, dir, entry.Name()))
		}
	}
	for _, environment := range environments {
		if filepath.IsAbs(environment) && isEnvironment(environment) {
			if err := overlay(environment, placeInCopy(job, environment)); err != nil {
				return fmt.Errorf("preparing the environment %s: %w", environment, err)
			}
		}
	}
	if managed := managedEnvironment(ctx, job); managed != "" {
		return overlay(managed, managedInCopy(job))
	}
	return nil
}

// foldersUp lists the job's folder and those above it in the tree. A workspace keeps its environment at the top.
func foldersUp(job *harness.Job) []string {
	dirs := []string{path.Clean(job.Dir)}
	for dir := dirs[0]; dir != path.Dir(dir); dir = path.Dir(dir) {
		dirs = append(dirs, path.Dir(dir))
	}
	return dirs
}

func isEnvironment(dir string) bool { return textfile.Exists(dir, "pyvenv.cfg") }

func scriptsOf(environment string) string {
	if textfile.Exists(environment, "Scripts") {
		return filepath.Join(environment, "Scripts")
	}
	return filepath.Join(environment, "bin")
}

func placeInCopy(job *harness.Job, environment string) string {
	if inside, ok := project.Within(job.Origin, environment); ok && inside != "." {
		return filepath.Join(job.Root, inside)
	}
	return filepath.Join(job.Cache, "environments", filepath.Base(filepath.Dir(environment)), filepath.Base(environment))
}

func managedInCopy(job *harness.Job) string {
	return filepath.Join(job.Cache, "managed", job.Dir, "venv")
}

// activeInCopy returns the overlay of the environment that is active in the user's tree, or "".
func activeInCopy(job *harness.Job) string {
	if isEnvironment(managedInCopy(job)) {
		return managedInCopy(job)
	}
	if active := os.Getenv("VIRTUAL_ENV"); active != "" && isEnvironment(placeInCopy(job, active)) {
		return placeInCopy(job, active)
	}
	return ""
}

// managedEnvironment asks Poetry or Pipenv for the environment of the user's tree. They choose it by the project's path,
// and would make an empty one for the copy.
func managedEnvironment(ctx context.Context, job *harness.Job) string {
	dir := filepath.Join(job.Origin, job.Dir)
	script := runner.Resolve(job.Command, dir)
	for _, question := range []string{"poetry env info --path", "pipenv --venv"} {
		if manager, _, _ := strings.Cut(question, " "); !strings.Contains(script, manager) {
			continue
		}
		result, err := process.Run(ctx, process.Spec{Command: question, Dir: dir, Timeout: time.Minute})
		for line := range strings.Lines(result.Output) {
			if answer := strings.TrimSpace(line); err == nil && filepath.IsAbs(answer) && isEnvironment(answer) {
				return answer
			}
		}
	}
	return ""
}

// overlay makes an environment that imports the packages of another. Whatever a command installs, syncs or
// removes there leaves the other as it was, which a link would not.
func overlay(from, to string) error {
	if textfile.Exists(to, overlayMark) {
		return nil
	}
	// The copy may hold a link to the environment, or a part of it.
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	scripts := filepath.Base(scriptsOf(from))
	files := map[string]string{overlayMark: ""}
	for _, pattern := range []string{"lib/*/site-packages", "lib64/*/site-packages", "Lib/site-packages"} {
		sites, _ := fs.Glob(os.DirFS(from), pattern)
		for _, site := range sites {
			files[path.Join(site, "chainguard.pth")] = "import site; site.addsitedir(" + strconv.QuoteToASCII(filepath.Join(from, site)) + ")\n"
		}
	}
	for name, content := range files {
		if err := os.MkdirAll(filepath.Join(to, path.Dir(name)), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(to, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	if err := os.Mkdir(filepath.Join(to, scripts), 0o700); err != nil {
		return err
	}
	names, _ := fs.Glob(os.DirFS(from), scripts+"/*")
	for _, name := range append(names, "pyvenv.cfg", "share", "etc") {
		if err := addToOverlay(from, to, name); err != nil {
			return err
		}
	}
	return nil
}

// addToOverlay copies a script so that it names the overlay, and links anything else.
func addToOverlay(from, to, name string) error {
	source := filepath.Join(from, name)
	target := filepath.Join(to, name)
	info, err := os.Lstat(source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// Windows lets few users make links, and its launchers are small.
	if !info.Mode().IsRegular() || (info.Size() > maxScript && os.PathSeparator == '/') {
		if err := os.Symlink(source, target); os.PathSeparator == '/' {
			return err
		}
		return nil
	}
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	if !textfile.IsBinary(content) {
		content = bytes.ReplaceAll(content, []byte(from), []byte(to))
	}
	return os.WriteFile(target, content, info.Mode().Perm())
}
