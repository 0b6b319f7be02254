package client

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/jsonfile"
	"chainguard/internal/base/testenv"
)

// maxWait bounds every wait. It is long because CI machines are slow; no test relies on it.
const maxWait = 2 * time.Minute

// A Sandbox is one user's machine: a home, a project and a copy of the plugin.
type Sandbox struct {
	Home    string // has a space and a non-ASCII letter in it
	Project string // a git repository with one commit
	Plugin  string // the built bundle
	State   string // CHAINGUARD_HOME

	// Allowed lists the tools that sessions may use unasked, beside what the settings allow.
	Allowed string

	t     testing.TB
	bin   string
	env   []string
	model *model
}

// New returns a sandbox with the plugin installed and the files committed to its project.
func New(t testing.TB, files map[string]string) *Sandbox {
	t.Helper()
	box := NewWithoutPlugin(t, files)
	box.Run("claude", "plugin", "marketplace", "add", box.Plugin)
	box.Run("claude", "plugin", "install", "chainguard@chainguard")
	return box
}

// NewWithoutPlugin is New with the installation left to the test.
func NewWithoutPlugin(t testing.TB, files map[string]string) *Sandbox {
	t.Helper()
	claude := findClient(t)
	git := testenv.Need(t, "git")
	testenv.Need(t, "make")

	root := testenv.Tree(t, nil)
	home := filepath.Join(root, "Zoë Doe")
	box := &Sandbox{
		Home:    home,
		Project: filepath.Join(home, "shop"),
		Plugin:  filepath.Join(home, "chainguard"),
		State:   filepath.Join(home, "state"),
		Allowed: "Bash," + serverRule,
		t:       t,
		bin:     filepath.Join(root, "bin"),
		model:   &model{},
	}
	temp := filepath.Join(root, "tmp")
	for _, dir := range []string{box.Project, box.Plugin, box.bin, temp} {
		must(t, os.MkdirAll(dir, 0o755))
	}
	must(t, os.Symlink(claude, filepath.Join(box.bin, "claude")))
	must(t, os.Symlink(git, filepath.Join(box.bin, "git")))
	stage(t, box.Plugin)

	server := httptest.NewServer(box.model)
	t.Cleanup(server.Close)
	box.env = []string{
		"PATH=" + box.bin + ":/usr/bin:/bin",
		"HOME=" + home,
		"TMPDIR=" + temp,
		"CLAUDE_CODE_TMPDIR=" + temp,
		"CHAINGUARD_HOME=" + box.State,
		"CLAUDE_CONFIG_DIR=" + filepath.Join(home, ".claude"),
		"ANTHROPIC_API_KEY=made-up-key",
		"ANTHROPIC_BASE_URL=" + server.URL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS=1",
		"DISABLE_AUTOUPDATER=1",
		"GIT_CONFIG_NOSYSTEM=1",
	}
	box.commit(files)
	return box
}

func (b *Sandbox) commit(files map[string]string) {
	b.t.Helper()
	testenv.Write(b.t, b.Home, ".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
	for name, content := range files {
		testenv.Write(b.t, b.Project, name, content)
	}
	b.Run("git", "init", "-q", "-b", "main")
	b.Run("git", "add", "-A")
	b.Run("git", "commit", "-q", "--allow-empty", "-m", "Start")
}

// Path returns the absolute path of a file in the project.
func (b *Sandbox) Path(name string) string {
	return filepath.Join(b.Project, filepath.FromSlash(name))
}

// TrustProject answers the question that the client's terminal asks in a new folder.
// Until then, the project's own permission rules allow nothing.
func (b *Sandbox) TrustProject() {
	b.t.Helper()
	state, err := jsonfile.Read(filepath.Join(b.Home, ".claude", ".claude.json"))
	must(b.t, err)
	must(b.t, state.Set(true, "projects", b.Project, "hasTrustDialogAccepted"))
	must(b.t, state.Save(0o600))
}

// Setenv sets a variable for the sessions and commands started from now on.
func (b *Sandbox) Setenv(key, value string) {
	b.env = append(b.env, key+"="+value)
}

// Provide puts a program of this machine on the sandbox's PATH, which otherwise
// holds only the client, git, /usr/bin and /bin.
func (b *Sandbox) Provide(program string) {
	b.t.Helper()
	if err := os.Symlink(testenv.Need(b.t, program), filepath.Join(b.bin, program)); !os.IsExist(err) {
		must(b.t, err)
	}
}

// Run runs a command in the project as the user would, and fails the test if it
// fails. "claude" is the pinned client and "chainguard" the plugin's command line.
func (b *Sandbox) Run(program string, args ...string) Text {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.t.Context(), maxWait)
	defer cancel()
	out, err := b.command(ctx, program, args...).CombinedOutput()
	label := program + " " + strings.Join(args, " ")
	if err != nil {
		b.t.Fatalf("%s: %v\n%s", label, err, out)
	}
	return Text{b.t, "the output of " + label, string(out)}
}

func (b *Sandbox) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	switch program {
	case "claude":
		program = filepath.Join(b.bin, program)
	case "chainguard":
		program = filepath.Join(b.Plugin, "bin", program)
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = b.Project
	cmd.Env = b.env
	cmd.WaitDelay = 5 * time.Second
	ownGroup(cmd)
	cmd.Cancel = func() error { return killGroup(cmd) }
	return cmd
}
