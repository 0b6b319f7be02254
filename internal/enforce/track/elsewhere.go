package track

import (
	"path/filepath"

	"chainguard/internal/project/filekind"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// NoteElsewhere lists a changed file outside the project, such as one in an additional working directory,
// as unchecked. The project's checks, settings and tests do not reach it.
func NoteElsewhere(s *session.Session, resolved string) error {
	path := filepath.ToSlash(resolved)
	if !filekind.IsCode(filepath.Base(resolved)) {
		return nil
	}
	ref := task.Ref{Session: s.ID, Worktree: s.Project.Tree.Root}
	return s.Write(ref.Touch(), ref.Set(task.Elsewhere, path, path))
}
