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
	if diff, reversed := reversedDiff(args, earlier); reversed {
		args = diff
	}
	run := map[string]func(*gitCall){
		"checkout": (*gitCall).checkout, "restore": (*gitCall).restore, "switch": (*gitCall).switchBranch, "reset": (*gitCall).reset,
		"clean": (*gitCall).clean, "rm": (*gitCall).remove, "worktree": (*gitCall).worktree, "stash": (*gitCall).stash,
		"add": (*gitCall).add, "commit": (*gitCall).commit, "read-tree": (*gitCall).readTree, "checkout-index": (*gitCall).checkoutIndex,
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

// reversedDiff returns the git restore that does the same as `git diff PATH | git apply -R`.
func reversedDiff(args []string, earlier []shell.Step) (restore []string, ok bool) {
	if args[0] != "apply" || len(args) != 2 || (args[1] != "-R" && args[1] != "--reverse") || len(earlier) == 0 {
		return nil, false
	}
	source := earlier[len(earlier)-1]
	if !source.Piped || !source.RunsGit("diff") {
		return nil, false
	}
	restore = []string{"restore"}
	paths := shell.Operands(shell.Syntax{}.Parse(source.GitArgs()[1:]))
	if len(paths) > 0 && paths[0] == "HEAD" {
		restore = append(restore, "--staged", "--worktree")
		paths = paths[1:]
	}
	if len(paths) == 0 {
		paths = []string{":/"}
	}
	return append(restore, paths...), true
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

func (g *gitCall) isTracked(pathspec string) bool {
	_, err := g.git(g.dir, "ls-files", "--error-unmatch", "--", pathspec)
	return err == nil
}

func (g *gitCall) checkout() {
	source := ""
	paths := slices.Concat(g.operands, g.paths)
	if len(g.operands) > 0 {
		first := g.operands[0]
		mayBePath := g.paths == nil && !g.has("-b -B --orphan") && first != "-"
		alone := len(paths) == 1 && !g.has("-f --force")
		if alone && !textfile.Exists(project.Absolute(g.dir, first)) && !strings.ContainsAny(first, "*?[:") {
			return // a branch, or a deleted file
		}
		// A forced checkout of a variable, or of a branch that only a remote has, names no file either.
		if !mayBePath || g.isCommit(first) || (len(paths) == 1 && !alone && !g.isTracked(first)) {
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
	if g.has("--merge") {
		g.resetStaged()
	}
	if !g.has("--hard") {
		return
	}
	source := strings.Join(g.operands, "")
	if source != "" && source != "HEAD" && !g.saved[g.repository].stashed {
		delete(g.saved, g.repository) // a commit that this line has just made is left behind
	}
	g.overwrite(source, nil, true)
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

func (g *gitCall) readTree() {
	if g.has("-u") && g.has("--reset") {
		g.overwrite(strings.Join(g.operands, ""), nil, true)
	}
}

func (g *gitCall) checkoutIndex() {
	paths := slices.Concat(g.operands, g.paths)
	if g.has("-a --all") {
		paths = []string{"."}
	}
	if g.has("-f --force") && !g.has("--prefix --temp") && len(paths) > 0 {
		g.overwrite("", paths, false)
	}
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
