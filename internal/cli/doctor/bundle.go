package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
)

const commandLineProgram = "chainguard"

func programs() []string {
	return []string{commandLineProgram, "enforcer", "scope-reminder", "memory-inject", "instill-trigger"}
}

// A bundle is the plugin's folder.
type bundle struct {
	root     string
	manifest document

	// place holds build/. It is the root, or a folder in the home if the root is read-only or has another system's programs.
	place string
}

// findBundle prefers what the client runs to what lies around the running program.
func findBundle(c *client, home string) *bundle {
	var root string
	if ours := c.ours(); len(ours) > 0 && ours[0].root != "" {
		root = ours[0].root
	} else if self, err := os.Executable(); err == nil {
		if root = filepath.Dir(filepath.Dir(project.Resolve(self))); !textfile.Exists(manifestIn(root)) {
			return nil
		}
	}
	b := &bundle{root: root, manifest: readDocument(manifestIn(root)), place: root}
	other := "linux"
	if runtime.GOOS == other {
		other = "darwin"
	}
	if textfile.Exists(filepath.Join(root, "build", "."+other)) || (len(b.missing()) > 0 && textfile.Exists(root) && checkWritable(root) != nil) {
		b.place = filepath.Join(home, "programs", b.version()+"-"+runtime.GOOS)
	}
	return b
}

func manifestIn(root string) string { return filepath.Join(root, ".claude-plugin", "plugin.json") }

func (b *bundle) version() string { return b.manifest.Get("version").Str }

func (b *bundle) program(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(b.place, "build", name)
}

// missing names the programs for which the launcher would start a set-up.
func (b *bundle) missing() []string {
	return slices.DeleteFunc(programs(), func(name string) bool {
		_, err := exec.LookPath(b.program(name))
		return err == nil
	})
}

// remedy says how to repair the bundle.
func (b *bundle) remedy() string {
	if textfile.Exists(filepath.Join(b.root, ".git")) {
		return "Run `make build` in " + b.root + ", after `git restore hooks` if those files were changed."
	}
	return reinstall()
}

func reinstall() string {
	return "In Claude Code, uninstall the plugin with /plugin, then type: /plugin install " + catalogueName() + " (your data stays)"
}

// catalogueName is the entry that fits this system.
func catalogueName() string {
	if runtime.GOOS == "windows" {
		return "chainguard-windows"
	}
	return "chainguard"
}

// versionOf starts one of the five programs. It is "" for a hook that is too old to tell.
func versionOf(ctx context.Context, program string) (string, error) {
	output, err := run(ctx, program, []string{"--version"}, func(*exec.Cmd) {})
	return strings.TrimPrefix(strings.TrimSpace(output), "chainguard version "), err
}

// run returns a program's output, or an error with the start of its error output.
func run(ctx context.Context, program string, args []string, prepare func(*exec.Cmd)) (string, error) {
	const timeout = 20 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.WaitDelay = time.Second
	prepare(command)
	output, err := command.Output()
	var exit *exec.ExitError
	switch {
	case err != nil && ctx.Err() != nil:
		return "", fmt.Errorf("no answer within %s", timeout)
	case errors.As(err, &exit) && len(exit.Stderr) > 0:
		first, _, _ := bytes.Cut(bytes.TrimSpace(exit.Stderr), []byte("\n"))
		return "", fmt.Errorf("%w: %s", err, words.Line(redact.Text(string(first)), 300))
	}
	return string(output), err
}
