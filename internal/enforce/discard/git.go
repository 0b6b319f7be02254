package discard

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/shell"
)

// A saving is what earlier steps of a command line have put into git, so that a later step cannot lose it.
type saving struct {
	tracked, untracked bool

	// added is set after git add -A, and stashed while the saved work is in a stash that this line made.
	added, stashed bool

	// applied is set after git stash apply.
	applied bool
}

// A gitCall is one git command in a repository.
type gitCall struct {
	*finder
	repository, dir string

	// options and operands are what comes before "--", and paths what comes after it.
	options         []shell.Argument
	operands, paths []string
}

func (g *gitCall) has(options string) bool {
	return slices.ContainsFunc(g.options, func(option shell.Argument) bool { return option.Is(options) })
}

func (g *gitCall) values(options string) (values []string) {
	for _, option := range g.options {
		if option.Is(options) {
			values = append(values, option.Value)
		}
	}
	return values
}

func (f *finder) addGit(step shell.Step, earlier []shell.Step) {
	global, args := shell.SyntaxOf("git").ParseLeading(step.Args[1:])
	if len(args) == 0 {
		return
	}
	run := map[string]func(*gitCall){
		"checkout": (*gitCall).checkout, "restore": (*gitCall).restore, "switch": (*gitCall).switchBranch, "reset": (*gitCall).reset,
		"clean": (*gitCall).clean, "rm": (*gitCall).remove, "worktree": (*gitCall).worktree, "stash": (*gitCall).stash,
		"add": (*gitCall).add, "commit": (*gitCall).commit,
	}[args[0]]
	if run == nil {
		return
	}
	g := &gitCall{finder: f, dir: step.Dir}
	for _, option := range global {
		if option.Is("-C") {
			g.dir = project.Absolute(g.dir, option.Value)
		}
	}
	g.dir = project.Resolve(g.dir)
	if g.repository = f.repositoryOf(g.dir); g.repository == "" || !textfile.IsDir(g.dir) || f.session.Project.IsScratch(g.repository) {
		return
	}
	own := f.expand(args[1:], step, earlier)
	if dashes := slices.Index(own, "--"); dashes >= 0 {
		own, g.paths = own[:dashes], own[dashes+1:]
	}
	syntax := shell.Syntax{}.WithValues("-b -B -c -C --orphan -s --source -e --exclude -m --message -F --pathspec-from-file")
	g.options = syntax.Parse(own)
	g.operands = shell.Operands(g.options)
	if !g.has("-h --help -n --dry-run -p --patch -i --interactive") {
		run(g)
	}
}

// expand replaces a substitution such as $(git diff --name-only) with what it lists.
func (f *finder) expand(args []string, step shell.Step, earlier []shell.Step) []string {
	var expanded []string
	for _, arg := range args {
		var listed []string
		if step.Dynamic && isSubstitution(arg) {
			listed = f.listedBy(earlier)
		}
		switch {
		case listed != nil:
			expanded = append(expanded, listed...)
		case step.Dynamic && strings.ContainsAny(arg, "$`") && (slices.Contains(expanded, "--") || step.RunsGit("restore")):
			expanded = append(expanded, ".") // a path that cannot be known may be any
		default:
			expanded = append(expanded, arg)
		}
	}
	return expanded
}

func (g *gitCall) isCommit(word string) bool {
	_, err := g.git(g.dir, "rev-parse", "--verify", "--quiet", "--end-of-options", word+"^{commit}")
	return err == nil
}

func (g *gitCall) checkout() {
	source, paths := "", slices.Concat(g.operands, g.paths)
	if len(g.operands) > 0 {
		first := g.operands[0]
		mayBePath := g.paths == nil && !g.has("-b -B --orphan") && first != "-"
		alone := len(paths) == 1 && !g.has("-f --force")
		if alone && !textfile.Exists(project.Absolute(g.dir, first)) && !strings.ContainsAny(first, "*?[:") {
			return // a branch, or a deleted file
		}
		if !mayBePath || g.isCommit(first) {
			source, paths = first, paths[1:]
		}
	}
	if len(paths) > 0 {
		g.overwrite(source, paths, source != "")
	} else if g.has("-f --force") {
		g.overwrite(source, nil, true)
	}
}

func (g *gitCall) restore() {
	paths := slices.Concat(g.operands, g.paths)
	if len(paths) > 0 && (!g.has("-S --staged") || g.has("-W --worktree")) {
		g.overwrite(strings.Join(g.values("-s --source"), ""), paths, g.has("-S --staged"))
	}
}

func (g *gitCall) switchBranch() {
	if g.has("-f --force --discard-changes") {
		g.overwrite(strings.Join(g.operands, ""), nil, true)
	}
}

func (g *gitCall) reset() {
	if !g.has("--hard") {
		return
	}
	source := strings.Join(g.operands, "")
	if source != "" && source != "HEAD" && !g.saved[g.repository].stashed {
		delete(g.saved, g.repository) // a commit that this line has just made is left behind
	}
	g.overwrite(source, nil, true)
}

// remove covers git rm, which refuses to lose anything unless it is forced.
func (g *gitCall) remove() {
	if paths := slices.Concat(g.operands, g.paths); g.has("-f --force") && !g.has("--cached") && len(paths) > 0 {
		g.overwrite("", paths, true)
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
		if c.unstaged || c.unmerged || (c.staged && resetsIndex) || (c.untracked && inSource[c.path]) {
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

func (g *gitCall) add() {
	if g.has("-A --all") || (slices.Equal(g.operands, []string{"."}) && g.dir == g.repository) {
		g.saved[g.repository] = saving{added: true}
	}
}

func (g *gitCall) commit() {
	if added := g.saved[g.repository].added; added || g.has("-a --all") {
		g.saved[g.repository] = saving{tracked: true, untracked: added}
	}
}
