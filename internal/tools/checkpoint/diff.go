package checkpoint

import (
	"fmt"
	"strings"

	"chainguard/internal/project/copies"
	"chainguard/internal/task/session"
)

// diff says what has happened to files since the checkpoint.
func (c *Checkpoint) diff(s *session.Session, files []File) (string, error) {
	var parts []string
	for _, saved := range files {
		if stored(s, absolute(s, saved.Path)) != saved.Path {
			parts = append(parts, saved.Path+": now a link to somewhere else")
			continue
		}
		now, after, err := look(s, saved.Path)
		if err != nil {
			parts = append(parts, saved.Path+": "+err.Error())
			continue
		}
		if now.exists() && saved.exists() && now.Mode != saved.Mode {
			parts = append(parts, fmt.Sprintf("%s: permissions changed from %04o to %04o", saved.Path, saved.Mode, now.Mode))
		}
		if now.Version == saved.Version {
			continue
		}
		before, err := c.content(saved)
		if err != nil {
			return "", err
		}
		parts = append(parts, difference(s, saved, now, before, after))
	}
	if len(parts) == 0 {
		return "Nothing has changed since checkpoint " + c.Name + ".", nil
	}
	return strings.Join(parts, "\n"), nil
}

func difference(s *session.Session, saved, now File, before, after []byte) string {
	switch {
	case !now.exists():
		return saved.Path + ": deleted"
	case !saved.exists():
		return saved.Path + ": created"
	}
	return copies.Diff(saved.Path, copies.Side{Label: "saved", Content: before}, copies.Side{Label: "now", Content: after}, s.Project.Redact)
}
