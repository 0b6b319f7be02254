package memory

import (
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/task"
)

// Learn stores a note about a closed task: what it did, why, and which files it changed.
func Learn(p *project.Project, receipt *task.Receipt) error {
	if !p.Config.Memory.Learn || !receipt.Explicit {
		return nil
	}
	sentences := []string{strings.TrimSuffix(receipt.Description, ".")}
	if receipt.State != task.Finished {
		sentences[0] += " (closed unproven)"
	}
	if len(receipt.ChangedFiles) > 0 {
		sentences = append(sentences, "Files: "+words.Some(receipt.ChangedFiles, 4, ", "))
	}
	var criteria []string
	for _, criterion := range receipt.Criteria {
		criteria = append(criteria, criterion.Text)
	}
	if len(criteria) > 0 {
		sentences = append(sentences, "So that: "+words.Some(criteria, 10, "; "))
	}
	if receipt.Statement != "" {
		sentences = append(sentences, "The agent said: "+receipt.Statement)
	}
	return Remember(p, Note{ID: "task-" + receipt.ID, Kind: "task", Title: words.Line(receipt.Description, maxNameLength),
		Text: words.Clip(strings.Join(sentences, ". ")+".", 4000), Files: receipt.ChangedFiles})
}

// NewLearning returns a learning with the given text. If file is inside the project, the learning is linked to it.
func NewLearning(p *project.Project, text, file string) Note {
	note := Note{Kind: "learning", Text: text}
	if path, inside := project.Within(p.Tree.Root, project.Resolve(project.Absolute(p.Start, file))); file != "" && inside {
		note.Files = []string{path}
	}
	return note
}
