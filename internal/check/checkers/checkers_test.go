//go:build unix

package checkers

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/testenv"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/tasktest"
)

// withProgram puts a script into the project, and returns a function that counts its runs.
func withProgram(t *testing.T, p *tasktest.Project, path, script string) (runs func() int) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "runs")
	p.UserEdit(path, "#!/bin/sh\necho run >> "+log+"\n"+script+"\n")
	p.Must(os.Chmod(p.Session.Project.Tree.Abs(path), 0o755))
	return func() int {
		content, _ := os.ReadFile(log)
		return strings.Count(string(content), "run")
	}
}

func TestAProgramOfTheProjectIsOfferedOnceAndNotRunWithoutApproval(t *testing.T) {
	p := newProject(t, files{"biome.json": "{}"})
	runs := withProgram(t, p, "node_modules/.bin/biome", "")
	s, later := p.Session, p.OtherSession()
	p.AgentEdit("a.js", "\n")
	outcomes := Settle(t.Context(), s, p.Task(), IfApproved)
	Survey(t.Context(), s, []string{"a.js"}, nil, IfApproved)
	if runs() != 0 || len(outcomes) != 1 || outcomes[0].Result != task.CheckerUnapproved {
		t.Fatalf("%d runs, and outcomes %+v", runs(), outcomes)
	}
	p.Must(Offer(s, []task.CheckerResult{outcomes[0].CheckerResult}))
	p.Must(Offer(later, []task.CheckerResult{outcomes[0].CheckerResult}))
	if len(s.Notices.All()) != 1 || len(later.Notices.All()) != 0 {
		t.Errorf("offered %q, then %q", s.Notices.All(), later.Notices.All())
	}
	p.Must(approval.Grant(s, Requests(t.Context(), s)))
	if outcomes = Settle(t.Context(), s, p.Task(), IfApproved); runs() != 1 || outcomes[0].Result != task.CheckerRan {
		t.Errorf("%d runs, and outcomes %+v", runs(), outcomes)
	}
}

func TestAnApprovalCoversTheScriptOfACommand(t *testing.T) {
	p := newProject(t, files{
		".chainguard/config.yaml": "checks:\n  commands:\n    - {name: lint, command: npm run lint}\n",
		"package.json":            `{"scripts": {"lint": "oxlint"}}`, "a.js": "",
	})
	p.Must(approval.Grant(p.Session, Requests(t.Context(), p.Session)))
	p.AgentEdit("a.js", "\n")
	p.AgentEdit("package.json", `{"scripts": {"lint": "other"}}`)
	if got := Outcomes(p.Session, p.Task()); len(got) != 1 || got[0].Result != task.CheckerUnapproved {
		t.Errorf("got %+v", got)
	}
}

