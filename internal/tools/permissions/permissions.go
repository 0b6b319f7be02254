// Package permissions lists the tools and commands that need a user's approval.
// The hook asks what it lists, and the server and command line then look for
// the same requests in the call's record.
package permissions

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/params"
	"chainguard/internal/base/words"
	"chainguard/internal/check/background"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/evidence"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/project"
	"chainguard/internal/rules"
	"chainguard/internal/rules/activity"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/checkpoint"
	"chainguard/internal/tools/database/target"
	"chainguard/internal/tools/kanban"
	"chainguard/internal/tools/kanban/cardtask"
)

// Statement is the parameters of the validate tool.
type Statement struct {
	Status string   `json:"status" need:"true" oneof:"PASS FAIL"`
	Note   string   `json:"note"`
	Waive  []string `json:"waive" doc:"Ids or paths of open findings; note is the reason"`
}

// ForTool returns what a call of one of our tools needs. Arguments that the
// server will refuse need nothing.
func ForTool(s *session.Session, tool string, arguments []byte, agentDir string) []approval.Request {
	common, given, err := params.Split(arguments)
	if err != nil {
		return nil
	}
	if common.WorkingDir != "" {
		other, err := s.Project.Elsewhere(common.WorkingDir)
		if err != nil {
			return nil
		}
		s = session.New(other, s.ID)
		defer s.DB.Abandon()
	} else {
		task.FollowAgent(s, agentDir, tool == "chainguard_set_scope")
	}
	decode := func(into any) bool { return params.Decode(given, into) == nil }
	requests := forHosts(s, tool, decode)
	switch tool {
	case "chainguard_set_scope":
		if declaration := (task.Declaration{}); decode(&declaration) {
			if revision, err := task.Revise(s, declaration, false); err == nil {
				requests = revision.Requests
			}
		}
	case "chainguard_validate":
		if statement := (Statement{}); decode(&statement) && len(statement.Waive) > 0 {
			requests = gate.WaiverRequests(current(s), statement.Waive)
		}
	case "chainguard_test_config":
		if override := (evidence.Override{}); decode(&override) {
			requests = evidence.OverrideRequests(s, override)
		}
	case "chainguard_kanban_move":
		if move := (Move{}); decode(&move) {
			requests = cardtask.MoveRequests(s, kanban.ForTool(s.Project, common.WorkingDir != ""), move.CardID, move.ToColumn)
		}
	case "chainguard_checkpoint":
		if order := (checkpoint.Order{}); decode(&order) {
			requests = checkpoint.Requests(context.Background(), s, order)
		}
	case "chainguard_health_check":
		if targets := (endpoint.Health{}); decode(&targets) {
			requests = endpoint.RequestsFor(s, targets.Endpoints...)
		}
	case "chainguard_db_connect":
		if choice := (target.Choice{}); decode(&choice) {
			requests = choice.Requests(s.Project)
		}
	case "chainguard_db_schema", "chainguard_db_table":
		requests = target.Choice{}.Requests(s.Project)
	case "chainguard_run_tests":
		requests = evidence.SuiteRequests(s)
	case "chainguard_run_checklist":
		requests = evidence.ChecklistRequests(s, current(s))
	default:
		requests = append(requests, forRulesTool(s, tool, decode)...)
	}
	return approval.Missing(s, nil, requests)
}

func current(s *session.Session) *task.Task {
	t, _ := task.Current(s) // what cannot be read is refused by the server
	return t
}

// ForCommand returns what a command line needs, if it runs our own program.
func ForCommand(s *session.Session, args []string) []approval.Request {
	if len(args) < 2 || activity.Program(args[0]) != "chainguard" {
		return nil
	}
	operands, flags := split(args[1:])
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(flags, name) })
	}
	if len(operands) == 0 || has("-h", "--help") {
		return nil
	}
	switch operands[0] {
	case "off":
		return []approval.Request{approval.Pause(s)}
	case "board", "kanban":
		return forBoardCommand(s, operands[1:])
	case "init":
		return forInit(s, has)
	case "install":
		if !has("--dry-run") {
			return []approval.Request{approval.ChangeClient(s, "Claude Desktop's config")}
		}
	case "purge":
		return []approval.Request{approval.Purge(s)}
	case "checkpoint":
		if len(operands) > 2 {
			return approval.Missing(s, nil, checkpoint.Requests(context.Background(), s, checkpoint.Order{Action: operands[1], Name: operands[2], Files: operands[3:]}))
		}
	case "db":
		return forDatabase(s, operands[1:], has("--env"))
	case "waive":
		return gate.WaiverRequests(current(s), operands[1:])
	case "trust":
		if !has("--list", "--revoke") {
			return Awaiting(s, operands[1:])
		}
		if len(operands) > 1 && has("--revoke") {
			return rules.ForRevoking(s, operands[1])
		}
	}
	return nil
}

// split separates operands from the names of flags, but for those set to false.
func split(args []string) (operands, flags []string) {
	for i := 0; i < len(args); i++ {
		switch name, value, _ := strings.Cut(args[i], "="); {
		case args[i] == "--":
			return append(operands, args[i+1:]...), flags
		case args[i] == "--session" || args[i] == "--reason":
			i++
		case strings.HasPrefix(name, "-"):
			if on, err := strconv.ParseBool(value); on || err != nil || name == "--revoke" {
				flags = append(flags, name)
			}
		default:
			operands = append(operands, args[i])
		}
	}
	return operands, flags
}

// KindConfig is the kind of the request to accept a config that the agent changed.
const KindConfig = "config"

// Awaiting returns what `chainguard trust` would approve: the given command, or
// else everything in the project that waits for the user.
func Awaiting(s *session.Session, command []string) []approval.Request {
	if len(command) > 0 && endpoint.IsURL(command[0]) {
		return approval.Missing(s, nil, endpoint.RequestsFor(s, command...))
	}
	if len(command) > 0 {
		line := command[0]
		if len(command) > 1 {
			quoted := make([]string, len(command))
			for i, word := range command {
				quoted[i] = words.ShellWord(word)
			}
			line = strings.Join(quoted, " ")
		}
		return approval.Missing(s, nil, []approval.Request{evidence.Request(s, s.Project.Tree, strings.TrimSpace(line))})
	}
	requests := slices.Concat(evidence.SuiteRequests(s), evidence.ChecklistRequests(s, current(s)), endpoint.RequestsFor(s, "/"))
	requests = append(requests, rules.Load(s).Awaiting()...)
	requests = append(requests, target.Choice{}.Requests(s.Project)...)
	requests = append(requests, background.Requests(s)...)
	if s.Project.ConfigHeld() {
		_, text := s.Project.Tree.Read(project.ConfigPath)
		requests = append(requests, approval.Request{Kind: KindConfig, Subject: project.ConfigPath, Content: string(text),
			Question: "Accept " + project.ConfigPath + " as the agent left it?\n" + words.Block(string(text), 2000)})
	}
	return approval.Missing(s, nil, requests)
}
