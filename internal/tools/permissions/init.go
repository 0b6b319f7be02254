package permissions

import (
	"os"

	"chainguard/internal/enforce/guard"
	"chainguard/internal/project"
	"chainguard/internal/task/approval"
)

// forInit returns what `chainguard init` needs. If the hook cannot read the command line, init still
// refuses to change the client's settings, and a config that it writes does not apply until the user accepts it.
func forInit(c *commandLine) (requests []approval.Request) {
	s := c.session
	switch {
	case c.isOn("dry-run"), c.isOn("print"):
		return nil
	case c.isOn("remove") && c.isOn("statusline"):
		return []approval.Request{approval.ChangeClient(s, "the status line in your own settings.json")}
	case c.isOn("remove"):
		return nil
	}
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
