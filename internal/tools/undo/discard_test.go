package undo_test

import (
	"regexp"
	"strings"
	"testing"

	"chainguard/internal/base/event"
	"chainguard/internal/base/testenv"
	"chainguard/internal/tools/undo"
)

// usersWork leaves an edited file, a staged one, untracked and ignored ones, and build output.
const usersWork = `echo mine >> a.txt; echo staged >> src/c.txt; git add src/c.txt; echo draft > draft.md; mkdir notes dist data;
	echo idea > 'notes/é 1.md'; echo KEY=1 > .env; echo out > dist/app.js; echo log > run.log; echo 1,2 > data/survey.csv`

// named returns the files in a question.
func named(question string) string {
	if match := regexp.MustCompile(`yours, in (.*)\. Allow`).FindStringSubmatch(question); match != nil {
		return match[1]
	}
	return question
}

func TestWhatACommandWouldDiscard(t *testing.T) {
	w := newRepository(t)
	w.user("git branch other; " + usersWork)
	w.write("own.txt", "the agent's\n")
	w.edit("b.txt", "two", "2")
	w.agent("sed -i s/four/4/ b.txt")
	w.user(`printf '\177ELF\0' > tool; chmod +x tool; echo x > cover.html`)
	const tracked, untracked = "a.txt, src/c.txt", "draft.md, notes/é 1.md"
	for command, wanted := range map[string]string{
		"git checkout -- .": "a.txt", "git checkout .": "a.txt", "git checkout a.txt": "a.txt", "git restore '*.txt'": "a.txt",
		"git checkout HEAD -- .": tracked, "git checkout -f": tracked, "git checkout -f other": tracked, "git switch -f other": tracked,
		"git restore -SW .": tracked, "git reset --hard": tracked, "git reset -q --hard HEAD~0": tracked, "git rm -rf src": "src/c.txt",
		"git clean -fd": untracked, "git clean -f": "draft.md", "git clean -qfd -e notes": "draft.md",
		"git clean -fdX": ".env, data/survey.csv", "git stash && git stash drop": tracked,
		"git stash && git clean -fd": untracked, "git stash; git stash pop; git checkout .": "a.txt",
		"cd src && git -C .. checkout -- a.txt && ls": "a.txt", "rtk git reset --hard": tracked, "sh -c 'git reset --hard' | tail": tracked,
		"git diff --name-only | xargs git checkout --": "a.txt", "git checkout -- $(git diff --name-only)": "a.txt",
		`git checkout -- "$FILE"`: "a.txt", `git restore "$FILE"`: "a.txt", "git commit -am x && git reset --hard HEAD~1": tracked,
		"git add -A && git reset --hard": "a.txt, draft.md, notes/é 1.md, src/c.txt", "git add . && git rm -f draft.md": "draft.md",
		"git add notes; git stash; git stash drop": "a.txt, notes/é 1.md, src/c.txt", "git add -u && git reset --hard": tracked,
		"git add a.txt draft.md && git commit -m x && git reset --hard": "", "git commit -m x && git reset --hard": "a.txt",
		"git add -A && git stash && git reset --hard": "", `git checkout -f "$BRANCH"`: tracked, "git checkout -f b.txt": "",
		"git reset --merge": "src/c.txt", "git read-tree -u --reset HEAD": tracked, "git checkout-index -af": "a.txt",
		"git diff | git apply -R": "a.txt", "git diff HEAD | git apply -R": tracked, "git diff -- b.txt | git apply -R": "",
		"rsync -a --delete src/ notes/": "notes/é 1.md", "rsync -a src/ notes/": "", "rsync -a --delete src notes": "",
		"rsync b.txt draft.md": "draft.md", "rsync -an --delete src/ notes/": "", "rm -f .git/index.lock": "",
		"rm -rf .git": ".git (commits that no remote has)", "rm tool cover.html": "",
		"[ -f .env ] || cp b.txt .env": "", "if [ ! -f .env ]; then cp b.txt .env; fi": "", "test -f .env && cp b.txt .env": ".env",

		"rm draft.md": "draft.md", "rm -f *.md *.txt": "a.txt, draft.md", "sudo rm -rf notes": "notes/é 1.md", "rm .env": ".env",
		"rm -rf data": "data/survey.csv", "rm --interactive=never draft.md": "draft.md", "rm -f **/*.md": untracked,
		"npx rimraf notes": "notes/é 1.md", "uv run rm draft.md": "draft.md", "for f in draft.md own.txt; do rm $f; done": "draft.md",
		"find . -name '*.md' -delete": untracked, `find notes -type f -exec rm {} \;`: "notes/é 1.md",
		"find . -name '*.md' -print0 | xargs -0 rm -f": untracked, "rm $(git ls-files -o --exclude-standard -- '*.md')": untracked,
		"mv own.txt draft.md": "draft.md", "cp b.txt a.txt": "a.txt", "echo x > a.txt": "a.txt", "git show HEAD:a.txt > a.txt": "a.txt",
		"ls | tee draft.md": "draft.md", "truncate -s0 draft.md": "draft.md", "cat > draft.md <<EOF\nother\nEOF": "draft.md",

		"git checkout -- b.txt": "", "git restore b.txt src": "", "git restore --staged .": "",
		"git checkout other": "", "git checkout -b new": "",
		"git reset": "", "git reset --soft HEAD": "", "git stash": "", "git stash -u && git reset --hard && git clean -fd": "",
		"git add -A && git commit -m x && git reset --hard": "", "git clean -nd": "", "git clean -f own.txt": "", "git stash drop": "",
		"git rm a.txt": "", "git rm -f --cached a.txt": "", "git mv a.txt z.txt": "", "rm own.txt b.txt missing.txt": "",
		"rm -rf dist run.log node_modules": "", "rm -r src": "", "rm notes": "", "find . -name '*.log' -delete": "", `rm -rf "$TMP"`: "",
		"mv draft.md final.md": "", "echo x >> a.txt": "", "ls | tee -a a.txt": "", "sed -i s/one/1/ a.txt": "", "echo x > own.txt": "",
		"echo x > run.log": "", "sort a.txt > t && mv t a.txt": "", "cat > draft.md <<EOF\ndraft\nmore\nEOF": "",
		"cp a.txt keep.txt && git diff": "", "echo 'git reset --hard'": "", "mv draft.md old.md && echo x > draft.md": "",
	} {
		w.want(command, named(w.before(w.shellCall(command)).Question), wanted)
	}
	for command, wanted := range map[string]string{
		"Remove-Item draft.md": "draft.md", "Remove-Item -Recurse -Force notes": "notes/é 1.md", "git reset --hard; ls": tracked,
		"Set-Content a.txt x": "a.txt", "'x' > a.txt": "a.txt", "Copy-Item b.txt a.txt": "a.txt",
		"Add-Content a.txt x": "", "'x' >> a.txt": "", "'x' | Out-File -Append a.txt": "", "Remove-Item own.txt": "",
	} {
		call := w.call(event.Call{Kind: event.Shell, Tool: "PowerShell", PowerShell: true, Command: command})
		w.want(command, named(w.before(call).Question), wanted)
	}
}

