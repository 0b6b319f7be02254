package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/enforce/testrun"
	"chainguard/internal/evidence"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/evidence/verify"
	"chainguard/internal/lang/suites"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/history"
	"chainguard/internal/tools/verified"
)

func proofTools() []tool {
	return []tool{
		define("chainguard_test_config", adds, "Show or override the test command.", testConfig),
		define("chainguard_run_tests", destroys, "Run the project's test commands as evidence, once the user has approved them.", runTests),
		define("chainguard_test_status", reads, "What earlier test runs prove about the present code. Runs nothing.", testStatus),
		define("chainguard_run_checklist", destroys, "Run the commands bound to the task's criteria.", runChecklist),
		define("chainguard_history", reads, "Chainguard's latest events in this project, such as changes, runs and refusals.", listHistory),
		define("chainguard_recall", reads, "Search past errors and their fixes.", recall),
		define("chainguard_learn", adds, "Add the fix to a recorded error, for chainguard_recall.", learn),
	}
}

var errNoSuite = errors.New("no test command was found in this project; set one with chainguard_test_config")

func testConfig(c *call, given evidence.Override) (string, error) {
	if given != (evidence.Override{}) {
		merged, err := given.Merge(c.Session)
		if err != nil {
			return "", err
		}
		// Setting a command runs nothing, so without the hook's question it just stays unapproved.
		if requests := evidence.OverrideRequests(c.Session, given); len(approval.Missing(c.Session, c.record, requests)) == 0 {
			if err := approval.Grant(c.Session, requests); err != nil {
				return "", err
			}
		}
		if err := merged.Store(c.Session); err != nil {
			return "", err
		}
	}
	var lines []string
	for _, command := range evidence.Commands(c.Session) {
		state := "approved"
		if !approval.Remembered(c.Session, evidence.Request(c.Session, c.Session.Project.Tree, command.Line)) {
			state = "not yet approved; chainguard_run_tests asks the user"
		}
		lines = append(lines, fmt.Sprintf("Test command: %s (from %s; limit %s; %s)",
			command.Line, command.Source, evidence.Timeout(c.Session), state))
	}
	return cmp.Or(words.Some(lines, 20, "\n"), "No test command was found; give one as command."), nil
}

// execute runs an approved command. started keeps progress rising over several.
func (c *call) execute(command string, started time.Time) (testrun.Outcome, error) {
	return testrun.Execute(c.ctx, c.Session, testrun.Job{Command: command, Progress: func(_ time.Duration, line string) {
		c.progress(time.Since(started).Seconds(), line)
	}})
}

// notFound is a shell's exit status for a program that it cannot find.
const notFound = 127

// ending says how a command ended and, unless it passed, shows the end of its output.
func ending(command string, outcome testrun.Outcome, passed bool, room int) string {
	text := fmt.Sprintf("`%s` exited %d after %s.", command, outcome.Exit, outcome.Duration.Round(100*time.Millisecond))
	if outcome.TimedOut {
		text = fmt.Sprintf("`%s` timed out and was stopped after %s; chainguard_test_config sets the timeout.",
			command, outcome.Duration.Round(time.Second))
	}
	if outcome.Exit == notFound {
		text += " A program was not found on the server's PATH, which the client sets; its full path works in any client."
	}
	if output := strings.TrimSpace(outcome.Output); !passed && len(output) > room {
		text += "\nThe end of its output (run it yourself to see all):\n" + strings.ToValidUTF8(output[len(output)-room:], "")
	} else if !passed && output != "" {
		text += "\nOutput:\n" + output
	}
	return strings.TrimSpace(text + "\n" + outcome.Changes.Text())
}

// verifyChange is `chainguard verify`, with commands that the user has approved.
func verifyChange(c *call) (string, error) {
	started := time.Now()
	change, err := verified.Run(c.ctx, c.Session, verify.Options{
		Approve: func(commands []suites.Command) error {
			return c.approve(evidence.CommandRequests(c.Session, commands)...)
		},
		Progress: func(step string, _ time.Duration) { c.progress(time.Since(started).Seconds(), step) },
	})
	if err != nil {
		return "", err
	}
	return change.Receipt.Text(task.OneScreen()), nil
}

