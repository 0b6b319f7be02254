package bundle

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/version"
)

// These tests are about the scripts, so the programs are scripts too. test/firstrun has the real ones.

const (
	platform = runtime.GOOS + "_" + runtime.GOARCH
	program  = "#!/bin/sh\ncase $1 in --version) echo chainguard version " + version.Number + " ;; *) echo '{\"systemMessage\":\"ran\"}' ;; esac\n"
)

// A host serves one release.
type host struct {
	downloads atomic.Int32
	down      atomic.Bool
	hiccups   atomic.Int32 // connections to drop
	held      sync.RWMutex
}

func publish(p *plugin, program string) *host {
	t := p.t
	t.Helper()
	release := &plugin{t: t, root: t.TempDir()}
	for _, name := range append(hooks(t), "chainguard") {
		release.install("build/"+name, program)
	}
	archive, err := exec.Command("tar", "-czf", "-", "-C", release.root, "build").Output()
	if err != nil {
		t.Fatal(err)
	}
	script, err := os.ReadFile(filepath.Join(p.root, "hooks", "setup.sh"))
	if err != nil {
		t.Fatal(err)
	}
	p.install("hooks/setup.sh", strings.Replace(string(script), `pauses="1 5"`, `pauses="0 0"`, 1))
	h := &host{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.downloads.Add(1)
		h.held.RLock()
		defer h.held.RUnlock()
		switch {
		case h.down.Load():
			w.WriteHeader(http.StatusBadGateway)
		case h.hiccups.Add(-1) >= 0:
			panic(http.ErrAbortHandler)
		case r.URL.Path == "/release":
			http.Redirect(w, r, "/storage", http.StatusFound) // as GitHub does
		default:
			h.downloads.Add(-1)
			_, _ = w.Write(archive)
		}
	}))
	t.Cleanup(server.Close)
	testenv.Write(t, p.root, "hooks/release.txt", fmt.Sprintf("# A comment\r\n1%[1]s %[2]s 0 none\r\n%[1]s plan9_386 0 none\r\n%[1]s %[2]s %[3]x %[4]s/release\r\n",
		version.Number, platform, sha256.Sum256(archive), server.URL))
	return h
}

func (p *plugin) attempt(name string) string {
	return filepath.Join(p.root, ".setup", version.Number, name)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never saw " + what)
		}
	}
}

func (p *plugin) awaitEnd(attempt string) {
	p.t.Helper()
	eventually(p.t, "the end of attempt "+attempt, func() bool {
		_, err := os.Stat(p.attempt(attempt + ".end"))
		return err == nil
	})
}

// signalJob signals the set-up job and all that it started.
func (p *plugin) signalJob(attempt, signal string) {
	p.t.Helper()
	owner, err := os.Readlink(p.attempt(attempt + ".owner"))
	if err != nil {
		p.t.Fatal(err)
	}
	if out, err := exec.Command("/bin/sh", "-c", "kill -s "+signal+" -- -"+owner).CombinedOutput(); err != nil {
		p.t.Fatalf("the job has no process group of its own: %s", out)
	}
	eventually(p.t, "the job's exit", func() bool {
		return exec.Command("/bin/sh", "-c", "kill -0 "+owner+" && ! grep -qs ') Z ' /proc/"+owner+"/stat").Run() != nil
	})
}

func (p *plugin) wantNotice(parts ...string) {
	p.t.Helper()
	got := p.notice(promptEvent)
	if len(parts) == 0 && got != "" {
		p.t.Errorf("told again: %q", got)
	}
	for _, part := range parts {
		if !strings.Contains(got, part) {
			p.t.Errorf("the notice %q lacks %q", got, part)
		}
	}
}

