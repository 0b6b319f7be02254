package bundle

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/version"
)

var launcherFiles = []string{"hooks/launch", "hooks/unbuilt.sh", "hooks/ways.sh", "hooks/attempts.sh", "hooks/setup.sh", "hooks/standin.sh", "bin/chainguard"}

const promptEvent = `{"hook_event_name":"UserPromptSubmit","prompt":"Hello"}`

// plugin is an unbuilt copy of the bundle, run with an empty PATH.
type plugin struct {
	t    *testing.T
	root string
	env  []string
}

func newPlugin(t *testing.T, folder string) *plugin {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the launcher is a POSIX script")
	}
	scratch := testenv.Tree(t, nil)
	p := &plugin{t, filepath.Join(scratch, folder), []string{"PATH=", "HOME=" + filepath.Join(scratch, "my home")}}
	for _, name := range launcherFiles {
		p.install(name, read(t, name))
	}
	testenv.Write(t, p.root, ".claude-plugin/plugin.json", read(t, ".claude-plugin/plugin.json"))
	return p
}

func (p *plugin) install(name, content string) {
	p.t.Helper()
	testenv.Write(p.t, p.root, name, content)
	if err := os.Chmod(filepath.Join(p.root, name), 0o755); err != nil {
		p.t.Fatal(err)
	}
}

type outcome struct {
	stdout, stderr string
	exit           int
}

// run also returns the id of the process it started.
func (p *plugin) run(input, script string, args ...string) (outcome, int) {
	var stdout, stderr strings.Builder
	cmd := exec.Command(filepath.Join(p.root, script), args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.env, strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return outcome{stderr: err.Error(), exit: -1}, 0
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}, cmd.Process.Pid
}

// notice runs a hook, which must let the work go on, and returns what it told the user.
func (p *plugin) notice(event string) string {
	p.t.Helper()
	got, _ := p.run(event, "hooks/launch", "enforcer")
	if got.exit != 0 || got.stderr != "" || (got.stdout != "" && !gjson.Valid(got.stdout)) {
		p.t.Errorf("the hook got in the way: %+v", got)
	}
	return gjson.Get(got.stdout, "systemMessage").Str
}

func TestLauncherBecomesTheProgram(t *testing.T) {
	p := newPlugin(t, "Zoë's plug ins")
	for script, args := range map[string][]string{
		"hooks/launch":   {"chainguard", "a b", "", "*"},
		"bin/chainguard": {"a b", "", "*"},
	} {
		p.install("build/chainguard", "#!/bin/sh\nread -r line; printf '%s|' $$ \"$line\" \"$@\"; exit 7\n")
		got, pid := p.run("the event\n", script, args...)
		if want := (outcome{stdout: fmt.Sprintf("%d|the event|a b||*|", pid), exit: 7}); got != want {
			t.Errorf("%s: got %+v, want %+v", script, got, want)
		}
	}
}

func TestHookThatCannotBeSetUpSaysWhyOncePerVersion(t *testing.T) {
	p := newPlugin(t, "Zoë's plug ins")
	if got := p.notice(`{"hook_event_name":"SessionEnd"}`); got != "" {
		t.Errorf("the notice was spent where nobody sees it: %q", got)
	}
	if got := p.notice(promptEvent); !strings.Contains(got, "No release of version "+version.Number+" is listed for "+platform+".") {
		t.Errorf("first notice: %q", got)
	}
	if got := p.notice(promptEvent); got != "" {
		t.Errorf("second notice: %q", got)
	}
	testenv.Write(t, p.root, ".claude-plugin/plugin.json", `{"version": "99.0.0"}`)
	if p.notice(promptEvent) == "" {
		t.Error("no notice for a new version")
	}
}

func TestParallelUnbuiltHooksGiveOneNotice(t *testing.T) {
	p := newPlugin(t, "plugin")
	notices := make([]string, 20)
	var hooks sync.WaitGroup
	for i := range notices {
		hooks.Go(func() { notices[i] = p.notice(promptEvent) })
	}
	hooks.Wait()
	if n := strings.Count(strings.Join(notices, ""), "guards nothing"); n != 1 {
		t.Errorf("%d notices", n)
	}
}

func TestNoticeIsRememberedInAPrivateHome(t *testing.T) {
	for variable, home := range map[string]string{
		"CHAINGUARD_HOME": "new",
		"XDG_DATA_HOME":   "new/chainguard",
		"HOME":            "new/.local/share/chainguard",
	} {
		p := newPlugin(t, "plugin")
		scratch := t.TempDir()
		p.env = append(p.env, variable+"="+filepath.Join(scratch, "new"))
		p.notice(promptEvent)
		if info, err := os.Stat(filepath.Join(scratch, home)); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("with %s: %v, %v", variable, info, err)
		}
	}
}

func TestUnbuiltHookIsQuietWhereItCannotRemember(t *testing.T) {
	p := newPlugin(t, "plugin")
	belowAFile := filepath.Join(p.root, "hooks", "launch", "home") // not even root can write there
	for _, env := range [][]string{{"PATH="}, {"PATH=", "HOME=" + belowAFile}} {
		p.env = env
		if got := p.notice(promptEvent); got != "" {
			t.Errorf("with %v: %q", env, got)
		}
	}
}

func TestUnbuiltHookReadsTheWholeEvent(t *testing.T) {
	p := newPlugin(t, "plugin")
	event := strings.NewReader(`{"hook_event_name":"SessionEnd"}` + "\n" + strings.Repeat("x", 4<<20))
	cmd := exec.Command(filepath.Join(p.root, "hooks/launch"), "enforcer")
	cmd.Env, cmd.Stdin = p.env, event
	if err := cmd.Run(); err != nil || event.Len() != 0 {
		t.Errorf("%v; %d bytes unread", err, event.Len())
	}
}

func TestUnbuiltServerFailsWithTheRemedy(t *testing.T) {
	got, _ := newPlugin(t, "plugin").run("", "bin/chainguard", "mcp")
	if got.exit != 127 || got.stdout != "" || !strings.Contains(got.stderr, "install the plugin again") {
		t.Errorf("got %+v", got)
	}
}

// The client takes exit status 2 for a refusal.
func TestDamagedBundleRefusesNothing(t *testing.T) {
	for name, damage := range map[string]func(*plugin){
		"not executable":    func(p *plugin) { testenv.Write(t, p.root, "build/enforcer", "#!/bin/sh\nexit 2\n") },
		"a folder":          func(p *plugin) { testenv.Write(t, p.root, "build/enforcer/x", "") },
		"another system's":  func(p *plugin) { p.install("build/enforcer", "\xcf\xfa\xed\xfe\x0c\x00\x00\x01\x00(\x00)(\n") },
		"half the launcher": func(p *plugin) { os.Remove(filepath.Join(p.root, "hooks/unbuilt.sh")) },
	} {
		p := newPlugin(t, "plugin")
		damage(p)
		if got, _ := p.run(promptEvent, "hooks/launch", "enforcer"); got.exit == 2 || got.exit < 0 {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