func TestACommandChecksTheFilesThatItNamesButNotItsOwnScript(t *testing.T) {
	p := newProject(t, files{
		".chainguard/config.yaml": "checks:\n  commands:\n    - {name: lint, command: sh lint.sh a.js}\n", "lint.sh": "true\n", "a.js": "",
	})
	if got := All(t.Context(), p.Session); len(got) != 1 || !slices.Equal(got[0].Files, []string{"a.js"}) {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyConfiguredAndEnabledCheckersAreUsed(t *testing.T) {
	p := newProject(t, files{
		"pyproject.toml": "[tool.mypy]\n", "a.py": "", "a.sh": "", "a.rb": "", "api/ruff.toml": "", "api/b.py": "", "docs/biome.json": "",
		"testdata/go.mod": "", "testdata/a.go": "", "web/tsconfig.json": "", "web/a.ts": "", "old/.eslintrc": "", "old/a.js": "",
	})
	settings := &p.Session.Project.Config.Checks
	settings.SkipCheckers, settings.Ignore = []string{"TSC"}, []string{"old"}
	var got []string
	for _, c := range All(t.Context(), p.Session) {
		got = append(got, c.Title()+" "+strings.Join(c.Files, " "))
	}
	if want := []string{"ruff in api api/b.py", "mypy a.py api/b.py"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if settings.Checkers = false; len(All(t.Context(), p.Session)) > 0 {
		t.Error("checks.checkers did not switch them off")
	}
}

func TestAnOutcomeIsKeptUntilTheCodeChanges(t *testing.T) {
	p := newProject(t, files{"biome.json": "{}"})
	runs := withProgram(t, p, "node_modules/.bin/biome", "echo out of memory; exit 3")
	s := p.Session
	p.AgentEdit("a.js", "\n")
	p.Must(approval.Grant(s, Requests(t.Context(), s)))
	update(t.Context(), s, p.Task(), IfApproved, false)
	p.AgentEdit("notes.md", "Not code.\n")
	got := update(t.Context(), s, p.Task(), IfApproved, false)
	if runs() != 1 || !got[0].LeftGap() || !strings.Contains(got[0].Note, "out of memory") {
		t.Fatalf("%d runs, and outcomes %+v", runs(), got)
	}
	p.AgentEdit("biome.json", "{ }")
	if got := Outcomes(s, p.Task()); got[0].Result != task.CheckerPending {
		t.Errorf("after an edit the outcomes are %+v", got)
	}
}

func TestAnErrorIsConfirmedBeforeItBlocks(t *testing.T) {
	p := newProject(t, files{"tsconfig.json": "{}"})
	withProgram(t, p, "node_modules/.bin/tsc", `[ ! -f a.ts ] || [ -f node_modules/made ] || echo "a.ts(1,1): error TS2305: No export."`)
	p.AgentEdit("a.ts", "\n")
	if got := summary(settle(t, p)); got != "a.ts:1 TS2305 error" {
		t.Fatalf("got %q", got)
	}
	p.UserEdit("node_modules/made", "")
	if got := summary(settle(t, p)); got != "" {
		t.Errorf("after the code generator ran, got %q", got)
	}
}

func TestAProblemThatTheCopyHidesIsNotCertain(t *testing.T) {
	p := newProject(t, files{"tsconfig.json": "{}", "b.ts": "", ".next/types.ts": ""})
	withProgram(t, p, "node_modules/.bin/tsc", `[ ! -d .next ] || echo "b.ts(1,1): error TS2322: Old."`)
	p.AgentEdit("a.ts", "\n")
	if got := summary(settle(t, p)); got != "b.ts:1 TS2322 doubtful" {
		t.Errorf("got %q", got)
	}
}

func TestACheckerThatRunsOutOfTimeIsPending(t *testing.T) {
	p := newProject(t, files{"biome.json": "{}"})
	runs := withProgram(t, p, "node_modules/.bin/biome", "sleep 600")
	p.AgentEdit("a.js", "\n")
	p.Must(approval.Grant(p.Session, Requests(t.Context(), p.Session)))
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for runs() == 0 && ctx.Err() == nil {
			time.Sleep(pollInterval)
		}
	}()
	if got := Settle(ctx, p.Session, p.Task(), IfApproved); got[0].Result != task.CheckerPending {
		t.Errorf("got %+v", got)
	}
}

func TestPHPStan(t *testing.T) {
	testenv.Need(t, "php")
	standIn, err := filepath.Abs("testdata/phpstan.php")
	if err != nil {
		t.Fatal(err)
	}
	p := newProject(t, files{
		"composer.json": "\ufeff" + `{"config": {"bin-dir": "tools"}}`, "vendor/autoload.php": "",
		"A.php":    "a(); // error: twice\n// error: class@anonymous/FILE:LINE is old\n// total\n",
		"Uses.php": "new A; // needs: total in A.php\n",
	})
	withProgram(t, p, "tools/phpstan", `exec php '`+standIn+`' "$@"`)
	p.AgentEdit("A.php", "\nb(); // error: twice\na(); // error: twice\n// error: class@anonymous/FILE:LINE is old\n")
	p.AgentEdit("T.php", "// trait: once\n// error: Ignored error pattern #x# was not matched\n")
	p.AgentEdit("view.blade.php", "// error: not PHP\n")

	// This is the approval that earlier releases stored.
	const rest = " --error-format=json --no-progress --no-interaction --no-ansi --memory-limit=2G --"
	p.Must(approval.Grant(p.Session, []approval.Request{
		{Kind: approval.KindCommand, Subject: "./tools/phpstan analyse --level=8" + rest, Lasting: true},
	}))
	got := Settle(t.Context(), p.Session, p.Task(), IfApproved)
	if want := "A.php:2 method.notFound error, T.php:1 method.notFound error, Uses.php:1 method.notFound error"; summary(got) != want {
		t.Errorf("got %+v, want %s", got, want)
	}
	for printed, want := range map[string]string{
		`{"totals":{},"files":{"a":`:                              task.CheckerIncomplete,
		`{"totals":{},"files":[],"errors":["Internal error: x"]}`: task.CheckerIncomplete,
		"[ERROR] No files found to analyse.":                      task.CheckerRan,
	} {
		p.AgentEdit("A.php", "// print: "+printed)
		if got := settle(t, p)[0]; got.Result != want {
			t.Errorf("after %s, got %+v", printed, got)
		}
	}
	p.UserEdit("phpstan.dist.neon", "")
	p.UserEdit("phpstan.neon", "")
	if got := Requests(t.Context(), p.Session)[0].Subject; got != "./tools/phpstan analyse --configuration=phpstan.neon"+rest {
		t.Errorf("with a configuration the command is %s", got)
	}
	if p.Session.Project.Config.Checks.PHPStan = false; len(Requests(t.Context(), p.Session)) > 0 {
		t.Error("checks.phpstan did not switch it off")
	}
}

func TestNothingIsSaidTwice(t *testing.T) {
	finding := func(check string, line int, name string, certain bool) diagnostic.Finding {
		return diagnostic.Finding{Check: check, Path: "a.py", Line: line, Name: name, Certain: certain}
	}
	theirs := Findings([]Outcome{
		{Findings: []diagnostic.Finding{finding("ruff", 1, "Undefined name `tax`", true), finding("ruff", 7, "Too long", false)}},
		{Findings: []diagnostic.Finding{
			finding("mypy", 1, `Name "tax" is not defined`, true), finding("mypy", 3, `Module has no attribute "nope"`, true),
			finding("mypy", 4, `Module has no attribute "nope"`, true), finding("mypy", 7, "Too many arguments", true),
		}},
	})
	suspected, known := finding("symbol", 1, "tax", false), finding("symbol", 3, "os.nope", true)
	if !Confirmed(suspected, theirs) || Confirmed(known, theirs) {
		t.Error("a hint must give way to a checker's error, and a certain finding must not")
	}
	want := []diagnostic.Finding{finding("ruff", 1, "Undefined name `tax`", true), finding("mypy", 7, "Too many arguments", true)}
	if got := Unsaid(theirs, []diagnostic.Finding{suspected, known}); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if got := Unsaid(theirs, []diagnostic.Finding{finding("syntax", 9, "", true)}); len(got) > 0 {
		t.Errorf("after a syntax error, got %v", got)
	}
}
