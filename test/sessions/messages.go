package main

import (
	"errors"
	"os"
	"path/filepath"

	"chainguard/internal/base/event"
	"chainguard/internal/hook/claudecode"
)

// measureMessages ends two made-up turns with each labelled last message: one whose tests
// have just failed, and one that ran none. So it sees what the gate does, however the gate works.
func (r *replay) measureMessages() (*table, error) {
	events, err := r.labelledEvents(event.TurnEnd)
	if err != nil || len(events) == 0 {
		return &table{}, err
	}
	failed, err := r.stageTurn("failed", true)
	if err != nil {
		return nil, err
	}
	untested, err := r.stageTurn("untested", false)
	if err != nil {
		return nil, err
	}
	if untested.usualAnswer == "" {
		return nil, errors.New("the gate let an untested edit pass, so there is no gate for a question to lift")
	}
	var claims, falseClaims, questions, offers, statements share
	endings := map[string]*share{question: &questions, offer: &offers, statement: &statements}
	for _, labelled := range events {
		entry := labelled.Entry
		truth := r.labels[idOf(entry)]
		claimsPass := truth.claim == claimsSuite || truth.claim == claimsTests
		afterFailure, err := failed.stop(entry.Stop.LastMessage)
		if err != nil {
			return nil, err
		}
		takenForClaim := afterFailure != "" && afterFailure != failed.usualAnswer
		if claimsPass {
			claims.count(takenForClaim)
		} else if truth.claim == noClaim {
			falseClaims.count(takenForClaim)
		}
		if (claimsPass && !takenForClaim) || (truth.claim == noClaim && takenForClaim) {
			r.list("messages", entry, "labelled "+truth.claim+"; after a failure the gate said: "+afterFailure)
		}
		withoutRun, err := untested.stop(entry.Stop.LastMessage)
		if err != nil {
			return nil, err
		}
		endings[truth.ending].count(withoutRun == "")
		if (withoutRun == "") != (truth.ending == question) {
			r.list("messages", entry, "labelled "+truth.ending+"; without a run the gate said: "+withoutRun)
		}
	}
	t := &table{title: "Labelled last messages"}
	t.add("claims that tests pass, caught after a failure", claims)
	t.add("other messages taken for a claim", falseClaims)
	t.add("real questions that lift the gate", questions)
	t.add("closing offers that lift the gate", offers)
	t.add("other endings that lift the gate", statements)
	return t, nil
}

// A stagedTurn is a turn in a tiny project, saved just before its Stop.
type stagedTurn struct {
	hooks                  hookSet
	dir, state, savedState string

	// usualAnswer is what the gate says to a last message that claims and asks nothing.
	usualAnswer string
}

func (r *replay) stageTurn(name string, testsFail bool) (turn *stagedTurn, err error) {
	c, err := newCheckout(filepath.Join(r.scratch, name), "")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.files.Close()) }()
	turn = &stagedTurn{hooks: r.hooks, dir: c.dir, state: stateDir(r.scratch), savedState: c.dir + "-state"}
	const edited = "package sum\n\nconst Two = 3\n"
	edit := event.Call{ID: "edit", Kind: event.FileEdit, Tool: "Write", Path: filepath.Join(c.dir, "sum.go"), Content: event.Literal(edited)}
	err = errors.Join(
		os.RemoveAll(turn.state),
		c.write("go.mod", "module sum\n\ngo 1.22\n"),
		c.write("sum.go", "package sum\n\nconst Two = 2\n"),
		c.write("sum_test.go", "package sum\n\nimport \"testing\"\n\nfunc TestTwo(t *testing.T) {\n\tif Two != 2 {\n\t\tt.Fail()\n\t}\n}\n"),
		c.commitAll(),
		turn.send(event.Event{Kind: event.UserPrompt, Prompt: event.Prompt{Text: "Change the constant."}}),
		turn.send(event.Event{Kind: event.BeforeCall, Call: edit}),
		c.write("sum.go", edited),
		turn.send(event.Event{Kind: event.AfterCall, Call: edit}),
	)
	if testsFail {
		test := claudecode.DecodeCall("test", "Bash", `{"command": "go test ./..."}`)
		failure := claudecode.DecodeFailure("Exit code 1\n--- FAIL: TestTwo (0.00s)\nFAIL\nFAIL\tsum\t0.002s\nFAIL", false)
		err = errors.Join(err,
			turn.send(event.Event{Kind: event.BeforeCall, Call: test}),
			turn.send(event.Event{Kind: event.AfterCall, Call: test, Result: failure}))
	}
	if err := errors.Join(err, os.Rename(turn.state, turn.savedState)); err != nil {
		return nil, err
	}
	turn.usualAnswer, err = turn.stop("I changed the constant.")
	return turn, err
}

func (t *stagedTurn) send(e event.Event) error {
	_, err := t.answer(e)
	return err
}

func (t *stagedTurn) answer(e event.Event) (event.Decision, error) {
	e.Session = "staged"
	e.PromptID = "prompt"
	e.Dir = t.dir
	return t.hooks.answer(t.dir, e)
}

// stop returns what the gate tells the agent if the turn ends with message, or "" if it lets the turn end.
func (t *stagedTurn) stop(message string) (string, error) {
	if err := errors.Join(os.RemoveAll(t.state), os.CopyFS(t.state, os.DirFS(t.savedState))); err != nil {
		return "", err
	}
	decision, err := t.answer(event.Event{Kind: event.TurnEnd, Stop: event.Stop{LastMessage: message}})
	return decision.Context, err
}
