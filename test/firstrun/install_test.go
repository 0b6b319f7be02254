package firstrun

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/version"
	"chainguard/test/client"
)

// wantGuarded shows that hooks and tools are at work in the session.
func wantGuarded(t *testing.T, box *client.Sandbox, session *client.Session, file string) {
	t.Helper()
	session.AwaitTools()
	turn := session.Prompt("Add the settings",
		client.Write(box.Path(file), `{"a": }`),
		client.Write(box.Path(file), `{"a": 1}`),
		client.MCP("chainguard_context", nil),
		client.Bash("chainguard status --json"))
	turn.After(0).Has(file + ":1")
	turn.After(2).Has(file)
	turn.After(3).Has(`"` + file + `"`)
}

// wantUnguarded shows that the work goes on, and what the user is told, once.
func wantUnguarded(t *testing.T, box *client.Sandbox, session *client.Session, notice string) {
	t.Helper()
	first := session.Prompt("Add a note", client.Write(box.Path("note.txt"), "kept"))
	if n := strings.Count(first.Shown.String(), notice); n != 1 {
		t.Errorf("told %q %d times:\n%s", notice, n, first.Shown)
	}
	second := session.Prompt("Show it", client.Bash("cat note.txt"))
	second.After(0).Has("kept")
	second.Shown.IsEmpty()
}

// With a slow download the server's stand-in holds the connection.
func TestInstallByDownloadThenUninstall(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.release()
	finish := h.hold()
	box := h.install()
	session := box.Start()
	wantUnguarded(t, box, session, "is downloading its programs")
	finish()
	wantGuarded(t, box, session, "settings.json")
	if n := h.downloads.Load(); n != 1 {
		t.Errorf("%d downloads", n)
	}
	session.Close()

	box.Run("chainguard", "memory", "learn", "Prices are kept in cents")
	box.Run("claude", "plugin", "uninstall", "chainguard")
	box.Run("claude", "plugin", "marketplace", "remove", "chainguard")
	must(t, os.RemoveAll(box.Plugin)) // as the client does some days later
	box.Start().Prompt("Break it", client.Write(box.Path("other.json"), "{")).After(0).Lacks("other.json:1")

	box.Run("claude", "plugin", "install", "chainguard", "--marketplace", h.url+"/chainguard.git")
	box.Run("chainguard", "setup")
	box.Run("chainguard", "receipt").Has("settings.json")
	box.Run(filepath.Join(box.State, "bin", "chainguard"), "memory", "query", "prices cents").Has("kept in cents")
}

// SessionStart does not fire for a plugin that arrives in a running session.
func TestInstallInsideASession(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.release()
	finish := h.hold()
	box := client.NewWithoutPlugin(t, nil)
	must(t, os.RemoveAll(box.Plugin))
	session := box.Start()
	session.Prompt("Hello")
	box.Run("claude", "plugin", "install", "chainguard", "--marketplace", h.url+"/chainguard.git")
	session.ReloadPlugins()
	wantUnguarded(t, box, session, "is downloading its programs")
	finish()
	wantGuarded(t, box, session, "settings.json")
}

func TestInstallBySourceBuildOutlivesTheSession(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	box := h.install()
	box.Provide("go")
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		box.Setenv(name, strings.TrimSpace(h.run(h.checkout, "go", "env", name)))
	}
	box.Setenv("GOPROXY", "off")
	session := box.Start()
	wantUnguarded(t, box, session, "building its programs from source")
	session.Close()
	if failure := awaitSetUp(t, box); failure != "" {
		t.Fatalf("%s\n%s", failure, read(t, filepath.Join(box.Plugin, ".setup", version.Number, "1.log")))
	}
	wantGuarded(t, box, box.Start(), "settings.json")
}

func TestDamagedDownloadInstallsNothing(t *testing.T) {
	t.Parallel()
	for notice, damage := range map[string]func(http.ResponseWriter, []byte){
		"does not have the listed SHA-256": func(w http.ResponseWriter, archive []byte) {
			archive[4]++ // the time in its header: it would still unpack
			_, _ = w.Write(archive)
		},
		"The download failed": func(w http.ResponseWriter, archive []byte) { _, _ = w.Write(archive[:len(archive)/2]) },
	} {
		t.Run(notice, func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			h.release()
			h.damage.Store(&damage)
			box := h.install()
			must(t, os.Remove(filepath.Join(box.Plugin, "go.mod"))) // or a Go in /usr/bin would save the day
			finish := h.hold()
			session := box.Start()
			wantUnguarded(t, box, session, "is downloading")
			finish()
			awaitSetUp(t, box)
			wantUnguarded(t, box, session, notice)
			session.Close()

			session = box.Start()
			session.Prompt("Hello again").Shown.IsEmpty()
			session.Close()
			// Only a broken connection is worth another try.
			retried := h.downloads.Load() > 1
			if _, err := os.Stat(filepath.Join(box.Plugin, "build")); err == nil || retried != (notice == "The download failed") {
				t.Errorf("after %d downloads, build: %v", h.downloads.Load(), err)
			}

			h.damage.Store(nil)
			box.Run("chainguard", "setup")
			wantGuarded(t, box, box.Start(), "settings.json")
		})
	}
}

