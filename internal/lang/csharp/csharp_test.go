package csharp_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"chainguard/internal/base/testenv"
	"chainguard/internal/check/symbol/symboltest"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/csharp"
	"chainguard/internal/lang/csharp/assembly"
)

func withoutSDK(t *testing.T, _ string) {
	for _, variable := range []string{"HOME", "DOTNET_ROOT", "NUGET_PACKAGES"} {
		t.Setenv(variable, t.TempDir())
	}
}

func TestNames(t *testing.T) {
	symboltest.Run(t, "testdata/*.txtar", withoutSDK)
	symboltest.Run(t, "testdata/compiled/*.txtar", withoutSDK)
}

// compile runs the SDK's compiler on the sources in a folder, and returns what it printed.
func compile(t *testing.T, folder, target, output string) string {
	t.Helper()
	dotnet, err := filepath.EvalSymlinks(testenv.Need(t, "dotnet"))
	if err != nil {
		t.Fatal(err)
	}
	sdk := filepath.Dir(dotnet)
	compilers, _ := filepath.Glob(filepath.Join(sdk, "sdk", "*", "Roslyn", "bincore", "csc.dll"))
	packs, _ := filepath.Glob(filepath.Join(sdk, "packs", "Microsoft.NETCore.App.Ref", "*", "ref", "net*"))
	if compilers == nil || packs == nil {
		testenv.Missing(t, "dotnet has no SDK in "+sdk)
	}
	arguments := []string{compilers[0], "-nologo", "-target:" + target, "-out:" + output, "-recurse:*.cs"}
	for _, name := range []string{"Runtime", "Collections", "Console", "Linq", "Linq.Expressions", "Memory", "Threading"} {
		arguments = append(arguments, "-r:"+filepath.Join(packs[0], "System."+name+".dll"))
	}
	if err := os.MkdirAll(filepath.Dir(output), 0o700); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), dotnet, append(arguments, "-r:"+filepath.Join(packs[0], "Microsoft.CSharp.dll"))...)
	command.Dir, command.Env = folder, append(os.Environ(), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "HOME="+t.TempDir())
	printed, err := command.CombinedOutput()
	if err != nil && target == "library" {
		t.Fatalf("%v: %s", err, printed)
	}
	return string(printed)
}

func TestCompilerAgrees(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/compiled/names.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	var wanted, rejected []string
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
		for i, line := range strings.Split(files[file.Name], "\n") {
			if strings.Contains(line, "// want ") {
				wanted = append(wanted, fmt.Sprintf("%s(%d", file.Name, i+1))
			}
		}
	}
	printed := compile(t, testenv.Tree(t, files), "exe", filepath.Join(t.TempDir(), "out.dll"))
	for _, match := range regexp.MustCompile(`(\w+\.cs\(\d+),\d+\): error`).FindAllStringSubmatch(printed, -1) {
		rejected = append(rejected, match[1])
	}
	slices.Sort(wanted)
	slices.Sort(rejected)
	if rejected = slices.Compact(rejected); !slices.Equal(wanted, rejected) {
		t.Errorf("wanted errors at %v, got them at %v:\n%s", wanted, rejected, printed)
	}
}

func TestRestoredPackage(t *testing.T) {
	symboltest.Run(t, "testdata/restored/*.txtar", func(t *testing.T, root string) {
		cache := t.TempDir()
		library := filepath.Join(cache, "acme", "1.0.0", "lib", "net10.0", "Acme.dll")
		compile(t, filepath.Join(root, "testdeps"), "library", library)
		refusesDamage(t, library)
		if err := os.RemoveAll(filepath.Join(root, "testdeps")); err != nil {
			t.Fatal(err)
		}
		testenv.Write(t, root, "obj/project.assets.json", fmt.Sprintf(
			`{"targets": {"net10.0": {"Acme/1.0.0": {"type": "package", "compile": {"lib/net10.0/Acme.dll": {}}}}}, "packageFolders": {%q: {}}}`, cache))
	})
}

func refusesDamage(t *testing.T, library string) {
	image, err := os.ReadFile(library)
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	for _, damaged := range []string{"", "not a library", string(image[:len(image)/4])} {
		testenv.Write(t, folder, "bad.dll", damaged)
		if err := new(assembly.Table).Add(filepath.Join(folder, "bad.dll")); err == nil || !strings.Contains(err.Error(), "bad.dll") {
			t.Errorf("%d bytes: got %v", len(damaged), err)
		}
	}
}

func TestInstalledReferencePack(t *testing.T) {
	symboltest.Run(t, "testdata/pack/*.txtar", func(t *testing.T, root string) {
		cache := t.TempDir()
		compile(t, filepath.Join(root, "testdeps"), "library",
			filepath.Join(cache, "microsoft.netcore.app.ref", "99.0.1", "ref", "net99.0", "System.dll"))
		if err := os.RemoveAll(filepath.Join(root, "testdeps")); err != nil {
			t.Fatal(err)
		}
		t.Setenv("NUGET_PACKAGES", cache)
	})
}

func TestModelForOtherReaders(t *testing.T) {
	const source = "\ufeffusing static A.B<int>;\r\n#if X\r\nusing C = D.E;\r\n#endif\r\nnamespace N.M;\r\n" +
		"class Repo {\r\n/// Finds.\r\npublic int Find(int id)\r\n{ return id; }\r\n}\r\n"
	file, err := csharp.Language.Parse(t.Context(), "a.cs", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, ref := range file.Refs {
		if ref.Use == code.Imported {
			got = append(got, fmt.Sprint(ref.Expr.Name, " ", ref.Node.Line(), ref.Guarded))
		}
	}
	for def := range file.Definitions() {
		if def.Kind == code.Method {
			got = append(got, fmt.Sprintf("%s %d-%d %s %s", def.QualifiedName(), def.Line, def.EndLine, def.Signature, def.Doc))
		}
	}
	if want := []string{"A.B 1 false", "D.E 3 true", "N.M.Repo.Find 8-9 public int Find(int id) /// Finds."}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
