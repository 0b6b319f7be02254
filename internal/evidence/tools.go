package evidence

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/words"
	"chainguard/internal/evidence/claim"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// maxToolFailures is how many failed builds and linters a session keeps for each worktree.
const maxToolFailures = 8

// A tool is a build, a type checker or a linter.
type tool struct {
	Subject claim.Subject

	// Name is the same for every run of it, whatever the options: "ruff", or a script such as "lint".
	Name string
}

// mayBe reports whether two runs may be of one program. A script such as "lint:fix" could start any linter.
func (t tool) mayBe(other tool) bool {
	isProgram := func(t tool) bool { return claim.Claim{Subject: t.Subject, Name: t.Name}.NamesTool() }
	return t.Subject == other.Subject && (t.Name == other.Name || !isProgram(t) || !isProgram(other))
}

// A toolFailure is a tool whose latest run failed, by its own exit status.
type toolFailure struct {
	Tool    tool
	Command string
	Exit    int

	// Code identifies the content of the worktree at the time.
	Code string
}

// NoteForClaims keeps what a command shows beyond a test result: whether a build or a linter failed,
// and whether it may have run tests that could not be read. run is what [Judge] returned.
func NoteForClaims(ctx context.Context, s *session.Session, e Execution, run *Run) error {
	var ops []session.Op
	if e.mayHidePass(run) {
		ops = append(ops, note.UnreadRun.SetNow(s))
	}
	var failures []toolFailure
	stored := note.ToolFailures(e.Tree.Root)
	loaded := false
	for _, step := range e.Script.Steps {
		t, found := toolOf(step)
		if !found {
			continue
		} else if !loaded {
			stored.Load(s, &failures)
			loaded = true
		}
		// Even a run whose status is hidden replaces the failure, because it may have passed.
		failures = slices.DeleteFunc(failures, func(f toolFailure) bool { return f.Tool.mayBe(t) })
		if e.failedIn(step) {
			if code := contentOf(ctx, e.Tree, e.After); code != "" {
				failures = append(failures, toolFailure{t, words.Line(s.Project.Redact(strings.Join(step.Args, " ")), 100), e.Exit, code})
			}
		}
	}
	if loaded {
		ops = append(ops, stored.Set(s, failures[max(0, len(failures)-maxToolFailures):]))
	}
	return s.Write(ops...)
}

func (e Execution) failedIn(step shell.Step) bool {
	const notExecutable = 126 // higher still are a missing program and the signals
	return e.ExitKnown && step.OwnsFailure && e.Exit > 0 && e.Exit < notExecutable &&
		!words.ContainsAny(e.Output, "Missing script", "No rule to make target", "no such command", "No module named", "not found")
}

// contentOf returns "" if the tree cannot be scanned.
func contentOf(ctx context.Context, tree worktree.Tree, snapshot *worktree.Snapshot) string {
	if snapshot == nil {
		var err error
		if snapshot, err = tree.Scan(ctx); err != nil {
			return ""
		}
	}
	_, _, content := snapshot.Identity()
	return content
}

// toolOf recognises a tool by its program's name, or by the subcommand or script that a build system is given.
func toolOf(step shell.Step) (tool, bool) {
	for launch, ok := step.Launch(); ok && len(launch.Inner.Args) > 0; launch, ok = step.Launch() {
		step = launch.Inner
	}
	if len(step.Args) == 0 || slices.Contains(step.Args, "--help") || slices.Contains(step.Args, "--version") {
		return tool{}, false
	}
	program := step.Program()
	operands := slices.DeleteFunc(slices.Clone(step.Args[1:]), func(arg string) bool {
		return strings.HasPrefix(arg, "-") || arg == "run" || arg == "exec"
	})
	name := strings.TrimSuffix(program, path.Ext(program))
	isSystem := slices.Contains(strings.Fields("npm pnpm yarn bun deno make just mise task rake go cargo dotnet mvn mvnw gradle gradlew "+
		"tox nox composer swift mix zig next vite turbo nx python python3"), name)
	switch {
	case isSystem && len(operands) > 0:
		name = operands[0]
	case name == "make":
		name = "build"
	}
	if program == "cargo" && name == "check" {
		return tool{claim.Build, name}, true
	}
	stem, _, _ := strings.Cut(name, ":")
	subject := cmp.Or(claim.SubjectOfTool(name), claim.SubjectOfTool(stem))
	return tool{subject, name}, subject == claim.Build || subject == claim.Types || subject == claim.Lint
}

// mayHidePass reports whether tests may have passed unseen: in an unknown script or a git hook.
func (e Execution) mayHidePass(run *Run) bool {
	if (run != nil && run.Tests != nil) || (e.ExitKnown && e.Exit != 0) {
		return false
	}
	return slices.ContainsFunc(e.Script.Steps, func(step shell.Step) bool {
		if step.Program() == "git" {
			return (slices.Contains(step.Args, "commit") || slices.Contains(step.Args, "push")) && e.showsPass()
		}
		if _, isTool := toolOf(step); isTool || step.Effect != shell.Unknown {
			return false
		}
		start := step.Args[:min(len(step.Args), 6)]
		isInstall := slices.Contains(start, "install") || slices.Contains(start, "add")
		named := slices.ContainsFunc(start, func(arg string) bool { return hasWord(path.Base(arg), "test tests spec check verify ci e2e") })
		return (named && !isInstall) || e.showsPass()
	})
}

// showsPass ignores lines that the agent wrote itself, with echo or as a commit message.
func (e Execution) showsPass() bool {
	const tail = 16 << 10
	for line := range strings.Lines(e.Output[max(0, len(e.Output)-tail):]) {
		isCommitSubject := strings.HasPrefix(line, "[") && !strings.HasPrefix(line, "[INFO]")
		isGood := hasWord(line, "pass passed passing ok green") || words.ContainsAny(line, "✓", "✔", " 0 fail", "Failures: 0")
		// A bare "ok" is what a script prints to try something out.
		isResult := strings.ContainsAny(line, "0123456789") || words.ContainsAny(strings.ToLower(line), "test", "check", "spec")
		if isGood && isResult && !isCommitSubject && !strings.Contains(e.Command, strings.TrimSpace(line)) {
			return true
		}
	}
	return false
}

func hasWord(text, choices string) bool {
	wanted := strings.Fields(choices)
	found := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(found, func(word string) bool { return slices.Contains(wanted, word) })
}

// NoteServerTool keeps in mind that another server's tool may have run tests. Their results are never read.
func NoteServerTool(s *session.Session, name string) error {
	if !words.ContainsAny(strings.ToLower(name[strings.LastIndex(name, "__")+1:]), "test", "exec", "shell", "terminal", "command") {
		return nil
	}
	return s.Write(note.UnreadRun.SetNow(s))
}
