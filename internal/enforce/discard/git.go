package discard

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/shell"
)

// A saving is what earlier steps of a command line have put into git, so that a later step cannot lose it.
type saving struct {
	tracked, untracked bool

	// index is set if what was staged is saved, and stashed while the saved work is in a stash that this line made.
	index, stashed bool

	// applied is set after git stash apply.
	applied bool
}

// A gitCall is one git command in a repository.
type gitCall struct {
	*finder
	gitLine
	repository string
}

func (f *finder) addGit(step shell.Step, earlier []shell.Step) {
	line, ok := readGit(step, earlier, func() []string { return f.listedBy(earlier) })
	if !ok {
		return
	}
	g := &gitCall{finder: f, gitLine: line}
	g.dir = project.Resolve(g.dir)
	if g.repository = f.repositoryOf(g.dir); g.repository == "" || !textfile.IsDir(g.dir) || f.session.Project.IsScratch(g.repository) {
		return
	}
	switch g.subcommand {
	case "reset":
		g.reset()
	case "clean":
		g.clean()
	case "worktree":
		g.worktree()
	case "stash":
		g.stash()
	case "add":
		g.add()
	case "commit":
		g.commit()
	}
	if r, replaces := g.replacement(g); replaces {
		g.overwrite(r.source, r.pathspecs, r.resetsIndex)
	}
}

func (g *gitCall) isCommit(word string) bool {
	_, err := g.git(g.dir, "rev-parse", "--verify", "--quiet", "--end-of-options", word+"^{commit}")
	return err == nil
}

func (g *gitCall) isTracked(pathspec string) bool {
	_, err := g.git(g.dir, "ls-files", "--error-unmatch", "--", pathspec)
	return err == nil
}

func (g *gitCall) exists(path string) bool { return textfile.Exists(project.Absolute(g.dir, path)) }

func (g *gitCall) reset() {
	if g.has("--merge") {
		g.resetStaged()
	}
	source := strings.Join(g.operands, "")
	if g.has("--hard") && source != "" && source != "HEAD" && !g.saved[g.repository].stashed {
		delete(g.saved, g.repository) // a commit that this line has just made is left behind
	}
}

// resetStaged covers git reset --merge, which drops staged changes. During a merge, those are git's own.
func (g *gitCall) resetStaged() {
	changes := g.status(g.repository, g.repository, nil)
	if g.isCommit("MERGE_HEAD") || slices.ContainsFunc(changes, func(c change) bool { return c.unmerged }) {
		return
	}
	for _, c := range changes {
		if c.staged && !c.unstaged {
			g.threats = append(g.threats, threat{path: c.path, repository: g.repository, base: c.head, harmless: g.isSettled(g.repository, c)})
		}
	}
}

// overwrite adds the changed files that git would replace from source or, without one, from the index or HEAD.
func (g *gitCall) overwrite(source string, pathspecs []string, resetsIndex bool) {
	if len(pathspecs) > maxPathspecs && filepath.IsAbs(pathspecs[0]) {
		pathspecs = []string{":/"} // a listing too long for a command line
	}
	var inSource map[string]bool
	for _, c := range g.status(g.repository, g.dir, pathspecs) {
		t := threat{path: c.path, repository: g.repository, base: c.index, harmless: g.isSettled(g.repository, c)}
		if c.untracked && inSource == nil {
			inSource = g.filesOf(source)
		}
		if resetsIndex {
			t.base = c.head
		}
		if resetsIndex && c.staged && c.index != "" && !textfile.Exists(c.path) {
			t.object = c.index
			t.mode = c.indexMode
		}
		staged := c.staged || (c.untracked && g.isAdded(c.path))
		t.harmless = t.harmless || (c.untracked && staged && g.isHarmless(t, false))
		if c.unstaged || c.unmerged || (staged && resetsIndex) || (c.untracked && inSource[c.path]) {
			g.threats = append(g.threats, t)
		}
	}
}

