package permissions

import (
	"context"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check/checkers"
	"chainguard/internal/evidence"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/rules"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/database/target"
)

// Awaiting returns what `chainguard trust` would approve: the given command, or
// else everything in the project that is waiting for approval.
func Awaiting(ctx context.Context, s *session.Session, command []string) []approval.Request {
	if len(command) > 0 && endpoint.IsURL(command[0]) {
		return approval.Missing(s, nil, endpoint.RequestsFor(s, command...))
	}
	if len(command) > 0 {
		line := command[0]
		if len(command) > 1 {
			quoted := make([]string, len(command))
			for i, word := range command {
				quoted[i] = words.ShellWord(word)
			}
			line = strings.Join(quoted, " ")
		}
		return approval.Missing(s, nil, []approval.Request{evidence.Request(s, s.Project.Tree, strings.TrimSpace(line))})
	}
	requests := slices.Concat(evidence.SuiteRequests(s), evidence.ChecklistRequests(s, currentTask(s)), endpoint.RequestsFor(s, "/"))
	requests = append(requests, rules.Load(s).Awaiting()...)
	requests = append(requests, target.Choice{}.Requests(s.Project)...)
	requests = append(requests, checkers.Requests(ctx, s)...)
	requests = append(requests, approval.ForConfig(s)...)
	return approval.Missing(s, nil, requests)
}
