package python

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/runner"
)

const listSeparator = string(os.PathListSeparator)

// launch returns the command and variables that start the job with the probe, and keep its tools from writing into the tree.
func launch(job *harness.Job, probeFolder string) (command string, env []string, err error) {
	env = []string{
		"PYTHONPATH=" + prepend(probeFolder, os.Getenv("PYTHONPATH")),
		"PYTHONDONTWRITEBYTECODE=1",
		"CHAINGUARD_PYTHON_DEPTH=0",
		"CHAINGUARD_PYTHON_PROBE=" + probeFolder,
		"COVERAGE_FILE=" + filepath.Join(job.Scratch, "coverage"),
		"HYPOTHESIS_STORAGE_DIRECTORY=" + filepath.Join(job.Scratch, "hypothesis"),
		"TOX_WORK_DIR=" + filepath.Join(job.Cache, "tox"),
	}
	searchPath := os.Getenv("PATH")
	if job.InCopy() {
		env = append(env, "PIP_REQUIRE_VIRTUALENV=1")
		if active := activeInCopy(job); active != "" {
			env = append(env, "VIRTUAL_ENV="+active)
			searchPath = prepend(scriptsOf(active), searchPath)
		}
	}
	script := runner.Resolve(job.Command, filepath.Join(job.Root, job.Dir))
	env = append(env, uvVariables(job, script)...)

	// A command or a makefile that sets PYTHONPATH would drop the probe.
	command = regexp.MustCompile(`(^|[\s;&(])PYTHONPATH=`).ReplaceAllString(job.Command, `${1}PYTHONPATH="$$CHAINGUARD_PYTHON_PROBE":`)
	if strings.Contains(strings.TrimPrefix(script, job.Command), "PYTHONPATH") && os.PathSeparator == '/' {
		shims := filepath.Join(job.Scratch, "bin")
		err = writeShims(shims)
		searchPath = prepend(shims, searchPath)
	}
	return command, append(env, "PATH="+searchPath), err
}

func prepend(first, list string) string {
	return strings.TrimSuffix(first+listSeparator+list, listSeparator)
}

// uvVariables keep `uv run` from syncing the user's environment and from rewriting the lock file.
func uvVariables(job *harness.Job, script string) []string {
	if own := os.Getenv("UV_PROJECT_ENVIRONMENT"); filepath.IsAbs(own) && isEnvironment(own) {
		if job.InCopy() {
			own = placeInCopy(job, own)
		}
		return []string{"UV_NO_SYNC=1", "UV_PROJECT_ENVIRONMENT=" + own}
	}
	locked := false
	for _, dir := range foldersUp(job) {
		if isEnvironment(filepath.Join(job.Root, dir, ".venv")) {
			return []string{"UV_NO_SYNC=1"}
		}
		locked = locked || textfile.Exists(job.Root, dir, "uv.lock")
	}
	env := []string{"UV_PROJECT_ENVIRONMENT=" + filepath.Join(job.Cache, "uv")}
	if locked && !strings.Contains(script, "--locked") {
		env = append(env, "UV_FROZEN=1")
	}
	return env
}

// writeShims writes programs that put the probe back on PYTHONPATH, and then start the next program of their name.
func writeShims(folder string) error {
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	shim := `#!/bin/sh
shims=` + words.ShellWord(folder) + `
export PYTHONPATH="$CHAINGUARD_PYTHON_PROBE${PYTHONPATH:+:$PYTHONPATH}"
PATH="${PATH%%"$shims":*}${PATH#*"$shims":}"
exec "${0##*/}" "$@"
`
	for _, name := range strings.Fields("python python3 pytest py.test coverage django-admin uv poetry pipenv pdm hatch") {
		if _, err := exec.LookPath(name); err != nil {
			continue
		}
		if err := os.WriteFile(filepath.Join(folder, name), []byte(shim), 0o700); err != nil {
			return err
		}
	}
	return nil
}
