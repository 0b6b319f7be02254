package permissions

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"chainguard/internal/enforce/gate"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/project"
	"chainguard/internal/project/shell"
	"chainguard/internal/rules"
	"chainguard/internal/rules/activity"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/checkpoint"
	"chainguard/internal/tools/database/target"
	"chainguard/internal/tools/kanban"
	"chainguard/internal/tools/kanban/cardtask"
	"chainguard/internal/tools/undo"
)

// Commands returns the commands of `chainguard` that may need approval.
func Commands() []Command {
	return []Command{
		{Path: "off", requests: func(c *commandLine) []approval.Request { return []approval.Request{approval.Pause(c.session)} }},
		{Path: "purge", switches: "yes,y", requests: func(c *commandLine) []approval.Request {
			return []approval.Request{approval.Purge(c.session)}
		}},
		{Path: "waive", options: "reason", requests: func(c *commandLine) []approval.Request {
			return gate.WaiverRequests(currentTask(c.session), c.operands)
		}},
		{Path: "trust", switches: "list yes,y", options: "revoke", requests: forTrust},
		{Path: "init", switches: "no-hooks permissions statusline remove dry-run print", options: "mode file", requests: forInit},
		{Path: "install", switches: "undo dry-run", options: "project config", requests: forInstall},
		{Path: "undo", switches: "dry-run redo force", options: "task", requests: forUndo},
		{Path: "checkpoint", requests: forCheckpoint},
		{Path: "board move", requests: forMove},
		{Path: "kanban move", requests: forMove},

		{Path: "db connect", switches: "env", requests: forDatabase},
		{Path: "db schema", switches: "refresh", requests: forCurrentConnection},
		{Path: "db table", switches: "sample refresh", requests: forCurrentConnection},

		{Path: "instinct approve", requests: forEachRule(func(_ *commandLine, id string) rules.Change { return rules.Approval{ID: id} })},
		{Path: "instinct share", requests: forShare},
		{Path: "instinct reject", requests: forEachRule(func(_ *commandLine, id string) rules.Change { return rules.Rejection{ID: id} })},
		{Path: "instinct remove", requests: forEachRule(func(_ *commandLine, id string) rules.Change { return rules.Removal{ID: id} })},
		{Path: "instinct tune", options: strings.Join(slices.Collect(maps.Keys(rules.TuningFlags())), " "), requests: forEachRule(tuning)},
		{Path: "instinct import", switches: "dry-run", requests: forImport},
		{Path: "instinct outcome", requests: forOutcome},
	}
}

// A Command is a command that may need approval.
type Command struct {
	// Path is the words after `chainguard`. It also covers any subcommands.
	Path string

	// switches and options list the flags without and with a value, separated by spaces. A shorthand follows a comma.
	switches, options string

	requests func(*commandLine) []approval.Request
}

// Flags returns the command's flags, with the global ones. pflag is cobra's own parser, so the hook reads a line as the command will.
func (c Command) Flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet(c.Path, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for flag := range strings.FieldsSeq("help,h json " + c.switches) {
		name, shorthand, _ := strings.Cut(flag, ",")
		flags.BoolP(name, shorthand, false, "")
	}
	for flag := range strings.FieldsSeq("session " + c.options) {
		name, shorthand, _ := strings.Cut(flag, ",")
		flags.StringP(name, shorthand, "", "")
	}
	return flags
}

// A commandLine is one parsed use of a Command.
type commandLine struct {
	ctx      context.Context
	session  *session.Session
	dir      string
	flags    *pflag.FlagSet
	operands []string
}

func (c *commandLine) isOn(name string) bool { return c.value(name) == "true" }

func (c *commandLine) value(name string) string { return c.flags.Lookup(name).Value.String() }

