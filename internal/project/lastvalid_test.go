package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/project/config"
)

func emptyProject(t *testing.T) *Project {
	t.Helper()
	t.Setenv("CHAINGUARD_HOME", t.TempDir())
	p, err := Find(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func saveConfig(t *testing.T, p *Project, text string) {
	t.Helper()
	testenv.Write(t, p.Tree.Root, ConfigPath, text)
	p.LoadConfig()
}

func wantConfig(t *testing.T, p *Project, protect []string, problem ...string) {
	t.Helper()
	got := strings.Join(p.Problems, "\n")
	missing := slices.ContainsFunc(problem, func(part string) bool { return !strings.Contains(got, part) })
	if !slices.Equal(p.Config.Protect, protect) || missing || (len(problem) == 0 && got != "") {
		t.Errorf("protects %q with the problems %q; want %q and %q", p.Config.Protect, got, protect, problem)
	}
}

func TestTheLastValidConfigOutlivesATypo(t *testing.T) {
	for broken, cause := range map[string]string{
		"protect:\n  - deploy\n  - *.pem\n":                "line 3: did not find expected alphabetic or numeric character (put a value",
		"protect: [deploy]\nscope:\n\trequired: true\n":    "line 3: found character that cannot start any token (indent with spaces",
		"protect: [deploy]\ngate: {oops\n":                 "line 2: ",
		"<<<<<<< HEAD\nprotect: [a]\n=======\n>>>>>>> b\n": "line 1: a git conflict marker",
		strings.Repeat("#\n", config.MaxFileSize):          "too large",
	} {
		p := emptyProject(t)
		saveConfig(t, p, broken)
		wantConfig(t, p, nil, cause, "none of its settings apply")
		saveConfig(t, p, "protect: [deploy]\n")
		saveConfig(t, p, broken)
		wantConfig(t, p, []string{"deploy"}, cause, "last valid version applies")
		saveConfig(t, p, "protect: [other]\n")
		wantConfig(t, p, []string{"other"})
	}
}

func TestTheUsersOwnConfigOutlivesATypo(t *testing.T) {
	p := emptyProject(t)
	testenv.Write(t, p.Home, "config.yaml", "protect: [mine]\ntrust: {commands: [make]}\n")
	saveConfig(t, p, "protect: [shared]\n")
	testenv.Write(t, p.Home, "config.yaml", "protect: [mine\n")
	p.LoadConfig()
	wantConfig(t, p, []string{"mine", "shared"}, "last valid version applies")
	if !slices.Equal(p.Config.Trust.Commands, []string{"make"}) {
		t.Errorf("trusts %q", p.Config.Trust.Commands)
	}
}

func TestADeletedConfigDoesNotComeBack(t *testing.T) {
	p := emptyProject(t)
	saveConfig(t, p, "protect: [old]\n")
	if err := os.Remove(p.Tree.Abs(ConfigPath)); err != nil {
		t.Fatal(err)
	}
	p.LoadConfig()
	saveConfig(t, p, "protect: [new\n")
	wantConfig(t, p, nil, "none of its settings apply")
}

func TestTheCopyOfAConfigHoldsNoSecret(t *testing.T) {
	const secret = "ghp_0aB1cD2eF3gH4iJ5kL6mN7oP8qR9sT0uV1wX"
	const valid = "protect:\n- deploy\n- keys/" + secret + "\n"
	p := emptyProject(t)
	saveConfig(t, p, valid)
	copies, _ := filepath.Glob(filepath.Join(p.SharedCacheDir(), "config", "*"))
	if len(copies) != 1 {
		t.Fatalf("copies: %q", copies)
	}
	if saved, err := os.ReadFile(copies[0]); err != nil || strings.Contains(string(saved), secret) {
		t.Errorf("the copy is %q, %v", saved, err)
	}
	saveConfig(t, p, valid+"gate: {oops\n")
	wantConfig(t, p, []string{"deploy", "keys/" + secret}, "last valid version applies")
	saveConfig(t, p, "gate: {oops\n")
	wantConfig(t, p, []string{"deploy"}, "except for a line with a secret")
}

func TestAnUnapprovedConfigIsNeverTheLastValidOne(t *testing.T) {
	for _, approved := range []string{"protect: [deploy]\n", "protect: [deploy\n"} {
		p := emptyProject(t)
		saveConfig(t, p, approved)
		before, content := p.Tree.Read(ConfigPath)
		p.Tree.Keep(ConfigPath, before, content)
		saveConfig(t, p, "observe_only: true\n")
		after, _ := p.Tree.Read(ConfigPath)
		if err := p.HoldConfig(before, after, ""); err != nil || p.Config.ObserveOnly {
			t.Fatalf("after %q the change applies at once: %v", approved, err)
		}
		if saveConfig(t, p, "gate: {oops\n"); p.Config.ObserveOnly {
			t.Errorf("after %q a typo brings back the unapproved config", approved)
		}
	}
}
