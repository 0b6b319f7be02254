package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"chainguard/internal/base/words"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/enforce/track"
	"chainguard/internal/evidence"
	"chainguard/internal/project"
	"chainguard/internal/task"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/kanban/cardtask"
	"chainguard/internal/tools/permissions"
)

func taskTools() []tool {
	return []tool{
		define("chainguard_set_scope", adds,
			"Declare the task before changing files, then change only its modules. Call again to revise it.", setScope).pin(),
		define("chainguard_finish", adds, "Close the task and get its receipt. Refused while anything is open.", finish).pin(),
		define("chainguard_undo", destroys,
			"Take the task's changes back, keeping the user's. Needs no checkpoint. Safer than git checkout.", undoChanges),
		define("chainguard_track", adds, "Record and check a changed file. Needed only without hooks.", trackOne),
		define("chainguard_track_batch", adds, "chainguard_track for several files.", trackBatch),
		define("chainguard_status", reads, "The open task in one line. chainguard_context has the details.", status),
		define("chainguard_context", reads,
			"The open task in full: scope, changes, tests, criteria and open items. Closes nothing.", taskContext),
		define("chainguard_set_phase", adds, "Label the task's phase. Even done closes nothing.", setPhase),
		define("chainguard_check_criteria", adds,
			"List the criteria, claim one as met, or bind one to a command. Runs nothing.", checkCriteria),
		define("chainguard_validate", adds, "Record your own verdict (never evidence), or waive findings. Checks no code.", validate),
		define("chainguard_alert", adds, "Flag a problem; it blocks the finish.", alert),
		define("chainguard_clear_alerts", destroys, "Clear your alerts; findings stay.", clearAlerts),
		define("chainguard_projects", reads, "Known projects and their open tasks.", projects).forPerson(),
		define("chainguard_config", adds, "Show the settings, or set the edits between test reminders.", showConfig),
	}
}

var errNoTask = errors.New("this session has no open task; call chainguard_set_scope first")

// task returns the calling session's loaded task.
func (c *call) task() (*task.Task, error) {
	t, err := task.Current(c.Session)
	if t == nil && err == nil {
		return nil, errNoTask
	}
	return t, err
}

// note stores ops about the open task and answers with text.
func (c *call) note(text string, ops func(task.Ref) []session.Op) (string, error) {
	t, err := c.task()
	if err != nil {
		return "", err
	}
	return text, c.Session.Write(append(ops(t.Ref()), t.Ref().Touch())...)
}

func setScope(c *call, declaration task.Declaration) (string, error) {
	revision, err := task.Revise(c.Session, declaration, false)
	if err != nil {
		return "", err
	}
	if err := cardtask.Choose(c.Session, &revision.Scope, declaration.Card); err != nil {
		return "", err
	}
	if err := c.approve(revision.Requests...); err != nil {
		return "", err
	}
	if c.watched() {
		revision.Snapshot = ""
	} else if revision.Snapshot == "" {
		if revision.Snapshot, err = track.Start(c.ctx, c.Session); err != nil {
			c.Session.Warn("existing problems cannot be told apart from new ones in this folder: " + err.Error())
		}
	}
	if err := revision.Apply(c.Session); err != nil {
		return "", err
	}
	if len(revision.Widened) > 0 {
		return "The scope now includes " + words.Line(words.Some(revision.Widened, 5, ", "), 200) + "; the receipt will show that.", nil
	}
	t, err := c.task()
	if err != nil {
		return "", err
	}
	text := t.Brief() + task.SuggestMode(c.Session, t, declaration.Mode) + cardtask.Suggestion(c.Session, t)
	if declaration.Card != "" {
		text += cardtask.Begin(c.Session, t)
	}
	if len(revision.Amendments) > 0 {
		text += "\nThe receipt will show: " + strings.Join(revision.Amendments, "; ")
	}
	return text + task.PointToRequirements(c.Session.Project.Tree.Root) + c.fittingMemory(t), nil
}

func finish(c *call, p struct {
	Confirmed bool `json:"confirmed" doc:"The impact was looked at"`
	Force     bool `json:"force" doc:"Close as unproven"`
}) (string, error) {
	t, err := c.task()
	if err != nil {
		return "", err
	}
	receipt, err := gate.Finish(c.ctx, c.Session, t, p.Confirmed, p.Force)
	if err != nil || t.State == task.Open {
		return receipt, err
	}
	c.catchUp() // so that the next prompt finds the learning
	return receipt + cardtask.Finish(c.Session, t), nil
}

type batch struct {
	Files          []string `json:"files" need:"true"`
	Action         string   `json:"action" oneof:"edit create delete"`
	SkipValidation bool     `json:"skip_validation"`
}

func trackOne(c *call, p struct {
	File           string `json:"file" need:"true"`
	Action         string `json:"action" oneof:"edit create delete"`
	SkipValidation bool   `json:"skip_validation"`
}) (string, error) {
	return trackBatch(c, batch{[]string{p.File}, p.Action, p.SkipValidation})
}