// forCommand returns the approvals that a step still needs, if it runs our own program.
func forCommand(ctx context.Context, s *session.Session, step shell.Step) []approval.Request {
	if len(step.Args) < 2 || activity.Program(step.Args[0]) != "chainguard" {
		return nil
	}
	for _, command := range Commands() {
		flags := command.Flags()
		// A flag that fails to parse may hold a shell variable, so the words before it are judged all the same.
		_ = flags.Parse(step.Args[1:])
		path := strings.Fields(command.Path)
		if words := flags.Args(); len(words) >= len(path) && slices.Equal(words[:len(path)], path) {
			line := &commandLine{ctx: ctx, session: s, dir: cmp.Or(step.Dir, s.Project.Start), flags: flags, operands: words[len(path):]}
			if line.isOn("help") {
				return nil
			}
			return approval.Missing(s, nil, command.requests(line))
		}
	}
	return nil
}

// forShare asks to write the rule's file, which is protected.
func forShare(c *commandLine) (requests []approval.Request) {
	for _, id := range c.operands {
		if rule, err := rules.Load(c.session).Find(id); err == nil && (rule.SharedIn == "" || rule.AlsoOwn) {
			request := guard.Permission(rules.SharedPath(id))
			request.Question = "Add this rule to the repository, as " + rules.SharedPath(id) + "?\n" + rule.Describe()
			requests = append(requests, request)
		}
	}
	return requests
}

func forTrust(c *commandLine) []approval.Request {
	switch {
	case c.value("revoke") != "":
		return rules.ForRevoking(c.session, c.value("revoke"))
	case c.isOn("list"):
		return nil
	}
	return Awaiting(c.ctx, c.session, c.operands)
}

func forInstall(c *commandLine) []approval.Request {
	if c.isOn("dry-run") {
		return nil
	}
	return []approval.Request{approval.ChangeClient(c.session, "Claude Desktop's config")}
}

func forCheckpoint(c *commandLine) []approval.Request {
	if len(c.operands) < 2 {
		return nil
	}
	return checkpoint.Requests(c.ctx, c.session, checkpoint.Order{Action: c.operands[0], Name: c.operands[1], Files: c.operands[2:]})
}

func forUndo(c *commandLine) []approval.Request {
	order := undo.Order{Paths: c.operands, DryRun: c.isOn("dry-run"), Redo: c.isOn("redo"), Force: c.isOn("force"), Task: c.value("task")}
	return undo.Requests(c.ctx, c.session, c.dir, order)
}

func forMove(c *commandLine) []approval.Request {
	if len(c.operands) < 2 {
		return nil
	}
	return cardtask.MoveRequests(c.session, kanban.Nearest(c.session.Project), c.operands[0], strings.Join(c.operands[1:], " "))
}

func forDatabase(c *commandLine) []approval.Request {
	return target.Choice{FromEnv: c.isOn("env"), Database: strings.Join(c.operands, "")}.Requests(c.session.Project)
}

func forCurrentConnection(c *commandLine) []approval.Request {
	return target.Choice{}.Requests(c.session.Project)
}

// forEachRule is for a command whose operands are the ids of the rules that it changes.
func forEachRule(change func(c *commandLine, id string) rules.Change) func(*commandLine) []approval.Request {
	return func(c *commandLine) (requests []approval.Request) {
		for _, id := range c.operands {
			requests = append(requests, rules.Requests(c.session, change(c, id))...)
		}
		return requests
	}
}

func tuning(c *commandLine, id string) rules.Change {
	values := map[string]string{}
	for name := range rules.TuningFlags() {
		if c.flags.Changed(name) {
			values[name] = c.value(name)
		}
	}
	return rules.Tuning{ID: id, Values: values}
}

func forImport(c *commandLine) []approval.Request {
	if len(c.operands) == 0 || c.isOn("dry-run") {
		return nil
	}
	return rules.Requests(c.session, rules.Import{File: project.Absolute(c.dir, c.operands[0])})
}

func forOutcome(c *commandLine) []approval.Request {
	if len(c.operands) < 2 {
		return nil
	}
	outcome, err := rules.OutcomeOf(c.operands[0], c.operands[1], "")
	if err != nil {
		return nil // the command reports it
	}
	return rules.Requests(c.session, outcome)
}
