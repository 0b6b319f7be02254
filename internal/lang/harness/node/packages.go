package node

import (
	"context"

	"chainguard/internal/lang/harness"
	"chainguard/internal/project/replica"
)

func linkPackages(ctx context.Context, job *harness.Job) error {
	return replica.LinkNodeModules(ctx, job.Root, job.Origin)
}
