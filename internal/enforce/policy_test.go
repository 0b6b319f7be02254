package enforce_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"chainguard/internal/base/event"
	"chainguard/internal/base/testenv"
	"chainguard/internal/enforce"
	"chainguard/internal/project"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/permissions"
)

// An agent sends events to the policy, in a git repository of its own.
type agent struct {
	t      *testing.T
	root   string
	policy enforce.Policy
	calls  int
}

func newAgent(t *testing.T, config string) *agent {
	t.Helper()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "CHAINGUARD_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	root := testenv.Tree(t, map[string]string{
		project.ConfigPath:  config,
		"go.mod":            "module shop\n\ngo 1.22\n",
		"cart/cart.go":      "package cart\n\nfunc Total() int { return 1 }\n",
		"cart/cart_test.go": "package cart\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) { t.Log(Total()) }\n",
		"billing/rate.json": "{}\n",
		"package.json":      `{"dependencies": {}}`,
	})
	// In a scratch home go vet would compile the standard library for each test.
	testenv.Write(t, os.Getenv("CHAINGUARD_HOME"), "config.yaml", "checks: {checkers: false}\ntrust: {projects: ['"+root+"']}")
	for _, args := range []string{"init -q", "add -A", "-c user.name=test -c user.email=test@example.com commit -qm start"} {
		git := exec.Command(testenv.Need(t, "git"), strings.Fields(args)...)
		git.Dir = root
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, output)
		}
	}
	return &agent{t: t, root: root, policy: enforce.Policy{Checks: append(enforce.Checks(), permissions.Check())}}
}

func (a *agent) session() *session.Session {
	a.t.Helper()
	p, err := project.Find(a.root)
	if err != nil || len(p.Problems) > 0 {
		a.t.Fatalf("%v, %v", p, err)
	}
	s := session.New(p, "session")
	a.t.Cleanup(s.Close)
	return s
}

func (a *agent) send(e event.Event) (decision event.Decision) {
	a.t.Helper()
	e.Dir = a.root
	if err := a.policy.Handle(a.t.Context(), a.session(), &e, &decision); err != nil {
		a.t.Fatal(err)
	}
	return decision
}

func (a *agent) setScope(words string) {
	a.t.Helper()
	if _, err := task.DeclareUserScope(a.session(), words); err != nil {
		a.t.Fatal(err)
	}
}

func (a *agent) newID() string {
	a.calls++
	return "call" + strconv.Itoa(a.calls)
}

func (a *agent) writeCall(path, content string) event.Call {
	return event.Call{ID: a.newID(), Kind: event.FileEdit, Tool: "Write", Path: filepath.Join(a.root, path), Content: event.Literal(content)}
}

func (a *agent) shellCall(command string) event.Call {
	return event.Call{ID: a.newID(), Kind: event.Shell, Tool: "Bash", Command: command}
}

func (a *agent) before(call event.Call) event.Decision {
	a.t.Helper()
	return a.send(event.Event{Kind: event.BeforeCall, Call: call})
}

// run sends both events of a call that writes files in between, and returns the second decision.
func (a *agent) run(call event.Call, result event.Result, files map[string]string) event.Decision {
	a.t.Helper()
	if refusal := a.before(call).Refusal; refusal != "" {
		a.t.Fatalf("refused: %s", refusal)
	}
	for path, content := range files {
		testenv.Write(a.t, a.root, path, content)
	}
	return a.send(event.Event{Kind: event.AfterCall, Call: call, Result: result})
}

func (a *agent) write(path, content string) event.Decision {
	a.t.Helper()
	return a.run(a.writeCall(path, content), event.Result{}, map[string]string{path: content})
}

func (a *agent) stop(stop event.Stop) event.Decision {
	a.t.Helper()
	return a.send(event.Event{Kind: event.TurnEnd, PromptID: "prompt", Stop: stop})
}

// want checks that each field of a decision contains the text in wanted, and is empty where wanted is.
func want(t *testing.T, got, wanted event.Decision) {
	t.Helper()
	for _, field := range [][2]string{{got.Refusal, wanted.Refusal}, {got.Question, wanted.Question},
		{got.Command, wanted.Command}, {got.Context, wanted.Context}, {got.Notice, wanted.Notice}} {
		if !strings.Contains(field[0], field[1]) || (field[1] == "" && field[0] != "") {
			t.Errorf("got %+v\nwant %+v", got, wanted)
			return
		}
	}
}

const (
	changedCart = "package cart\n\nfunc Total() int { return 2 }\n"
	brokenCart  = "package cart\n\nfunc Total() int { return 2\n"
)

var silence event.Decision

