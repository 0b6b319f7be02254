// Package enforcer is the hook that runs the policy of package enforce. It is the only hook that refuses calls.
package enforcer

import (
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/enforce"
	"chainguard/internal/hook"
	"chainguard/internal/tools/permissions"
)

// Program returns the hook.
func Program() hook.Program {
	policy := enforce.Policy{Checks: append(enforce.Checks(), permissions.Check())}
	return hook.Program{Name: "enforcer", Handle: policy.Handle, Budget: budget, Limit: 25 * time.Second}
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
