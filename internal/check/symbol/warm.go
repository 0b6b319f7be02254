package symbol

import (
	"context"
	"errors"

	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/workspace"
)

// FinishIndexes goes on with the indexes of names that a check had to leave incomplete, until the workspace's
// deadline. It reports whether there was anything to do.
func FinishIndexes(ws *workspace.Workspace) (worked bool, err error) {
	for _, language := range parsers.All() {
		if !index.Incomplete(ws, language.Language) {
			continue
		}
		worked = true
		project := index.For(ws, &language.Extractor)
		if project.Complete(); project.Err() != nil && !errors.Is(project.Err(), context.DeadlineExceeded) {
			return worked, project.Err()
		}
	}
	return worked, nil
}
