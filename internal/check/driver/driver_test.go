package driver

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check"
	"chainguard/internal/task/tasktest"
)

// badWords reports each word that starts with "bad". It cannot judge "garbled", and panics on "crash".
var badWords = check.Check{
	Name:    "words",
	Applies: func(string) bool { return true },
	Run: func(pass *check.Pass) (findings []diagnostic.Finding, err error) {
		for i, word := range strings.Fields(string(pass.Content)) {
			switch {
			case word == "garbled":
				return nil, check.ErrCannotTell
			case word == "crash":
				panic(errors.New("boom"))
			case strings.HasPrefix(word, "bad"):
				findings = append(findings, diagnostic.Finding{Check: "words", Path: pass.Path, Line: i + 1, Name: word, Certain: true})
			}
		}
		return findings, nil
	},
}

// names lists findings by name, with a question mark after an uncertain one.
func names(findings []diagnostic.Finding) string {
	var list []string
	for _, f := range findings {
		if !f.Certain {
			f.Name += "?"
		}
		list = append(list, f.Name)
	}
	return strings.Join(list, " ")
}

func TestIntroducedBlamesOnlyWhatIsNew(t *testing.T) {
	s := tasktest.New(t, nil).Session
	s.Project.Config.Checks.Ignore = []string{"generated/**"}
	d := New(t.Context(), s, s.Project.Tree, nil)
	defer d.Close()
	d.checks = []*check.Check{&badWords}
	own := []diagnostic.Finding{{Check: "words", Path: "a", Name: "bad1", Certain: true}}
	for _, c := range []struct {
		name, path, before, after string
		noBaseline, wantErr       bool
		own                       []diagnostic.Finding
		want                      string
	}{
		{name: "an old problem that moved", path: "a", before: "bad1", after: "fine bad1 bad2", want: "bad2"},
		{name: "no baseline", path: "a", noBaseline: true, after: "bad1", want: "bad1?"},
		{name: "a baseline that does not parse", path: "a", before: "garbled", after: "bad1", want: "bad1?"},
		{name: "content that does not parse", path: "a", before: "fine", after: "bad1 garbled"},
		{name: "the task's own problem in a newer baseline", path: "a", before: "bad1", after: "bad1 bad2", own: own, want: "bad1 bad2"},
		{name: "a fixed problem", path: "a", before: "fine", after: "good", own: own},
		{name: "a check that panics", path: "a", before: "fine", after: "crash", own: own, want: "bad1?", wantErr: true},
		{name: "an ignored path", path: "generated/a", before: "fine", after: "bad1"},
	} {
		step := Step{Path: c.path, After: []byte(c.after), Own: c.own}
		if !c.noBaseline {
			step.Before, step.BeforeKnown = []byte(c.before), true
		}
		findings, err := d.Introduced(step)
		if got := names(findings); got != c.want || (err != nil) != c.wantErr {
			t.Errorf("%s: got %q and error %v, want %q", c.name, got, err, c.want)
		}
	}
}

func TestWeighFollowsCertaintyAndTheSymbolMode(t *testing.T) {
	s := tasktest.New(t, nil).Session
	for _, c := range []struct {
		mode, check string
		certain     bool
		want        Weight
	}{
		{Adaptive, "symbol", true, Blocks},
		{Adaptive, "symbol", false, Hint},
		{Strict, "symbol", false, Blocks},
		{Strict, "package", false, Hint},
		{Warn, "symbol", true, Hint},
		{Warn, "syntax", true, Blocks},
	} {
		s.Project.Config.Checks.Symbols = c.mode
		d := New(t.Context(), s, s.Project.Tree, nil)
		if got := d.Weigh(diagnostic.Finding{Check: c.check, Certain: c.certain}); got != c.want {
			t.Errorf("%+v: got weight %d", c, got)
		}
		d.Close()
	}
}

func TestEveryChangeCheckIsComplete(t *testing.T) {
	p := tasktest.New(t, nil).Session.Project
	var seen []string
	for _, when := range []check.When{check.AtReview, check.AtFinish} {
		for _, c := range ChangeChecks(p, when) {
			if c.Name == "" || c.Title == "" || c.Doc == "" || c.Timeout <= 0 || c.Run == nil || slices.Contains(seen, c.Name) {
				t.Errorf("check %q needs a unique Name, a Title, a Doc, a Timeout and a Run", c.Name)
			}
			seen = append(seen, c.Name)
		}
	}
	if len(seen) == 0 {
		t.Error("no check is enabled by default")
	}
}
