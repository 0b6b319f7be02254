package packages

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/testenv"
	"chainguard/internal/check"
	"chainguard/internal/project/workspace"
)

// TestScenarios checks every source file of each archive. A line that should have
// a finding ends in `want KIND NAME`, with "?" after KIND if it is uncertain, and
// perhaps more words that the message must hold. Each top folder is a project.
func TestScenarios(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	if len(archives) == 0 {
		t.Fatal("no scenarios")
	}
	for _, name := range archives {
		t.Run(stem(filepath.Base(name)), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			home := isolate(t)
			checked := 0
			for _, file := range archive.Files {
				testenv.Write(t, home, file.Name, string(file.Data))
			}
			for _, file := range archive.Files {
				project, path, _ := strings.Cut(file.Name, "/")
				if Check.Applies(path) {
					checked++
					compare(t, file, findingsIn(t, filepath.Join(home, project), path, file.Data))
				}
			}
			if checked == 0 {
				t.Error("the check applies to no file")
			}
		})
	}
}

func findingsIn(t testing.TB, root, path string, content []byte) []diagnostic.Finding {
	t.Helper()
	ws := &workspace.Workspace{Context: t.Context(), Root: root}
	defer ws.Close()
	findings, err := Check.Run(&check.Pass{Workspace: ws, Path: path, Content: content})
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

var wantComment = regexp.MustCompile(`(?:#|//) want (\w+)(\??) (\S+) ?(.*)`)

func compare(t *testing.T, file txtar.File, findings []diagnostic.Finding) {
	t.Helper()
	for i, line := range strings.Split(string(file.Data), "\n") {
		want := wantComment.FindStringSubmatch(line)
		at := slices.IndexFunc(findings, func(f diagnostic.Finding) bool { return f.Line == i+1 })
		switch {
		case at < 0 && want != nil:
			t.Errorf("%s:%d: no finding for %s", file.Name, i+1, line)
		case at < 0:
		case want == nil || findings[at].Kind != want[1] || findings[at].Certain != (want[2] == "") ||
			findings[at].Name != want[3] || !strings.Contains(findings[at].Message, want[4]):
			t.Errorf("%s:%d: %s\n\tgot %+v", file.Name, i+1, line, findings[at])
		}
	}
}

func TestUnreadableManifestIsNamedAndSilencesTheCheck(t *testing.T) {
	isolate(t)
	ws := &workspace.Workspace{Context: t.Context(), Root: testenv.Tree(t, map[string]string{"pyproject.toml": "[project"})}
	findings, err := Check.Run(&check.Pass{Workspace: ws, Path: "a.py", Content: []byte("import one\nimport two\n")})
	if len(findings) > 0 || err != nil || len(ws.Notices) != 1 || !strings.HasPrefix(ws.Notices[0], "pyproject.toml cannot be read") {
		t.Errorf("got %v, %v and the notices %q", findings, err, ws.Notices)
	}
}

func TestOnlyACommittedImportSettlesADoubt(t *testing.T) {
	isolate(t)
	root := testenv.Tree(t, map[string]string{"requirements.txt": "obscure-kit\n", "old.py": "from acme.ledger import x\nimport numpy\n"})
	for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "start"}} {
		if output, err := exec.Command(testenv.Need(t, "git"), append([]string{"-C", root}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	testenv.Write(t, root, "fresh.py", "import invented\n")
	var names []string
	for _, finding := range findingsIn(t, root, "new.py", []byte("import acme, invented, numpy\n")) {
		names = append(names, finding.Name)
	}
	if !slices.Equal(names, []string{"invented"}) {
		t.Errorf("got %q", names)
	}
}

func TestRestoredAssembliesSettleNamespaces(t *testing.T) {
	isolate(t)
	root := testenv.Tree(t, map[string]string{
		"A.csproj":                          `<Project Sdk="Microsoft.NET.Sdk"><ItemGroup><PackageReference Include="Obscure.Kit"/></ItemGroup></Project>`,
		"store/obscure.kit/1.0/lib/Kit.dll": "MZ\x00Widget\x00Unrelated.Widgets\x00",
	})
	testenv.Write(t, root, "obj/project.assets.json", `{"targets": {"net8.0": {"Obscure.Kit/1.0": {"compile": {"lib/Kit.dll": {}}}}},
		"packageFolders": {"`+filepath.ToSlash(root)+`/store": {}}}`)
	findings := findingsIn(t, root, "A.cs", []byte("using Unrelated.Widgets;\nusing Invented.Tools;\n"))
	if len(findings) != 1 || findings[0].Name != "Invented.Tools" || !findings[0].Certain {
		t.Errorf("got %+v", findings)
	}
}

func TestStandardTablesCoverTheInstalledToolchains(t *testing.T) {
	for toolchain, command := range map[string][]string{
		"go":     {"go", "list", "std"},
		"python": {"python3", "-I", "-c", "import sys; print(*sys.stdlib_module_names)"},
		"node":   {"node", "-p", "require('module').builtinModules.join(' ')"},
	} {
		t.Run(toolchain, func(t *testing.T) {
			output, err := exec.Command(testenv.Need(t, command[0]), command[1:]...).Output()
			if err != nil {
				t.Fatal(err)
			}
			for name := range strings.FieldsSeq(string(output)) {
				private := name[0] == '_' || strings.Contains(name, "internal") || strings.HasPrefix(name, "vendor/")
				if !private && !isStandard(toolchain, name) {
					t.Errorf("%s is missing; run genstandard", name)
				}
			}
		})
	}
	table, err := os.ReadFile("standard/go.txt")
	if err != nil || !strings.Contains(string(table), " go"+goTableVersion[1:]) {
		t.Errorf("standard/go.txt is not from %s (%v)", goTableVersion, err)
	}
}