func (g *gitCall) filesOf(commit string) map[string]bool {
	files := map[string]bool{}
	if commit == "" || commit == "HEAD" {
		return files
	}
	output, _ := g.git(g.repository, "ls-tree", "-r", "-z", "--name-only", "--end-of-options", commit) // the command will fail too
	for _, path := range fields(output) {
		files[filepath.Join(g.repository, path)] = true
	}
	return files
}

// isSettled reports whether a change needs no question: an earlier step saves it, a tool can make it again, or it is git's own conflict.
func (f *finder) isSettled(repository string, c change) bool {
	if f.saved[repository].index && ((c.staged && !c.unstaged) || f.isAdded(c.path)) {
		return true
	}
	if c.untracked {
		return f.saved[repository].untracked
	}
	return f.saved[repository].tracked || filekind.IsLock(filepath.ToSlash(c.path)) ||
		(c.unmerged && bytes.Contains(contentOf(c.path)(), []byte("<<<<<<< ")))
}

// clean asks git itself what it would remove.
func (g *gitCall) clean() {
	args := []string{"-c", "core.quotePath=true", "clean", "--dry-run"}
	for _, option := range g.options {
		switch {
		case option.Is("-d -x -X -f --force"):
			args = append(args, option.Option)
		case option.Is("-e --exclude"):
			args = append(args, "--exclude="+option.Value)
		}
	}
	output, _ := g.git(g.dir, slices.Concat(args, []string{"--"}, g.operands, g.paths)...) // the command will fail too
	g.note(g.ctx.Err())
	var targets []target
	for line := range strings.Lines(output) {
		if name, removed := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "Would remove "); removed {
			if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
				name = unquoted
			}
			targets = append(targets, target{path: filepath.Join(g.dir, name), recursive: true})
		}
	}
	g.addFiles(targets)
}

// worktree covers git worktree remove, which also deletes ignored files, and with --force all others.
func (g *gitCall) worktree() {
	if len(g.operands) != 2 || g.operands[0] != "remove" || !g.has("-f --force") {
		return
	}
	output, _ := g.git(g.dir, "worktree", "list", "--porcelain") // the command will fail too
	named := project.Resolve(project.Absolute(g.dir, g.operands[1]))
	for line := range strings.Lines(output) {
		root, isRoot := strings.CutPrefix(strings.TrimSpace(line), "worktree ")
		if isRoot && (project.Resolve(root) == named || strings.HasSuffix(root, "/"+g.operands[1])) {
			g.addWorktree(project.Resolve(root))
		}
	}
}

// addWorktree leaves out the ignored files, which in a linked worktree are copies or output.
func (g *gitCall) addWorktree(root string) {
	for _, c := range g.status(root, root, nil) {
		t := threat{path: c.path, repository: root, base: c.head, aside: true}
		t.harmless = g.isSettled(root, c) || (c.untracked && g.isHarmless(t, false))
		g.threats = append(g.threats, t)
	}
}

// add notes what a later step will find in the index. git is asked only if there is such a step.
func (g *gitCall) add() {
	paths := slices.Concat(g.operands, g.paths)
	if len(paths) == 0 && !g.has("-A --all -u --update") {
		return
	}
	g.additions = append(g.additions, sync.OnceValue(func() map[string]bool {
		added := map[string]bool{}
		for _, c := range g.status(g.repository, g.dir, paths) {
			added[c.path] = !c.untracked || !g.has("-u --update")
		}
		return added
	}))
}

// isAdded reports whether an earlier step of the line gives a file to git add.
func (f *finder) isAdded(path string) bool {
	return slices.ContainsFunc(f.additions, func(added func() map[string]bool) bool { return added()[path] })
}

func (g *gitCall) commit() {
	saved := g.saved[g.repository]
	saved.index = saved.index || len(g.operands)+len(g.paths) == 0
	saved.tracked = saved.tracked || g.has("-a --all")
	g.saved[g.repository] = saved
}
