package enforce_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/event"
	"chainguard/internal/base/testenv"
	"chainguard/internal/enforce/gate"
	"chainguard/internal/hook/claudecode"
	"chainguard/internal/task"
)

const greenRun = "ok  \tshop/cart\t0.01s\n"

// sh runs a command as the user, unseen by any hook.
func (a *agent) sh(command string) {
	a.t.Helper()
	cmd := exec.Command(testenv.Need(a.t, "sh"), "-c", command)
	cmd.Env = append(os.Environ(), "GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test", "EMAIL=test@example.com")
	cmd.Dir = a.root
	if output, err := cmd.CombinedOutput(); err != nil && !strings.Contains(string(output), "CONFLICT") {
		a.t.Fatalf("%s: %v\n%s", command, err, output)
	}
}

// bash really runs a command between the two events of a call.
func (a *agent) bash(command string) event.Decision {
	a.t.Helper()
	call := a.shellCall(command)
	if refusal := a.before(call).Refusal; refusal != "" {
		a.t.Fatalf("refused: %s", refusal)
	}
	a.sh(command)
	return a.send(event.Event{Kind: event.AfterCall, Call: call, Result: event.Result{ExitKnown: true}})
}

func (a *agent) passTests() {
	a.t.Helper()
	a.run(a.shellCall("go test ./..."), event.Result{Output: greenRun, ExitKnown: true}, nil)
}

// endTurn is a Stop of the turn that the calls belong to.
func (a *agent) endTurn() event.Decision {
	a.t.Helper()
	return a.send(event.Event{Kind: event.TurnEnd, Stop: event.Stop{LastMessage: "Done."}})
}

func (a *agent) receipt() *task.Receipt {
	a.t.Helper()
	s := a.session()
	current, err := task.Current(s)
	if err != nil {
		a.t.Fatal(err)
	} else if current == nil {
		return &task.Receipt{}
	}
	receipt, err := gate.ReceiptOf(a.t.Context(), s, current)
	if err != nil {
		a.t.Fatal(err)
	}
	return receipt
}

func (a *agent) wantChanged(paths ...string) {
	a.t.Helper()
	if got := a.receipt().ChangedFiles; !slices.Equal(got, paths) {
		a.t.Errorf("changed files: got %q, want %q", got, paths)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %q", part, text)
		}
	}
}

func wantNoText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(strings.ToLower(text), part) {
			t.Errorf("%q is in %q", part, text)
		}
	}
}

func TestWhatTheUserSavesDuringACommandIsLeftAlone(t *testing.T) {
	for _, command := range []string{"node --test", "npm run build", "make", "uv run pytest test_fix.py", "npm install", "./report"} {
		t.Run(command, func(t *testing.T) {
			a := newAgent(t, "protect: [.env]")
			a.sh("echo package shop > notes.go; echo A=1 > .env")
			a.setScope("fix the total in cart/")
			saved := map[string]string{"notes.go": "package shop; func half(", ".env": "A=2\n"}
			got := a.run(a.shellCall(command), event.Result{ExitKnown: true}, saved)
			wantText(t, got.Context, "notes.go is outside", "notes.go:1", ".env, which needs", "leave it as it is")
			wantNoText(t, got.Context, "undo")
			wantNoText(t, a.endTurn().Context, "notes.go", ".env")
			wantText(t, a.before(a.shellCall("rm notes.go")).Refusal, "notes.go is outside")
			if unsure := a.receipt().UnsureFiles; !slices.Contains(unsure, "notes.go") {
				t.Errorf("unsure files: %q", unsure)
			}
		})
	}
}

func TestAHalfTypedLineContinuesNoTurn(t *testing.T) {
	a := newAgent(t, "tests: {required: false}")
	a.write("cart/cart.go", changedCart)
	got := a.run(a.shellCall("go build ./..."), event.Result{ExitKnown: true}, map[string]string{"cart/cart.go": brokenCart})
	wantText(t, got.Context, "cart/cart.go:3", "If the user may be editing")
	a.run(a.shellCall("npm run build"), event.Result{ExitKnown: true}, map[string]string{"package.json": `{"half`})
	wantNoText(t, a.endTurn().Context, "cart.go", "package.json")
}

