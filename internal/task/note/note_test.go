package note_test

import (
	"maps"
	"testing"
	"time"

	"chainguard/internal/task/note"
	"chainguard/internal/task/tasktest"
)

func TestSessionNotesArePrivateAndProjectNotesShared(t *testing.T) {
	p := tasktest.New(t, nil)
	s, other := p.Session, p.OtherSession()
	p.Must(s.Write(note.Ended.Set(s), note.PrunedOn.Set(s, "today")))
	if !note.Ended.IsSet(s) || note.Ended.IsSet(other) || !note.Ended.IsSetFor(other, s.ID) {
		t.Error("the flag must be set for its own session only")
	}
	if got := note.PrunedOn.Get(other); got != "today" {
		t.Errorf("the other session reads %q", got)
	}
}

func TestReadingDoesNotCreateTheDatabase(t *testing.T) {
	s := tasktest.New(t, nil).Session
	if note.Failing.IsSet(s) || note.ClearTurn(s) != nil || s.DB.Exists() {
		t.Error("want no flag, no error and no database")
	}
}

func TestClearTurnRemovesOnlyThisSessionsTurnNotes(t *testing.T) {
	p := tasktest.New(t, nil)
	s, other := p.Session, p.OtherSession()
	p.Must(s.Write(note.Bound.Set(s, []string{"src"}), note.Bound.Set(other, []string{"lib"}),
		note.SetContinuations(s, "prompt", 2), note.Failing.Set(s)))
	p.Must(note.ClearTurn(s))
	var bound []string
	if note.Bound.Load(s, &bound) || note.Continuations(s, "prompt", true) != 0 {
		t.Error("a turn note survived")
	}
	if !note.Failing.IsSet(s) || !note.Bound.Load(other, &bound) {
		t.Error("a session note, or another session's turn note, was removed")
	}
}

func TestShownIsPerAgentUntilACompaction(t *testing.T) {
	p := tasktest.New(t, nil)
	s := p.Session
	p.Must(s.Write(note.MarkShown(s, "", "rule é"), note.MarkShown(s, "explorer", "lesson"), note.Signals.At("1").Set(s, "kept")))
	if got := note.Shown(s, ""); !maps.Equal(got, map[string]bool{"rule é": true}) {
		t.Errorf("the main agent was shown %v", got)
	}
	p.Must(s.Write(note.ForgetShown(s)))
	if len(note.Shown(s, ""))+len(note.Shown(s, "explorer")) > 0 || note.Signals.At("1").Get(s) != "kept" {
		t.Error("a compaction must forget what was shown, and nothing else")
	}
}

func TestCountersAddUpAcrossSessions(t *testing.T) {
	p := tasktest.New(t, nil)
	s, other := p.Session, p.OtherSession()
	p.Must(s.Write(note.RuleUses.Add(s, "a", 1), note.RuleUses.Add(other, "a", 2), note.RuleUses.Add(s, "b", 1), note.CountInjected(s, 9)))
	got, err := note.RuleUses.All(s)
	if err != nil || !maps.Equal(got, map[string]int{"a": 3, "b": 1}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestDueAgainWaitsForTheCoolDown(t *testing.T) {
	s := tasktest.New(t, nil).Session
	first := note.ScopeSuggested.DueAgain(s, time.Hour)
	second := note.ScopeSuggested.DueAgain(s, time.Hour)
	withoutCoolDown := note.ScopeSuggested.DueAgain(s, 0)
	if !first || second || !withoutCoolDown {
		t.Errorf("got %v, %v, %v; want true, false, true", first, second, withoutCoolDown)
	}
}
