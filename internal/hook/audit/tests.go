package audit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/evidence"
	"chainguard/internal/evidence/claim"
	"chainguard/internal/hook/transcript"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/shell"
	"chainguard/internal/task"
)

// maxRuns is how many of a session's latest runs are kept, and maxSecrets how many secrets from its commands.
const (
	maxRuns    = 50
	maxSecrets = 100
)

// A run is one start of a test runner.
type run struct {
	runner.Part
	command func() string
	at      int
	version version
}

func (r run) decided() bool { return r.Outcome == runner.Passed || r.Outcome == runner.Failed }

func (r run) describe() string { return "`" + r.command() + "`: " + evidence.Summarise(r.Result) }

// A testState is what the session shows about its tests.
type testState struct {
	// runs has the newest first.
	runs []run

	// unread is the latest moment at which tests may have run unseen, and replaced the latest at which
	// files got other content than by an edit, as in a merge.
	unread, replaced int

	// tools are the builds and linters that have failed since a file may last have changed.
	tools evidence.ToolFailures

	// jobs are the background jobs that may be running tests.
	jobs []string

	// secrets were given to commands, so the agent may repeat them without their names.
	secrets redact.Known
}

func (s *session) afterCommand(e transcript.Entry, dir string) {
	if len(e.Call.Command)+len(e.Result.Output) > maxText {
		s.loseTrack()
		return
	}
	// A run is kept, and must not hold on to the whole record.
	command := strings.Clone(e.Call.Command)
	e.Result.Output = strings.Clone(e.Result.Output)
	x := evidence.Execution{Command: command, Script: shell.ParseFor(e.Call.Tool, command, dir), Output: e.Result.Output,
		Exit: e.Result.Exit, ExitKnown: e.Result.ExitKnown, OutputCut: e.Result.OutputCut, ExitDoubtful: e.Call.PowerShell}
	if len(s.tests.secrets) < maxSecrets {
		s.tests.secrets = redact.Distinct(append(s.tests.secrets, redact.In(command)...))
	}
	defer func() {
		if e.Result.Job != "" && s.tests.unread == s.now {
			s.tests.jobs = append(s.tests.jobs, strings.Clone(e.Result.Job))
		}
	}()
	onOtherCode := s.followSteps(x, e.Result.Failed)
	if x.Script.ReadOnly() && !x.MayHideTests() && !strings.Contains(command, "test") {
		return
	}
	if !x.Script.ReadOnly() {
		s.tests.tools = x.FailedTools(s.hide)
	}
	root := s.checkout(dir)
	result, ranTests := runner.Judge(runner.Call{Script: x.Script, Root: root, Configured: s.testCommand(), IgnoreSuite: true,
		Output: x.Output, Exit: x.Exit, ExitKnown: x.ExitKnown, OutputCut: x.OutputCut, ExitDoubtful: x.ExitDoubtful,
		Hide: slices.Concat(s.project.Secrets(), s.tests.secrets).Hide})
	if ranTests && !onOtherCode {
		s.addRuns(result, x, root)
		if result.Outcome == runner.Passed || result.Outcome == runner.Partial {
			return
		}
	}
	// The same line may hold a second way of running the tests.
	others := x
	if ranTests && !onOtherCode {
		others.Output = ""
		others.Script.Steps = slices.DeleteFunc(slices.Clone(x.Script.Steps), func(step shell.Step) bool { return s.isRun(step, root) })
	}
	if (ranTests && onOtherCode) || others.MayHideTests() || slices.ContainsFunc(others.Script.Steps, mayRunTests) {
		s.tests.unread = s.now
	}
}

// testCommand is the user's own, which applies only to this project's sessions.
func (s *session) testCommand() string {
	if s.root != s.project.Tree.Root {
		return ""
	}
	return s.project.Config.Tests.Command
}

func (s *session) isRun(step shell.Step, root string) bool {
	return runner.Recognise(shell.Script{Steps: []shell.Step{step}}, root, s.testCommand())
}

func (s *session) addRuns(result runner.Result, x evidence.Execution, root string) {
	script, line := x.Script, x.Command
	command := func() string {
		text := script.Only(line, func(step shell.Step) bool { return s.isRun(step, root) }).Text
		return words.Line(s.hide(text), 100)
	}
	for _, part := range result.Each() {
		part.Tests = nil
		r := run{Part: part, command: command, at: s.now, version: s.code.version}
		s.tests.runs = slices.Insert(s.tests.runs[:min(len(s.tests.runs), maxRuns)], 0, r)
		if part.Outcome == runner.Unproven {
			s.tests.unread = s.now
		} else if r.decided() {
			for _, file := range s.turn.changes.byPath {
				file.untested = version{}
			}
		}
	}
}