func TestWhatAScriptBreaksContinuesTheTurn(t *testing.T) {
	many := map[string]string{"billing/rate.json": "{"}
	for i := range 8 {
		many[fmt.Sprintf("billing/%d.json", i)] = "[]"
	}
	for name, c := range map[string]struct {
		before, command string
		files           map[string]string
	}{
		"a script":                  {"true", "python3 tools/rename.py tests", nil},
		"a formatter":               {"true", "npm run lint:fix", nil},
		"the user's file, by name":  {"echo [] > billing/rate.json; echo 'edit rate.json' > fix.sh", "sh fix.sh", nil},
		"a build that changes many": {"for i in 0 1 2 3 4 5 6 7; do echo {} > billing/$i.json; done", "make", many},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAgent(t, "")
			a.sh(c.before)
			a.setScope("fix the total in cart/")
			if c.files == nil {
				c.files = map[string]string{"billing/rate.json": "{"}
			}
			got := a.run(a.shellCall(c.command), event.Result{ExitKnown: true}, c.files)
			wantText(t, got.Context, "rate.json:1", "`chainguard undo billing/")
			wantText(t, a.endTurn().Context, "not done yet", "If the user may have saved it, leave it")
		})
	}
}

func TestTheClientsOwnDiffIsNoProof(t *testing.T) {
	a := newAgent(t, "")
	reported := []string{filepath.Join(a.root, "draft.json")}
	result := event.Result{ExitKnown: true, ChangedFiles: reported, CreatedFiles: reported}
	a.run(a.shellCall("sleep 5"), result, map[string]string{"draft.json": "{"})
	wantNoText(t, a.endTurn().Context, "draft.json")
}

func TestOtherToolsGetTheVerdictOfAWrite(t *testing.T) {
	for tool, input := range map[string]string{
		"mcp__serena__replace_symbol_body": `{"name_path": "Rate", "relative_path": "billing/rate.json", "body": "{"}`,
		"mcp__filesystem__write_file":      `{"path": "billing/rate.json", "content": "{"}`,
		"mcp__ide__applyPatch":             `{"patch": "..."}`,
		"Monitor":                          `{"command": "python3 -c \"open('billing/rate.json', 'w').write('{')\"", "timeout_ms": 1000}`,
	} {
		for _, reportsBack := range []bool{true, tool == "Monitor"} {
			t.Run(fmt.Sprint(tool, reportsBack), func(t *testing.T) {
				a := newAgent(t, "")
				a.setScope("fix the total in cart/")
				call := claudecode.DecodeCall("call", tool, input)
				after := event.Event{Kind: event.AfterCall, Call: call, Result: claudecode.DecodeResponse(call, `{"taskId": "job"}`)}
				a.before(call)
				if tool == "Monitor" {
					a.send(after)
				}
				testenv.Write(t, a.root, "billing/rate.json", "{")
				if reportsBack && tool != "Monitor" {
					wantText(t, a.send(after).Context, "rate.json:1")
				}
				wantText(t, a.endTurn().Context, "rate.json:1", "rate.json was changed outside the scope")
			})
		}
	}
}

func TestAToolThatReadsLeavesNoRecord(t *testing.T) {
	a := newAgent(t, "")
	a.before(claudecode.DecodeCall("call", "mcp__serena__find_symbol", `{"relative_path": "cart/cart.go"}`))
	if calls := a.session().Calls.All(); len(calls) > 0 {
		t.Errorf("got %+v", calls[0])
	}
}

func TestCallsThatNeverReportBackAreSettled(t *testing.T) {
	a := newAgent(t, "")
	for _, name := range []string{"a.json", "b.json"} {
		a.before(a.writeCall(name, "{"))
		testenv.Write(t, a.root, name, "{")
	}
	// The next edit builds on the broken file, which must not become its baseline.
	a.write("b.json", "{\n")
	a.before(a.shellCall("./generate"))
	testenv.Write(t, a.root, "c.json", "{")
	wantText(t, a.endTurn().Context, "a.json:1", "b.json:1", "c.json:1")
}

func TestASettledChangeDoesNotMakeALaterRunStale(t *testing.T) {
	a := newAgent(t, "")
	a.before(a.writeCall("cart/cart.go", changedCart))
	testenv.Write(t, a.root, "cart/cart.go", changedCart)
	a.passTests()
	want(t, a.endTurn(), event.Decision{Notice: "tests passed"})
}

func TestADeclinedCallClaimsNothingFromBetweenTurns(t *testing.T) {
	a := newAgent(t, "")
	a.send(event.Event{Kind: event.BeforeCall, PromptID: "earlier", Call: a.writeCall("a.json", "{}")})
	a.send(event.Event{Kind: event.BeforeCall, PromptID: "earlier", Call: a.shellCall("./generate")})
	testenv.Write(t, a.root, "a.json", "{")
	a.write("notes.md", "words")
	want(t, a.endTurn(), silence)
	a.wantChanged("notes.md")
}

// diverge gives the branch "other" a commit, and the current branch another.
func (a *agent) diverge(theirs string) {
	a.t.Helper()
	a.sh("git checkout -qb other && " + theirs + " && git add -A && git commit -qm theirs && git checkout -q - && " +
		"echo ours > guide.md && git add -A && git commit -qm ours --allow-empty")
}