func TestWritesOutsideTheScope(t *testing.T) {
	for setting, wanted := range map[string]event.Decision{
		"deny": {Refusal: "billing/rate.json is outside this task's scope"},
		"ask":  {Question: "billing/rate.json"},
		"warn": {Context: "billing/rate.json is outside this task's scope"},
	} {
		t.Run(setting, func(t *testing.T) {
			a := newAgent(t, "scope: {outside: "+setting+"}")
			a.setScope("fix the total in cart/")
			want(t, a.before(a.writeCall("cart/cart.go", changedCart)), silence)
			want(t, a.before(a.shellCall("cat billing/rate.json")), silence)
			want(t, a.before(a.writeCall("billing/rate.json", "[]")), wanted)
			want(t, a.before(a.shellCall("echo [] > billing/rate.json")), wanted)
		})
	}
}

func TestAnUnannouncedWriteOutsideTheScopeIsReportedAfterwards(t *testing.T) {
	a := newAgent(t, "")
	a.setScope("fix the total in cart/")
	got := a.run(a.shellCall("./generate"), event.Result{ExitKnown: true}, map[string]string{"billing/rate.json": "[]"})
	want(t, got, event.Decision{Context: "billing/rate.json is outside this task's scope"})
}

func TestAProtectedPathNeedsApproval(t *testing.T) {
	a := newAgent(t, "protect: [billing/]")
	want(t, a.before(a.writeCall("billing/rate.json", "[]")), event.Decision{Question: "It is protected"})
	// The call ran, so the user approved it.
	want(t, a.write("billing/rate.json", "[]"), silence)
	got := a.run(a.shellCall("./generate"), event.Result{ExitKnown: true}, map[string]string{"billing/new.json": "[]"})
	want(t, got, event.Decision{Context: "billing/new.json, which needs the user's approval"})
}

func TestBrokenSyntaxContinuesTheTurnOnce(t *testing.T) {
	a := newAgent(t, "")
	want(t, a.write("cart/cart.go", brokenCart), event.Decision{Context: "cart/cart.go:3"})
	want(t, a.stop(event.Stop{Jobs: []event.Job{{ID: "helper", Subagent: true}}}), silence)
	want(t, a.stop(event.Stop{}), event.Decision{Context: "cart/cart.go:3"})
	want(t, a.stop(event.Stop{Continued: true}), event.Decision{Notice: "Chainguard: "})
}

func TestStopGoesByTheTestRun(t *testing.T) {
	const passed = "ok  \tshop/cart\t0.01s\n"
	const failed = "--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\tshop/cart\t0.01s\nFAIL\n"
	for name, c := range map[string]struct {
		result event.Result
		wanted event.Decision
	}{
		"passed":            {event.Result{Output: passed, ExitKnown: true}, event.Decision{Notice: "tests passed"}},
		"failed":            {event.Result{Failed: true, Output: failed, Exit: 1, ExitKnown: true}, event.Decision{Notice: "tests failed"}},
		"in the background": {event.Result{Job: "job"}, event.Decision{Context: "go test"}},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAgent(t, "")
			want(t, a.write("cart/cart.go", changedCart), silence)
			a.run(a.shellCall("go test ./..."), c.result, nil)
			want(t, a.stop(event.Stop{LastMessage: "Done."}), c.wanted)
		})
	}
}

func TestAnEditWithoutItsFirstEventUsesTheReportedOriginal(t *testing.T) {
	for original, wanted := range map[string]event.Decision{"{}": {Context: "billing/rate.json:1"}, "{,": silence} {
		a := newAgent(t, "")
		testenv.Write(t, a.root, "billing/rate.json", "{,\n")
		result := event.Result{Original: func() (string, bool) { return original, true }}
		want(t, a.send(event.Event{Kind: event.AfterCall, Call: a.writeCall("billing/rate.json", "{,\n"), Result: result}), wanted)
	}
}

func TestTheInstallGuardSeesCommandsAndEdits(t *testing.T) {
	a := newAgent(t, "")
	want(t, a.before(a.shellCall("npm install express")), silence)
	want(t, a.before(a.shellCall("npm install exprses")), event.Decision{Question: "exprses"})
	edit := event.Call{ID: "edit", Kind: event.FileEdit, Tool: "Edit", Path: "package.json",
		Replacements: []event.Replacement{{Old: event.Literal("{}"), New: event.Literal(`{"exprses": "4"}`)}}}
	want(t, a.before(edit), event.Decision{Question: "exprses"})
}

func TestObserveOnlyBlocksNothingButStillAsksForOurOwnCommands(t *testing.T) {
	a := newAgent(t, "observe_only: true")
	a.setScope("fix the total in cart/")
	want(t, a.before(a.writeCall("billing/rate.json", "[]")), event.Decision{Notice: "only observes"})
	want(t, a.before(a.writeCall("billing/rate.json", "[]")), silence)
	a.write("cart/cart.go", brokenCart)
	want(t, a.stop(event.Stop{}), event.Decision{Notice: "Chainguard: "})
	want(t, a.before(a.shellCall("chainguard off")), event.Decision{Question: "Switch Chainguard off"})
}

