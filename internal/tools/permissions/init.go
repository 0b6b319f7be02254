package permissions

import (
	"os"

	"chainguard/internal/enforce/guard"
	"chainguard/internal/project"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// forInit returns what `chainguard init` needs. Where a spelling is misread here,
// the command refuses the client's settings, and a config that it writes is held.
func forInit(s *session.Session, has func(flags ...string) bool) (requests []approval.Request) {
	switch {
	case has("--dry-run", "--print"):
		return nil
	case has("--remove") && has("--statusline"):
		return []approval.Request{approval.ChangeClient(s, "the status line in your own settings.json")}
	case has("--remove"):
		return nil
	}
	rules, _ := guard.Load(s) // they protect paths even so
	if _, err := os.Lstat(s.Project.Tree.Abs(project.ConfigPath)); err != nil && rules.Protected(project.ConfigPath) && !s.Project.Config.ObserveOnly {
		request := guard.Permission(project.ConfigPath)
		request.Question = "Let the agent create " + project.ConfigPath + "? It is protected."
		if has("--mode") {
			request.Question += " The mode sets what is checked: only programming checks code and asks for tests."
		}
		requests = append(requests, request)
	}
	if has("--permissions") {
		requests = append(requests, approval.AllowTools(s))
	}
	if has("--statusline") {
		requests = append(requests, approval.ShowStatusLine(s))
	}
	return requests
}