func TestConflictsAreFindingsAndMayBeResolved(t *testing.T) {
	for _, command := range []string{"git merge other", "git merge other; git add -A; git commit -qm merged",
		"git pull --no-rebase . other", "git rebase other", "git cherry-pick other"} {
		t.Run(command, func(t *testing.T) {
			a := newAgent(t, "")
			a.diverge("echo theirs > guide.md")
			a.setScope("fix the total in cart/")
			got := a.bash(command).Context
			wantText(t, got, "guide.md:1", "merge conflict")
			wantNoText(t, got, "scope")
			wantText(t, a.endTurn().Context, "guide.md:1")
			want(t, a.write("guide.md", "both\n"), silence)
			if open := a.receipt().Open; len(open) > 0 {
				t.Errorf("open: %q", open)
			}
		})
	}
}

func TestTheUsersConflictMayBeResolved(t *testing.T) {
	a := newAgent(t, "")
	a.diverge("echo theirs > guide.md")
	a.sh("git merge other")
	a.setScope("fix the total in cart/")
	wantText(t, a.write("guide.md", "both\n>>>>>>> other\n").Context, "guide.md:2")
	want(t, a.write("guide.md", "both\n"), silence)
	want(t, a.endTurn(), silence)
}

func TestAMergeNeedsARunButIsNotBlamed(t *testing.T) {
	a := newAgent(t, "")
	a.diverge("echo '{' > billing/rate.json && echo 'package cart' > cart/more.go")
	a.setScope("describe it in docs/")
	want(t, a.bash("git merge -q other -m merged"), silence)
	got := a.endTurn().Context
	wantText(t, got, "go test")
	wantNoText(t, got, "rate.json:", "scope")
	a.passTests()
	want(t, a.endTurn(), event.Decision{Notice: "tests passed"})
}

func TestWhatGitBringsIsNotTheTasks(t *testing.T) {
	for _, commands := range [][]string{{"git checkout -q other"}, {"git pull -q --no-rebase --no-edit . other"},
		{"git checkout -q other~", "git merge -q other"}, {"git merge --no-commit other", "git merge --abort"}} {
		t.Run(strings.Join(commands, ";"), func(t *testing.T) {
			a := newAgent(t, "")
			a.diverge("echo 'package' > cart/more.go")
			for _, command := range commands {
				want(t, a.bash(command), silence)
			}
			a.wantChanged()
			want(t, a.endTurn(), silence)
		})
	}
}

func TestASubagentsMergedWorkIsTheTasks(t *testing.T) {
	const inner = ".claude/worktrees/agent"
	start := func(t *testing.T, content string) *agent {
		a := newAgent(t, "")
		a.sh("git worktree add -qb part " + inner)
		a.write(inner+"/cart/cart.go", content)
		a.bash("cd " + inner + " && git commit -qam part")
		return a
	}
	t.Run("broken, and the worktree is removed", func(t *testing.T) {
		a := start(t, brokenCart)
		a.bash("git merge -q part && git worktree remove " + inner)
		a.wantChanged("cart/cart.go")
		wantText(t, a.endTurn().Context, "cart/cart.go:3")
	})
	t.Run("one run after the merge is enough", func(t *testing.T) {
		a := start(t, changedCart)
		a.bash("git merge -q part")
		a.passTests()
		want(t, a.endTurn(), event.Decision{Notice: "tests passed"})
	})
	t.Run("dropped", func(t *testing.T) {
		a := start(t, brokenCart)
		a.bash("git worktree remove " + inner)
		want(t, a.endTurn(), silence)
	})
}

func TestAWriteOutsideTheProjectIsNamedAsUnchecked(t *testing.T) {
	a := newAgent(t, "")
	a.write("../library/tax.py", "def (")
	want(t, a.endTurn(), event.Decision{Notice: "library/tax.py"})
}

func TestOnlyWhatCodeMayReadMakesARunStale(t *testing.T) {
	for command, evidence := range map[string]task.Evidence{
		"echo 21 > cart/rates.txt":                                        task.Stale,
		"mkdir cart/prompts; echo Hi > cart/prompts/greet.md":             task.Stale,
		"echo words > NOTES.txt; echo words > cart/README.md":             task.Passed,
		"sh -c \"$(echo 'mkdir .beads; echo {} > .beads/issues.jsonl')\"": task.Passed,
		"sh -c \"$(echo touch .bashrc .gitconfig .mcp.json .idea)\"":      task.Passed,
	} {
		t.Run(command, func(t *testing.T) {
			a := newAgent(t, "")
			a.write("cart/cart.go", changedCart)
			a.passTests()
			a.bash(command)
			if got := a.receipt().Tests; got != evidence {
				t.Errorf("got %s, want %s", got, evidence)
			}
		})
	}
}

