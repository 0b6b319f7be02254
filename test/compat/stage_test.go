package compat

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"golang.org/x/mod/semver"

	"chainguard/internal/base/testenv"
	"chainguard/test/play"
)

// A store names its project by path, so it is opened where it was written.
const place = "/tmp/chainguard-fixture"

type stage struct {
	*play.Client
	t    *testing.T
	root string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newStage(t *testing.T, root string) *stage {
	s := &stage{t: t, root: root, Client: &play.Client{Plugin: must(testenv.BuiltCheckout()), Project: filepath.Join(root, "shop"), Approves: true,
		Env: append(testenv.GitEnvironment(), "PATH="+os.Getenv("PATH"), "TZ=UTC", "CHAINGUARD_KEYCHAIN=off",
			"HOME="+t.TempDir(), "CHAINGUARD_HOME="+filepath.Join(root, "home"))}}
	s.check(os.MkdirAll(s.Project, 0o755))
	t.Cleanup(s.Close)
	return s
}

// atThePlace has the fixtures' folder, empty, until the test ends.
func atThePlace(t *testing.T) *stage {
	if runtime.GOOS != "linux" {
		t.Skip("the stores were written under Linux's /tmp")
	}
	for _, program := range []string{"git", "bash", "tar"} {
		testenv.Need(t, program)
	}
	lock := flock.New(place+".lock", flock.SetPermissions(0o644))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	empty := func() {
		if err := os.RemoveAll(place); err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(func() { _ = lock.Close() })
	t.Cleanup(empty)
	empty()
	return newStage(t, place)
}

// isBefore reports whether a release's folder is older than a version.
func isBefore(folder, version string) bool {
	return semver.Compare("v"+filepath.Base(folder), "v"+version) < 0
}

func eachRelease(t *testing.T, test func(t *testing.T, folder string)) {
	folders := must(filepath.Glob("testdata/*"))
	if len(folders) == 0 {
		t.Fatal("testdata holds no release")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) { test(t, must(filepath.Abs(folder))) })
	}
}

func (s *stage) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stage) run(program string, args ...string) (stdout, stderr string) {
	s.t.Helper()
	var complaints bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stderr = s.Project, s.Env, &complaints
	output, err := command.Output()
	if err != nil {
		s.t.Fatalf("%s %q: %v\n%s", program, args, err, &complaints)
	}
	return string(output), complaints.String()
}

func (s *stage) chainguard(args ...string) (stdout, stderr string) {
	s.t.Helper()
	return s.run(filepath.Join(s.Plugin, "build", "chainguard"), args...)
}

// says returns a check that an action's transcript holds all the parts.
func (s *stage) says(parts ...string) func(play.Transcript, error) string {
	return func(transcript play.Transcript, err error) string {
		s.t.Helper()
		s.check(err)
		for _, part := range parts {
			if !strings.Contains(transcript.String(), part) {
				s.t.Errorf("%q is missing from:\n%s", part, transcript)
			}
		}
		return transcript.String()
	}
}

// tool calls one that must succeed and say all the parts.
func (s *stage) tool(name, arguments string, parts ...string) string {
	s.t.Helper()
	return s.says(append(parts, "result: ")...)(s.Tool(s.t.Context(), name, arguments))
}
