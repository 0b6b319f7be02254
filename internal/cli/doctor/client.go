package doctor

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/jsonfile"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/tools/desktop"
)

// A document is a JSON file of another program's. One that is missing or cannot be read is empty.
type document struct {
	gjson.Result
	path string
	err  error

	// scope is Claude Code's word for whom a settings file concerns.
	scope string
}

func readDocument(path string) document {
	file, err := jsonfile.Read(path)
	if err != nil {
		return document{path: path, err: err}
	}
	// Of a repeated key the client takes the last, and gjson the first.
	var value any
	_ = json.Unmarshal([]byte(file.Get().Raw), &value) // only a number can fail, and is then left out
	unique, err := json.Marshal(value)
	return document{Result: gjson.ParseBytes(unique), path: path, err: err}
}

// A client is what Claude Code would load in the current folder, and Claude Desktop anywhere.
type client struct {
	// dir is the user's config folder, and root the project's.
	dir, root string

	// folders are those whose files apply here, the nearest first.
	folders []string

	// settings come in rising precedence.
	settings []document

	// shared are the .mcp.json files.
	shared []document

	state, installed, marketplaces, desktop document
}

func readClient(p *project.Project) *client {
	user, _ := os.UserHomeDir() // without one, only CLAUDE_CONFIG_DIR leads anywhere
	c := &client{dir: project.ClientHome(), root: p.Tree.Root, folders: foldersAbove(p, project.Resolve(user))}
	c.state = readDocument(filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), user), ".claude.json"))
	c.installed = readDocument(filepath.Join(c.dir, "plugins", "installed_plugins.json"))
	c.marketplaces = readDocument(filepath.Join(c.dir, "plugins", "known_marketplaces.json"))
	if path, err := desktop.ConfigPath(); err == nil {
		c.desktop = readDocument(path)
	}
	// The client reads settings.json only where it starts. In a folder without one, assume that it starts at the project's root.
	start := p.Start
	if !textfile.Exists(filepath.Join(start, ".claude", "settings.json")) {
		start = p.Tree.Root
	}
	c.addSettings("user", filepath.Join(c.dir, "settings.json"))
	c.addSettings("project", filepath.Join(start, ".claude", "settings.json"))
	c.addSettings("local", filepath.Join(p.Start, ".claude", "settings.local.json"))
	c.addSettings("local", filepath.Join(p.Tree.Root, ".claude", "settings.local.json"))
	for _, folder := range c.folders {
		c.shared = append(c.shared, readDocument(filepath.Join(folder, ".mcp.json")))
	}
	return c
}

// foldersAbove lists the folders up to the project's root, and beyond it while they are inside the user's home.
func foldersAbove(p *project.Project, user string) (folders []string) {
	for dir := p.Start; !slices.Contains(folders, dir); dir = filepath.Dir(dir) {
		_, inProject := project.Within(p.Tree.Root, dir)
		if _, inHome := project.Within(user, dir); !inProject && !inHome {
			break
		}
		folders = append(folders, dir)
	}
	return folders
}

func (c *client) addSettings(scope, path string) {
	if !slices.ContainsFunc(c.settings, func(d document) bool { return project.Resolve(d.path) == project.Resolve(path) }) {
		settings := readDocument(path)
		settings.scope = scope
		c.settings = append(c.settings, settings)
	}
}

func (c *client) unreadable() []document {
	all := slices.Concat(c.settings, c.shared, []document{c.state, c.installed, c.marketplaces, c.desktop})
	return slices.DeleteFunc(all, func(file document) bool { return file.err == nil })
}

// setting returns the value in force and the file that gives it.
func (c *client) setting(path string) (gjson.Result, document) {
	for _, settings := range slices.Backward(c.settings) {
		if value := settings.Get(path); value.Exists() {
			return value, settings
		}
	}
	return gjson.Result{}, document{}
}

// here returns the client's own records of this project.
func (c *client) here() (records []gjson.Result) {
	for folder, record := range c.state.Get("projects").ForEach {
		if c.applies(folder.Str) {
			records = append(records, record)
		}
	}
	return records
}

func (c *client) applies(folder string) bool {
	folder = filepath.Clean(folder)
	return folder == c.folders[0] || folder == c.root
}

// A plugin is one that the client has installed, or that settings switch on.
type plugin struct {
	id      string
	enabled bool

	// decidedIn is the settings file that switches it on or off, if any does.
	decidedIn document

	// root is the folder that it runs from, or "" if it is not installed.
	root string
}

