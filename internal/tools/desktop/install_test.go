package desktop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/testenv"
)

const python = "{ \"command\" : \"python3\",\n \"args\": [\"chainguard_mcp.py\"], \"env\": {\"KEY\": \"s\xe9cret\"} }"

func ours(env map[string]string) Entry {
	return Entry{Command: "/state/bin/chainguard", Args: []string{"mcp"}, Env: env}
}

// A config is a file under test.
type config struct {
	t    *testing.T
	path string
}

func saved(t *testing.T, content string) config {
	return config{t, filepath.Join(testenv.Tree(t, map[string]string{"c.json": content}), "c.json")}
}

func (c config) text() string {
	content, _ := os.ReadFile(c.path)
	return string(content)
}

func (c config) edit(old, replacement string) {
	testenv.Write(c.t, filepath.Dir(c.path), "c.json", strings.Replace(c.text(), old, replacement, 1))
}

// does applies a change, and checks its action and that its backup is the file as it was.
func (c config) does(want Action) func(*Change, error) {
	return func(change *Change, err error) {
		c.t.Helper()
		before := c.text()
		if err == nil {
			err = change.Apply()
		}
		if err != nil || change.Action != want {
			c.t.Fatalf("%q: got %+v, %v; want %s", before, change, err, want)
		}
		backup, _ := os.ReadFile(change.Backup)
		if (want == Unchanged && (change.Backup != "" || c.text() != before)) || (want != Unchanged && string(backup) != before) {
			c.t.Errorf("%q became %q, with the backup %q", before, c.text(), backup)
		}
	}
}

func TestUndoGivesBackEveryByte(t *testing.T) {
	for _, before := range []string{
		"{}", `{"mcpServers":{}}`, "{\n  \"mcpServers\": {\n  }\n}\n", `{"mcpServers": null, "z": 1.0}`,
		"\xef\xbb\xbf{\r\n\t\"mcpServers\": {\r\n\t\t\"files\": {\"command\": \"npx\"}\r\n\t},\r\n\t\"a\": \"\\u00e9\"\r\n}",
		"{\n  \"preferences\": {}\n}",
		`{"mcpServers": {"chainguard": ` + python + `, "files": {}}}`,
	} {
		c := saved(t, before)
		first := Added
		last := Removed
		if strings.Contains(before, "python3") {
			first, last = Replaced, Restored
		}
		c.does(first)(Install(c.path, ours(map[string]string{"PATH": "/bin"})))
		if got := gjson.Get(strings.TrimPrefix(c.text(), "\ufeff"), "mcpServers.chainguard|@ugly").Raw; got !=
			`{"command":"/state/bin/chainguard","args":["mcp"],"env":{"CHAINGUARD_PROJECT":"","PATH":"/bin"}}` {
			t.Errorf("%q got the entry %s", before, got)
		}
		c.does(Unchanged)(Install(c.path, ours(map[string]string{"PATH": "/bin"})))
		c.does(Updated)(Install(c.path, ours(map[string]string{"PATH": "/usr/bin"})))
		c.does(last)(Undo(c.path))
		c.does(Unchanged)(Undo(c.path))
		if c.text() != before {
			t.Errorf("%q was undone to %q", before, c.text())
		}
	}
}

func TestThePersonsLaterChangesStay(t *testing.T) {
	c := saved(t, `{"theme":"dark"}`)
	c.does(Added)(Install(c.path, ours(map[string]string{ProjectVariable: "/shop"})))
	c.edit(`"dark"`, `"light"`)
	c.edit(`{"chainguard"`, `{"files":{},"chainguard"`)
	c.edit(`["mcp"]`, `["mcp","--toolsets=task"]`)
	c.does(Updated)(Install(c.path, ours(map[string]string{"PATH": "/bin"})))
	if got := gjson.Get(c.text(), "mcpServers.chainguard.[args.1,env]").Raw; got != `["--toolsets=task",{"CHAINGUARD_PROJECT":"/shop","PATH":"/bin"}]` {
		t.Errorf("got %s", got)
	}
	c.does(Removed)(Undo(c.path))
	if want := `{"theme":"light","mcpServers":{"files":{}}}`; c.text() != want {
		t.Errorf("got %s", c.text())
	}
}

func TestUndoLeavesAnotherProgramsEntry(t *testing.T) {
	c := saved(t, "{}")
	c.does(Added)(Install(c.path, ours(map[string]string{})))
	c.edit("/state/bin/chainguard", "python3")
	c.does(Unchanged)(Undo(c.path))
}

func TestAFileThatWasOursAloneGoes(t *testing.T) {
	c := config{t, filepath.Join(t.TempDir(), "Claude", "c.json")}
	c.does(Added)(Install(c.path, ours(map[string]string{})))
	c.does(Removed)(Undo(c.path))
	if left, _ := os.ReadDir(filepath.Dir(c.path)); len(left) != 1 || !strings.Contains(left[0].Name(), "backup") {
		t.Errorf("left are %v", left)
	}
}

func TestADamagedRecordIsNamed(t *testing.T) {
	c := saved(t, `{"mcpServers": {"chainguard": `+python+`}}`)
	c.does(Replaced)(Install(c.path, ours(map[string]string{})))
	testenv.Write(t, filepath.Dir(c.path), "c.json.chainguard-undo", "{")
	if _, err := Undo(c.path); err == nil || !strings.Contains(err.Error(), "c.json.chainguard-undo cannot be read") {
		t.Errorf("got %v", err)
	}
}
