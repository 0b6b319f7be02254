package changerules

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"chainguard/internal/evidence"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project"
	"chainguard/internal/project/scope"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/rules"
	"chainguard/internal/rules/breach"
	"chainguard/internal/rules/instinct"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

func isCommit(step shell.Step) bool {
	return step.RunsGit("commit") && !slices.Contains(step.Args, "--dry-run") && !slices.Contains(step.Args, "--help")
}

func aboutCommits(s *session.Session, script shell.Script) []rules.InForce {
	if !slices.ContainsFunc(script.Steps, isCommit) {
		return nil
	}
	commands := rules.AboutChanges(s, instinct.MustPass)
	return slices.DeleteFunc(commands, func(rule rules.InForce) bool { return rule.Before != instinct.Commit })
}

// committing returns the change in the worktree where a step commits, if it does and any rule cares.
func committing(ctx context.Context, s *session.Session, inForce []rules.InForce, step shell.Step) (c taskChange, found bool, err error) {
	if len(inForce) == 0 || !isCommit(step) {
		return c, false, nil
	}
	tree, _, inside := s.Project.Locate(project.Resolve(cmp.Or(gitFolder(step), s.Project.Start)))
	if inside {
		c, err = openChange(ctx, s, tree)
	}
	return c, inside, err
}

// BeforeCommit returns the rules whose command has not passed on the code that a command line is about to commit.
func BeforeCommit(ctx context.Context, s *session.Session, script shell.Script) (breaches []Breach, err error) {
	inForce := aboutCommits(s, script)
	for n, step := range script.Steps {
		c, commits, err := committing(ctx, s, inForce, step)
		if err != nil {
			return nil, err
		} else if !commits {
			continue
		}
		found, err := c.beforeCommit(inForce, script.Steps[:n+1])
		if err != nil {
			return nil, err
		}
		breaches = append(breaches, found...)
	}
	return onceEach(breaches), nil
}

// beforeCommit judges the commit that is the last of the steps.
func (c taskChange) beforeCommit(inForce []rules.InForce, steps []shell.Step) (breaches []Breach, err error) {
	files, err := c.toBeCommitted(steps)
	if err != nil {
		return nil, err
	}
	runs, err := evidence.AssessIn(c.ctx, c.session, c.tree, c.task)
	if err != nil {
		return nil, err
	}
	for _, rule := range inForce {
		paths := commandPaths(rule, files)
		if len(paths) == 0 {
			continue
		}
		b, unproven := unprovenCommand(c.session, rule, paths, runs)
		guarded, edited := c.readLine(steps, rule.MustPass, inForce)
		if edited && !unproven {
			b, unproven = commandBreach(c.session, rule, paths, "has not run on the code that this line may change"), true
		}
		if unproven && !guarded && (c.task == nil || c.task.Entry(task.Waiver, b.ID()) == "") {
			breaches = append(breaches, b)
		}
	}
	return breaches, nil
}

// readLine reads the steps before a commit, latest first. guarded is set if the commit happens only once
// the command has passed, as in `make lint && git commit`, and edited if files may change after any such run.
func (c taskChange) readLine(steps []shell.Step, command string, inForce []rules.InForce) (guarded, edited bool) {
	commit := steps[len(steps)-1]
	for n := len(steps) - 2; n >= 0; n-- {
		if start, ends := runner.EndsWith(steps[:n+1], c.tree.Root, command); ends && commit.Follows(n) && commit.Follows(start) {
			return true, false
		}
		isCheck := slices.ContainsFunc(inForce, func(rule rules.InForce) bool {
			_, ends := runner.EndsWith(steps[:n+1], c.tree.Root, rule.MustPass)
			return ends
		})
		if !isCheck && c.mayEdit(steps[n]) {
			return false, true
		}
	}
	return false, false
}