func TestAWriteAsksOnlyIfItDropsTheUsersLines(t *testing.T) {
	w := newRepository(t)
	w.user(usersWork)
	for _, c := range [][3]string{
		{"a.txt", "new\n", "a.txt"}, {"draft.md", "new\n", "draft.md"}, {".env", "KEY=2\n", ".env"},
		{"a.txt", "new\n  mine\n", ""}, {"b.txt", "new\n", ""}, {"dist/app.js", "new\n", ""}, {"new.txt", "new\n", ""},
	} {
		w.want(c[0]+" "+c[1], named(w.before(w.writeCall(c[0], c[1])).Question), c[2])
	}
	w.want("an edit", w.edit("a.txt", "mine", "mine, improved"), "")
	w.want("a write of other content", named(w.write("draft.md", "first\n")), "draft.md")
	w.want("the next write", w.write("draft.md", "second\n"), "")
	w.want("its removal", w.agent("rm draft.md"), "")
}

func TestWhoseWorkItIs(t *testing.T) {
	for name, c := range map[string]struct {
		work           func(*world)
		command, wants string
	}{
		"the user saved during a test run": {func(w *world) { w.agentWhile("node --test", "echo mine >> a.txt; echo d > draft.md") },
			"git checkout -- a.txt; rm draft.md", "a.txt, draft.md"},
		"a change was only seen":       {func(w *world) { w.agentWhile("sh fix.sh", "echo x >> a.txt") }, "git checkout a.txt", "a.txt"},
		"a command named what it made": {func(w *world) { w.agent("awk 'BEGIN { print 1 > \"n.txt\" }'") }, "rm n.txt", ""},
		"the user edited between two edits": {func(w *world) {
			w.edit("a.txt", "one", "1")
			w.user("echo mine >> a.txt")
			w.edit("a.txt", "two", "2")
		}, "git checkout a.txt", "a.txt"},
		"the user only deleted a line": {func(w *world) { w.edit("a.txt", "one", "1"); w.user("sed -i /five/d a.txt") },
			"git checkout a.txt", "a.txt"},
		"the agent reworded the user's line": {func(w *world) { w.user("echo mine >> a.txt"); w.agent("sed -i s/mine/ours/ a.txt") },
			"git checkout a.txt", "a.txt"},
		"the agent renamed the user's file": {func(w *world) { w.user("echo d > d.md"); w.agent("mv d.md e.md") }, "rm e.md", "e.md"},
		"the agent renamed its own file":    {func(w *world) { w.write("d.md", "d\n"); w.agent("mv d.md e.md") }, "rm e.md", ""},
		"the user's part is committed": {func(w *world) {
			w.user("echo mine >> a.txt")
			w.edit("a.txt", "one", "1")
			w.user("git commit -qam both")
			w.edit("a.txt", "two", "2")
		}, "git checkout a.txt", ""},
		"the agent's work was stashed and popped": {func(w *world) {
			w.edit("a.txt", "one", "1")
			w.agent("git stash")
			w.agent("git stash pop")
		}, "git reset --hard", ""},
		"the agent's work is in a stash": {func(w *world) { w.edit("a.txt", "one", "1"); w.agent("git stash") }, "git stash drop", ""},
		"a stash has been applied": {func(w *world) { w.user("echo mine >> a.txt; git stash; git stash apply") },
			"git stash drop", ""},
		"an older stash is dropped": {func(w *world) { w.user("echo mine >> a.txt; git stash; echo more >> b.txt; git stash") },
			"git stash drop stash@{1}", "a.txt (stashed)"},
		"a nested repository": {func(w *world) { w.user("git clone -q . inner; echo mine >> inner/a.txt") }, "rm -rf inner", "inner/a.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			c.work(w)
			w.want(c.command, named(w.before(w.shellCall(c.command)).Question), c.wants)
		})
	}
}

