package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/hook/transcript"
	"chainguard/internal/project"
)

// sessions lists the main transcripts to read, each with the files of its sub-agents.
func (a *auditor) sessions() ([]transcript.File, error) {
	paths, err := a.paths()
	if err != nil {
		return nil, err
	}
	named := len(a.options.Paths) > 0
	var files []transcript.File
	for _, path := range paths {
		file, err := transcript.Peek(path)
		switch {
		case a.ctx.Err() != nil:
			return nil, a.ctx.Err()
		case err != nil && slices.Contains(a.options.Paths, path):
			return nil, err
		case err != nil:
			a.result.Skipped.Unreadable = append(a.result.Skipped.Unreadable, err.Error())
		case !file.HasMessages:
			a.result.Skipped.Files++
		case named || file.OfAgent || a.isInProject(file.Dir):
			files = append(files, file)
		}
	}
	sessions, strays := transcript.Sessions(files)
	if named { // otherwise they belong to a project with a similar name
		a.result.Skipped.Subagents += strays
	}
	return slices.DeleteFunc(sessions, func(file transcript.File) bool {
		return file.Modified.Before(a.options.Since) || (a.options.Session != "" && file.Session != a.options.Session)
	}), nil
}

func (a *auditor) paths() (paths []string, err error) {
	if len(a.options.Paths) == 0 {
		folders := append(linkedWorktrees(a.project), a.project.Tree.Root, a.project.Identity())
		return transcript.Find(project.ClientHome(), folders...), nil
	}
	for _, path := range a.options.Paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("cannot read the transcript: %w", err)
		case info.IsDir():
			paths = append(paths, transcript.Below(path)...)
		case !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s is neither a file nor a folder; save the transcript to a file first", path)
		default:
			paths = append(paths, path)
			paths = append(paths, transcript.Below(filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents"))...)
		}
	}
	listed := map[string]bool{}
	return slices.DeleteFunc(paths, func(path string) bool {
		absolute, _ := filepath.Abs(path) // it exists
		again := listed[absolute]
		listed[absolute] = true
		return again
	}), nil
}

// linkedWorktrees reads git's own list, so that no program has to run.
func linkedWorktrees(p *project.Project) (roots []string) {
	for _, common := range []string{filepath.Join(p.Identity(), ".git"), p.Identity()} {
		entries, _ := os.ReadDir(filepath.Join(common, "worktrees")) // most repositories have none
		for _, entry := range entries {
			folder := filepath.Join(common, "worktrees", entry.Name())
			if link, err := os.ReadFile(filepath.Join(folder, "gitdir")); err == nil {
				roots = append(roots, filepath.Dir(project.Absolute(folder, strings.TrimSpace(string(link)))))
			}
		}
	}
	return roots
}

func (a *auditor) isInProject(dir string) bool {
	_, _, inside := a.project.Locate(project.Resolve(dir))
	return dir != "" && inside
}

// rootOf returns the project's root for a session that began in dir, spelt as the session spells it.
func (a *auditor) rootOf(dir string) string {
	if _, below, inside := a.project.Locate(project.Resolve(dir)); inside && a.project.Tree.GitDir != "" {
		return strings.TrimSuffix(dir, string(filepath.Separator)+filepath.FromSlash(below))
	}
	return dir
}

// local makes a path from a Windows machine usable on this one.
func local(path string) string {
	if filepath.Separator == '/' && len(path) > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/') {
		return "/" + strings.ToLower(path[:1]) + strings.ReplaceAll(path[2:], `\`, "/")
	}
	return path
}
