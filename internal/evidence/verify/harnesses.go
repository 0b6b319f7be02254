package verify

import (
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/cargo"
	"chainguard/internal/lang/harness/dotnet"
	"chainguard/internal/lang/harness/gotest"
	"chainguard/internal/lang/harness/jvm"
	"chainguard/internal/lang/harness/node"
	"chainguard/internal/lang/harness/phpunit"
	"chainguard/internal/lang/harness/python"
	"chainguard/internal/lang/harness/rspec"
)

// harnesses lists the runners that give more than pass or fail.
func harnesses() []harness.Harness {
	return []harness.Harness{
		gotest.Harness(),
		node.Jest, node.Vitest, node.Mocha, node.NodeTest, node.Bun,
		python.Pytest(), python.Unittest(),
		cargo.Harness(), jvm.Maven(), jvm.Gradle(), phpunit.Harness(), phpunit.Pest(), rspec.Harness(), dotnet.Harness(),
	}
}