func TestRedoBringsBackWhatACommandDiscarded(t *testing.T) {
	for _, c := range [][2]string{
		{usersWork, "git checkout -- ."}, {usersWork, "git reset --hard && git clean -fd"}, {usersWork, "rm -rf notes data .env a.txt"},
		{usersWork, "echo x > draft.md"}, {"echo s > run.sh; chmod 750 run.sh; ln -s a.txt link", "git clean -f"},
		{"echo mine >> a.txt; echo d > d.md", "git stash -u && git stash drop"},
	} {
		for _, hookKilled := range []bool{false, true} {
			w := newRepository(t)
			w.user(c[0])
			start := w.state()
			if hookKilled {
				w.before(w.shellCall(c[1]))
				w.user(c[1])
			} else {
				w.agent(c[1])
				w.write("scratch.txt", "x\n")
				w.agent("rm scratch.txt")
			}
			// Without a report, only the user can say that the new content is the command's.
			if result := w.undo(undo.Order{Redo: true}); hookKilled && strings.HasPrefix(c[1], "echo") {
				w.want("kept", summary(result), "[] [] [draft.md]")
				w.undo(undo.Order{Redo: true, Force: true, Paths: result.Kept})
			}
			w.want(c[1], w.state(), start)
		}
	}
}

func TestRedoBringsBackADroppedStashAndARemovedWorktree(t *testing.T) {
	w := newRepository(t)
	w.user("echo mine >> a.txt; echo d > d.md; git stash -u -q; sed -i s/one/1/ a.txt")
	w.want("asked", named(w.before(w.shellCall("git stash clear")).Question), "a.txt (stashed), d.md (stashed)")
	w.want("declined", summary(w.undo(undo.Order{Redo: true})), "[] [] []")
	w.agent("git stash clear")
	w.undo(undo.Order{Redo: true})
	w.want("the stash", w.read("a.txt")+w.read("d.md"), "1\ntwo\nthree\nfour\nfive\nmine\nd\n")

	w.user("git worktree add -q dist/side; echo side > dist/side/n.md")
	w.want("asked", named(w.agent("git worktree remove --force dist/side")), "dist/side/n.md")
	w.undo(undo.Order{Redo: true})
	w.want("the worktree's file", w.read("dist/side/n.md"), "side\n")
}

