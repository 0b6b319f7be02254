package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/tasktest"
	"chainguard/internal/task/verification"
)

func TestChartSumsAllDaysAndDrawsTheLatest(t *testing.T) {
	got := chart(map[string]int{"2025-01-01": 4000, "2026-02-28": 200, "2026-03-01": 399}, time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
	yesterday := got.Days[daysDrawn-2]
	today := got.Days[daysDrawn-1]
	if grouped(got.Tokens) != "1,150" || got.Peak != 100 || today.Height != tallestBar || yesterday.Height != tallestBar/2 {
		t.Errorf("got %+v", got)
	}
}

func TestGraphPutsACardAfterAllThatItNeeds(t *testing.T) {
	first := &card{State: "done"}
	alone := &card{}
	second := &card{Needs: []*card{first}}
	third := &card{Needs: []*card{first, second}, Title: "日本語の長い長い長い長い題名です"}
	g := graphOf([]*card{third, alone, second, first})
	if len(g.Nodes) != 3 || len(g.Edges) != 3 || g.Nodes[0].X <= g.Nodes[1].X || g.Nodes[1].X <= g.Nodes[2].X {
		t.Fatalf("got %+v", g)
	}
	if want := "日本語の長い長い長い長い…"; g.Nodes[0].Label != want {
		t.Errorf("the label is %q, want %q", g.Nodes[0].Label, want)
	}
}

func TestDiffMarksUnrunLinesAndHidesSecrets(t *testing.T) {
	filler := strings.Repeat("pass\n", 20)
	p := tasktest.New(t, map[string]string{"a.py": "one\n" + filler + "old\n"})
	p.AgentEdit("a.py", "zero\none\n"+filler+"ran\nDSN = 'mysql://root:Hunter2secret@db/shop'\n")
	p.AgentEdit("long.py", strings.Repeat("x = 1\n", 1000))
	p.AgentEdit("later.py", "x = 1\n")
	p.AgentEdit(".env", "MAIL=plain\n")
	verified := &task.Verified{Versions: map[string]worktree.Version{}}
	verified.Unrun = []verification.Span{{Path: "a.py", StartLine: 24, EndLine: 24}, {Path: "long.py", StartLine: 900, EndLine: 900}}
	for _, change := range p.Task().Changes {
		verified.Versions[change.Path] = change.Latest
	}
	p.UserEdit("later.py", "x = 2\n")
	files, _ := diffOf(t.Context(), p.Session.Project.Tree, p.Task(), verified)
	var got []string
	for _, file := range files {
		for _, line := range file.Lines {
			if line.Unrun {
				got = append(got, fmt.Sprintf("%s:%d %s", file.Path, line.Number, line.Text))
			}
		}
		got = append(got, fmt.Sprintf("%s: %d omitted. %s", file.Path, file.Omitted, file.Missing))
	}
	want := []string{"a.py:24 DSN = 'mysql://root:[redacted]@db/shop'", "a.py: 0 omitted. ", "long.py:900 x = 1", "long.py: 800 omitted. ",
		".env: 0 omitted. It may hold secrets.", "later.py: 0 omitted. It has changed since it was verified."}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestQuotedCommandsBecomeCodeAndStayText(t *testing.T) {
	if got := withCode("<i> (`a <b>`) c`d`"); got != "&lt;i&gt; (<code>a &lt;b&gt;</code>) c`d`" {
		t.Errorf("got %s", got)
	}
}
