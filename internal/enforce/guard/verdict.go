package guard

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/scope"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
)

// maxFilesJudged limits how many files are judged in a folder that is about to be removed.
// The scan after the command finds the rest.
const maxFilesJudged = 5000

// A Verdict is the answer to a tool call that is about to run. The zero value lets it pass.
type Verdict struct {
	// Refusal and Warning are for the model.
	Refusal, Warning string

	// Requests are for the user. So is Notice, which unlike a question never reaches the model.
	Requests []approval.Request
	Notice   string
}

// IsOutput reports whether a path is ignored build output, which a command may write freely.
func IsOutput(ctx context.Context, tree worktree.Tree, path string) bool {
	return !redact.SecretFile(path) && tree.Ignored(ctx, path)
}

// A judgement collects the protected and out-of-scope paths among a call's writes.
type judgement struct {
	*Rules
	ctx                context.Context
	byShell            bool
	tree               worktree.Tree
	protected, outside []string
}

// Judge decides on the files that a call is about to change.
func (r *Rules) Judge(ctx context.Context, writes []shell.Write, byShell bool) Verdict {
	j := &judgement{Rules: r, ctx: ctx, byShell: byShell, tree: r.session.Project.Tree}
	for _, write := range writes {
		j.write(write)
	}
	var verdict Verdict
	verdict.ask(j.protected, "Let the agent change %s? It is protected.")
	switch setting := r.session.Project.Config.Scope.Outside; {
	case len(j.outside) == 0:
	case r.Undeclared(j.tree):
		verdict.Refusal = "This project requires a scope before any change. " +
			"Call chainguard_set_scope with a description and the modules that you will change, then try again."
	case setting == "ask":
		verdict.ask(j.outside, "Let the agent change %s? It is outside the task's scope.")
	case setting == "warn":
		verdict.Warning = DescribeOutside(r.Scope(j.tree), j.outside) + " The receipt will show it."
	default:
		verdict.Refusal = DescribeOutside(r.Scope(j.tree), j.outside) + " " + HowToWiden(r.Scope(j.tree), j.outside)
		isOutput := func(path string) bool { return filekind.IsReport(path) || strings.HasSuffix(path, ".txt") }
		if byShell && slices.ContainsFunc(j.outside, isOutput) {
			verdict.Refusal += " Scratch output can go to the temp folder."
		}
	}
	return verdict
}

func (v *Verdict) ask(paths []string, question string) {
	for _, path := range paths {
		request := Permission(path)
		request.Question = fmt.Sprintf(question, words.Line(words.Some(paths, 10, ", "), 1000))
		v.Requests = append(v.Requests, request)
	}
}

func (j *judgement) write(write shell.Write) {
	resolved := write.Resolve()
	info, err := os.Lstat(resolved)
	if write.Remove && err != nil {
		return
	}
	tree, path, inside := j.session.Project.Locate(resolved)
	if !inside {
		tree = j.session.Project.Tree
		path = filepath.ToSlash(resolved)
	}
	// A protected name stays protected when it is a link to somewhere else.
	named, _ := project.Within(tree.Root, filepath.Join(project.Resolve(filepath.Dir(write.Path)), filepath.Base(write.Path)))
	folder := (err == nil && info.IsDir()) || (err != nil && write.Tree)
	switch {
	case folder && write.Remove && inside:
		j.removal(tree, resolved)
	case j.Protected(path) || (named != "" && named != path && j.Protected(named)):
		j.protected = append(j.protected, path) // the user's approval covers the scope too
	case j.session.Project.IsScratch(resolved):
	case !folder || !scope.Reaches(j.Scope(tree).Modules, path):
		j.file(tree, path, inside)
	}
}

// removal judges the files in a folder; an empty folder is no change.
func (j *judgement) removal(tree worktree.Tree, folder string) {
	path, _ := project.Within(tree.Root, folder)
	output := worktree.IsArtefact(path)
	if !output && j.Outside(tree, path) {
		output = IsOutput(j.ctx, tree, path)
	}
	judged := 0
	_ = filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
		judged++
		if err != nil || judged > maxFilesJudged || j.ctx.Err() != nil {
			return filepath.SkipAll
		}
		path, _ := project.Within(tree.Root, file)
		switch {
		case entry.IsDir() && worktree.IsArtefact(entry.Name()):
			return filepath.SkipDir
		case entry.IsDir():
		case j.Protected(path):
			j.protected = append(j.protected, path)
		case !output && !j.session.Project.IsScratch(file):
			j.file(tree, path, true)
		}
		return nil
	})
}

func (j *judgement) file(tree worktree.Tree, path string, inside bool) {
	// A refusal needs no more than a few names.
	if (len(j.outside) > 20 && j.session.Project.Config.Scope.Outside != "ask") || slices.Contains(j.outside, path) {
		return
	}
	if j.Outside(tree, path) && !j.needsFixing(j.Task(tree), path) && (!inside || !j.byShell || !IsOutput(j.ctx, tree, path)) &&
		(!inside || !tree.Conflicted(j.ctx, path)) {
		j.tree = tree
		j.outside = append(j.outside, path)
	}
}

// needsFixing reports whether the gate asks the agent to fix or undo a change.
// The scope must not forbid that.
func (j *judgement) needsFixing(t *task.Task, path string) bool {
	change := t.Change(j.session, path)
	if change == nil || !change.Certain || change.Undone() || t.StoredEntry(j.session, task.Waiver, task.OutsideID(path)) != "" {
		return false
	}
	return change.Outside || slices.ContainsFunc(change.Findings, func(f diagnostic.Finding) bool { return f.Certain })
}

// DescribeOutside returns a sentence that says paths are outside the scope.
func DescribeOutside(declared task.Scope, paths []string) string {
	verb := "is"
	if len(paths) > 1 {
		verb = "are"
	}
	return fmt.Sprintf("%s %s outside this task's scope (%s).", words.Line(words.Some(paths, 5, ", "), 400), verb,
		words.Line(cmp.Or(words.Some(declared.Modules, 8, ", "), "none is set, and this project requires one"), 300))
}

// HowToWiden tells the model how to add paths to the scope.
func HowToWiden(declared task.Scope, paths []string) string {
	var quoted []string
	for _, path := range paths[:min(3, len(paths))] {
		quoted = append(quoted, strconv.Quote(words.Clip(path, 150)))
	}
	way := fmt.Sprintf("If the task needs it, call chainguard_set_scope with add_modules [%s] and the reason as description",
		strings.Join(quoted, ", "))
	if len(declared.Bound) > 0 {
		return way + "; the user set this scope and will be asked."
	}
	return way + "."
}
