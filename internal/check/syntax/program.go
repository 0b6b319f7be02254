package syntax

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/platform"
	"chainguard/internal/project"
	"chainguard/internal/project/workspace"
)

// searchPath returns the folders of PATH that the project does not control. A
// version manager's shims are left out: they are slow and obey files in the project.
func searchPath(w *workspace.Workspace) []string {
	return slices.DeleteFunc(project.SearchPath(), func(folder string) bool {
		name := filepath.Base(folder)
		// WindowsApps has stubs that open the Store, and the bash in System32 starts WSL.
		return !filepath.IsAbs(folder) || project.IsWithin(w.Root, folder) || name == "shims" ||
			name == "WindowsApps" || strings.EqualFold(name, "System32")
	})
}

// programIn returns the real path of an executable, or "" if it is missing or lives in the project.
func programIn(w *workspace.Workspace, folder, name string) string {
	for program := range project.FindPrograms([]string{folder}, name) {
		if resolved, err := filepath.EvalSymlinks(program); err == nil && !platform.IsBatch(program) && !project.Controls(w.Root, resolved) {
			return resolved
		}
	}
	return ""
}

// findProgram returns the first program of that name on the search path, or "".
func findProgram(w *workspace.Workspace, name string) string {
	for _, folder := range searchPath(w) {
		if program := programIn(w, folder, name); program != "" {
			return program
		}
	}
	return ""
}

// managedInstalls returns the folders, one a version, in which version managers keep a language.
// The shims on PATH tell where a manager lives; homes adds usual places below the user's home.
func managedInstalls(language string, homes ...string) []string {
	var parents []string
	for _, folder := range project.SearchPath() {
		if filepath.IsAbs(folder) && filepath.Base(folder) == "shims" {
			manager := filepath.Dir(folder)
			parents = append(parents, filepath.Join(manager, "versions"), filepath.Join(manager, "installs", language))
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, folder := range homes {
			parents = append(parents, filepath.Join(home, folder))
		}
	}
	slices.Sort(parents)
	var installs []string
	for _, parent := range slices.Compact(parents) {
		installs = append(installs, children(parent)...)
	}
	return installs
}

func children(folder string) []string {
	entries, _ := os.ReadDir(folder) // most of the places tried do not exist
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(folder, entry.Name())
	}
	return paths
}

// programTimeout is how long a parser may take for one file.
const programTimeout = 20 * time.Second

// A programResult is what a program printed, and whether it exited with 0.
type programResult struct {
	stdout, stderr []byte
	ok             bool
}

// runProgram runs a parser isolated from the project's files and settings. It fails only
// when time runs out: a program that cannot start gives an empty answer, like one that crashed.
func runProgram(w *workspace.Workspace, input []byte, program string, arguments ...string) (programResult, error) {
	ctx, cancel := context.WithTimeout(w.Context, programTimeout)
	defer cancel()
	command := isolatedCommand(ctx, w, program, arguments)
	var stdout, stderr cappedBuffer
	command.Stdin = bytes.NewReader(input)
	command.Stdout = &stdout
	command.Stderr = &stderr
	err := command.Run()
	if err != nil && ctx.Err() != nil {
		return programResult{}, ctx.Err()
	}
	return programResult{stdout: stdout, stderr: stderr, ok: err == nil}, nil
}

func isolatedCommand(ctx context.Context, w *workspace.Workspace, program string, arguments []string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, arguments...)
	command.Dir = filepath.VolumeName(program) + string(filepath.Separator)
	// No BASH_ENV, PYTHONSTARTUP or the like gets through, messages are in English, and Terraform does not look for updates.
	command.Env = []string{"LC_ALL=C", "CHECKPOINT_DISABLE=1", "PATH=" + strings.Join(searchPath(w), string(filepath.ListSeparator))}
	command.WaitDelay = 100 * time.Millisecond
	killWholeGroup(command)
	return command
}

// A cappedBuffer keeps the start of what is written to it.
type cappedBuffer []byte

func (b *cappedBuffer) Write(data []byte) (int, error) {
	const capacity = 64 << 10
	*b = append(*b, data[:min(len(data), capacity-len(*b))]...)
	return len(data), nil
}
