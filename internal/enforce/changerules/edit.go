package changerules

import (
	"context"
	"slices"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
	"chainguard/internal/rules"
	"chainguard/internal/rules/breach"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// BeforeEdit returns the forbidden lines that an edit would add to the file at an absolute path. edited
// maps the file's text to its new text. judged is false if that cannot be told, as outside the project.
func BeforeEdit(ctx context.Context, s *session.Session, file string, edited func(string) string) (breaches []Breach, judged bool) {
	// Advice comes after the edit.
	inForce := slices.DeleteFunc(forbidding(rules.AboutChanges(s)), func(rule rules.InForce) bool { return !rule.Enforces() })
	if len(inForce) == 0 {
		return nil, false
	}
	tree, path, inside := s.Project.Locate(project.Resolve(file))
	if !inside {
		return nil, false
	}
	version, content := tree.Read(path)
	before := string(textfile.Decode(content))
	after := edited(before)
	if (content == nil && version != worktree.Absent) || after == before {
		return nil, false
	}
	files := []breach.File{breach.Edit(path, before, after)}
	breaches, err := forbiddenLines(ctx, s, inForce, files)
	if len(breaches) == 0 {
		return nil, err == nil
	}
	// An earlier edit may have cut the lines that this one pastes.
	earlier, _ := openChange(ctx, s, tree)
	breaches, err = forbiddenLines(ctx, s, inForce, append(files, earlier.files(sinceStart, func(task.Change) bool { return false })...))
	var certain []Breach
	for _, b := range onceEach(withoutIgnored(ctx, tree, breaches)) {
		if len(certain) < maxShown && !b.mayBeMoving(ctx, tree) {
			certain = append(certain, b)
		}
	}
	return certain, err == nil
}