func TestParallelHooksMakeOneDownloadAndOneNotice(t *testing.T) {
	t.Parallel()
	p := newPlugin(t, "Zoë's plug ins")
	h := publish(p, program)
	h.held.Lock()
	notices := make([]string, 20)
	var running sync.WaitGroup
	for i := range notices {
		running.Go(func() { notices[i] = p.notice(promptEvent) })
	}
	running.Wait()
	if told := strings.Join(notices, ""); strings.Count(told, "Chainguard") != 1 || !strings.Contains(told, "is downloading") {
		t.Errorf("the user was told: %s", told)
	}
	if got, _ := p.run("", "bin/chainguard", "status"); got.exit != 127 || !strings.Contains(got.stderr, "is downloading") {
		t.Errorf("a command meanwhile: %+v", got)
	}
	h.held.Unlock()
	p.awaitEnd("1")
	p.wantNotice("ran")
	if n := h.downloads.Load(); n != 1 {
		t.Errorf("%d downloads", n)
	}
	if left, _ := filepath.Glob(p.attempt("*.work")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestFailureIsToldOnce(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{`a"b`, `a\b`, "a\nb", "100%s $HOME `x` it's"} {
		p := newPlugin(t, folder)
		h := publish(p, program)
		h.down.Store(true)
		p.wantNotice("is downloading")
		p.awaitEnd("1")
		p.wantNotice("could not be set up", "The download failed.", "1.log", "bin/chainguard' setup")
		p.wantNotice()
		if n := h.downloads.Load(); n != 3 {
			t.Errorf("%d downloads", n)
		}
		h.down.Store(false)
		if got, _ := p.run("", "bin/chainguard", "setup"); got.exit != 0 || !strings.Contains(got.stdout, "ran") {
			t.Errorf("setup in %q: %+v", folder, got)
		}
	}
}

func (p *plugin) backdate(name string, by time.Duration) {
	p.t.Helper()
	if err := exec.Command("touch", "-h", "-t", time.Now().Add(-by).Format("200601021504"), p.attempt(name)).Run(); err != nil {
		p.t.Fatal(err)
	}
}

func TestADroppedConnectionIsNoFailure(t *testing.T) {
	t.Parallel()
	p := newPlugin(t, "plugin")
	publish(p, program).hiccups.Store(2)
	p.wantNotice("is downloading")
	p.awaitEnd("1")
	p.wantNotice("ran")
}

func TestSetUpGoesOnQuietlyUntilTheNetworkIsBack(t *testing.T) {
	t.Parallel()
	p := newPlugin(t, "plugin")
	h := publish(p, program)
	h.down.Store(true)
	p.run("", "bin/chainguard", "setup")
	p.wantNotice("It keeps trying")

	p.run("", "bin/chainguard", "mcp")
	p.awaitEnd("2")
	p.wantNotice()

	h.down.Store(false)
	p.backdate("2.end", 4*time.Minute)
	p.wantNotice()
	p.awaitEnd("3")
	p.wantNotice("ran")
}

func TestABuildTriesAgainToFetchItsModules(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "go")
	testenv.Need(t, "gcc")
	var requests atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer proxy.Close()
	p := newPlugin(t, "plugin")
	p.install("hooks/setup.sh", strings.Replace(read(t, "hooks/setup.sh"), `pauses="1 5"`, `pauses="0 0"`, 1))
	p.install("go.mod", "module example.com/plugin\n\ngo 1.21\n\nrequire example.com/library v1.0.0\n")
	p.install("bin-src/chainguard/main.go", "package main\n\nimport _ \"example.com/library\"\n")
	p.env[0] = "PATH=" + os.Getenv("PATH")
	p.env = append(p.env, "GOPROXY="+proxy.URL, "GOFLAGS=-mod=mod", "GONOSUMDB=example.com", "GOPATH="+t.TempDir(), "GOCACHE="+t.TempDir())
	got, _ := p.run("", "bin/chainguard", "setup")
	if !strings.Contains(got.stderr, "Go could not fetch") || !strings.Contains(got.stderr, "It keeps trying") || requests.Load() < 3 {
		t.Errorf("after %d requests: %+v", requests.Load(), got)
	}
}

func TestOnlyANewSessionAnHourLaterRetriesAnotherFailure(t *testing.T) {
	t.Parallel()
	p := newPlugin(t, "plugin")
	broken := publish(p, "\x7fELF for another C library")
	p.run("", "bin/chainguard", "setup")
	if got, _ := p.run("", "bin/chainguard", "mcp"); !strings.Contains(got.stderr, "do not start") || broken.downloads.Load() != 1 {
		t.Errorf("a new session after %d downloads: %+v", broken.downloads.Load(), got)
	}
	publish(p, program)
	p.backdate("1.owner", 2*time.Hour)
	p.backdate("1.end", 2*time.Hour)
	p.wantNotice("could not be set up")
	p.run("", "bin/chainguard", "mcp")
	p.awaitEnd("2")
	p.wantNotice("ran")
}

func TestKilledSetUpIsStartedAgainOnce(t *testing.T) {
	t.Parallel()
	p := newPlugin(t, "plugin")
	h := publish(p, program)
	h.held.Lock()
	for attempt := 1; attempt <= 2; attempt++ {
		p.wantNotice("is downloading")
		eventually(t, "the download", func() bool { return int(h.downloads.Load()) == attempt })
		p.signalJob(strconv.Itoa(attempt), []string{"TERM", "KILL"}[attempt-1])
	}
	h.held.Unlock()
	p.wantNotice("It was interrupted")
	p.wantNotice()
	p.run("", "bin/chainguard", "setup")
	p.wantNotice("ran")
	if left, _ := filepath.Glob(p.attempt("*.work")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestSetUpEndsItselfAtItsLimit(t *testing.T) {
	t.Parallel()
	p := newPlugin(t, "plugin")
	p.install("hooks/setup.sh", strings.Replace(read(t, "hooks/setup.sh"), "limit_seconds=1800", "limit_seconds=1", 1))
	h := publish(p, program)
	h.held.Lock()
	defer h.held.Unlock()
	p.wantNotice("is downloading")
	p.awaitEnd("1")
	p.wantNotice("took more than")
}

func TestProgramsThatDoNotStartAreNotInstalled(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"\x7fELF for another C library", strings.Replace(program, version.Number, "0.0.1", 1)} {
		p := newPlugin(t, "plugin")
		publish(p, program)
		if got, _ := p.run("", "bin/chainguard", "setup"); got.exit != 127 || !strings.Contains(got.stderr, "do not start on this system") {
			t.Errorf("got %+v", got)
		}
		if _, err := os.Stat(filepath.Join(p.root, "build")); err == nil {
			t.Error("they were installed")
		}
	}
}

func TestIncompleteProgramsAreReplacedWhole(t *testing.T) {
	t.Parallel()
	p := newPlugin(t, "plugin")
	publish(p, program)
	p.install("build/memory-inject", "#!/bin/sh\necho old\n")
	p.wantNotice("is downloading")
	p.awaitEnd("1")
	if got, _ := p.run("", "hooks/launch", "memory-inject"); !strings.Contains(got.stdout, "ran") {
		t.Errorf("got %+v", got)
	}
}

func TestSetUpWithWgetAndShasum(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "wget")
	testenv.Need(t, "shasum")
	p := newPlugin(t, "plugin")
	p.install("hooks/ways.sh", strings.Replace(read(t, "hooks/ways.sh"), "have() { ", `have() { [ "$1" != curl ] && [ "$1" != sha256sum ] && `, 1))
	p.env[0] = "PATH=" + os.Getenv("PATH")
	publish(p, program)
	if got, _ := p.run("", "bin/chainguard", "setup"); got.exit != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestReadOnlyPluginKeepsItsProgramsInTheHome(t *testing.T) {
	t.Parallel()
	p := newPlugin(t, "plugin")
	publish(p, program)
	home := filepath.Join(filepath.Dir(p.root), "state")
	p.env = append(p.env, "CHAINGUARD_HOME="+home)
	command := []string{filepath.Join(p.root, "bin/chainguard"), "setup"}
	if os.Geteuid() == 0 {
		command = append([]string{testenv.Need(t, "setpriv"), "--bounding-set=-dac_override"}, command...)
	}
	if err := os.Chmod(p.root, 0o555); err != nil {
		t.Fatal(err)
	}
	defer os.Chmod(p.root, 0o755) //nolint:errcheck // only for the clean-up
	setup := exec.Command(command[0], command[1:]...)
	setup.Env = p.env
	if out, err := setup.CombinedOutput(); err != nil || !strings.Contains(string(out), "ran") {
		t.Fatalf("%v: %s", err, out)
	}
	if _, err := os.Stat(filepath.Join(home, "programs", version.Number+"-"+runtime.GOOS, "build", "enforcer")); err != nil {
		t.Error(err)
	}
}

func TestStandInAnswersWithoutTools(t *testing.T) {
	t.Parallel()
	got, _ := newPlugin(t, "plugin").run(`{"jsonrpc":"2.0","id":"first","method":"server/discover"}
{"method":"initialize","params":{"protocolVersion":"2025-11-25"},"jsonrpc":"2.0","id":0}
{"method":"notifications/initialized","jsonrpc":"2.0"}
{"jsonrpc": "2.0", "id": 12, "method": "tools/list"}
`, "bin/chainguard", "mcp")
	answers := gjson.Get(got.stdout, "..#.[id,error.code,result.capabilities.tools,result.tools]").Raw
	if want := `[["first",-32601],[0,{"listChanged":true}],[12,[]]]`; answers != want || got.exit != 0 {
		t.Errorf("got %s from %+v", answers, got)
	}
}

// Under busybox, starting another system's program ends in status 2.
func TestAnotherSystemsProgramsAreLeftAlone(t *testing.T) {
	t.Parallel()
	p := newPlugin(t, "plugin")
	publish(p, program)
	p.run("", "bin/chainguard", "setup")
	other := map[string]string{"linux": "darwin", "darwin": "linux"}[runtime.GOOS]
	if err := os.Rename(filepath.Join(p.root, "build", "."+runtime.GOOS), filepath.Join(p.root, "build", "."+other)); err != nil {
		t.Fatal(err)
	}
	p.install("build/enforcer", "#!/bin/sh\nexit 2\n")
	p.run("", "bin/chainguard", "setup")
	p.wantNotice("ran")
	if got, _ := p.run("", "build/enforcer"); got.exit != 2 {
		t.Errorf("they were replaced: %+v", got)
	}
}

func TestCommandWorksThroughALink(t *testing.T) {
	t.Parallel()
	p := newPlugin(t, "plugin")
	p.install("build/chainguard", program)
	if err := os.Symlink("plugin/bin/chainguard", filepath.Join(p.root, "..", "cg")); err != nil {
		t.Fatal(err)
	}
	if got, _ := p.run("", "../cg", "--version"); !strings.Contains(got.stdout, version.Number) {
		t.Errorf("got %+v", got)
	}
}

// The server answers requests concurrently, so one run would prove little.
func TestServerTakesOverAndAnswersOnlyWhatIsDue(t *testing.T) {
	t.Parallel()
	built, err := testenv.BuiltCheckout()
	if err != nil {
		t.Fatal(err)
	}
	for range 20 {
		server := exec.Command(filepath.Join(built, "build", "chainguard"), "mcp")
		server.Dir = t.TempDir()
		server.Env = []string{"HOME=" + t.TempDir(), `CHAINGUARD_MCP_REQUEST={"jsonrpc":"2.0","id":4,"method":"ping"}`,
			`CHAINGUARD_MCP_HANDSHAKE={"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`}
		server.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":5,"method":"prompts/list"}` + "\n")
		out, err := server.Output()
		if ids := gjson.GetBytes(out, "..#.id").Raw; err != nil || (ids != "[4,5]" && ids != "[5,4]") {
			t.Fatalf("answered %s: %v", ids, err)
		}
	}
}