func TestOurOwnCommandsAskOnlyWhenTheyWouldAct(t *testing.T) {
	a := newAgent(t, "")
	for command, question := range map[string]string{
		"chainguard status":                             "",
		"chainguard off --help":                         "",
		"chainguard --session off status":               "",
		"chainguard --json --session s off":             "Switch Chainguard off",
		"chainguard purge -y":                           "has stored about",
		"chainguard trust --list":                       "",
		"chainguard trust --list=false 'make lint'":     "make lint",
		"chainguard install desktop --dry-run":          "",
		"chainguard install desktop --dry-run=false":    "Claude Desktop",
		"chainguard install desktop --config --dry-run": "Claude Desktop",
		"chainguard install desktop --undo=$UNDO":       "Claude Desktop",
	} {
		t.Run(command, func(t *testing.T) { want(t, a.before(a.shellCall(command)), event.Decision{Question: question}) })
	}
}

func TestTheRecordShowsWhatTheUserWasAsked(t *testing.T) {
	a := newAgent(t, "")
	call := a.shellCall("chainguard off")
	a.before(call)
	s := a.session()
	if record := s.Calls.Get(call.ID); !approval.AskedIn(record, approval.Pause(s)) || approval.AskedIn(record, approval.Purge(s)) {
		t.Errorf("got %+v", record)
	}
	tool := event.Call{ID: "tool", Kind: event.OwnTool, OwnName: "chainguard_run_tests", Input: "{}"}
	want(t, a.before(tool), event.Decision{Question: "go test"})
	if record := s.Calls.Get(tool.ID); record == nil || len(record.Asked) != 1 {
		t.Errorf("got %+v", record)
	}
}

func TestABackgroundJobCannotUseACommandsApproval(t *testing.T) {
	a := newAgent(t, "")
	a.run(a.shellCall("./serve"), event.Result{Job: "job"}, nil)
	want(t, a.before(a.shellCall("chainguard off")), event.Decision{Question: "Switch Chainguard off", Command: "export " + approval.MarkVariable + "="})
}

func TestAPausedProjectStillTellsTheServerWhoCalls(t *testing.T) {
	a := newAgent(t, "protect: [billing/]")
	if err := a.session().Project.Pause(true); err != nil {
		t.Fatal(err)
	}
	want(t, a.before(a.writeCall("billing/rate.json", "[]")), silence)
	a.before(event.Call{ID: "tool", Kind: event.OwnTool, OwnName: "chainguard_status", Input: "{}"})
	if record := a.session().Calls.Get("tool"); record == nil || record.Session != "session" {
		t.Errorf("got %+v", record)
	}
}

func TestANewCheckNeedsNoWiring(t *testing.T) {
	a := newAgent(t, "protect: [billing/]")
	noTODO := enforce.Check{Name: "todo", AppliesTo: (*enforce.PendingCall).MayWrite,
		Run: func(_ context.Context, p *enforce.PendingCall) (enforce.Verdict, error) {
			if strings.Contains(p.Edited(""), "TODO") {
				return enforce.Verdict{Refusal: "no TODO, please"}, nil
			}
			return enforce.Verdict{}, nil
		}}
	a.policy.Checks = append(a.policy.Checks, noTODO)
	// The refusal overrides the question about the protected path.
	call := a.writeCall("billing/notes.txt", "TODO")
	want(t, a.before(call), event.Decision{Refusal: "Chainguard: no TODO, please"})
	if record := a.session().Calls.Get(call.ID); record != nil {
		t.Errorf("a refused call has the record %+v", record)
	}
}

func TestACheckThatFailsDoesNotHideTheOthers(t *testing.T) {
	a := newAgent(t, "protect: [billing/]")
	broken := enforce.Check{Name: "broken", AppliesTo: (*enforce.PendingCall).MayWrite,
		Run: func(context.Context, *enforce.PendingCall) (enforce.Verdict, error) {
			return enforce.Verdict{}, os.ErrInvalid
		}}
	policy := enforce.Policy{Checks: append([]enforce.Check{broken}, enforce.Checks()...)}
	var decision event.Decision
	err := policy.Handle(t.Context(), a.session(), &event.Event{Kind: event.BeforeCall, Call: a.writeCall("billing/rate.json", "[]")}, &decision)
	if !errors.Is(err, os.ErrInvalid) {
		t.Errorf("got the error %v", err)
	}
	want(t, decision, event.Decision{Question: "It is protected"})
}