// plugins returns those with one of the names, from any marketplace.
func (c *client) plugins(names ...string) (plugins []plugin) {
	ids := map[string]gjson.Result{}
	for _, settings := range c.settings {
		maps.Copy(ids, settings.Get("enabledPlugins").Map())
	}
	maps.Copy(ids, c.installed.Get("plugins").Map())
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		if name, _, _ := strings.Cut(id, "@"); slices.Contains(names, name) {
			enabled, file := c.setting("enabledPlugins." + gjson.Escape(id))
			plugins = append(plugins, plugin{id: id, enabled: enabled.Type == gjson.True, decidedIn: file, root: c.rootOf(id)})
		}
	}
	return plugins
}

// rootOf trusts only the user's own files, since the doctor runs what it finds there.
func (c *client) rootOf(id string) (root string) {
	for _, install := range c.installed.Get("plugins." + gjson.Escape(id)).Array() {
		path, owner := install.Get("installPath").Str, install.Get("projectPath").Str
		if filepath.IsAbs(path) && (c.applies(owner) || (owner == "" && root == "")) {
			root = path
		}
	}
	// A plugin of a marketplace in a local folder runs from there, not from its copy.
	name, market, _ := strings.Cut(id, "@")
	record := c.marketplaces.Get(gjson.Escape(market))
	folder := record.Get("installLocation").Str
	if root == "" || record.Get("source.source").Str != "directory" || !filepath.IsAbs(folder) {
		return root
	}
	for _, entry := range readDocument(filepath.Join(folder, ".claude-plugin", "marketplace.json")).Get("plugins").Array() {
		if source := entry.Get("source"); entry.Get("name").Str == name && source.Type == gjson.String {
			return filepath.Join(folder, source.Str)
		}
	}
	if !textfile.Exists(folder) {
		return folder
	}
	return root
}

// ours returns the plugin under any of its names in the catalogue, the enabled first.
func (c *client) ours() []plugin {
	plugins := c.plugins("chainguard", "chainguard-windows")
	rank := func(p plugin) int {
		if !p.enabled {
			return 2
		} else if p.root == "" {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(plugins, func(a, b plugin) int { return rank(a) - rank(b) })
	return plugins
}

func (c *client) loadsOurs() bool {
	return slices.ContainsFunc(c.ours(), func(p plugin) bool { return p.enabled })
}

// A hookEntry is one command in a hooks.json or in settings.
type hookEntry struct {
	event, command string
	args           []string
}

func hookEntries(file document) (entries []hookEntry) {
	for event, groups := range file.Get("hooks").ForEach {
		for _, group := range groups.Array() {
			for _, entry := range group.Get("hooks").Array() {
				entries = append(entries, hookEntry{event.Str, entry.Get("command").Str, texts(entry.Get("args"))})
			}
		}
	}
	return entries
}

// commandLine is for matching, never for showing: it may hold a secret.
func commandLine(command string, args []string) string {
	return strings.ReplaceAll(strings.Join(append([]string{command}, args...), " "), `\`, "/")
}

func texts(list gjson.Result) (items []string) {
	for _, item := range list.Array() {
		items = append(items, item.String())
	}
	return items
}

// A server is an MCP server that was configured by hand.
type server struct {
	gjson.Result
	name, file string

	// scope is Claude Code's, or "" for a .mcp.json and for Claude Desktop.
	scope     string
	inDesktop bool
}

func (s server) line() string { return commandLine(s.Get("command").Str, texts(s.Get("args"))) }

func (c *client) servers() (servers []server) {
	add := func(holder gjson.Result, place server, disabled []string) {
		for name, entry := range holder.Get("mcpServers").ForEach {
			if place.name, place.Result = name.Str, entry; !slices.Contains(disabled, name.Str) {
				servers = append(servers, place)
			}
		}
	}
	var declined []string
	for _, settings := range c.settings {
		declined = append(declined, texts(settings.Get("disabledMcpjsonServers"))...)
	}
	add(c.state.Result, server{file: c.state.path, scope: "user"}, nil)
	for _, record := range c.here() {
		add(record, server{file: c.state.path, scope: "local"}, nil)
		declined = append(declined, texts(record.Get("disabledMcpjsonServers"))...)
	}
	for _, file := range c.shared {
		add(file.Result, server{file: file.path}, declined)
	}
	add(c.desktop.Result, server{file: c.desktop.path, inDesktop: true}, nil)
	return servers
}