func TestRedoAfterADeclinedCommandKeepsLaterEdits(t *testing.T) {
	w := newRepository(t)
	w.user("echo mine >> a.txt")
	w.before(w.shellCall("git checkout ."))
	w.user("echo more >> a.txt")
	w.send(event.Event{Kind: event.TurnEnd})
	w.undo(undo.Order{Redo: true})
	w.undo(undo.Order{})
	w.want("a.txt", w.read("a.txt"), fiveLines+"mine\nmore\n")
}

func TestTheQuestionNamesWhatCannotBeCopied(t *testing.T) {
	w := newRepository(t)
	w.user("truncate -s 65M film.mov; echo d > d.md")
	if question := w.before(w.shellCall("git clean -f")).Question; !strings.Contains(question, "No copy could be kept of film.mov,") {
		t.Error(question)
	}
}

func TestTheUserCanTurnTheQuestionOffAndStillHasTheCopy(t *testing.T) {
	w := newRepository(t)
	testenv.Write(t, home(), "config.yaml", "undo: {ask_before_discard: false}\n")
	w.user("echo d > d.md")
	w.want("asked", w.agent("rm d.md"), "")
	w.want("redo", summary(w.undo(undo.Order{Redo: true})), "[d.md] [] []")
}

func TestUndoRestoresWhatAScriptWiped(t *testing.T) {
	for _, c := range [][2]string{
		{"sh wipe.sh", "rm -r notes draft.md .env; git checkout -q a.txt"},
		{`python3 -c "open('.env', 'w'); open('data/survey.csv', 'w')"`, ": > .env; : > data/survey.csv"},
		{"sh relink.sh", "rm -r notes; ln -s src notes"},
	} {
		w := newRepository(t)
		w.user(usersWork)
		start := w.state()
		w.agentWhile(c[0], c[1])
		w.undo(undo.Order{})
		w.want(c[0], w.state(), start)
	}
}

func TestAnEnvFileThatChangesDuringAScriptIsNamedAndCanBeRestored(t *testing.T) {
	w := newRepository(t)
	w.user(usersWork)
	w.agentWhile("sh setup.sh", "echo KEY= > .env")
	w.want("undo", summary(w.undo(undo.Order{})), "[] [] [.env]")
	w.undo(undo.Order{Paths: []string{".env"}})
	w.want(".env", w.read(".env"), "KEY=1\n")
}
