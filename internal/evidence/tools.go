package evidence

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"chainguard/internal/base/words"
	"chainguard/internal/evidence/claim"
	"chainguard/internal/lang/linters"
	"chainguard/internal/lang/runner"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/task"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// maxToolsExamined bounds how many different builds and linters are compared with the tree.
const maxToolsExamined = 8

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

// A toolRun is one run of a tool. Its Result is one of those of a [task.LinterResult].
type toolRun struct {
	Tool    tool
	Command string
	Result  string
	Exit    int
}

// against describes a failed run if it is of the tool that a claim is about, and otherwise returns "".
func (t toolRun) against(c claim.Claim) string {
	sameKind := c.Subject == t.Tool.Subject || (c.Subject == claim.Checks && c.Name == "checks")
	if !sameKind || (c.NamesTool() && !strings.Contains(t.Command, c.Name)) || t.Result != task.LinterFailed {
		return ""
	}
	return fmt.Sprintf("`%s` failed on this code, with exit status %d", t.Command, t.Exit)
}

// RunsTool reports whether a step is a build, a type checker or a linter.
func RunsTool(step shell.Step) bool {
	_, found := toolOf(step)
	return found
}

// ToolFailures are the builds and linters that failed in one command, for a caller without stored runs.
type ToolFailures []toolRun

// FailedTools returns the tools that failed, by their own exit status. hide removes secrets from their commands.
func (e Execution) FailedTools(hide func(string) string) (failures ToolFailures) {
	for _, step := range e.Script.Steps {
		if t, found := toolOf(step); found && e.failedIn(step) {
			failures = append(failures, toolRun{t, words.Line(hide(strings.Join(step.Args, " ")), 100), task.LinterFailed, e.Exit})
		}
	}
	return failures
}

// Against returns the failure that contradicts a claim, or "".
func (failures ToolFailures) Against(c claim.Claim) (facts string) {
	for _, failure := range failures {
		facts = cmp.Or(facts, failure.against(c))
	}
	return facts
}

// NoteTools keeps what a command shows beyond a test result: how its builds and linters ended,
// and whether it may have run tests that could not be read. run is what [Judge] returned.
func NoteTools(ctx context.Context, s *session.Session, e Execution, run *Run) error {
	var ops []session.Op
	if run = cmp.Or(e.Verified, run); (run == nil || run.Tests == nil) && (!e.ExitKnown || e.Exit == 0) && e.MayHideTests() {
		ops = append(ops, note.UnreadRun.SetNow(s))
	}
	tools := &Run{At: time.Now()}
	for _, step := range e.Script.Steps {
		if t, found := toolIn(s, step); found && (step.Dir == "" || project.IsWithin(e.Tree.Root, project.Resolve(step.Dir))) {
			tools.Tools = append(tools.Tools, toolRun{Tool: t, Command: e.toolCommand(s, step), Result: e.resultOf(step), Exit: e.Exit})
		}
	}
	if len(tools.Tools) == 0 {
		return s.Write(ops...)
	}
	tools.sortChanges(e, func(step shell.Step) bool {
		_, isTool := toolIn(s, step)
		return isTool || runner.Recognise(shell.Script{Steps: []shell.Step{step}}, e.Tree.Root, "")
	})
	if err := tools.saveTree(ctx, s, e); err != nil {
		return err
	}
	tools.noteVersions(s, e.Tree)
	detail, err := json.Marshal(tools)
	if err != nil {
		return err
	}
	ref := task.Ref{Session: s.ID, Worktree: e.Tree.Root}
	return s.Write(append(ops, ref.AddRun(task.Run{At: tools.At, Snapshot: tools.snapshot, Detail: detail}))...)
}

// toolCommand returns a step as it would be typed in the root.
func (e Execution) toolCommand(s *session.Session, step shell.Step) string {
	command := suites.Command{Text: HideSecrets(s, e.Command, strings.Join(step.Args, " ")), From: "."}
	if from, inside := project.Within(e.Tree.Root, step.Dir); inside && step.Dir != "" {
		command.From = from
	}
	return words.Line(s.Project.Redact(command.Line()), 100)
}

func (e Execution) resultOf(step shell.Step) string {
	switch {
	case e.failedIn(step):
		return task.LinterFailed
	case e.ExitKnown && e.Exit == 0 && step.ProvenBySuccess:
		return task.LinterPassed
	}
	return task.LinterUnseen
}

