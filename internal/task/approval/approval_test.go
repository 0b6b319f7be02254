package approval_test

import (
	"testing"
	"time"

	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
	"chainguard/internal/task/tasktest"
)

var runTests = approval.Request{Kind: approval.KindCommand, Subject: "npm test", Content: "jest", Lasting: true}

func TestALastingApprovalCoversOnlyTheExactText(t *testing.T) {
	p := tasktest.New(t, nil)
	if approval.Remembered(p.Session, runTests) {
		t.Fatal("approved before the user was asked")
	}
	p.Must(approval.Grant(p.Session, []approval.Request{runTests}))
	if !approval.Remembered(p.OtherSession(), runTests) {
		t.Error("a later session does not remember the approval")
	}
	changedScript, otherKind := runTests, runTests
	changedScript.Content = "jest --passWithNoTests"
	otherKind.Kind = approval.KindHost
	if missing := approval.Missing(p.Session, nil, []approval.Request{runTests, changedScript, otherKind}); len(missing) != 2 {
		t.Errorf("want the changed script and the other kind to be missing, got %v", missing)
	}
}

func TestAOneTimeApprovalIsValidOnlyForItsCall(t *testing.T) {
	p := tasktest.New(t, nil)
	pause := []approval.Request{approval.Pause(p.Session)}
	p.Must(approval.Grant(p.Session, pause))
	if len(approval.Missing(p.Session, &session.Call{Asked: []string{pause[0].Hash()}}, pause)) != 0 {
		t.Error("the call that asked is not approved")
	}
	if len(approval.Missing(p.Session, &session.Call{Asked: []string{runTests.Hash()}}, pause)) != 1 {
		t.Error("a call that asked about something else is approved")
	}
}

func TestRevokeRemovesEveryVersionOfASubject(t *testing.T) {
	p := tasktest.New(t, nil)
	newer := runTests
	newer.Content = "vitest"
	both := []approval.Request{runTests, newer}
	p.Must(approval.Grant(p.Session, both))
	p.Must(approval.Revoke(p.Session, "npm test"))
	if missing := approval.Missing(p.Session, nil, both); len(missing) != 2 {
		t.Errorf("only %v need approval again", missing)
	}
	if approval.Revoke(p.Session, "npm test") == nil {
		t.Error("revoking what is not approved must be an error")
	}
}

func TestTheConfigApprovesHostsInAnyCaseAndCommandsExactly(t *testing.T) {
	s := tasktest.New(t, nil).Session
	s.Project.Config.Trust.Hosts = []string{"Shop.Example"}
	s.Project.Config.Trust.Commands = []string{"make test"}
	for request, want := range map[approval.Request]bool{
		{Kind: approval.KindHost, Subject: "shop.example", Lasting: true}:        true,
		{Kind: approval.KindHost, Subject: "api.shop.example", Lasting: true}:    false,
		{Kind: approval.KindCommand, Subject: "make test", Lasting: true}:        true,
		{Kind: approval.KindCommand, Subject: "make test deploy", Lasting: true}: false,
		{Kind: approval.KindCommand, Subject: "Shop.Example", Lasting: true}:     false,
	} {
		if got := approval.Remembered(s, request); got != want {
			t.Errorf("%s %q: approved is %v", request.Kind, request.Subject, got)
		}
	}
}

func TestOnlyTheLatestShellCallCanCarryAnApproval(t *testing.T) {
	p := tasktest.New(t, nil)
	s := p.Session
	p.Must(s.Calls.Save(&session.Call{ID: "refused", Session: s.ID, Shell: true, Started: time.Now().Add(-time.Minute)}))
	p.Must(s.Calls.Save(&session.Call{ID: "latest", Session: s.ID, Shell: true, Started: time.Now(), Mark: "m"}))
	t.Setenv(approval.MarkVariable, "")
	if call := approval.RunningShellCall(s); call != nil {
		t.Errorf("a command without the mark got call %q", call.ID)
	}
	t.Setenv(approval.MarkVariable, "m")
	if call := approval.RunningShellCall(s); call == nil || call.ID != "latest" {
		t.Errorf("a command with the mark got %v", call)
	}
	if call := approval.RunningShellCall(p.OtherSession()); call != nil {
		t.Errorf("another session got call %q", call.ID)
	}
}
