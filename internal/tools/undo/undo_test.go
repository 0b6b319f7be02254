package undo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/event"
	"chainguard/internal/base/testenv"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/undo"
)

func home() string { return os.Getenv("CHAINGUARD_HOME") }

func TestUndoAndRedoAreExactWhateverMadeTheChanges(t *testing.T) {
	for name, create := range map[string]func(*testing.T) *world{"in git": newRepository, "outside git": newFolder} {
		t.Run(name, func(t *testing.T) {
			w := create(t)
			w.user(`printf 'a\0b' > logo.bin; printf '\xff\xfeh\0' > utf16.txt; echo run > run.sh; chmod 755 run.sh; ln -s a.txt link
				echo gone > gone.txt; echo x > mode.txt; echo x > private.txt; echo x > file; mkdir empty; printf 'x\r\n' > dos.txt
				test -d .git && git add -A && git commit -qm more
				echo 'token = "ghp_abcdefghijklmnopqrstuvwxyz0123456789"' >> a.txt; echo draft > draft.md; chmod 600 draft.md`)
			start := w.state()
			w.edit("a.txt", "one", "1")
			w.write("new/deep/n.txt", "n\n")
			w.write("empty/n.txt", "n\n")
			w.agent("sed -i s/two/2/ a.txt b.txt && mv src lib")
			w.agent("chmod 600 private.txt")
			w.agentWhile("sh fix.sh", `printf 'c\0d' > logo.bin; echo more | tee -a utf16.txt run.sh
				rm gone.txt draft.md file; chmod +x mode.txt
				ln -sf b.txt link; mkdir file; echo y > file/y.txt; printf 'x\n' > dos.txt`)
			end := w.state()
			git := func() string { output, _ := w.bash("cksum .git/index; git reflog; git stash list"); return output }
			gitBefore := git()

			dry := w.undo(undo.Order{DryRun: true})
			w.want("a dry run", w.state(), end)
			if !strings.Contains(dry.Diff, "-1\n-2\n+one\n+two\n") || strings.Contains(dry.Diff, "ghp_abc") {
				t.Error(dry.Diff)
			}
			for range 2 {
				w.want("the result", summary(w.undo(undo.Order{})), summary(dry))
				w.want("undone", w.state(), start)
				w.want("the task's changes", fmt.Sprint(w.changedFiles()), "[]")
				w.want("a second undo", summary(w.undo(undo.Order{})), "[] [] []")
				w.undo(undo.Order{Redo: true})
				w.want("redone", w.state(), end)
			}
			w.want("git's own state", git(), gitBefore)
		})
	}
}

func TestTheUsersEditsStay(t *testing.T) {
	w := newRepository(t)
	w.edit("a.txt", "one", "1")
	w.user("sed -i s/two/between/ a.txt")
	w.edit("a.txt", "three", "3")
	w.user("echo after >> a.txt; echo theirs > theirs.txt")
	w.edit("b.txt", "one", "1")
	w.user("sed -i s/1/uno/ b.txt")
	w.write("new.txt", "new\n")
	w.user("echo more >> new.txt")
	w.want("result", summary(w.undo(undo.Order{})), "[a.txt] [] [b.txt new.txt]")
	w.want("merged", w.read("a.txt"), "one\nbetween\nthree\nfour\nfive\nafter\n")
	w.want("kept", w.read("b.txt")[:3]+w.read("new.txt")+w.read("theirs.txt"), "unonew\nmore\ntheirs\n")

	forced := w.shellCall("chainguard undo --force b.txt")
	if question := w.before(forced).Question; !strings.Contains(question, "may be yours, in b.txt") {
		t.Errorf("the agent may force an undo unasked: %q", question)
	}
	w.undo(undo.Order{Force: true, Paths: []string{"b.txt"}})
	w.want("forced", w.read("b.txt"), fiveLines)
	w.undo(undo.Order{Redo: true})
	w.want("brought back", w.read("b.txt")[:3], "uno")
}

func TestASaveDuringATestRunIsNotUndone(t *testing.T) {
	w := newRepository(t)
	w.edit("a.txt", "one", "1")
	w.agentWhile("node --test", "echo mine | tee -a a.txt b.txt")
	w.want("result", summary(w.undo(undo.Order{})), "[a.txt] [] [a.txt b.txt]")
	w.want("files", w.read("a.txt")+w.read("b.txt"), strings.Repeat(fiveLines+"mine\n", 2))
	if question := w.before(w.shellCall("chainguard undo b.txt")).Question; !strings.Contains(question, "may be yours, in b.txt") {
		t.Errorf("the agent may undo it unasked: %q", question)
	}
	w.want("named", summary(w.undo(undo.Order{Paths: []string{"b.txt"}})), "[b.txt] [] []")
}

func TestASaveWhileAnEditWaitsForPermissionStays(t *testing.T) {
	w := newRepository(t)
	call := w.call(event.Call{Kind: event.FileEdit, Tool: "Edit", Path: filepath.Join(w.root, "a.txt"),
		Replacements: []event.Replacement{{Old: event.Literal("one"), New: event.Literal("1")}}})
	w.before(call)
	w.user("echo mine >> a.txt; sed -i s/one/1/ a.txt")
	original := func() (string, bool) { return fiveLines + "mine\n", true }
	w.send(event.Event{Kind: event.AfterCall, Call: call, Result: event.Result{Original: original}})
	w.undo(undo.Order{})
	w.want("a.txt", w.read("a.txt"), fiveLines+"mine\n")
}

