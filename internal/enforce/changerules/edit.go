package changerules

import (
	"context"
	"slices"
	"sync"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
	"chainguard/internal/rules"
	"chainguard/internal/rules/breach"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// An Edit is a change to one file that is about to be made. The file is read only if a rule needs it.
type Edit struct {
	ctx     context.Context
	session *session.Session
	tree    worktree.Tree

	// file returns false if the edit cannot be judged by lines, as outside the project.
	file func() (breach.File, bool)
}

// NewEdit describes an edit of the file at an absolute path. edited maps the file's text to its new text.
func NewEdit(ctx context.Context, s *session.Session, absolute string, edited func(string) string) *Edit {
	e := &Edit{ctx: ctx, session: s}
	e.file = sync.OnceValues(func() (breach.File, bool) {
		tree, path, inside := s.Project.Locate(project.Resolve(absolute))
		if e.tree = tree; !inside {
			return breach.File{}, false
		}
		version, content := tree.Read(path)
		before := string(textfile.Decode(content))
		after := edited(before)
		return breach.Edit(path, before, after), (content != nil || version == worktree.Absent) && after != before
	})
	return e
}

// Breaches returns the lines that the edit would add against an ask or deny rule. Advice comes after the edit.
func (e *Edit) Breaches() []Breach {
	inForce := slices.DeleteFunc(rules.AboutChanges(e.session, instinct.Forbid), func(rule rules.InForce) bool { return !rule.Enforces() })
	breaches, _ := e.addedLines(inForce) // what cannot be judged now is judged after the edit
	breaches = onceEach(withoutIgnored(e.ctx, e.tree, breaches))
	return slices.DeleteFunc(breaches[:min(len(breaches), maxInMidTurn)], func(b Breach) bool { return b.mayBeMoving(e.ctx, e.tree) })
}

// Excuses reports whether a trigger's match in the edit's text is only in old code, or is left to [Edit.Breaches].
func (e *Edit) Excuses(rule rules.InForce) bool {
	breaches, judged := e.addedLines([]rules.InForce{rule})
	return judged && (len(breaches) == 0 || rule.WatchesEdits())
}

func (e *Edit) addedLines(inForce []rules.InForce) (breaches []Breach, judged bool) {
	if len(inForce) == 0 {
		return nil, false
	}
	file, known := e.file()
	if !known {
		return nil, false
	}
	breaches, err := forbiddenLines(e.ctx, e.session, inForce, []breach.File{file})
	if len(breaches) > 0 {
		// An earlier edit may have cut the lines that this one pastes.
		earlier, _ := openChange(e.ctx, e.session, e.tree)
		others := earlier.files(sinceStart, func(task.Change) bool { return false })
		breaches, err = forbiddenLines(e.ctx, e.session, inForce, append(others, file))
	}
	return breaches, err == nil
}
