package permissions

import (
	"context"
	"encoding/json"
	"reflect"

	"chainguard/internal/base/params"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/evidence"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/rules"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/checkpoint"
	"chainguard/internal/tools/database/target"
	"chainguard/internal/tools/kanban"
	"chainguard/internal/tools/kanban/cardtask"
	"chainguard/internal/tools/undo"
)

// Tools returns the MCP tools that may need approval.
func Tools() []Tool {
	return []Tool{
		tool("chainguard_set_scope", forScope),
		tool("chainguard_validate", forWaiver),
		tool("chainguard_test_config", func(c *toolCall, override evidence.Override) []approval.Request {
			return evidence.OverrideRequests(c.session, override)
		}),
		tool("chainguard_run_tests", func(c *toolCall, _ struct{}) []approval.Request { return evidence.SuiteRequests(c.session) }),
		tool("chainguard_run_checklist", func(c *toolCall, _ struct{}) []approval.Request {
			return evidence.ChecklistRequests(c.session, currentTask(c.session))
		}),
		tool("chainguard_kanban_move", func(c *toolCall, move Move) []approval.Request {
			return cardtask.MoveRequests(c.session, kanban.ForTool(c.session.Project, c.hasWorkingDir), move.CardID, move.ToColumn)
		}),
		tool("chainguard_undo", func(c *toolCall, order undo.Order) []approval.Request {
			return undo.Requests(c.ctx, c.session, c.session.Project.Start, order)
		}),
		tool("chainguard_checkpoint", func(c *toolCall, order checkpoint.Order) []approval.Request {
			return checkpoint.Requests(c.ctx, c.session, order)
		}),

		tool("chainguard_set_base_url", func(_ *toolCall, given endpoint.BaseURL) []approval.Request {
			base, _ := endpoint.ParseBase(given.URL) // the server refuses a bad URL
			return endpoint.HostRequests(base)
		}),
		tool("chainguard_test_endpoint", func(c *toolCall, trial endpoint.Trial) []approval.Request {
			return endpoint.RequestsFor(c.session, trial.URL)
		}),
		tool("chainguard_login", func(c *toolCall, login endpoint.Login) []approval.Request {
			return endpoint.RequestsFor(c.session, login.URL)
		}),
		tool("chainguard_health_check", func(c *toolCall, health endpoint.Health) []approval.Request {
			return endpoint.RequestsFor(c.session, health.Endpoints...)
		}),

		tool("chainguard_db_connect", func(c *toolCall, choice target.Choice) []approval.Request { return choice.Requests(c.session.Project) }),
		tool("chainguard_db_schema", forCurrentDatabase),
		tool("chainguard_db_table", forCurrentDatabase),

		tool("store_instinct", forRuleChange[rules.Proposal]),
		tool("approve_instinct", forRuleChange[rules.Approval]),
		tool("reject_instinct", forRuleChange[rules.Rejection]),
		tool("record_outcome", forRuleChange[rules.Outcome]),
	}
}

// A Tool is an MCP tool that may need approval.
type Tool struct {
	Name string

	// Parameters is the server's own type for the tool's parameters, or an empty struct if they make no difference.
	Parameters reflect.Type

	requests func(*toolCall) []approval.Request
}

type toolCall struct {
	ctx           context.Context
	session       *session.Session
	arguments     map[string]json.RawMessage
	hasWorkingDir bool
}

// tool declares a tool with parameters P. Arguments that the server will refuse need no approval.
func tool[P any](name string, requests func(*toolCall, P) []approval.Request) Tool {
	parameters := reflect.TypeFor[P]()
	return Tool{Name: name, Parameters: parameters, requests: func(c *toolCall) []approval.Request {
		var decoded P
		if parameters.NumField() > 0 && params.Decode(c.arguments, &decoded) != nil {
			return nil
		}
		return requests(c, decoded)
	}}
}

// forTool returns the approvals that a call of one of our tools still needs.
func forTool(ctx context.Context, s *session.Session, name string, arguments []byte, agentDir string) []approval.Request {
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
		task.FollowAgentFor(s, agentDir, name)
	}
	for _, t := range Tools() {
		if t.Name == name {
			call := &toolCall{ctx: ctx, session: s, arguments: given, hasWorkingDir: common.WorkingDir != ""}
			return approval.Missing(s, nil, t.requests(call))
		}
	}
	return nil
}

// Statement is the parameters of the validate tool.
type Statement struct {
	Status string   `json:"status" need:"true" oneof:"PASS FAIL"`
	Note   string   `json:"note"`
	Waive  []string `json:"waive" doc:"Ids or paths of open findings; note is the reason"`
}

// Move is the parameters of the kanban_move tool.
type Move struct {
	CardID   string `json:"card_id" need:"true"`
	ToColumn string `json:"to_column" need:"true"`
}

func forScope(c *toolCall, declaration task.Declaration) []approval.Request {
	revision, err := task.Revise(c.session, declaration, false)
	if err != nil {
		return nil // the server reports it
	}
	return revision.Requests
}

func forWaiver(c *toolCall, statement Statement) []approval.Request {
	if len(statement.Waive) == 0 {
		return nil
	}
	return gate.WaiverRequests(currentTask(c.session), statement.Waive)
}

func forCurrentDatabase(c *toolCall, _ struct{}) []approval.Request {
	return target.Choice{}.Requests(c.session.Project)
}

func forRuleChange[C rules.Change](c *toolCall, change C) []approval.Request {
	return rules.Requests(c.session, change)
}

// currentTask returns the open task, or nil. If it cannot be read, the server or the command refuses the call.
func currentTask(s *session.Session) *task.Task {
	t, _ := task.Current(s)
	return t
}
