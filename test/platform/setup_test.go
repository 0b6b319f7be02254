package platform

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/words"
	"chainguard/test/play"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func bundle(t *testing.T) string {
	folder := os.Getenv("CHAINGUARD_TEST_BUNDLE")
	if folder == "" {
		folder = must(testenv.BuiltCheckout())
	}
	folder = must(filepath.Abs(folder))
	if wrapper := os.Getenv("CHAINGUARD_TEST_WRAPPER"); wrapper != "" {
		return wrapped(t, folder, wrapper)
	}
	return folder
}

// wrapped returns a copy of a bundle whose programs are scripts that call the wrapper.
func wrapped(t *testing.T, folder, wrapper string) string {
	copied := t.TempDir()
	for _, part := range []string{".claude-plugin", "hooks", "bin"} {
		if err := os.CopyFS(filepath.Join(copied, part), os.DirFS(filepath.Join(folder, part))); err != nil {
			t.Fatal(err)
		}
	}
	for _, program := range must(os.ReadDir(filepath.Join(folder, "build"))) {
		name := filepath.Join("build", program.Name())
		testenv.Write(t, copied, name, fmt.Sprintf("#!/bin/sh\nexec %s %s \"$@\"\n", wrapper, words.ShellWord(filepath.Join(folder, name))))
		if err := os.Chmod(filepath.Join(copied, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return copied
}

// A user has a committed project, and a home whose name needs quoting.
type person struct {
	*play.Client
	t     *testing.T
	state string
}

func newPerson(t *testing.T, files map[string]string) person {
	for _, program := range []string{"git", "node", "npm", "pwsh"} {
		testenv.Need(t, program)
	}
	// The folder is not resolved: on macOS it lies behind a link, and on Windows it may have a short name.
	home := filepath.Join(t.TempDir(), "Zoë Doe")
	temp := t.TempDir()
	p := person{t: t, state: filepath.Join(home, "state"), Client: &play.Client{Plugin: bundle(t), Project: filepath.Join(home, "shop"), Session: "first"}}
	p.Env = append(testenv.GitEnvironment(), "HOME="+home, "USERPROFILE="+home, "APPDATA="+home, "LOCALAPPDATA="+home, "CHAINGUARD_HOME="+p.state,
		"TMPDIR="+temp, "TEMP="+temp, "TMP="+temp, "npm_config_update_notifier=false")
	for _, name := range []string{"PATH", "PATHEXT", "ComSpec", "SystemRoot", "ProgramFiles"} {
		if value, set := os.LookupEnv(name); set {
			p.Env = append(p.Env, name+"="+value)
		}
	}
	t.Cleanup(p.Close)
	for name, content := range files {
		testenv.Write(t, p.Project, name, strings.ReplaceAll(content, "\n", "\r\n"))
	}
	p.run("git", "init", "-q")
	p.run("git", "config", "core.autocrlf", "true")
	p.run("git", "add", "-A")
	p.run("git", "commit", "-qm", "Start")
	return p
}

func (p person) run(program string, args ...string) string {
	p.t.Helper()
	command := exec.Command(program, args...)
	command.Dir, command.Env = p.Project, p.Env
	output, err := command.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return string(output)
}

func (p person) chainguard(args ...string) string {
	p.t.Helper()
	return p.run(must(p.Program()), args...)
}

func (p person) tool(name, arguments string) play.Transcript {
	return must(p.Tool(p.t.Context(), "chainguard_"+name, arguments))
}

// sees fails unless the text holds every part.
func (p person) sees(text any, parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(text), part) {
			p.t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// unbothered fails if a hook said anything, or the call failed.
func (p person) unbothered(transcript play.Transcript) {
	p.t.Helper()
	for _, line := range transcript {
		if line.Kind != "result" {
			p.t.Errorf("unexpected %s: %s", line.Kind, line.Text)
		}
	}
}