func TestCommittedFilesComeBackAsTheyWereOnDisk(t *testing.T) {
	w := newRepository(t)
	w.user(`git config core.autocrlf true; git config filter.case.clean 'tr a-z A-Z'; git config filter.case.smudge 'tr A-Z a-z'
		echo '*.low filter=case -text' > .gitattributes; echo quiet > q.low; printf 'x\r\ny\r\n' > dos.txt; chmod 640 b.txt
		git add -A 2>/dev/null; git commit -qm more`)
	start := w.state()
	w.agentWhile("python3 fix.py", "echo more | tee -a b.txt q.low; rm a.txt dos.txt")
	w.user("git gc -q --prune=now")
	w.undo(undo.Order{})
	w.want("undone", w.state(), start)
}

func TestOnlyTheLastTaskAndTheNamedPathsAreUndone(t *testing.T) {
	w := newRepository(t)
	w.edit("a.txt", "one", "1")
	w.agent("git commit -qam first")
	var first string
	w.in("session", func(s *session.Session) {
		open, err := task.Current(s)
		w.must(err)
		first = open.ID
		w.must(s.Write(open.Close(s, &task.Receipt{State: task.Committed})...))
	})
	time.Sleep(2 * time.Millisecond) // tasks are dated in milliseconds
	w.agent("sed -i s/five/5/ a.txt src/c.txt")
	w.in("session", func(s *session.Session) { w.must(s.Write(task.EndSession(s)...)) })
	w.want("a folder", summary(w.undo(undo.Order{Paths: []string{"src"}})), "[src/c.txt] [] []")
	w.want("the rest", summary(w.undo(undo.Order{})), "[a.txt] [] []")
	w.want("nothing else", w.user("git status --short"), "")
	w.undo(undo.Order{Task: first})
	w.want("the committed task", w.read("a.txt")+w.user("git log -1 --format=%s"), fiveLines+"first\n")
}

func TestTheAgentsOwnUndoIsNotItsChange(t *testing.T) {
	w := newRepository(t)
	w.agent("sed -i s/one/1/ a.txt b.txt")
	w.user("echo mine >> b.txt")
	w.in("session", func(s *session.Session) {
		_, err := task.DeclareUserScope(s, "src")
		w.must(err)
	})
	question, told := w.around(w.shellCall("chainguard undo && ls"), func() { w.undo(undo.Order{}) })
	w.want("messages", question+told, "")
	w.want("the task's changes", fmt.Sprint(w.changedFiles()), "[]")
	w.want("at the end of the turn", w.send(event.Event{Kind: event.TurnEnd}).Context, "")
	w.around(w.shellCall("chainguard undo --redo"), func() { w.undo(undo.Order{Redo: true}) })
	w.want("after a redo", fmt.Sprint(len(w.changedFiles())), "2")
}

// forgetCompletion leaves the journal as a kill before the end of the last undo would.
func (w *world) forgetCompletion() {
	days, _ := filepath.Glob(filepath.Join(home(), "projects", "*", "undo", "journal", "*"))
	for _, day := range days {
		text, err := os.ReadFile(day)
		w.must(err)
		if last := strings.LastIndex(string(text), "\n"); strings.Contains(string(text[last:]), `"kind":"completed"`) {
			w.must(os.WriteFile(day, text[:last+10], 0o600))
		}
	}
}

func TestAnUndoThatWasKilledCanBeFinishedOrTakenBack(t *testing.T) {
	for _, finish := range []bool{false, true} {
		w := newRepository(t)
		start := w.state()
		w.agent("sed -i s/one/1/ a.txt b.txt")
		end := w.state()
		w.undo(undo.Order{})
		w.forgetCompletion()
		w.user("sed -i s/one/1/ b.txt")
		if finish {
			w.undo(undo.Order{})
			w.want("finished", w.state(), start)
		}
		w.undo(undo.Order{Redo: true})
		w.want("taken back", w.state(), end)
	}
}

func storedCopies() []string {
	stored, _ := filepath.Glob(filepath.Join(home(), "projects", "*", "undo", "whole", "*"))
	return stored
}

func TestADataSetIsNotCopiedAndWhatChangesInItIsNamed(t *testing.T) {
	w := newRepository(t)
	for i := range 600 {
		testenv.Write(t, w.root, fmt.Sprintf("samples/%d/%d.csv", i%20, i), fmt.Sprintln(i))
	}
	w.user("truncate -s 9M large.bin; echo d > d.md")
	w.agentWhile("python3 fix.py", "echo x | tee -a samples/1/1.csv large.bin d.md b.txt; truncate -s 9M made.bin")
	if stored := storedCopies(); len(stored) > 5 {
		t.Errorf("%d copies", len(stored))
	}
	w.want("result", summary(w.undo(undo.Order{})), "[b.txt d.md] [made.bin] [large.bin samples/1/1.csv]")
}

func TestCopiesArePrivateAndAgeOut(t *testing.T) {
	w := newRepository(t)
	w.user(`printf 'one\0' > logo.bin`)
	w.edit("logo.bin", "one", "1")
	w.edit("a.txt", "one", "1")
	for _, stored := range storedCopies() {
		if info, err := os.Stat(stored); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s: %v, %v", stored, info, err)
		}
	}
	w.user(`cd "$CHAINGUARD_HOME"/projects/*/undo; touch -t 200101010000 whole/*; mv journal/* journal/2001-01-01`)
	w.send(event.Event{Kind: event.TurnEnd})
	w.want("copies", fmt.Sprint(storedCopies()), "[]")
	w.want("result", summary(w.undo(undo.Order{})), "[a.txt] [] [logo.bin]") // text has a baseline
}

func TestALinkInPlaceOfAFolderIsNotFollowed(t *testing.T) {
	w := newRepository(t)
	w.agent("rm src/c.txt")
	w.user("rmdir src; mkdir other; ln -s other src")
	w.want("result", summary(w.undo(undo.Order{}))+w.read("other/c.txt"), "[] [] [src/c.txt]")
}
