// Package toolchain asks the user's compilers and interpreters what is built in.
// It never runs a program inside the repository, nor any program in its folder,
// and it keeps each answer for as long as the program's version stays the same.
package toolchain

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/project"
)

const (
	maxOutput  = 64 << 20
	maxRunTime = 30 * time.Second

	// A version manager's shim stays the same file when the version behind it
	// changes, so the version is asked again after this long.
	versionTTL = time.Hour

	// A cached answer ends in a mark, which also shows that it was written whole.
	markDone   = "\x00done"
	markFailed = "\x00failed"
)

// A Program is an installed tool. Its methods are safe on nil, and then fail.
type Program struct {
	Path    string
	Version string // what it printed when asked
	project *index.Project
}

// Find returns the first working program of that name on the PATH and outside the
// project, or nil. The arguments make it print whatever identifies its version.
func Find(p *index.Project, name string, versionArgs ...string) *Program {
	root := p.Workspace.Root
	for path := range project.FindPrograms(project.SearchPath(), name) {
		if platform.IsBatch(path) || project.Controls(root, filepath.Dir(path)) || project.Controls(root, path) {
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		program := &Program{Path: path, project: p}
		identity := fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		if version, ok := program.cached(identity, versionTTL, versionArgs, strings.TrimSpace); ok {
			program.Version = version
			return program
		}
	}
	return nil
}

// Table runs the program, which prints rows for code.FromTable in any order, and
// returns their root. It returns nil if the program fails.
func (p *Program) Table(foldCase bool, args ...string) *code.Def {
	if p == nil {
		return nil
	}
	table, ok := p.cached(p.Version, 0, args, code.SortTable)
	if !ok {
		return nil
	}
	return code.FromTable("", table, foldCase).Root
}

// cached returns the program's output after tidy. A ttl of zero never expires. A
// failure is kept for a while too, so that a broken tool does not slow every edit.
func (p *Program) cached(identity string, ttl time.Duration, args []string, tidy func(string) string) (string, bool) {
	var location string
	if p.project.Workspace.SharedCacheDir != "" {
		key := sha256.Sum256([]byte(p.Path + "\x00" + identity + "\x00" + strings.Join(args, "\x00")))
		location = filepath.Join(p.project.Workspace.SharedCacheDir, "toolchains", hex.EncodeToString(key[:16]))
	}
	if info, err := os.Stat(location); err == nil {
		raw, _ := textfile.ReadRaw(location, maxOutput)
		output, done := strings.CutSuffix(string(raw), markDone)
		age := time.Since(info.ModTime())
		if (done && (ttl == 0 || age < ttl)) || (output == markFailed && age < versionTTL) {
			return output, done
		}
	}
	output, err := run(p.project.Workspace.Context, p.Path, args)
	if deadlineErr := p.project.Workspace.Context.Err(); err != nil && deadlineErr != nil {
		p.project.Fail(deadlineErr)
		return "", false
	}
	saved := markFailed
	if err == nil {
		output = tidy(output)
		saved = output + markDone
	}
	if location != "" {
		// Without a writable cache the next run only asks again.
		_ = textfile.Write(location, []byte(saved), 0o600)
	}
	return output, err == nil
}

// run starts the program at the top of its own volume, where no project's
// configuration or modules can be picked up.
func run(ctx context.Context, path string, args []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, maxRunTime)
	defer cancel()
	command := exec.CommandContext(ctx, path, args...)
	command.Dir = filepath.VolumeName(path) + string(filepath.Separator)
	command.WaitDelay = 50 * time.Millisecond
	output, err := command.Output()
	return strings.ReplaceAll(string(output), "\r\n", "\n"), err // Python on Windows prints both
}
