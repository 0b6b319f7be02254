// Package firstrun installs the plugin into the real client as a user would:
// from a git address, without programs, far from the checkout.
package firstrun

import (
	"fmt"
	"net/http"
	"net/http/cgi"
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

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/version"
	"chainguard/test/client"
)

const archiveName = "chainguard_" + runtime.GOOS + "_" + runtime.GOARCH

func TestMain(m *testing.M) {
	if runtime.GOOS != "windows" { // where the client installs the zip itself
		m.Run()
	}
}

var bundled = sync.OnceValues(func() (string, error) {
	checkout, err := testenv.BuiltCheckout()
	if err != nil || os.Getenv("CHAINGUARD_TEST_BUNDLED") != "" { // .ci/run has just built it
		return checkout, err
	}
	if out, err := exec.Command("make", "-C", checkout, "bundle").CombinedOutput(); err != nil {
		return "", fmt.Errorf("make bundle: %w\n%s", err, out)
	}
	return checkout, nil
})

// A host is the project's home on loopback: its git repository and its downloads.
type host struct {
	t        *testing.T
	url      string
	checkout string
	clone    string // what the host serves as its repository
	dist     string

	downloads atomic.Int32
	held      sync.RWMutex
	damage    atomic.Pointer[func(http.ResponseWriter, []byte)]
}

func newHost(t *testing.T) *host {
	t.Helper()
	testenv.Need(t, "goreleaser")
	checkout, err := bundled()
	must(t, err)
	h := &host{t: t, checkout: checkout, clone: filepath.Join(t.TempDir(), "chainguard.git"), dist: filepath.Join(checkout, "dist", "native")}
	for name := range strings.SplitSeq(h.run(checkout, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00") {
		info, err := os.Stat(filepath.Join(checkout, name))
		if err != nil || info.IsDir() || name == "hooks/release.txt" || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata/") {
			continue
		}
		testenv.Write(t, h.clone, name, string(read(t, filepath.Join(checkout, name))))
		must(t, os.Chmod(filepath.Join(h.clone, name), info.Mode()))
	}
	h.run(h.clone, "git", "init", "-q", "-b", "main")
	h.commit()

	routes := http.NewServeMux()
	routes.HandleFunc("/download/{name}", h.download)
	routes.Handle("/", &cgi.Handler{Path: testenv.Need(t, "git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(h.clone), "GIT_HTTP_EXPORT_ALL=1"}})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	h.url = server.URL
	return h
}

func (h *host) download(w http.ResponseWriter, r *http.Request) {
	h.downloads.Add(1)
	h.held.RLock()
	defer h.held.RUnlock()
	archive, err := os.ReadFile(filepath.Join(h.dist, r.PathValue("name")))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(archive)))
	if damage := h.damage.Load(); damage != nil {
		(*damage)(w, archive)
		return
	}
	_, _ = w.Write(archive)
}

// hold makes downloads wait until the returned function is called.
func (h *host) hold() func() {
	h.held.Lock()
	release := sync.OnceFunc(h.held.Unlock)
	h.t.Cleanup(release)
	return release
}

// release does what the workflow does after publishing.
func (h *host) release() {
	testenv.Write(h.t, h.clone, "dist/checksums.txt", string(read(h.t, filepath.Join(h.dist, "checksums.txt"))))
	h.list(h.url + "/download")
	h.commit()
}

func (h *host) list(downloads string) {
	tool := filepath.Join(h.t.TempDir(), "release")
	h.run(h.checkout, "go", "build", "-o", tool, "./internal/release")
	h.run(h.clone, tool, "list", downloads)
}

func (h *host) commit() {
	h.run(h.clone, "git", "add", "-A")
	h.run(h.clone, "git", "commit", "-q", "-m", "Publish")
}

func (h *host) run(dir, program string, args ...string) string {
	h.t.Helper()
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, append(os.Environ(), testenv.GitEnvironment()...)
	out, err := command.CombinedOutput()
	if err != nil {
		h.t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

// install types the README's two commands on a new machine.
func (h *host) install() *client.Sandbox {
	h.t.Helper()
	box := client.NewWithoutPlugin(h.t, nil)
	must(h.t, os.RemoveAll(box.Plugin))
	box.Run("claude", "plugin", "marketplace", "add", h.url+"/chainguard.git")
	box.Run("claude", "plugin", "install", "chainguard")
	box.Plugin = installed(box, version.Number)
	return box
}

func installed(box *client.Sandbox, release string) string {
	return filepath.Join(box.Home, ".claude", "plugins", "cache", "chainguard", "chainguard", release)
}

// awaitSetUp waits for the background job without starting one, and returns why it failed.
func awaitSetUp(t *testing.T, box *client.Sandbox) string {
	t.Helper()
	for deadline := time.Now().Add(9 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if failure, err := os.ReadFile(filepath.Join(box.Plugin, ".setup", filepath.Base(box.Plugin), "1.end")); err == nil {
			return string(failure)
		}
	}
	t.Fatal("the set-up never ended")
	return ""
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