func runTests(c *call, p struct {
	Verify bool `json:"verify" doc:"Also compare with the code before the task"`
}) (string, error) {
	if p.Verify {
		return verifyChange(c)
	}
	commands := evidence.Commands(c.Session)
	if len(commands) == 0 {
		return "", errNoSuite
	}
	if err := c.approve(evidence.SuiteRequests(c.Session)...); err != nil {
		return "", err
	}
	var details []string
	var last *evidence.Run
	started := time.Now()
	for _, command := range commands {
		outcome, err := c.execute(command.Line, started)
		if err != nil {
			return "", err
		}
		last = cmp.Or(outcome.Run, last)
		passed := outcome.Exit == 0 && outcome.Run != nil && outcome.Run.IsGreen()
		details = append(details, ending(command.Line, outcome, passed, 3000/len(commands)))
	}
	state, err := testStatus(c, none{})
	weakened, weakenedErr := gate.AfterTests(c.ctx, c.Session, last, strings.Join(details, "\n"))
	return strings.TrimSpace(state + "\n" + strings.Join(details, "\n") + "\n" + weakened), errors.Join(err, weakenedErr)
}

func testStatus(c *call, _ none) (string, error) {
	t, err := task.Current(c.Session)
	if err != nil {
		return "", err
	}
	assessor, err := evidence.Assess(c.ctx, c.Session, t)
	if err != nil {
		return "", err
	}
	state := assessor.Tests()
	text := "Tests: " + string(state.Evidence)
	if state.Note != "" {
		text += " (" + state.Note + ")"
	}
	if len(state.Untested) > 0 {
		text += "\nUntested, because no suite reaches it: " + words.Line(words.Some(state.Untested, 10, ", "), 600)
	}
	if state.Evidence != task.Failed || len(state.Run.Tests.Failures) == 0 {
		return text, nil
	}
	type row struct {
		Test    string `json:"test"`
		File    string `json:"file"`
		Line    int    `json:"line"`
		Message string `json:"message"`
	}
	var rows []row
	for _, failure := range state.Run.Tests.Failures[:min(10, len(state.Run.Tests.Failures))] {
		rows = append(rows, row{words.Line(failure.Name, 100), failure.File, failure.Line, words.Line(failure.Message, 160)})
	}
	failures, err := table("first_failures", rows, "run the tests to see all")
	return text + "\n" + failures, err
}

func runChecklist(c *call, _ none) (string, error) {
	t, err := c.task()
	if err != nil {
		return "", err
	}
	commands := evidence.Checklist(c.Session, t)
	requests := endpoint.Checks(t)
	if len(commands)+len(requests) == 0 {
		return "", errors.New("no criterion is bound to a command; " +
			"give chainguard_set_scope a checklist, or chainguard_check_criteria a check")
	}
	if err := c.approve(evidence.ChecklistRequests(c.Session, t)...); err != nil {
		return "", err
	}
	var details strings.Builder
	started := time.Now()
	for _, command := range commands {
		outcome, err := c.execute(command, started)
		if err != nil {
			return "", err
		}
		if passed := outcome.Run != nil && outcome.Run.Checks[command]; !passed || outcome.Changes.Text() != "" {
			details.WriteString("\n" + ending(command, outcome, passed, 3000/len(commands)))
		}
	}
	details.WriteString(c.tryChecks(requests))
	criteria, err := c.criteria()
	return criteria + details.String(), err
}

func listHistory(c *call, p struct {
	Limit     int  `json:"limit" default:"20" range:"1 1000"`
	ScopeOnly bool `json:"scope_only"`
}) (string, error) {
	filter := history.Filter{Limit: p.Limit}
	if p.ScopeOnly {
		t, err := c.task()
		if err != nil {
			return "", err
		}
		filter.Task = t.ID
	}
	events, err := history.List(c.Session, filter)
	if err != nil {
		return "", err
	}
	type row struct {
		At      string       `json:"at"`
		Kind    history.Kind `json:"kind"`
		Subject string       `json:"subject"`
		Text    string       `json:"text"`
	}
	var rows []row
	for _, event := range events {
		rows = append(rows, row{event.At.Format(time.DateTime), event.Kind, words.Line(event.Subject, 120), words.Line(event.Text, 200)})
	}
	return table("events", rows, "`chainguard history` lists more")
}
