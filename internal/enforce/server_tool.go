package enforce

import (
	"errors"

	"chainguard/internal/enforce/track"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

// serverToolWrites returns the files that another server's tool names for writing, and the tree in which it may write others.
// They are judged only afterwards, because the paths may be those of another machine.
func (h *handler) serverToolWrites(record *session.Call) (writes []shell.Write, anywhere *worktree.Tree) {
	var mayWrite bool
	if record.Intent, mayWrite = track.ToolIntent(h.event.Call.Tool); !mayWrite {
		return nil, nil
	}
	tree := treeOf(h.session, h.dir())
	if record.Rewrites {
		for _, path := range h.event.Call.Paths {
			writes = append(writes, shell.Write{Path: project.Absolute(tree.Root, path)})
		}
	}
	return writes, &tree
}

// afterServerTool records and checks what another server's tool changed.
func (h *handler) afterServerTool() error {
	record := h.session.Calls.Get(h.callID())
	if record == nil {
		return nil
	}
	defer h.session.Calls.End(record)
	changes, observeErr := track.Observe(h.ctx, h.session, record, track.Hints{Duration: h.event.Result.Duration})
	report, err := track.Record(h.ctx, h.session, record, changes.Observations)
	h.report(report)
	h.warnAboutDependencies(changes.Observations, record)
	return errors.Join(observeErr, err)
}