// A latestTool is the last run of one command.
type latestTool struct {
	toolRun
	run *Run

	// replaced is set if the same program may have run since under another command. Even a hidden status may have been a pass.
	replaced bool
}

func (a *Assessor) latestTools() (latest []latestTool) {
	for _, run := range a.toolRuns {
		for _, t := range slices.Backward(run.Tools) {
			if len(latest) < maxToolsExamined && !slices.ContainsFunc(latest, func(l latestTool) bool { return l.Command == t.Command }) {
				replaced := slices.ContainsFunc(latest, func(l latestTool) bool { return l.Tool.mayBe(t.Tool) })
				latest = append(latest, latestTool{t, run, replaced})
			}
		}
	}
	return latest
}

func (a *Assessor) isCurrent(run *Run) bool { return len(a.changedSince(run)) == 0 }

// Linters returns the linters and type checkers that were seen to run, oldest first. It leaves out a stale run that a later one replaced.
func (a *Assessor) Linters() (results []task.LinterResult) {
	for _, latest := range slices.Backward(a.latestTools()) {
		if latest.Tool.Subject == claim.Build && !strings.Contains(latest.Command, "cargo check") {
			continue
		}
		result := task.LinterResult{Command: latest.Command, Kind: string(linters.Lint), Result: latest.Result}
		result.Current = a.isCurrent(latest.run)
		if latest.Tool.Subject != claim.Lint {
			result.Kind = string(linters.Types)
		}
		if result.Current || !latest.replaced {
			results = append(results, result)
		}
	}
	return results
}

func (e Execution) failedIn(step shell.Step) bool {
	const notExecutable = 126 // higher still are a missing program and the signals
	return e.ExitKnown && step.OwnsFailure && e.Exit > 0 && e.Exit < notExecutable &&
		!words.ContainsAny(e.Output, "Missing script", "No rule to make target", "no such command", "No module named", "not found")
}

// toolIn is [toolOf], and also recognises the project's checks.commands.
func toolIn(s *session.Session, step shell.Step) (tool, bool) {
	if t, found := toolOf(step); found {
		return t, true
	}
	for _, command := range s.Project.Config.Checks.Commands {
		if steps := shell.Parse(command.Command, step.Dir).Steps; len(steps) == 1 && slices.Equal(steps[0].Args, step.Args) {
			return tool{claim.Lint, command.Name}, true
		}
	}
	return tool{}, false
}

// toolOf recognises a tool by the table of linters, or by the subcommand or script that a build system is given.
func toolOf(step shell.Step) (tool, bool) {
	for launch, ok := step.Launch(); ok && len(launch.Inner.Args) > 0; launch, ok = step.Launch() {
		step = launch.Inner
	}
	if len(step.Args) == 0 || slices.Contains(step.Args, "--help") || slices.Contains(step.Args, "--version") {
		return tool{}, false
	}
	if linter, found := linters.Find(step); found {
		subjects := map[linters.Kind]claim.Subject{linters.Lint: claim.Lint, linters.Types: claim.Types, linters.Build: claim.Build}
		return tool{subjects[linter.Kind], linter.Name[strings.LastIndex(linter.Name, " ")+1:]}, true // people say "vet" for go vet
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
	if linters.Has(name) && (!isSystem || strings.HasPrefix(program, "python")) {
		return tool{}, false
	}
	stem, _, _ := strings.Cut(name, ":")
	subject := cmp.Or(claim.SubjectOfTool(name), claim.SubjectOfTool(stem))
	return tool{subject, name}, subject == claim.Build || subject == claim.Types || subject == claim.Lint
}

// MayHideTests reports whether a command in which no runner can be seen may have run tests: in an unknown script or a git hook.
func (e Execution) MayHideTests() bool {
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

// ServerToolMayTest reports whether another server's tool may run tests. Their results are never read.
func ServerToolMayTest(name string) bool {
	return words.ContainsAny(strings.ToLower(name[strings.LastIndex(name, "__")+1:]), "test", "exec", "shell", "terminal", "command")
}

// NoteServerTool keeps in mind that another server's tool may have run tests.
func NoteServerTool(s *session.Session, name string) error {
	if !ServerToolMayTest(name) {
		return nil
	}
	return s.Write(note.UnreadRun.SetNow(s))
}
