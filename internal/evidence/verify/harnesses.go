package verify

import (
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/gotest"
)

// harnesses lists the runners that give more than pass or fail.
func harnesses() []harness.Harness {
	return []harness.Harness{
		gotest.Harness(),
	}
}
