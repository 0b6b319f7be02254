// Package enforcer is the hook that runs the policy of package enforce. It is the only hook that refuses calls.
package enforcer

import (
	"context"
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/enforce"
	"chainguard/internal/hook"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/permissions"
	"chainguard/internal/tools/upkeep"
)

// Program returns the hook.
func Program() hook.Program {
	policy := enforce.Policy{Checks: append(enforce.Checks(), permissions.Check())}
	handle := func(ctx context.Context, s *session.Session, e *event.Event, decision *event.Decision) error {
		err := policy.Handle(ctx, s, e, decision)
		if e.Kind == event.TurnEnd {
			upkeep.Run(ctx, s)
		}
		return err
	}
	return hook.Program{Name: "enforcer", Handle: handle, Budget: budget, Limit: 25 * time.Second}
}

// budget leaves the other hooks of a tool event their share.
func budget(kind event.Kind) int {
	switch kind {
	case event.BeforeCall:
		return 1000
	case event.TurnEnd:
		return hook.EventBudget
	}
	return 2100
}
