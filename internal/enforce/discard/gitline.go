package discard

import (
	"slices"
	"strings"

	"chainguard/internal/project"
	"chainguard/internal/project/shell"
)

// A gitLine is the text of a git command that may discard or save uncommitted work.
type gitLine struct {
	subcommand, dir string

	// options and operands are what comes before "--", and paths what comes after it.
	options         []shell.Argument
	operands, paths []string
}

// readGit reads a step that runs git. listed returns the paths that a substitution in it stands for, or nil.
func readGit(step shell.Step, earlier []shell.Step, listed func() []string) (gitLine, bool) {
	const names = "checkout restore switch reset clean rm worktree stash add commit read-tree checkout-index"
	global, args := shell.SyntaxOf("git").ParseLeading(step.Args[1:])
	if len(args) == 0 {
		return gitLine{}, false
	}
	if diff, reversed := reversedDiff(args, earlier); reversed {
		args = diff
	}
	if !slices.Contains(strings.Fields(names), args[0]) {
		return gitLine{}, false
	}
	g := gitLine{subcommand: args[0], dir: step.Dir}
	for _, option := range global {
		if option.Is("-C") {
			g.dir = project.Absolute(g.dir, option.Value)
		}
	}
	own := expand(args[1:], step, listed)
	if dashes := slices.Index(own, "--"); dashes >= 0 {
		own, g.paths = own[:dashes], own[dashes+1:]
	}
	syntax := shell.Syntax{}.WithValues("-b -B -c -C --orphan -s --source -e --exclude -m --message -F --pathspec-from-file")
	g.options = syntax.Parse(own)
	g.operands = shell.Operands(g.options)
	return g, !g.has("-h --help -n --dry-run -p --patch -i --interactive")
}

func (g gitLine) has(options string) bool {
	return slices.ContainsFunc(g.options, func(option shell.Argument) bool { return option.Is(options) })
}

func (g gitLine) values(options string) (values []string) {
	for _, option := range g.options {
		if option.Is(options) {
			values = append(values, option.Value)
		}
	}
	return values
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
func expand(args []string, step shell.Step, listed func() []string) []string {
	var expanded []string
	for _, arg := range args {
		var paths []string
		if step.Dynamic && isSubstitution(arg) {
			paths = listed()
		}
		switch {
		case paths != nil:
			expanded = append(expanded, paths...)
		case step.Dynamic && strings.ContainsAny(arg, "$`") && (slices.Contains(expanded, "--") || step.RunsGit("restore")):
			expanded = append(expanded, ".") // a path that cannot be known may be any
		default:
			expanded = append(expanded, arg)
		}
	}
	return expanded
}

// A replacement is git putting other content in files: from source or, without one, from the index or HEAD.
// Without pathspecs it covers the whole tree.
type replacement struct {
	source      string
	pathspecs   []string
	resetsIndex bool
}

// A namespace tells the names of commits from those of files, which git checkout takes in the same place.
type namespace interface {
	isCommit(word string) bool
	isTracked(pathspec string) bool
	exists(path string) bool
}

// replacement returns false if the command replaces no changed file.
func (g gitLine) replacement(names namespace) (replacement, bool) {
	paths := slices.Concat(g.operands, g.paths)
	wholeTree := replacement{source: strings.Join(g.operands, ""), resetsIndex: true}
	switch g.subcommand {
	case "checkout":
		return g.checkout(names)
	case "restore":
		return replacement{strings.Join(g.values("-s --source"), ""), paths, g.has("-S --staged")},
			len(paths) > 0 && (!g.has("-S --staged") || g.has("-W --worktree"))
	case "switch":
		return wholeTree, g.has("-f --force --discard-changes")
	case "reset":
		return wholeTree, g.has("--hard")
	case "read-tree":
		return wholeTree, g.has("-u") && g.has("--reset")
	case "checkout-index":
		if g.has("-a --all") {
			paths = []string{"."}
		}
		return replacement{pathspecs: paths}, g.has("-f --force") && !g.has("--prefix --temp") && len(paths) > 0
	case "rm": // it refuses to lose anything unless it is forced
		return replacement{pathspecs: paths, resetsIndex: true}, g.has("-f --force") && !g.has("--cached") && len(paths) > 0
	}
	return replacement{}, false
}

func (g gitLine) checkout(names namespace) (replacement, bool) {
	source := ""
	paths := slices.Concat(g.operands, g.paths)
	if len(g.operands) > 0 {
		first := g.operands[0]
		mayBePath := g.paths == nil && !g.has("-b -B --orphan") && first != "-"
		alone := len(paths) == 1 && !g.has("-f --force")
		if alone && !names.exists(first) && !strings.ContainsAny(first, "*?[:") {
			return replacement{}, false // a branch, or a deleted file
		}
		// A forced checkout of a variable, or of a branch that only a remote has, names no file either.
		if !mayBePath || names.isCommit(first) || (len(paths) == 1 && !alone && !names.isTracked(first)) {
			source, paths = first, paths[1:]
		}
	}
	if len(paths) > 0 {
		return replacement{source, paths, source != ""}, true
	}
	return replacement{source: source, resetsIndex: true}, g.has("-f --force")
}

// stashAction returns what git stash is asked to do, and the operands for that.
func (g gitLine) stashAction() (action string, operands []string) {
	if len(g.operands) == 0 {
		return "push", nil
	}
	return g.operands[0], g.operands[1:]
}
