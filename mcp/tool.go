package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/params"
	"chainguard/internal/base/params/schema"
	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
	"chainguard/mcp/toon"
)

// maxResult is the most characters that a result may have.
const maxResult = 7900

// An effect is what a tool does to its surroundings, for its annotations.
type effect int

const (
	reads    effect = iota // changes nothing
	adds                   // changes state, and loses none
	destroys               // may delete or overwrite, or runs a command
)

// A tool is one row of a toolset.
type tool struct {
	name, description string
	effect            effect
	parameters        reflect.Type
	run               func(c *call, given map[string]json.RawMessage) (string, error)

	// pinned tools are loaded without a search, so their text costs in every session.
	pinned bool

	// personal tools are about the user, not one project, so they also work without a project.
	personal bool
}

// none is the parameters of a tool that takes none.
type none struct{}

// define makes a tool whose parameters are the fields of P; package params lists their tags.
func define[P any](name string, e effect, description string, run func(*call, P) (string, error)) tool {
	return tool{name: name, description: description, effect: e, parameters: reflect.TypeFor[P](),
		run: func(c *call, given map[string]json.RawMessage) (string, error) {
			var parameters P
			if err := params.Decode(given, &parameters); err != nil {
				return "", err
			}
			return run(c, parameters)
		}}
}

func (t tool) pin() tool {
	t.pinned = true
	return t
}

func (t tool) forPerson() tool {
	t.personal = true
	return t
}

func (t tool) definition() protocol.Tool {
	common := []string{"working_dir"}
	definition := protocol.Tool{Name: t.name, Description: t.description, Annotations: protocol.ToolAnnotation{
		ReadOnlyHint: new(t.effect == reads), DestructiveHint: new(t.effect == destroys)}}
	if t.pinned {
		// Every tool accepts ctx; listing it on all would cost a tenth of the budget.
		common = append(common, "ctx")
		definition.Meta = protocol.NewMetaFromMap(map[string]any{"anthropic/alwaysLoad": true})
	}
	definition.RawInputSchema = schema.For(t.parameters, common...)
	return definition
}

// A call is one request to a tool, in the calling session's project.
type call struct {
	Session *session.Session
	ctx     context.Context
	host    *host
	request protocol.CallToolRequest

	// record is what the hook before this call left. It is nil for a client without hooks.
	record *session.Call

	// located is false if no project is known and the session has a placeholder.
	// moved is true if this call's working_dir also applies to later calls.
	located, moved bool
}

func (h *host) handler(t tool) server.ToolHandlerFunc {
	return func(ctx context.Context, request protocol.CallToolRequest) (*protocol.CallToolResult, error) {
		common, given, err := params.Split(request.Params.RawArguments)
		if err != nil {
			return failure(err), nil
		}
		if t.effect != destroys {
			var release context.CancelFunc
			ctx, release = withGrace(ctx)
			defer release()
		}
		c, done, err := h.begin(ctx, request, common.WorkingDir, !t.personal)
		if err != nil {
			return failure(err), nil
		}
		defer c.Session.Close()
		redactor := c.Session.Project.Redactor()
		debuglog.RedactWith(redactor)
		started := time.Now()
		text, err := t.run(c, given)
		debuglog.Log("tool", "name", t.name, "session", c.Session.ID, "took", time.Since(started), "failed", err != nil)
		if question := (*unanswered)(nil); errors.As(err, &question) {
			return question.result(redactor), nil // the client calls again with the answer
		}
		done()
		if !c.watched() && t.effect != reads {
			_ = task.Prune(c.Session) // no hook will prune; the tool's own write has already reported any error
		}
		extra := c.afterword(common.Ctx != nil && common.Ctx != "")
		if err != nil {
			return protocol.NewToolResultError(fit(redactor, err.Error(), extra)), nil
		}
		return protocol.NewToolResultText(fit(redactor, text, extra)), nil
	}
}

// withGrace lets a short call finish after its client has closed the input, as a script does at once.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, cancel) })
	return graceful, func() {
		stop()
		cancel()
	}
}

