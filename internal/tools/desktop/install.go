package desktop

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/jsonfile"
	"chainguard/internal/base/textfile"
)

const serversKey = "mcpServers"

// An Entry is how Claude Desktop starts the server.
type Entry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

// An Action is what happens to the config.
type Action string

// Install does one of the first four, and Undo one of the last three.
const (
	Added     Action = "added"
	Updated   Action = "updated"
	Replaced  Action = "replaced"
	Unchanged Action = "unchanged"
	Removed   Action = "removed"
	Restored  Action = "restored"
)

// A Change is an edit of the config that is worked out, and stored by Apply.
type Change struct {
	Config string `json:"config"`
	Action Action `json:"action"`
	Backup string `json:"backup,omitempty"`

	file *jsonfile.File
	// earlier is what Install must remember, if nothing is remembered yet.
	earlier *before
	// undoes is set by Undo, and drops if the file was ours alone.
	undoes, drops bool
}

// before is the entry that an install replaced. It is stored beside the config, as private as
// the entry's secrets were, and holds bytes so that any encoding comes back.
type before struct {
	NoFile    bool   `json:"no_file,omitempty"`
	NoServers bool   `json:"no_servers,omitempty"`
	Blank     []byte `json:"blank_servers,omitempty"`
	Entry     []byte `json:"entry,omitempty"`
}

func beforePath(config string) string { return config + ".chainguard-undo" }

func readBefore(config string) (earlier before, found bool, err error) {
	text, err := textfile.Read(beforePath(config), 2*jsonfile.Limit)
	if errors.Is(err, fs.ErrNotExist) {
		return earlier, false, nil
	} else if err == nil {
		err = json.Unmarshal(text, &earlier)
	}
	if err != nil {
		return earlier, true, fmt.Errorf("%s cannot be read (%w); delete it, and take any earlier entry from a backup beside it", beforePath(config), err)
	}
	return earlier, true, nil
}

// isOurs distinguishes our entry from another program's of the same name.
func isOurs(entry gjson.Result) bool {
	program := path.Base(strings.ReplaceAll(entry.Get("command").Str, `\`, "/"))
	return strings.TrimSuffix(program, ".exe") == "chainguard" && entry.Get("args.0").Str == "mcp"
}

// Install works out the edit that makes Claude Desktop start the server. Of an
// entry that is ours already, it keeps the arguments and other variables.
func Install(config string, entry Entry) (*Change, error) {
	f, err := jsonfile.Read(config)
	if err != nil {
		return nil, err
	}
	servers := f.Get(serversKey)
	present := f.Get(serversKey, ServerName)
	c := &Change{Config: config, Action: Added, file: f,
		earlier: &before{NoFile: !f.Exists, NoServers: !servers.Exists(), Entry: []byte(present.Raw)}}
	if len(servers.Map()) == 0 {
		c.earlier.Blank = []byte(servers.Raw)
	}
	if !isOurs(present) {
		if present.Exists() {
			c.Action = Replaced
		}
		entry.Env = maps.Clone(entry.Env)
		entry.Env[ProjectVariable] += "" // even empty, it says that the server's own folder is no project
		return c, f.Set(entry, serversKey, ServerName)
	}
	if _, remembered, _ := readBefore(config); remembered {
		c.earlier = nil
	}
	err = update(f, entry.Command, "command")
	for _, name := range slices.Sorted(maps.Keys(entry.Env)) {
		if err == nil {
			err = update(f, entry.Env[name], "env", name)
		}
	}
	if c.Action = Unchanged; f.Changed() {
		c.Action = Updated
	}
	return c, err
}

// update keeps the existing spelling of a value that is already correct.
func update(f *jsonfile.File, value string, keys ...string) error {
	keys = append([]string{serversKey, ServerName}, keys...)
	if present := f.Get(keys...); present.Type == gjson.String && present.Str == value {
		return nil
	}
	return f.Set(value, keys...)
}

// Undo works out the edit that takes our entry out, and puts back what it displaced.
func Undo(config string) (*Change, error) {
	f, err := jsonfile.Read(config)
	if err != nil {
		return nil, err
	}
	earlier, _, err := readBefore(config)
	if err != nil {
		return nil, err
	}
	c := &Change{Config: config, Action: Unchanged, file: f, undoes: true}
	switch present := f.Get(serversKey, ServerName); {
	case present.Exists() && !isOurs(present):
		return c, nil
	case len(earlier.Entry) > 0:
		c.Action = Restored
		return c, f.Set(json.RawMessage(earlier.Entry), serversKey, ServerName)
	case !present.Exists():
		return c, nil
	}
	c.Action = Removed
	if err := f.Delete(serversKey, ServerName); err != nil || len(f.Get(serversKey).Map()) > 0 {
		return c, err
	}
	if earlier.NoServers {
		err = f.Delete(serversKey)
	} else if len(earlier.Blank) > 0 {
		err = f.Set(json.RawMessage(earlier.Blank), serversKey)
	}
	c.drops = earlier.NoFile && len(f.Get().Map()) == 0
	return c, err
}

// Apply stores the change. What an undo needs is stored first and dropped last, so a kill loses nothing.
func (c *Change) Apply() (err error) {
	if c.Action == Unchanged {
		return nil
	}
	if c.Backup, err = c.file.Backup(); err != nil {
		return fmt.Errorf("%s is left as it is, because no backup can be made: %w", c.Config, err)
	}
	if c.earlier != nil {
		encoded, _ := json.Marshal(c.earlier) // flags and bytes always marshal
		if err := textfile.Write(beforePath(c.Config), encoded, 0o600); err != nil {
			return err
		}
	}
	if err := c.file.Save(0o600); err != nil || !c.undoes {
		return err
	}
	if info, err := os.Lstat(c.Config); err == nil && c.drops && info.Mode().IsRegular() {
		if err := os.Remove(c.Config); err != nil {
			return err
		}
	}
	if err := os.Remove(beforePath(c.Config)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
