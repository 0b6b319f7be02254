package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/config"
	"chainguard/internal/project/worktree"
)

// combineConfig lays the project's settings, which are in p.Config, over the
// user's own. Those that loosen the user's apply only once they are approved.
func (p *Project) combineConfig(user config.Config) {
	combined := config.Combine(user, p.Config)
	p.Config = combined.Approved
	p.changes = combined.Changes
	p.Unapproved = slices.DeleteFunc(slices.Clone(combined.Changes), func(change config.Change) bool { return !change.Loosens })
	if len(p.Unapproved) == 0 || p.trustedInAdvance(user) || textfile.Exists(p.approvalPath()) {
		p.Unapproved = nil
		return
	}
	p.Config = combined.Strict
}

func (p *Project) trustedInAdvance(user config.Config) bool {
	return slices.ContainsFunc(user.Trust.Projects, func(folder string) bool {
		return IsWithin(Resolve(Absolute(p.Home, folder)), p.Tree.Root)
	})
}

func (p *Project) approvalsDir() string { return filepath.Join(p.Tree.StateDir, "approved-settings") }

// approvalPath is an empty file named by the hash of the approved settings. It is not in the
// database, so that reading the config opens none. Branches and worktrees can each have their own.
func (p *Project) approvalPath() string {
	return filepath.Join(p.approvalsDir(), string(worktree.VersionOf([]byte(p.UnapprovedText()))))
}

// UnapprovedText lists the settings that await approval, one per line. It is the exact text that is approved.
func (p *Project) UnapprovedText() string {
	var lines []string
	for _, change := range p.Unapproved {
		lines = append(lines, fmt.Sprintf("%s: %s (instead of %s)", change.Key, change.To, change.From))
	}
	return strings.Join(lines, "\n")
}

// UnapprovedNotice tells the user which settings await approval, and how to give it. It is "" if none does.
func (p *Project) UnapprovedNotice() string {
	if len(p.Unapproved) == 0 {
		return ""
	}
	var keys []string
	for _, change := range p.Unapproved {
		keys = append(keys, change.Key)
	}
	return fmt.Sprintf("%s would loosen your settings, so these keys wait for your approval: %s. To review them, run: %s trust",
		ConfigPath, words.Some(keys, 8, ", "), p.Command())
}

// ApproveSettings lets the settings in p.Unapproved apply, until one of them changes.
func (p *Project) ApproveSettings() error {
	if len(p.Unapproved) == 0 {
		return nil
	}
	err := textfile.Write(p.approvalPath(), nil, 0o600)
	p.LoadConfig()
	return err
}

// RevokeSettings withdraws every approval of the project's settings.
func (p *Project) RevokeSettings() error {
	err := os.RemoveAll(p.approvalsDir())
	p.LoadConfig()
	return err
}

// SetByRepository reports whether a key's value is the repository's, and not the
// user's. Such text must reach the model marked as coming from the repository.
func (p *Project) SetByRepository(key string) bool {
	return slices.ContainsFunc(p.changes, func(change config.Change) bool { return change.Key == key && !slices.Contains(p.Unapproved, change) })
}
