package approval

import (
	"chainguard/internal/base/words"
	"chainguard/internal/task/session"
)

// Purge is the request to remove all that is stored about the project.
func Purge(s *session.Session) Request {
	return Request{Kind: "purge", Subject: s.Project.Tree.StateDir,
		Question: "Remove everything that Chainguard has stored about " + words.Line(s.Project.Tree.Root, 300) +
			" and its worktrees? Tasks, receipts, history, lessons, approvals and indexes are deleted permanently. The project's own files stay."}
}
