package checkpoint

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/worktree"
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
	case redact.SecretFile(saved.Path):
		return saved.Path + ": changed; it holds secrets, so no line is shown"
	case !worktree.Checkable(before) || !worktree.Checkable(after):
		return fmt.Sprintf("%s: changed, from %d to %d bytes; binary or too large to compare", saved.Path, len(before), len(after))
	}
	// Each side is redacted whole, since a hunk may start in the middle of a secret.
	shown := func(content []byte) []byte { return []byte(s.Project.Redact(string(textfile.Decode(content)))) }
	unified := string(diff.Diff("saved/"+saved.Path, shown(before), "now/"+saved.Path, shown(after)))
	if unified == "" {
		return saved.Path + ": changed only in a secret, its line ends or its encoding"
	}
	_, unified, _ = strings.Cut(unified, "\n") // the first line repeats the next two
	return strings.TrimSuffix(unified, "\n")
}
