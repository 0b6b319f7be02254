package bundle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/version"
	"chainguard/test/client"
)

const checkout = "../.."

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(checkout, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func manifest(t *testing.T, name string) gjson.Result {
	t.Helper()
	text := read(t, name)
	if !gjson.Valid(text) {
		t.Fatalf("%s is not valid JSON", name)
	}
	return gjson.Parse(text)
}

// hookEntries returns every command of hooks.json.
func hookEntries(t *testing.T) []gjson.Result {
	t.Helper()
	return manifest(t, "hooks/hooks.json").Get("hooks.@values.@flatten.#.hooks|@flatten").Array()
}

func TestManifestsAgree(t *testing.T) {
	if read(t, "marketplace.json") != read(t, ".claude-plugin/marketplace.json") {
		t.Error("the two catalogues differ")
	}
	plugin := manifest(t, ".claude-plugin/plugin.json")
	listed := manifest(t, "marketplace.json").Get("plugins.0")
	for _, key := range []string{"name", "description"} {
		if a, b := plugin.Get(key).Str, listed.Get(key).Str; a == "" || a != b {
			t.Errorf("%s is %q in plugin.json but %q in the catalogue", key, a, b)
		}
	}
	if got := plugin.Get("version").Str; got != version.Number {
		t.Errorf("plugin.json has version %q, the programs %q", got, version.Number)
	}
}

func TestCIInstallsTheClientThatTestsLookFor(t *testing.T) {
	if !strings.Contains(read(t, ".ci/run"), "\nclaude_version="+client.Version+" ") {
		t.Errorf(".ci/run does not pin the client to %s", client.Version)
	}
}

// The client's own validation misses unknown keys in a hook's entry.
func TestEveryHookIsLaunchedInExecFormWithATimeout(t *testing.T) {
	launched := map[string]bool{}
	for _, entry := range hookEntries(t) {
		launched[entry.Get("args.0").Str] = true
		if entry.Get("@keys").Raw != `["type","command","args","timeout"]` ||
			entry.Get("command").Str != "${CLAUDE_PLUGIN_ROOT}/hooks/launch" ||
			entry.Get("args.#").Int() != 1 || entry.Get("timeout").Int() <= 0 {
			t.Errorf("unexpected entry %s", entry.Raw)
		}
	}
	for _, hook := range hooks(t) {
		if !launched[hook] {
			t.Errorf("no event runs %s", hook)
		}
		delete(launched, hook)
	}
	for hook := range launched {
		t.Errorf("hooks.json runs %s, which is not in bin-src", hook)
	}
}

func TestScriptsKeepUnixLineEnds(t *testing.T) {
	for _, script := range launcherFiles {
		if strings.Contains(read(t, script), "\r") {
			t.Errorf("%s holds a carriage return; see .gitattributes", script)
		}
	}
}