func TestUpdateLeavesARunningSessionAlone(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.release()
	box := h.install()
	old := box.Start()
	wantGuarded(t, box, old, "first.json")

	next := h.releaseNextVersion()
	box.Run("claude", "plugin", "marketplace", "update", "chainguard")
	box.Run("claude", "plugin", "update", "chainguard@chainguard").Has(next)
	box.Plugin = installed(box, next)
	updated := box.Start()
	wantGuarded(t, box, updated, "second.json")
	updated.Prompt("Which?", client.Bash("chainguard --version")).After(0).Has(next)
	box.Run(filepath.Join(box.State, "bin", "chainguard"), "--version").Has(next)

	wantGuarded(t, box, old, "third.json")
	old.Prompt("Which?", client.Bash("chainguard --version")).After(0).Has(version.Number)
	box.Run("chainguard", "status", "--session", old.ID, "--json").Has("first.json", "third.json").Lacks("second.json")
}

// releaseNextVersion publishes the same programs under another number, which spares compiling them.
func (h *host) releaseNextVersion() string {
	next := "9" + version.Number[1:]
	unpacked := h.t.TempDir()
	renumber := func(path string) {
		must(h.t, os.WriteFile(path, bytes.ReplaceAll(read(h.t, path), []byte(version.Number), []byte(next)), 0))
	}
	archive := archiveName + ".tar.gz"
	before := sha256.Sum256(read(h.t, filepath.Join(h.dist, archive)))
	h.run(unpacked, "tar", "-xzf", filepath.Join(h.dist, archive))
	renumber(filepath.Join(unpacked, "build", "chainguard"))
	h.held.Lock()
	h.dist = unpacked
	h.held.Unlock()
	h.run(unpacked, "sh", "-c", "tar -cf - build | gzip -1 >"+archive)

	list := filepath.Join(h.clone, "hooks", "release.txt")
	after := sha256.Sum256(read(h.t, filepath.Join(unpacked, archive)))
	testenv.Write(h.t, h.clone, "hooks/release.txt", strings.Replace(string(read(h.t, list)), fmt.Sprintf("%x", before), fmt.Sprintf("%x", after), 1))
	renumber(list)
	renumber(filepath.Join(h.clone, ".claude-plugin", "plugin.json"))
	h.commit()
	return next
}

func TestBuiltZipWorksAsItIs(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	zip := filepath.Join(h.dist, archiveName+".zip")
	sums := strings.Split(string(read(t, filepath.Join(h.dist, "checksums.txt"))), "\n")
	for _, name := range []string{archiveName + ".zip", archiveName + ".mcpb"} {
		if !slices.Contains(sums, fmt.Sprintf("%x  %s", sha256.Sum256(read(t, filepath.Join(h.dist, name))), name)) {
			t.Errorf("checksums.txt lacks the sum of %s", name)
		}
	}

	box := client.NewWithoutPlugin(t, nil)
	must(t, os.RemoveAll(box.Plugin))
	session := box.Start("--plugin-dir", zip)
	wantGuarded(t, box, session, "settings.json")
	session.Close()

	box.Run(testenv.Need(t, "unzip"), "-q", zip, "-d", box.Plugin)
	box.Run("cat", filepath.Join(box.Plugin, "THIRD-PARTY-NOTICES")).Has("== Go: LICENSE", "== github.com/evanw/esbuild", "tree-sitter-php")
	box.Run("claude", "plugin", "validate", "--strict", box.Plugin).Has("Validation passed")
	box.Run("claude", "plugin", "install", "chainguard", "--marketplace", box.Plugin)
	wantGuarded(t, box, box.Start(), "other.json")
}

// The client refuses to fetch an archive from loopback, so only the entry's form
// is checked, and that a plugin listed under that name keeps its own.
func TestWindowsEntryIsValidAndKeepsTheNames(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	box := client.NewWithoutPlugin(t, nil)
	testenv.Write(t, h.clone, "dist/checksums.txt", fmt.Sprintf("%064d  chainguard_windows_amd64.zip\n%064[1]d  chainguard_linux_amd64.tar.gz\n", 0))
	h.list("https://example.com/download")
	catalogue := filepath.Join(h.clone, ".claude-plugin", "marketplace.json")
	box.Run("claude", "plugin", "validate", "--strict", catalogue).Has("Validation passed")

	local, err := sjson.Set(string(read(t, catalogue)), `plugins.1.source`, "./")
	must(t, err)
	testenv.Write(t, box.Plugin, ".claude-plugin/marketplace.json", local)
	box.Run("claude", "plugin", "install", "chainguard-windows", "--marketplace", box.Plugin)
	session := box.Start()
	wantGuarded(t, box, session, "settings.json")
	session.Prompt("/chainguard:status").Opening().Has("settings.json")
}
