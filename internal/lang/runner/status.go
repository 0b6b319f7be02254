package runner

import (
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/shell"
)

// someFailure stands for an exit status of which it is only known that it is not 0.
const someFailure = -1

// statusOf returns the exit status of a step of the command line, if the line's own status or one of its echoes gives it away.
func (j judge) statusOf(index int) (status int, known bool) {
	step := j.Script.Steps[index]
	if j.ExitKnown && j.Exit != 0 && step.OwnsFailure {
		return j.Exit, true
	}
	known = j.ExitKnown && j.Exit == 0 && step.ProvenBySuccess && !j.ExitDoubtful
	for _, mark := range j.output.marks {
		echo := j.Script.Steps[mark.step].Echo
		switch {
		case mark.status != 0 && echo.Blames(index):
			return mark.status, true
		case !echo.HasStatus && echo.Blames(index):
			return someFailure, true
		case mark.status == 0 && echo.Proves(index):
			// An unknown program may print such a word by itself.
			known = known || step.Redirected || !listed("ok pass passed done success", strings.ToLower(echo.Text+echo.Rest))
		}
	}
	return 0, known
}

// succeeded reports whether the run is known to have exited with 0.
func (j judge) succeeded(r run) bool {
	status, known := j.statusOf(r.step)
	return r.succeeded || (known && status == 0 && r.ProvenBySuccess)
}

// failureStatus returns the exit status with which one of the runs is known to have failed, or 0.
func (j judge) failureStatus(g *group) int {
	for _, r := range g.runs {
		if status, _ := j.statusOf(r.step); status != 0 && r.OwnsFailure && !r.succeeded {
			return status
		}
	}
	return 0
}

// A mark is a line of the output that an echo of the command line printed.
type mark struct{ step, line, status int }

// findMarks returns the marks in their order. An echo gives one only if nothing else could have printed its line.
func findMarks(script shell.Script, lines []string) []mark {
	var marks []mark
	for i, step := range script.Steps {
		if step.Echo == nil {
			continue
		}
		var twins []int
		for k, other := range script.Steps {
			if e := other.Echo; e != nil && e.Text == step.Echo.Text && e.Rest == step.Echo.Rest && e.HasStatus == step.Echo.HasStatus {
				twins = append(twins, k)
			}
		}
		found := linesOf(step.Echo, lines)
		if len(found) != len(twins) {
			continue
		}
		next := found[slices.Index(twins, i)]
		next.step = i
		if len(marks) > 0 && next.line <= marks[len(marks)-1].line {
			return nil
		}
		marks = append(marks, next)
	}
	return marks
}

func linesOf(echo *shell.Echo, lines []string) (found []mark) {
	for i, line := range lines {
		middle, starts := strings.CutPrefix(strings.TrimSpace(line), echo.Text)
		middle, ends := strings.CutSuffix(middle, echo.Rest)
		if starts && ends && ((middle == "" && !echo.HasStatus) || (echo.HasStatus && isNumber(middle) && len(middle) <= 3)) {
			status, _ := strconv.Atoi(middle)
			found = append(found, mark{line: i, status: status})
		}
	}
	return found
}

// isScriptFailure reports whether a line is a task runner's report that its command failed.
func isScriptFailure(line string) bool {
	byMake := strings.HasPrefix(strings.TrimPrefix(line, "g"), "make") && strings.Contains(line, ": *** ")
	if _, script, named := strings.Cut(strings.ReplaceAll(line, "`", `"`), `"`); named && isChore(strings.Split(script, `"`)[0]) {
		return false
	}
	return byMake || (strings.HasPrefix(line, "nox > ") && strings.Contains(line, " failed")) ||
		words.ContainsAny(line, "ELIFECYCLE", "npm error Lifecycle script", "ERR_PNPM_RECURSIVE_", "error Command failed with exit code",
			" returned with error code ", "ERROR task failed", "error: Recipe `", "error: recipe `", "task: Failed to run task", `error: script "`,
			"rake aborted!", "lerna ERR!")
}

// startError returns the line which says that the runner could not start, if any. status is as from [judge.failureStatus].
func startError(g *group, status int) string {
	marks := []string{
		"Missing script", "No rule to make target", "No targets specified", "could not determine executable", "npx canceled",
		`Command "test" not found`, `Command "test" is not defined`, "Couldn't find a script named", "Script not found",
		"Could not open input file", "Could not read package.json", "Failed to spawn:", "Command not found:", "can't open file",
		"ustfile does not contain recipe", "is not recognized as an internal", "] Error 127", ": No module named ",
		"error: unrecognized subcommand", "mise ERROR no task", "are not trusted", "task: Task \"", "Don't know how to build task",
		"Cannot connect to the Docker daemon", "no such service", "\" is not running", "Could not find task", "ERR_PNPM_NO_SCRIPT",
		"RECURSIVE_RUN_NO_SCRIPT", "Cannot find configuration for task", "provided environments not found",
	}
	if t := g.runs[0].runner; t != nil {
		marks = append(marks, t.startErrors...)
	}
	// A test's own output may say "not found" too, but then the status is not the shell's.
	notFound := status == 126 || status == 127
	const maxUsageLines = 40
	mayBeUsage := status != 0 && len(g.lines) < maxUsageLines && !slices.ContainsFunc(g.lines, isFailureLine)
	for _, line := range g.lines {
		// Python's own "No module named" is a start error; a ModuleNotFoundError in a test is not.
		switch {
		case words.ContainsAny(line, marks...) && !strings.Contains(line, "Error: No module"),
			(status == 0 || notFound) && isShellStartError(line),
			mayBeUsage && startsWith("Usage: ", "usage: ")(line):
			return strings.TrimSpace(line)
		}
	}
	if notFound {
		return "the command was not found or is not executable"
	}
	return ""
}

func isShellStartError(line string) bool {
	source, _, _ := strings.Cut(line, ":")
	return listed("sh bash zsh dash env timeout (eval)", shell.Program(source)) &&
		words.ContainsAny(line, "not found", "No such file or directory", "no such file or directory", "Permission denied")
}
