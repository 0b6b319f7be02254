package verify

import (
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/gotest"
	"chainguard/internal/lang/harness/node"
	"chainguard/internal/lang/harness/python"
)

// harnesses lists the runners that give more than pass or fail.
func harnesses() []harness.Harness {
	return []harness.Harness{
		gotest.Harness(),
		node.Jest, node.Vitest, node.Mocha, node.NodeTest, node.Bun,
		python.Pytest(), python.Unittest(),
	}
}
