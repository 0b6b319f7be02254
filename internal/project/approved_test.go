package project

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

func TestAnApprovalOfSettingsLapsesWhenTheyChange(t *testing.T) {
	p := emptyProject(t)
	saveConfig(t, p, "observe_only: true\nprotect: [deploy]\ntests: {command: make}\n")
	if p.Config.ObserveOnly || len(p.Config.Protect) != 1 || !strings.Contains(p.UnapprovedNotice(), "approval: observe_only. ") ||
		!p.SetByRepository("tests.command") || p.SetByRepository("observe_only") {
		t.Fatalf("%+v, %q", p.Config, p.UnapprovedNotice())
	}
	if err := p.ApproveSettings(); err != nil || !p.Config.ObserveOnly || p.UnapprovedNotice() != "" {
		t.Fatalf("not approved: %v", err)
	}
	if saveConfig(t, p, "# ours\nobserve_only: true\nprotect: [db]\n"); !p.Config.ObserveOnly {
		t.Error("a change that loosens nothing ended the approval")
	}
	if saveConfig(t, p, "observe_only: true\ntests: {required: false}\n"); p.Config.ObserveOnly || !p.Config.Tests.Required {
		t.Error("the approval covers settings that the user never saw")
	}
	testenv.Write(t, p.Home, "config.yaml", "trust: {projects: ['"+filepath.Dir(p.Tree.Root)+"']}")
	if p.LoadConfig(); !p.Config.ObserveOnly {
		t.Error("trust.projects approves nothing")
	}
}

func TestPatternsThatStartOutsideTheRoot(t *testing.T) {
	home := testenv.Tree(t, nil)
	t.Setenv("HOME", home)
	p := emptyProject(t)
	beside := filepath.ToSlash(filepath.Dir(p.Tree.Root))
	for pattern, want := range map[string]string{
		p.Tree.Root + "/deploy":   "./deploy",
		p.Tree.Root + "/db/*.sql": "./db/*.sql",
		"/build/out":              "/build/out",
		"~/.ssh":                  filepath.ToSlash(home) + "/.ssh",
		"../shared/**":            beside + "/shared/**",
	} {
		saveConfig(t, p, "protect: "+pattern)
		wantConfig(t, p, []string{want})
	}
	saveConfig(t, p, "protect:\n- /home/nobody-here/shop/deploy")
	wantConfig(t, p, nil, "config.yaml:2: ", "another machine")
	testenv.Write(t, p.Tree.Root, "My Docs/a", "")
	saveConfig(t, p, "protect: My Docs")
	wantConfig(t, p, []string{"My Docs"})
}

func TestAConfigUnderAnotherNameIsReported(t *testing.T) {
	for _, name := range []string{".chainguard/config.yml", ".chainguard/config.yaml.txt", ".chainguard.yml"} {
		p := emptyProject(t)
		testenv.Write(t, p.Tree.Root, name, "protect: [deploy]")
		p.LoadConfig()
		if !slices.ContainsFunc(p.Problems, func(problem string) bool { return strings.Contains(problem, filepath.Base(name)+" is not read") }) {
			t.Errorf("%s: %q", name, p.Problems)
		}
	}
}
