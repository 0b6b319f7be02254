package health

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/project"
	"chainguard/internal/task/session"
)

func expect(t *testing.T, targets endpoint.Health, want ...State) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CHAINGUARD_HOME", t.TempDir())
	p, err := project.Find(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := session.NewBlocking(p, "test")
	defer s.Close()
	results, err := Check(t.Context(), s, targets)
	if err != nil || len(results) != len(want) {
		t.Fatal(results, err)
	}
	for i, result := range results {
		if result.State != want[i] || strings.Contains(result.Target+result.Detail, "?") {
			t.Errorf("got %v, want %s and no query", result, want[i])
		}
	}
}

func TestEndpoints(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Path[1:])
		if status == 0 {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Location", "/200?next=x")
		w.WriteHeader(status)
	}))
	defer server.Close()
	var targets endpoint.Health
	for _, path := range []string{"/200?k=v", "/302", "/401", "/404", "/503", "/hang-up"} {
		targets.Endpoints = append(targets.Endpoints, server.URL+path)
	}
	expect(t, targets, Up, Unknown, Unknown, Down, Down, Down)
}

func TestServices(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the stand-in is for systemd")
	}
	testenv.Need(t, "pgrep")
	bin := t.TempDir()
	const systemctl = `#!/bin/sh
case $4 in
web) printf 'LoadState=loaded\nActiveState=active\nSubState=running\n' ;;
db) printf 'LoadState=loaded\nActiveState=failed\nSubState=failed\n' ;;
*) printf 'LoadState=not-found\nActiveState=inactive\nSubState=dead\n' ;;
esac`
	name := fmt.Sprintf("w%d-with-a-long-name", os.Getpid())
	for file, script := range map[string]string{"systemctl": systemctl, name: "#!/bin/sh\nread line"} {
		if err := os.WriteFile(filepath.Join(bin, file), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	worker := exec.Command(name)
	input, _ := worker.StdinPipe()
	if err := worker.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = input.Close(), worker.Wait() }()
	expect(t, endpoint.Health{Services: []string{"web", "db", name, "no-such-service"}}, Up, Down, Up, Down)
}
