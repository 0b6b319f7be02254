package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/version"
)

const checkout = "../.."

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTagMustBeTheVersion(t *testing.T) {
	if err := run([]string{"prepare", "v99.0.0"}); err == nil || !strings.Contains(err.Error(), version.Number) {
		t.Errorf("got %v", err)
	}
}

func TestWindowsBundleNamesItsProgramsDirectly(t *testing.T) {
	bundle := t.TempDir()
	must(t, stage(checkout, bundle, "windows"))
	const entries = "hooks.@values.@flatten.#.hooks|@flatten"
	source := gjson.Get(read(t, checkout, "hooks/hooks.json"), entries).Array()
	staged := gjson.Get(read(t, bundle, "hooks/hooks.json"), entries).Array()
	if len(staged) == 0 || len(staged) != len(source) {
		t.Fatalf("%d hooks became %d", len(source), len(staged))
	}
	for i, hook := range staged {
		// Without args the client would hand the path to a shell.
		if hook.Get("command").Str != "${CLAUDE_PLUGIN_ROOT}/build/"+source[i].Get("args.0").Str+".exe" || hook.Get("args").Raw != "[]" {
			t.Errorf("%s became %s", source[i].Raw, hook.Raw)
		}
	}
	manifest := gjson.Parse(read(t, bundle, ".claude-plugin/plugin.json"))
	if got := manifest.Get(`[name,mcpServers.core.command,mcpServers.core.args.0]`).Raw; got != `["chainguard","${CLAUDE_PLUGIN_ROOT}/build/chainguard.exe","mcp"]` {
		t.Errorf("the manifest has %s", got)
	}
	if scripts, _ := filepath.Glob(filepath.Join(bundle, "hooks", "*")); len(scripts) != 1 {
		t.Errorf("hooks/ holds %v", scripts)
	}
}

func TestListingAReleaseReplacesTheLastOne(t *testing.T) {
	sum := func(digit string) string { return strings.Repeat(digit, 64) }
	clone := testenv.Tree(t, map[string]string{
		catalogue: read(t, checkout, catalogue),
		"dist/checksums.txt": sum("1") + "  chainguard_darwin_arm64.mcpb\n" + sum("2") + "  chainguard_darwin_arm64.tar.gz\n" +
			sum("3") + "  chainguard_darwin_arm64.zip\n" + sum("4") + "  chainguard_windows_amd64.zip\n",
	})
	must(t, list(clone, "https://example.com/old"))
	must(t, list(clone, "https://example.com/new/"))
	if _, got, _ := strings.Cut(read(t, clone, releaseList), "\n"); got != version.Number+" darwin_arm64 "+sum("2")+" https://example.com/new/chainguard_darwin_arm64.tar.gz\n" {
		t.Errorf("the list is %q", got)
	}
	listed := read(t, clone, catalogue)
	want := `[["chainguard","chainguard-windows"],"archive","https://example.com/new/chainguard_windows_amd64.zip","` + sum("4") + `"]`
	if got := gjson.Get(listed, "[plugins.#.name,plugins.1.source.source,plugins.1.source.url,plugins.1.source.sha256]").Raw; got != want || listed != read(t, clone, "marketplace.json") {
		t.Errorf("the catalogue has %s", got)
	}
	if inBundle, _ := adapt(catalogue, []byte(listed), "linux"); gjson.GetBytes(inBundle, "plugins.#").Int() != 1 {
		t.Errorf("a bundle's catalogue is %s", inBundle)
	}
	for _, base := range []string{"", "downloads", "https://example.com/a b"} {
		if list(clone, base) == nil {
			t.Errorf("%q was taken for an address", base)
		}
	}
}

func TestModuleWithoutALicenceIsNotShipped(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"a/b/LICENSE.txt": "x", "a/license.go": "", "c/c.go": ""})
	files := map[string]string{}
	must(t, findLicences(files, "m", root, filepath.Join(root, "a", "b")))
	if len(files) != 1 || files["m: a/b/LICENSE.txt"] == "" {
		t.Errorf("found %v", files)
	}
	if findLicences(files, "m", root, filepath.Join(root, "c")) == nil {
		t.Error("no error")
	}
}

func TestStubsFollowGosImports(t *testing.T) {
	goroot, err := output(exec.Command("go", "env", "GOROOT"))
	must(t, err)
	into := t.TempDir()
	must(t, writeStubs(goroot, into))
	for name, symbol := range map[string]string{"libresolv.tbd": " _res_9_ninit", "Security.framework/Security.tbd": " _SecTrustEvaluateWithError"} {
		if stub := read(t, into, name); !strings.Contains(stub, symbol) {
			t.Errorf("%s lacks%s:\n%s", name, symbol, stub)
		}
	}
}
