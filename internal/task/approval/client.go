package approval

import "chainguard/internal/task/session"

// AllowTools is the request to add permission rules to the client's settings.
func AllowTools(s *session.Session) Request {
	return Request{Kind: "allow tools", Subject: s.Project.Tree.StateDir,
		Question: "Let the agent call Chainguard's bookkeeping tools without a prompt? The rules go into .claude/settings.json. " +
			"Tools that run commands, reach a network or delete will still ask."}
}

// ShowStatusLine is the request to make Chainguard's line the client's status line.
func ShowStatusLine(s *session.Session) Request {
	return Request{Kind: "status line", Subject: s.Project.Tree.StateDir,
		Question: "Show Chainguard's open task in Claude Code's status bar? This goes into your own settings.json, for every project."}
}

// ChangeClient is the request to change a client's settings outside the project.
func ChangeClient(s *session.Session, what string) Request {
	return Request{Kind: "client settings", Subject: s.Project.Tree.StateDir, Content: what, Question: "Let the agent change " + what + "?"}
}
