package runner

import (
	"slices"
	"strings"

	"chainguard/internal/lang/makefile"
	"chainguard/internal/project/shell"
)

// A makeCall is make's parsed command line.
type makeCall struct {
	dir, file        string
	goals, overrides []string
	dryRun           bool
	ignoreErrors     bool
	unordered        bool // a target may run although an earlier one fails
}

func parseMakeCall(step shell.Step) makeCall {
	call := makeCall{dir: step.Dir}
	for _, arg := range shell.SyntaxOf("make").Parse(step.Args[1:]) {
		switch {
		case arg.Is("-C --directory"):
			call.dir = from(call.dir, arg.Value)
		case arg.Is("-f --file --makefile"):
			call.file = arg.Value
		case arg.Is("-n --dry-run --just-print -q --question -t --touch -v") || asksForHelp(arg.Option):
			call.dryRun = true
		case arg.Is("-j --jobs -k --keep-going"):
			call.unordered = true
		case arg.Is("-i --ignore-errors"):
			call.ignoreErrors = true
		case arg.Option != "" || isNumber(arg.Value):
		case strings.Contains(arg.Value, "="):
			call.overrides = append(call.overrides, arg.Value)
		default:
			call.goals = append(call.goals, arg.Value)
		}
	}
	return call
}

func (f *finder) inMake(step shell.Step) []run {
	call := parseMakeCall(step)
	if call.dryRun {
		return nil
	}
	step.Dir = call.dir
	step.ProvenBySuccess = step.ProvenBySuccess && !call.ignoreErrors
	m := makefile.Load(call.dir, call.file)
	settings := slices.Concat(step.Env, call.overrides)
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		m.Variables[name] = value
	}
	if len(call.goals) == 0 {
		call.goals = []string{m.DefaultGoal}
	}
	step.OwnsFailure = step.OwnsFailure && len(call.goals) == 1
	var runs []run
	for _, goal := range call.goals {
		body, found := f.inRecipe(step, m.Commands(goal))
		for i := range found {
			if call.unordered {
				found[i].after = nil
				found[i].parallel = true
			}
			// A function that was not expanded may turn a setting into a filter.
			if found[i].Dynamic && len(call.overrides) > 0 {
				found[i].limits = append(found[i].limits, strings.Join(call.overrides, " "))
			}
		}
		runs = append(runs, asScript(step, goal, call.overrides, body, found)...)
	}
	return runs
}

// inRecipe parses each line separately, since make gives each a shell of its own.
func (f *finder) inRecipe(step shell.Step, lines []string) (shell.Script, []run) {
	step.OwnsFailure = step.OwnsFailure && len(lines) == 1
	var body shell.Script
	var runs []run
	for _, line := range lines {
		script := shell.Parse(line, step.Dir)
		body.Steps = append(body.Steps, script.Steps...)
		runs = inSequence(runs, f.inBody(step, script))
	}
	return body, runs
}