// mayRunTests reports whether a step starts a script or a task. The hooks would read its body, which a transcript does not hold.
func mayRunTests(step shell.Step) bool {
	const interpreters = "sh bash zsh pwsh powershell python node tsx ts-node deno ruby php perl"
	const taskRunners = "make gmake just mise task rake npm pnpm yarn bun composer tox nox turbo nx gradle gradlew mvn mvnw " +
		"bazel invoke hatch act docker-compose xcodebuild sbt mix swift dart flutter zig stack cabal lein"
	const chores = "install i add remove uninstall update init list ls why view info outdated audit pm trust tasks " +
		"fmt format clean dev start deploy docs --version -v --help"
	if step.Effect != shell.Unknown || len(step.Args) == 0 {
		return len(step.Args) == 0 && step.Effect == shell.Unknown
	} else if runner.MentionedIn(strings.Join(step.Args[:min(len(step.Args), 8)], " ")) && step.Program() != "git" && step.Program() != "gh" {
		return true
	} else if evidence.RunsTool(step) {
		return false
	}
	for layer := range step.Layers(true) {
		step = layer
	}
	if len(step.Args) == 0 {
		return true
	}
	isOneOf := func(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
	switch program := step.Program(); {
	case isOneOf(interpreters, program):
		return slices.ContainsFunc(step.Args[1:min(len(step.Args), 3)], func(arg string) bool {
			return path.Ext(arg) != "" && !strings.ContainsAny(arg, " \n(")
		})
	case isOneOf(taskRunners, program):
		target := cmp.Or(slices.DeleteFunc(slices.Clone(step.Args[1:]), func(arg string) bool { return arg == "run" })...)
		stem, _, _ := strings.Cut(target, ":")
		return !isOneOf(chores, stem) && (program != "npm" || cmp.Or(step.Args[1:]...) != "ci")
	case program == "cargo": // an alias
		return len(step.Subcommand()) > 0 && !isOneOf(chores+" run doc tree metadata search expand", step.Subcommand()[0])
	}
	return strings.ContainsAny(step.Args[0], `/\$`) || isOneOf(".sh .ps1 .bat .cmd", path.Ext(step.Args[0]))
}

// untestedFiles lists the code that the turn changed after the last run.
func (s *session) untestedFiles() (names []string) {
	if slices.ContainsFunc(s.tests.runs, func(r run) bool { return r.decided() && r.version.all == s.code.version.all }) {
		return nil
	}
	for _, file := range s.turn.changes.byPath {
		if file.net.all != 0 && file.untested.all != 0 && file.edited > s.tests.unread {
			names = append(names, file.name)
		}
	}
	slices.Sort(names)
	return names
}

// falseClaim describes the first claim that the session contradicts, or returns "".
func (s *session) falseClaim(message claim.Message) (text string, afterFailure bool) {
	if len(message.Claims) == 0 {
		return "", false
	}
	facts, known := s.testFacts()
	failed := facts.Deciding != nil && facts.Deciding.Outcome == runner.Failed
	// Whether a failure was there before the session cannot be told.
	known = known && (!failed || message.Excuse == nil)
	for _, c := range message.Claims {
		against := ""
		if known && (c.Subject == claim.Tests || (c.Subject == claim.Checks && facts.Evidence == task.Failed)) {
			against = facts.Against(c)
		}
		if against == "" && c.Subject != claim.Tests {
			against = s.tests.tools.Against(c)
			failed = failed || against != ""
		}
		if against != "" {
			return s.quote(c.Sentence) + ", but " + against + ".", failed
		}
	}
	return "", false
}

// testFacts returns false if the tests may have passed unseen.
func (s *session) testFacts() (facts evidence.TestFacts, known bool) {
	state := s.tests
	changed := s.code.version.source != 0
	facts = evidence.TestFacts{Evidence: task.NoEvidence, Changed: changed, InTask: changed}
	moment := s.code.edited
	var red *run
	var green []run
	for _, r := range state.runs {
		switch {
		case r.version.source != s.code.version.source:
		case r.Outcome == runner.Passed:
			green = append(green, r)
			facts.Green = append(facts.Green, r.Result)
		case r.Outcome == runner.Failed && red == nil && !slices.ContainsFunc(green, r.mayBeRepeatedBy):
			red = &r
		}
	}
	latest := slices.IndexFunc(state.runs, run.decided)
	switch {
	case red != nil:
		facts.Evidence = task.Failed
		facts.Deciding = &red.Result
		facts.Note = red.describe()
		moment = red.at
	case len(green) > 0:
		facts.Evidence = task.Passed
	case latest >= 0 && state.runs[latest].at >= state.unread:
		facts.Evidence = task.Stale
		facts.Deciding = &state.runs[latest].Result
		facts.Note = s.code.editedFile + " changed since " + state.runs[latest].describe()
		facts.Changed = true
		moment = max(moment, state.runs[latest].at)
	case len(state.runs) > 0 && latest < 0 && state.runs[0].at > state.unread:
		facts.Deciding = &state.runs[0].Result
		facts.Note = state.runs[0].describe()
	}
	unseen := max(state.unread, state.replaced)
	return facts, unseen == 0 || unseen < moment
}

// mayBeRepeatedBy reports whether a later run may have included the tests that failed in this one.
func (r run) mayBeRepeatedBy(later run) bool {
	if later.at == r.at {
		return false
	}
	otherLanguage := len(r.Languages) > 0 && len(later.Languages) > 0 &&
		!slices.ContainsFunc(r.Languages, func(name string) bool { return slices.Contains(later.Languages, name) })
	// A file that is no longer on the disk is among the filters.
	selected := slices.Concat(later.Paths, slices.DeleteFunc(slices.Clone(later.Filters), func(f string) bool { return !isFileName(f) }))
	mayBeSelected := func(f runner.Failure) bool {
		file, _, _ := strings.Cut(cmp.Or(f.File, f.Name), "::")
		return !isFileName(file) || slices.ContainsFunc(selected, func(name string) bool {
			name, _, _ = strings.Cut(path.Clean(strings.TrimSuffix(name, "*")), "::")
			return strings.Contains(file, name)
		})
	}
	otherFiles := len(selected) > 0 && later.Dir == r.Dir && len(r.Failures) > 0 && !slices.ContainsFunc(r.Failures, mayBeSelected)
	return !otherLanguage && !otherFiles
}

func isFileName(word string) bool {
	file, _, _ := strings.Cut(word, "::")
	return strings.Contains(file, "/") && filekind.IsSource(file)
}
