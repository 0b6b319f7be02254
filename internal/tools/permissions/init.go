package permissions

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/project"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// forInit returns what `chainguard init` needs. If the hook cannot read the command line, init still
// refuses to change the client's settings, and a config that it writes does not apply until the user accepts it.
func forInit(c *commandLine) (requests []approval.Request) {
	s := c.session
	switch {
	case c.isOn("dry-run"), c.isOn("print"):
		return nil
	case c.isOn("remove") && c.isOn("statusline"):
		return append(forProtectedFiles(c), approval.ChangeClient(s, "the status line in your own settings.json"))
	case c.isOn("remove"):
		return forProtectedFiles(c)
	}
	requests = forProtectedFiles(c)
	rules, _ := guard.Load(s) // protected paths are known even after an error
	_, statErr := os.Lstat(s.Project.Tree.Abs(project.ConfigPath))
	if statErr != nil && rules.Protected(project.ConfigPath) && !s.Project.Config.ObserveOnly {
		request := guard.Permission(project.ConfigPath)
		request.Question = "Let the agent create " + project.ConfigPath + "? It is protected."
		if c.flags.Changed("mode") {
			request.Question += " The mode sets what is checked: only programming checks code and asks for tests."
		}
		requests = append(requests, request)
	}
	if c.isOn("permissions") {
		requests = append(requests, approval.AllowTools(s))
	}
	if c.isOn("statusline") {
		requests = append(requests, approval.ShowStatusLine(s))
	}
	return requests
}

// ForInitToChange returns the request that init needs to change a file, if that or the target of its link is protected.
func ForInitToChange(s *session.Session, file string) (requests []approval.Request) {
	rules, _ := guard.Load(s) // protected paths are known even after an error
	named := project.Absolute(s.Project.Tree.Root, file)
	for _, path := range slices.Compact([]string{named, project.Resolve(named)}) {
		relative, _ := project.Within(s.Project.Tree.Root, path)
		if path = cmp.Or(relative, filepath.ToSlash(path)); rules.Protected(path) && !s.Project.Config.ObserveOnly {
			request := guard.Permission(path)
			request.Question = "Let the agent change " + words.Line(path, 300) + "? It is protected."
			requests = append(requests, request)
		}
	}
	return requests
}

// forProtectedFiles asks about each file that init may change. The command itself works out which it does.
func forProtectedFiles(c *commandLine) (requests []approval.Request) {
	root := c.session.Project.Tree.Root
	files := slices.DeleteFunc(project.InstructionFiles(), func(file string) bool { return !textfile.Exists(root, file) })
	if c.value("file") != "" {
		files = []string{project.Absolute(c.dir, c.value("file"))}
	} else if !slices.ContainsFunc(files, func(file string) bool { return !strings.Contains(file, ".local") }) {
		files = append(files, project.InstructionFiles()[0])
	}
	if c.isOn("remove") || c.isOn("permissions") {
		files = append(files, ".claude/settings.json")
	}
	for _, file := range files {
		text, _ := textfile.Read(project.Absolute(root, file), 16<<20) // nothing can be removed from a missing file
		if !c.isOn("remove") || bytes.Contains(bytes.ToLower(text), []byte("chainguard")) {
			requests = append(requests, ForInitToChange(c.session, file)...)
		}
	}
	return requests
}
