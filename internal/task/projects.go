package task

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

// A ProjectSummary is one project that has had a task.
type ProjectSummary struct {
	Root     string `json:"root"`
	Active   string `json:"last_active"`
	LastTask string `json:"last_task"`
	State    State  `json:"state"`
}

// Projects lists the projects under a home, the latest first. One whose
// database cannot be read is left out.
func Projects(home string) []ProjectSummary {
	folders, _ := os.ReadDir(filepath.Join(home, "projects"))
	var summaries []ProjectSummary
	for _, folder := range folders {
		s := session.New(&project.Project{Tree: worktree.Tree{StateDir: filepath.Join(home, "projects", folder.Name())}}, "")
		if t, _ := first(Recent(s, 1)); t != nil {
			summaries = append(summaries, ProjectSummary{t.Worktree, t.Updated.Format(time.DateTime), words.Clip(t.Title(), 80), t.State})
		}
		s.Close()
	}
	slices.SortFunc(summaries, func(a, b ProjectSummary) int { return strings.Compare(b.Active, a.Active) })
	return summaries
}