func trackBatch(c *call, p batch) (string, error) {
	report, err := track.Claim(c.ctx, c.Session, p.Files, p.Action == "create")
	if err != nil {
		return "", err
	}
	text := "Tracked " + words.Count(len(p.Files), "file") + "."
	if p.SkipValidation {
		report.Findings = nil
		text += " Findings will be reported when the task finishes."
	}
	t, err := c.task()
	if err != nil {
		return "", err
	}
	reminder, err := evidence.CountEdit(c.Session, t)
	return strings.TrimSpace(text + "\n" + report.Text() + "\n" + reminder), err
}

// describe formats the task's current receipt, or says that there is no task.
func (c *call) describe(render func(*task.Receipt) string) (string, error) {
	t, err := task.Current(c.Session)
	if err != nil {
		return "", err
	}
	if t == nil {
		offer, err := task.Offer(c.Session)
		return strings.TrimSpace("No open task.\n" + offer), err
	}
	receipt, err := gate.ReceiptOf(c.ctx, c.Session, t)
	if err != nil {
		return "", err
	}
	text := render(receipt)
	if c.Session.Project.Paused() || project.SwitchedOff() {
		text += " · Chainguard is off, so changes go unseen"
	}
	return text, nil
}

func status(c *call, _ none) (string, error) { return c.describe((*task.Receipt).Headline) }

func taskContext(c *call, _ none) (string, error) {
	return c.describe(func(receipt *task.Receipt) string {
		return receipt.Text(task.OneScreen()) + task.PointToRequirements(c.Session.Project.Tree.Root)
	})
}

func setPhase(c *call, p struct {
	Phase string `json:"phase" need:"true" oneof:"planning implementation testing review done"`
	Task  string `json:"task"`
}) (string, error) {
	label := strings.TrimSuffix(p.Phase+": "+p.Task, ": ")
	answer := "Phase: " + label
	if p.Phase == "done" {
		answer += ". That is only a label; chainguard_finish closes the task."
	}
	return c.note(answer, func(ref task.Ref) []session.Op { return []session.Op{ref.SetMark(task.PhaseMark, label)} })
}

func checkCriteria(c *call, p struct {
	Criterion string `json:"criterion"`
	Fulfilled *bool  `json:"fulfilled"`
	Check     string `json:"check" doc:"Command that proves it"`
}) (string, error) {
	t, err := c.task()
	if err != nil {
		return "", err
	}
	if p.Criterion != "" {
		if err := t.Answer(c.Session, p.Criterion, p.Fulfilled, p.Check); err != nil {
			return "", err
		}
	} else if p.Fulfilled != nil || p.Check != "" {
		return "", errors.New("criterion is required with fulfilled or check; call without arguments to list them")
	}
	return c.criteria()
}

func (c *call) criteria() (string, error) {
	t, err := c.task()
	if err != nil {
		return "", err
	}
	receipt, err := gate.ReceiptOf(c.ctx, c.Session, t)
	if err != nil {
		return "", err
	}
	return table("criteria", receipt.Criteria, "`chainguard receipt` lists all")
}

func validate(c *call, p permissions.Statement) (string, error) {
	t, err := c.task()
	if err != nil {
		return "", err
	}
	if len(p.Waive) > 0 {
		byHand := append([]string{"waive", "--reason", p.Note}, p.Waive...)
		if err := c.approveOr(byHand, gate.WaiverRequests(t, p.Waive)...); err != nil {
			return "", err
		}
		return gate.Waive(c.ctx, c.Session, t, p.Waive, p.Note)
	}
	return c.note("Noted as your statement. It is not evidence, and clears no open item.", func(ref task.Ref) []session.Op {
		return []session.Op{ref.SetMark(task.StatementMark, strings.TrimSuffix(p.Status+": "+p.Note, ": "))}
	})
}

func alert(c *call, p struct {
	Message string `json:"message" need:"true"`
}) (string, error) {
	return c.note("Alert raised. It blocks the finish until chainguard_clear_alerts.", func(ref task.Ref) []session.Op {
		return []session.Op{ref.Add(task.Alert, p.Message)}
	})
}

func clearAlerts(c *call, _ none) (string, error) {
	return c.note("Alerts cleared. Findings stay until their files are fixed.", func(ref task.Ref) []session.Op {
		return []session.Op{ref.Clear(task.Alert, "")}
	})
}

func projects(c *call, _ none) (string, error) {
	return table("projects", task.Projects(c.Session.Project.Home), "they were worked on longer ago")
}

func showConfig(c *call, p struct {
	Threshold *int `json:"validation_threshold" range:"0 10000"`
}) (string, error) {
	if p.Threshold != nil {
		if err := c.Session.Write(note.ValidationThreshold.Set(c.Session, *p.Threshold)); err != nil {
			return "", err
		}
	}
	settings := c.Session.Project.Config
	settings.Tools.ValidationThreshold = evidence.ValidationThreshold(c.Session)
	text, err := yaml.Marshal(settings)
	return fmt.Sprintf("%s\nProblems: %s. The user changes the rest in %s.", text,
		cmp.Or(strings.Join(c.Session.Project.Problems, "; "), "none"), project.ConfigPath), err
}
