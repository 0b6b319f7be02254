package branch

import (
	"context"
	"slices"

	"chainguard/internal/project"
	"chainguard/internal/project/config"
)

// UseBaseConfig replaces the project's settings with those on the base branch, so that a change cannot choose how
// it is judged. They count as approved: they are what the team merged, and CI has nobody to ask.
func (c *Change) UseBaseConfig(ctx context.Context, p *project.Project) error {
	files, err := c.tree.ContentIn(ctx, c.Tip, project.ConfigPath)
	if err != nil {
		return err
	}
	p.Config, p.Problems = p.ConfigWith(c.Ref+":"+project.ConfigPath, files[project.ConfigPath])
	p.Unapproved = nil
	return nil
}

// LoosenedSettings lists the keys of the project's config with which the change makes Chainguard guard less.
func (c *Change) LoosenedSettings(p *project.Project) []config.Change {
	if !slices.Contains(c.Paths, project.ConfigPath) {
		return nil
	}
	_, now := c.tree.Read(project.ConfigPath)
	before, _ := p.ConfigWith(project.ConfigPath, c.Before[project.ConfigPath])
	after, _ := p.ConfigWith(project.ConfigPath, now)
	return config.Loosened(before, after)
}
