package doctor

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/cli/claudemd"
	"chainguard/internal/project"
)

// The two older systems.
const (
	pythonChainguard = "the Python Chainguard"
	contextProvider  = "MCP Context Provider"
)

func (e *exam) leftovers() {
	e.olderData() // first, because removing the rest may take it along
	e.olderHooks()
	e.olderServers()
	e.olderSkills()
	e.olderPermissions()
	e.instructions()
	if len(e.findings) == 0 && len(e.client.unreadable()) == 0 {
		e.ok("older-systems", "Nothing of %s or of %s is in the way.", pythonChainguard, contextProvider)
	}
}

func (e *exam) olderHooks() {
	script := regexp.MustCompile(`\b(chainguard_(enforcer|memory_inject|scope_reminder)\.py|instill-trigger\.js)\b`)
	for _, settings := range e.client.settings {
		found := map[string][]string{}
		for _, entry := range hookEntries(settings) {
			name := script.FindString(commandLine(entry.command, entry.args))
			system := pythonChainguard
			if strings.HasSuffix(name, ".js") {
				system = contextProvider
			}
			if name != "" {
				found[system] = append(found[system], name+" at "+entry.event)
			}
		}
		for _, system := range []string{pythonChainguard, contextProvider} {
			if hooks := found[system]; hooks != nil {
				e.report(Fault, "older-hooks",
					fmt.Sprintf("%s still starts hooks of %s, which fire beside ours: %s.", settings.path, system, strings.Join(hooks, ", ")),
					"Delete those entries under hooks in that file, before you delete the scripts.")
			}
		}
	}
}

// systemOf identifies a server by the program that it starts, since its name is the user's choice.
func systemOf(s server) string {
	line := strings.ToLower(s.line())
	hasProviderMark := strings.Contains(s.name, "context-provider") || strings.Contains(line, "context-provider") ||
		s.Get("env.CONTEXTS_PATH").Exists() || s.Get("env.INSTINCTS_PATH").Exists()
	switch {
	case strings.Contains(line, "chainguard_mcp.py"):
		return pythonChainguard
	case hasProviderMark && strings.Contains(line, "dist/server/index.js"),
		s.name == "context-provider" && s.Get("url").Exists(),
		regexp.MustCompile(`context_provider_server\.py|(^|bin/| )mcp-context-provider(@\S+|\.cmd)?( |$)`).MatchString(line):
		return contextProvider
	}
	return ""
}

func (e *exam) olderServers() {
	servers := e.client.servers()
	oursInDesktop := slices.ContainsFunc(servers, func(s server) bool { return s.inDesktop && isOurServer(s) })
	for _, s := range servers {
		switch system := systemOf(s); {
		case system == "":
		case s.inDesktop && !oursInDesktop:
			e.report(Warning, "older-servers",
				fmt.Sprintf("The server %q in %s is %s, so Claude Desktop shares nothing with your sessions.", s.name, s.file, system),
				"Delete its entry under mcpServers in that file, then run: "+e.command("install desktop"))
		default:
			e.report(Fault, "older-servers",
				fmt.Sprintf("The server %q in %s is %s, whose tools have the names of ours.", s.name, s.file, system), removal(s))
		}
	}
	for _, p := range e.client.plugins("context-provider") {
		if p.enabled {
			e.report(Fault, "older-servers",
				fmt.Sprintf("The plugin %s is enabled in %s, and its tools have the names of ours.", p.id, p.decidedIn.path),
				fmt.Sprintf("Run: claude plugin disable %s --scope %s", words.ShellWord(p.id), p.decidedIn.scope))
		}
	}
}

func (e *exam) olderSkills() {
	folders := []string{e.client.dir}
	for _, folder := range e.client.folders {
		if _, inside := project.Within(e.Session.Project.Tree.Root, folder); inside {
			folders = append(folders, filepath.Join(folder, ".claude"))
		}
	}
	for _, folder := range folders {
		for _, path := range []string{filepath.Join(folder, "skills", "instill", "SKILL.md"), filepath.Join(folder, "commands", "instill.md")} {
			if !textfile.Exists(path) {
				continue
			}
			message := path + " takes the name /instill from ours."
			remedy := "Rename it, or type /chainguard:instill."
			if text, _ := textfile.Read(path, 1<<20); bytes.Contains(bytes.ToLower(text), []byte("mcp-context-provider")) {
				message = path + " is the /instill of " + contextProvider + ", and wins over ours."
				remedy = "Delete it."
			}
			e.report(Warning, "older-skill", message, remedy)
		}
	}
}

func (e *exam) olderPermissions() {
	older := regexp.MustCompile(`^mcp__(chainguard|context-provider|plugin_context-provider_context-provider)(__|$)`)
	for _, settings := range e.client.settings {
		count := 0
		for _, rule := range texts(settings.Get("permissions.[allow,ask,deny].@flatten")) {
			parts := older.FindStringSubmatch(rule)
			if parts != nil && !slices.ContainsFunc(e.client.servers(), func(s server) bool { return s.name == parts[1] && !s.inDesktop && systemOf(s) == "" }) {
				count++
			}
		}
		if count > 0 {
			e.report(Warning, "older-permissions", fmt.Sprintf("%s has %s for the older servers, which the plugin's tools do not match.",
				settings.path, words.Count(count, "permission rule")),
				"In each, replace the part before the tool's name with mcp__plugin_chainguard_core__")
		}
	}
}

// instructions looks at every CLAUDE.md that a session here would read.
func (e *exam) instructions() {
	paths := []string{filepath.Join(e.client.dir, "CLAUDE.md")}
	for _, folder := range e.client.folders {
		for _, name := range claudemd.Names() {
			if path := filepath.Join(folder, filepath.FromSlash(name)); project.Resolve(path) != project.Resolve(paths[0]) {
				paths = append(paths, path)
			}
		}
	}
	for _, path := range paths {
		file, err := claudemd.Read(path)
		remedy := "Delete the block, with its two marker lines."
		if relative, _ := project.Within(e.Session.Project.Tree.Root, path); e.Session.Project.Scannable() && slices.Contains(claudemd.Names(), relative) {
			remedy = "Run: " + e.command("init")
		}
		switch {
		case err != nil:
			e.report(Warning, "instructions", "Not examined: "+err.Error()+".", "Fix the file.")
		case file.State() == claudemd.Legacy:
			e.report(Warning, "instructions",
				path+" has the block of Chainguard 6.x, which has the agent make calls that the hooks have made unnecessary.", remedy)
		case file.State() == claudemd.Outdated:
			e.report(Note, "instructions", path+" has a Chainguard block that differs from this release's.", remedy)
		}
	}
}
