//go:build unix

package desktop

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/version"
	"chainguard/internal/tools/desktop"
)

func entryIn(t *testing.T, text string) (entry desktop.Entry) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &entry); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	return entry
}

// unpacked packs a program, and has the official tool unpack and validate the bundle.
func (m *machine) unpacked(packer, goos, goarch, program string) string {
	m.t.Helper()
	bundle := filepath.Join(m.temp, "chainguard.mcpb")
	folder := filepath.Join(m.home, "Claude Extensions", "chainguard")
	testenv.Write(m.t, m.temp, "notices", "Notices")
	pack := m.command(packer, "-os", goos, "-arch", goarch, "-program", program, "-notices", filepath.Join(m.temp, "notices"), "-o", bundle)
	pack.Dir = checkout()
	m.output(pack)
	node := testenv.Need(m.t, "node")
	mcpb := filepath.Join(modules(m.t, "mcpb-"+mcpbVersion), ".bin", "mcpb")
	m.output(m.command(node, mcpb, "unpack", bundle, folder))
	m.output(m.command(node, mcpb, "validate", filepath.Join(folder, "manifest.json")))
	return folder
}

func builtPacker(t *testing.T) string {
	t.Helper()
	m := newMachine(t, nil)
	build := m.command("go", "build", "-o", m.temp, "./internal/release/mcpb")
	build.Dir = checkout()
	build.Env = nil
	m.output(build)
	return filepath.Join(m.temp, "mcpb")
}

func TestBundle(t *testing.T) {
	t.Parallel()
	packer := builtPacker(t)
	for _, c := range [][3]string{{"linux", "amd64", "linux"}, {"linux", "arm64", "linux"}, {"darwin", "amd64", "darwin"},
		{"darwin", "arm64", "darwin"}, {"windows", "amd64", "win32"}} {
		t.Run(c[0]+"_"+c[1], func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, map[string]string{"program": "stands in for another platform's"})
			program := filepath.Join(m.project, "program")
			runsHere := c[0] == runtime.GOOS && c[1] == runtime.GOARCH
			if runsHere {
				program = handWritten().Command
			}
			folder := m.unpacked(packer, c[0], c[1], program)
			manifest := gjson.ParseBytes(must(os.ReadFile(filepath.Join(folder, "manifest.json"))))
			entryPoint := manifest.Get("server.entry_point").Str
			if manifest.Get("version").Str != version.Number || manifest.Get("compatibility.platforms").Raw != `["`+c[2]+`"]` ||
				(filepath.Ext(entryPoint) == ".exe") != (c[0] == "windows") {
				t.Errorf("the manifest is %s", manifest)
			}
			for name, want := range map[string]os.FileMode{entryPoint: 0o755, "LICENSE": 0o644, "THIRD-PARTY-NOTICES.txt": 0o644} {
				if info := must(os.Stat(filepath.Join(folder, name))); info.Mode() != want || info.Size() == 0 {
					t.Errorf("%s has mode %v and %d bytes", name, info.Mode(), info.Size())
				}
			}
			if runsHere {
				// Claude Desktop may unpack without modes.
				if err := os.Chmod(filepath.Join(folder, entryPoint), 0o600); err != nil {
					t.Fatal(err)
				}
				startAsTheManifestSays(m, folder)
			}
		})
	}
}

func startAsTheManifestSays(m *machine, folder string) {
	m.app = folder // writable, and still no project
	expand := func(settings string) desktop.Entry {
		library := filepath.Join(modules(m.t, "mcpb-"+mcpbVersion), "@anthropic-ai/mcpb/dist/shared/config.js")
		return entryIn(m.t, m.output(m.command(testenv.Need(m.t, "node"), must(filepath.Abs("testdata/expand.cjs")), library, folder, settings)))
	}
	m.connect(expand(string(must(json.Marshal(arguments{"project": m.project})))), false).
		expect("set_scope", arguments{"description": "Add coupons"}, `^ok: .*The project is `+regexp.QuoteMeta(m.project))

	unexpanded := expand(`{}`)
	unexpanded.Env[desktop.ProjectVariable] = "${user_config.project}"
	for _, entry := range []desktop.Entry{expand(`{}`), expand(`{"project": ""}`), unexpanded} {
		c := m.connect(entry, false)
		c.expect("status", nil, `^error: no project is known`)
		c.expect("status", arguments{"working_dir": m.project}, `^ok: .*unfinished tasks.*Add coupons`)
	}
}

func TestTheInstalledEntryStartsTheServerAfterAnUpdate(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nil)
	old := filepath.Join(m.home, "chainguard")
	m.output(m.command("cp", handWritten().Command, old))
	config := gjson.Get(m.output(m.command(old, "install", "desktop", "--project", "my shöp", "--json")), "config").Str
	updated := m.command(handWritten().Command, "mcp")
	updated.Env = append(updated.Env, "CLAUDE_PROJECT_DIR="+m.project)
	m.output(updated)
	if err := os.Remove(old); err != nil {
		t.Fatal(err)
	}
	entry := entryIn(t, gjson.GetBytes(must(os.ReadFile(config)), "mcpServers.chainguard").Raw)
	m.connect(entry, false).expect("set_scope", arguments{"description": "Add coupons"}, `^ok: .*The project is `+regexp.QuoteMeta(m.project))
}