// begin finds the call's session and project. done deletes the record that the hook left.
func (h *host) begin(ctx context.Context, request protocol.CallToolRequest, workingDir string, needsProject bool) (c *call, done func(), err error) {
	p, err := h.place.present()
	switch {
	case p == nil:
		return nil, nil, err
	case err != nil && needsProject && workingDir == "":
		return nil, nil, askForProject(err, p.Home)
	}
	c = &call{ctx: ctx, host: h, request: request, located: err == nil}
	done = func() {}
	if meta := request.Params.Meta; meta != nil {
		id, _ := meta.AdditionalFields["claudecode/toolUseId"].(string)
		hooks := session.New(p, "")
		if c.record = hooks.Calls.Get(id); c.record != nil {
			done = func() { hooks.Calls.End(c.record) }
		} else if id != "" && h.forgetSession() {
			return nil, nil, errors.New("nothing was done: the hook that says which session is calling left no record. Call again")
		}
	}
	if workingDir != "" {
		if !c.located {
			p = nil
		}
		if p, c.moved, err = h.place.named(p, workingDir); err != nil {
			done()
			return nil, nil, err
		}
		c.located = true
	}
	p.Remote = c.located && (h.place.followsCalls || workingDir != "")
	c.Session = session.NewBlocking(p, h.sessionFor(c.record, p.Tree.Root))
	c.Session.Hookless = !c.watched()
	if c.record != nil && workingDir == "" {
		task.FollowAgentFor(c.Session, c.record.Dir, request.Params.Name)
	}
	return c, done, nil
}

// watched reports whether hooks see what the caller does.
func (c *call) watched() bool { return c.Session.ID != c.host.connection }

const rulesWithoutHooks = `No hooks watch this client, so: call chainguard_set_scope before you change files, chainguard_track after each change, ` +
	`chainguard_run_tests for evidence, and chainguard_finish before you say done. Pass ctx "🔗" with each call to show that you still know this.`

// afterword is appended to every result: notices, and the rules for a caller that may have lost them.
func (c *call) afterword(marked bool) string {
	var text strings.Builder
	for _, notice := range c.Session.NewNotices() {
		text.WriteString("\n\nTell the user: " + words.Clip(notice, 400))
	}
	h := c.host
	// One server answers all of Claude Desktop's chats, so a new task must see where it is.
	if c.moved || (h.place.followsCalls && c.request.Params.Name == "chainguard_set_scope") {
		text.WriteString("\n\nThe project is " + c.Session.Project.Start + ", until a call names another as working_dir.")
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if c.located && !c.watched() && !marked && time.Since(h.rulesSaid) >= time.Duration(c.Session.Project.Config.Tools.RulesReminderMinutes)*time.Minute {
		h.rulesSaid = time.Now()
		text.WriteString("\n\n" + rulesWithoutHooks)
	}
	return words.Clip(text.String(), maxResult/4)
}

func failure(err error) *protocol.CallToolResult {
	return protocol.NewToolResultError(fit(nil, err.Error(), ""))
}

// fit redacts a result and, as a last resort, truncates it. Tools page or cut their own lists first,
// because only they can say how to get the rest.
func fit(redactor *redact.Redactor, text, afterword string) string {
	const notice = "\n[Cut here: the result is too long. Ask for less, or use the chainguard command, which prints it all.]"
	text = redactor.Text(text)
	afterword = redactor.Text(afterword)
	room := maxResult - len(afterword)
	if clipped := words.Clip(text, room); clipped != text {
		text = words.Clip(text, room-len(notice)) + notice
	}
	return text + afterword
}

// table writes rows as TOON, as many as fit. more says how to get the rest.
func table[Row any](name string, rows []Row, more string) (string, error) {
	return tableWithin(maxResult-1500, name, rows, more)
}

func tableWithin[Row any](room int, name string, rows []Row, more string) (string, error) {
	for shown := len(rows); ; {
		text, err := toon.Encode(map[string][]Row{name: append([]Row{}, rows[:shown]...)})
		if err != nil || (len(text) <= room && shown == len(rows)) {
			return text, err
		}
		if len(text) <= room {
			return fmt.Sprintf("%s\n%d more are left out; %s", text, len(rows)-shown, more), nil
		}
		shown = min(shown-1, shown*room/len(text))
	}
}

// progress tells the client how a long call is going, if it asked to be told.
func (c *call) progress(done float64, message string) {
	if meta := c.request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		_ = c.host.mcp.SendNotificationToClient(c.ctx, "notifications/progress", map[string]any{
			"progressToken": meta.ProgressToken, "progress": done, "message": words.Line(c.Session.Project.Redact(message), 200)})
	}
}