func TestAScriptsEditOfAFileThatGitHidesIsSeen(t *testing.T) {
	for _, flag := range []string{"--skip-worktree", "--assume-unchanged"} {
		a := newAgent(t, "")
		a.bash("true | ./missing 2>/dev/null; true") // fills the caches of a scan
		a.sh("git update-index " + flag + " billing/rate.json; echo 'echo { > billing/rate.json' > fix.sh")
		wantText(t, a.bash("sh fix.sh").Context, "rate.json:1")
		wantText(t, a.endTurn().Context, "rate.json:1")
	}
}

func TestTheLastOfThousandsOfFilesIsChecked(t *testing.T) {
	testenv.Slow(t, "checks thousands of files")
	testenv.Need(t, "python3")
	const count = 2100 // more than a scan keeps baselines of
	a := newAgent(t, "tests: {required: false}")
	changed := map[string]string{}
	for i := range count {
		path := fmt.Sprintf("app/m%04d.py", i)
		testenv.Write(t, a.root, path, fmt.Sprintf("def f():\n    return %d\n", i))
		changed[path] = fmt.Sprintf("def f():\n    return -%d\n", i)
	}
	changed["app/m2099.py"] = "def f(:\n"
	a.sh("git add -A && git commit -qm app")
	a.run(a.shellCall("./codemod"), event.Result{ExitKnown: true}, changed)
	wantText(t, a.endTurn().Context, "app/m2099.py:1")
}

func TestAnyNumberOfReportsIsNoChange(t *testing.T) {
	a := newAgent(t, "")
	a.setScope("fix the total in cart/")
	a.write("cart/cart.go", changedCart)
	reports := map[string]string{}
	for i := range 120 {
		reports[fmt.Sprintf("results/%d.xml", i)] = "<ok/>"
	}
	want(t, a.run(a.shellCall("go test ./..."), event.Result{Output: greenRun, ExitKnown: true}, reports), silence)
	a.sh("rm -r results")
	want(t, a.endTurn(), event.Decision{Notice: "1 file changed · tests passed"})
}

func TestTheClientsOwnFilesAreOutsideEveryScope(t *testing.T) {
	a := newAgent(t, "")
	testenv.Write(t, a.root, ".claude/settings.json", `{"plansDirectory": "./docs/plans"}`)
	a.setScope("fix the total in cart/")
	for _, path := range []string{"docs/plans/plan-staged-cosmos.md", ".claude/agent-memory/reviewer/MEMORY.md"} {
		want(t, a.write(path, "words"), silence)
	}
	a.wantChanged()
	for _, path := range []string{"docs/guide.md", "docs/plans/run.sh"} {
		want(t, a.before(a.writeCall(path, "words")), event.Decision{Refusal: "outside"})
	}
}

func TestARestoredLargeFileIsNoChange(t *testing.T) {
	a := newAgent(t, "")
	// A filter like that of Git LFS: the commit holds a pointer, and the worktree the content.
	a.sh(`git config filter.large.clean 'read -r name; echo "version https://git-lfs.github.com/spec/v1 $name"' &&
		git config filter.large.smudge 'cut -d" " -f3' && echo '*.bin filter=large' > .gitattributes && echo one > model.bin &&
		echo 'echo two > model.bin' > train.sh && echo 'git checkout -q model.bin' > back.sh && git add -A && git commit -qm model`)
	a.bash("sh train.sh")
	a.wantChanged("model.bin")
	a.bash("sh back.sh")
	a.wantChanged()
}

func TestStateGrowsWithTheChange(t *testing.T) {
	testenv.Slow(t, "scans thousands of files")
	a := newAgent(t, "")
	for i := range 3000 {
		testenv.Write(t, a.root, fmt.Sprintf("samples/%d.json", i), fmt.Sprint(i))
	}
	size := func(folder string) (files int, bytes int64) {
		entries, _ := os.ReadDir(filepath.Join(a.session().Project.Tree.StateDir, folder))
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return len(entries), bytes
	}
	a.write("cart/cart.go", changedCart)
	a.passTests()
	_, first := size("snapshots")
	for range 3 {
		a.passTests()
	}
	if _, later := size("snapshots"); later-first > first/20 {
		t.Errorf("the snapshots grew from %d to %d bytes", first, later)
	}
	if copies, _ := size("copies"); copies > 10 {
		t.Errorf("%d files were copied", copies)
	}
	if got := a.receipt().Tests; got != task.Passed {
		t.Errorf("tests: %s", got)
	}
	a.sh("rm samples/7.json")
	if got := a.receipt(); got.Tests != task.Stale || !strings.Contains(got.TestsNote, "samples/7.json") {
		t.Errorf("after a sample was deleted: %s, %s", got.Tests, got.TestsNote)
	}
}