// mayEdit takes an unknown program to write, unless it runs tests or checks.
func (c taskChange) mayEdit(step shell.Step) bool {
	if slices.ContainsFunc(step.Writes, func(write shell.Write) bool { return project.IsWithin(c.tree.Root, write.Resolve()) }) {
		return true
	}
	fixes := slices.ContainsFunc(step.Args, func(arg string) bool { return strings.Contains(arg, "fix") || arg == "--write" })
	onlyChecks := !fixes && (evidence.RunsTool(step) || runner.Recognise(shell.Script{Steps: []shell.Step{step}}, c.tree.Root, ""))
	return step.Effect == shell.Unknown && !step.RunsGit("add", "commit") && !onlyChecks
}

// gitFolder returns the folder that a git command works in, or "" if that is not known.
func gitFolder(step shell.Step) string {
	dir := step.Dir
	options := step.Args[:len(step.Args)-len(step.GitArgs())]
	for n := 1; n < len(options); n++ {
		if options[n-1] == "-C" && dir != "" {
			dir = project.Absolute(dir, options[n])
		}
	}
	return dir
}

// toBeCommitted returns what is staged, and what the steps may stage.
func (c taskChange) toBeCommitted(steps []shell.Step) (files []breach.File, err error) {
	_, dirty, err := c.tree.Status(c.ctx)
	if err != nil {
		return nil, err
	}
	var named []string
	for _, step := range steps {
		for _, write := range step.Writes {
			if path, inside := project.Within(c.tree.Root, write.Resolve()); inside {
				dirty = append(dirty, path)
			}
		}
		named = append(named, staging(c.tree, step)...)
	}
	staged, err := c.tree.Ask(c.ctx, "diff-index", "--cached", "-z", "--name-only", "HEAD", "--")
	if err != nil { // before the first commit
		named = []string{"**"}
	}
	dirty = slices.DeleteFunc(dirty, func(path string) bool { return !scope.Match(named, path) })
	for _, path := range append(strings.FieldsFunc(staged, func(r rune) bool { return r == 0 }), dirty...) {
		files = append(files, breach.Edit(path, "", ""))
	}
	return files, nil
}

// staging returns patterns for the files that a step stages. Any word may be a path; a message matches no file.
func staging(tree worktree.Tree, step shell.Step) (patterns []string) {
	if !step.RunsGit("add", "stage", "commit", "rm", "mv") {
		return nil
	}
	args := step.GitArgs()
	for _, arg := range args[1:] {
		isShort := strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && !strings.Contains(arg, " ")
		path, inside := project.Within(tree.Root, project.Resolve(project.Absolute(cmp.Or(gitFolder(step), tree.Root), arg)))
		switch {
		case arg == "--all" || arg == "--update" || (isShort && strings.ContainsAny(arg, "aAu")) || path == ".",
			args[0] != "commit" && (step.Dynamic || strings.ContainsAny(arg, ":*")):
			return []string{"**"}
		case inside && !strings.ContainsAny(arg, "{\n"):
			patterns = append(patterns, path)
		}
	}
	return patterns
}

// AfterCommit notes that a commit was judged before it ran, so that it is not judged again at the end of the turn.
func AfterCommit(ctx context.Context, s *session.Session, script shell.Script) error {
	inForce := aboutCommits(s, script)
	var ops []session.Op
	for _, step := range script.Steps {
		if c, found, err := committing(ctx, s, inForce, step); err != nil {
			return err
		} else if found && c.task != nil {
			for _, rule := range inForce {
				ops = append(ops, c.task.Ref().MarkAsked(c.commitClass(rule)))
			}
		}
	}
	return s.Write(ops...)
}

// commitClass names the task's version of the files that a rule covers.
func (c taskChange) commitClass(rule rules.InForce) string {
	versions := []string{rule.ID}
	for _, change := range c.task.Changes {
		if !change.Undone() && rule.Spec().Covers(change.Path) {
			versions = append(versions, change.Path+string(change.Latest))
		}
	}
	slices.Sort(versions)
	return "commit " + task.ItemID(strings.Join(versions, "\x00"))
}

// committedUnseen reports whether the files are committed although no commit was seen coming, as when a script made it.
func (c taskChange) committedUnseen(rule rules.InForce, paths []string) bool {
	return !c.task.WasAsked(c.commitClass(rule)) && !c.tree.Uncommitted(c.ctx, paths)
}
