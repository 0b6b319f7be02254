package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/version"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
)

func (e *exam) install() {
	e.clientFiles()
	e.plugin()
	e.desktopServer()
	e.programs()
	e.stableLink()
}

func (e *exam) clientFiles() {
	for _, file := range e.client.unreadable() {
		switch {
		case errors.Is(file.err, textfile.ErrTooLarge):
			e.report(Warning, "settings", "Not examined: "+file.err.Error()+".",
				"Look in it yourself for the leftovers that docs/guide/migrating.md lists.")
		case file.scope != "":
			e.report(Fault, "settings", file.err.Error()+". Claude Code loads nothing from such a file.", "Fix the file.")
		default:
			e.report(Warning, "settings", "Not examined: "+file.err.Error()+".", "Fix the file.")
		}
	}
}

func (e *exam) plugin() {
	ours := e.client.ours()
	if len(ours) == 0 {
		e.noPlugin()
		return
	}
	switch first := ours[0]; {
	case first.enabled && first.root == "":
		e.report(Warning, "plugin", fmt.Sprintf("%s enables %s, which is not installed here.", first.decidedIn.path, first.id),
			"Run: claude plugin install "+words.ShellWord(first.id))
	case first.enabled:
		e.ok("plugin", "%s is installed and enabled (%s scope).", first.id, first.decidedIn.scope)
	case first.decidedIn.path != "":
		e.report(Fault, "plugin", fmt.Sprintf("%s is disabled in %s.", first.id, first.decidedIn.path),
			fmt.Sprintf("Run: claude plugin enable %s --scope %s", words.ShellWord(first.id), first.decidedIn.scope))
	case first.root == "":
		e.report(Fault, "plugin", first.id+" is installed only for other projects.", "Run: claude plugin install "+words.ShellWord(first.id))
	default:
		e.report(Fault, "plugin", first.id+" is installed, but no settings file enables it.",
			"Run: claude plugin enable "+words.ShellWord(first.id)+" --scope user")
	}
	for _, other := range ours[1:] {
		if other.enabled {
			e.report(Warning, "installed-twice", fmt.Sprintf("Both %s and %s are enabled. Claude Code loads only one, perhaps not the one examined here.", ours[0].id, other.id),
				fmt.Sprintf("Uninstall one, for example: claude plugin uninstall %s --scope %s", words.ShellWord(other.id), other.decidedIn.scope))
		}
	}
	for _, s := range e.client.servers() {
		if ours[0].enabled && !s.inDesktop && isOurServer(s) {
			e.report(Warning, "installed-twice", fmt.Sprintf("The server %q in %s repeats the plugin's tools, and the hooks do not know its calls.", s.name, s.file), removal(s))
		}
	}
}

func (e *exam) noPlugin() {
	// Claude Desktop needs no plugin, and its extension brings the server alone.
	level := Fault
	if slices.ContainsFunc(e.client.servers(), isOurServer) || (e.bundle == nil && !textfile.Exists(e.client.dir)) {
		level = Note
	}
	e.report(level, "plugin", "The plugin is not installed in Claude Code ("+e.client.dir+"), so no hook runs, except in a session started with --plugin-dir.",
		"In Claude Code, add the marketplace as the README says, then type: /plugin install "+catalogueName())
}

func isOurServer(s server) bool {
	return regexp.MustCompile(`(^|/)chainguard(\.exe)? mcp( |$)`).MatchString(s.line())
}

// removal says how to take a server out of its file.
func removal(s server) string {
	switch {
	case s.scope != "":
		return fmt.Sprintf("Run: claude mcp remove %s --scope %s", words.ShellWord(s.name), s.scope)
	case s.inDesktop:
		return "Delete its entry under mcpServers in that file, and restart Claude Desktop."
	}
	return "Delete its entry under mcpServers in that file."
}

func (e *exam) desktopServer() {
	for _, s := range e.client.servers() {
		if !s.inDesktop || !isOurServer(s) {
			continue
		}
		if _, err := exec.LookPath(s.Get("command").Str); err != nil {
			e.report(Fault, "desktop", fmt.Sprintf("Claude Desktop cannot start the server that %s names: %v.", s.file, err),
				"Run: "+e.command("install desktop"))
		} else {
			e.ok("desktop", "Claude Desktop has the server, in %s.", s.file)
		}
	}
}

func (e *exam) programs() {
	b := e.bundle
	switch {
	case b == nil:
		e.report(Note, "programs", "This program stands alone, without the plugin's hooks.", "")
	case !textfile.Exists(b.root):
		e.report(Fault, "programs", "The plugin's folder "+b.root+" is gone.", "Put it back. Or: "+reinstall())
	case b.manifest.Get("version").Type != gjson.String:
		e.report(Fault, "programs", b.manifest.path+" is missing or damaged.", b.remedy())
	case len(b.missing()) > 0:
		remedy := b.remedy()
		if launcher := filepath.Join(b.root, "bin", commandLineProgram); runtime.GOOS != "windows" && textfile.Exists(launcher) {
			remedy = "Run: " + shellPath(launcher) + " setup"
		}
		e.report(Fault, "programs", fmt.Sprintf("Missing or not executable in %s: %s.", filepath.Join(b.place, "build"),
			strings.Join(b.missing(), ", ")), remedy)
	default:
		e.programVersions()
	}
}

func (e *exam) programVersions() {
	b, before := e.bundle, len(e.findings)
	for _, name := range programs() {
		switch found, err := versionOf(e.ctx, b.program(name)); {
		case err != nil:
			e.report(Fault, "programs", fmt.Sprintf("%s does not start: %v.", b.program(name), err), b.remedy())
		case found != b.version():
			e.report(Fault, "programs", fmt.Sprintf("%s is of %s, but the plugin is %s.", b.program(name), release(found), b.version()),
				b.remedy())
		}
	}
	if len(e.findings) == before {
		e.ok("programs", "All five programs start and are version %s, in %s.", b.version(), filepath.Join(b.place, "build"))
	}
}

func release(number string) string {
	if number == "" {
		return "an earlier build"
	}
	return "version " + words.Line(number, 40)
}

func (e *exam) stableLink() {
	stable := project.CommandPath(e.Session.Project.Home)
	wanted := version.Number
	remedy := "Run: " + e.command("setup")
	if b := e.bundle; b != nil && len(b.missing()) == 0 {
		wanted = cmp.Or(b.version(), wanted)
		remedy = "Run: " + shellPath(b.program(commandLineProgram)) + " setup"
	}
	if _, err := os.Lstat(stable); err != nil {
		e.report(Note, "link", stable+" is not there yet; the first session makes it.", remedy)
		return
	}
	found, err := versionOf(e.ctx, stable)
	_, notOnPath := exec.LookPath(commandLineProgram)
	switch {
	case err != nil:
		e.report(Warning, "link", fmt.Sprintf("%s does not start: %v.", stable, err), remedy)
	case found != wanted:
		e.report(Warning, "link", fmt.Sprintf("%s is of %s, not %s.", stable, release(found), wanted), remedy)
	case notOnPath != nil:
		e.report(Note, "link", stable+" works, but is not on your PATH.", "Add "+filepath.Dir(stable)+" to it.")
	default:
		e.ok("link", "%s works.", stable)
	}
}
