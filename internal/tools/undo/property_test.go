package undo_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"chainguard/internal/base/event"
	"chainguard/internal/base/testenv"
	"chainguard/internal/base/testenv/property"
	"chainguard/internal/tools/undo"
)

var playedFiles = []string{"a.txt", "b.txt", "n.md", "m.md"}

// A game plays random moves. Each line that the user writes is unique, so it can be looked for afterwards.
type game struct {
	*world
	lines int

	// saved holds the user's lines.
	saved map[string]bool

	// seenOnly holds those that the user saved while a script ran, which an undo takes for the script's.
	seenOnly map[string]bool
}

func (g *game) newLine(author string) string {
	g.lines++
	return fmt.Sprintf("%s-%d.", author, g.lines)
}

func (g *game) addLine(t *rapid.T, file, line string) func() {
	atTop := rapid.Bool().Draw(t, "at the top")
	return func() {
		text := g.read(file) + line + "\n"
		if atTop {
			text = line + "\n" + g.read(file)
		}
		g.must(os.WriteFile(filepath.Join(g.root, file), []byte(text), 0o644))
	}
}

func (g *game) userSave(t *rapid.T) (line string, save func()) {
	line = g.newLine("user")
	g.saved[line] = true
	return line, g.addLine(t, rapid.SampledFrom(playedFiles).Draw(t, "saved"), line)
}

// atHand returns what the user can get without Chainguard: the files, the index, the history and the stashes.
func (g *game) atHand() string {
	output, _ := g.bash(`cat *.txt *.md; git diff --cached; git log -p --all
		for s in $(git stash list --format=%H); do git log -p -m $s; done`)
	return output
}

func (g *game) present(text string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.saved)), func(line string) bool { return !strings.Contains(text, line) })
}

// play runs a call, and fails if it takes a line of the user's without a question. Its second hook may be killed.
func (g *game) play(t *rapid.T, call event.Call, effect func()) {
	had := g.present(g.atHand())
	question := g.before(call).Question
	if question != "" && rapid.IntRange(0, 3).Draw(t, "declined") == 3 {
		return
	}
	effect()
	if rapid.IntRange(0, 4).Draw(t, "killed") < 4 {
		g.send(event.Event{Kind: event.AfterCall, Call: call})
	}
	now := g.atHand()
	if lost := slices.DeleteFunc(had, func(line string) bool { return strings.Contains(now, line) }); len(lost) > 0 && question == "" {
		t.Fatalf("%s %s%s took %v without a question", call.Tool, call.Command, call.Path, lost)
	}
}

func (g *game) command(t *rapid.T) {
	command := rapid.SampledFrom([]string{"git checkout -- .", "git checkout HEAD -- FILE", "git reset --hard", "git clean -fd", "git stash",
		"git stash -u", "git stash pop", "git stash drop", "git add FILE", "git commit -qam work", "rm FILE", "mv FILE OTHER",
		"cp FILE OTHER", "echo LINE > FILE", "echo LINE >> FILE"}).Draw(t, "command")
	files := rapid.Permutation(playedFiles).Draw(t, "files")
	command = strings.NewReplacer("FILE", files[0], "OTHER", files[1], "LINE", g.newLine("agent")).Replace(command)
	g.play(t, g.shellCall(command), func() { _, _ = g.bash(command) }) // git may refuse
}

func (g *game) undoOrRedo(t *rapid.T) {
	order := undo.Order{Redo: rapid.Bool().Draw(t, "redo")}
	before := map[string]string{}
	for _, file := range playedFiles {
		before[file] = g.read(file)
	}
	had := g.present(strings.Join(slices.Collect(maps.Values(before)), ""))
	result := g.undo(order)
	for _, line := range had {
		if !order.Redo && !g.seenOnly[line] && !strings.Contains(g.atHand(), line) {
			t.Fatalf("undo took %s: %+v", line, result)
		}
	}
	// A kill leaves no record of the end, and the last file as it was.
	if len(result.Restored) > 0 && rapid.IntRange(0, 3).Draw(t, "killed") == 3 {
		g.forgetCompletion()
		last := result.Restored[len(result.Restored)-1]
		_ = os.Remove(filepath.Join(g.root, last))
		if before[last] != "" {
			g.must(os.WriteFile(filepath.Join(g.root, last), []byte(before[last]), 0o644))
		}
	}
}

func (g *game) move(t *rapid.T) {
	file := rapid.SampledFrom(playedFiles).Draw(t, "file")
	moves := []string{"save", "save", "command", "command", "command", "edit", "write", "run", "undo", "stop"}
	switch rapid.SampledFrom(moves).Draw(t, "move") {
	case "save":
		_, save := g.userSave(t)
		save()
	case "command":
		g.command(t)
	case "edit":
		call := g.call(event.Call{Kind: event.FileEdit, Tool: "Edit", Path: filepath.Join(g.root, file)})
		g.play(t, call, g.addLine(t, file, g.newLine("agent")))
	case "write":
		content := g.newLine("agent") + "\n"
		g.play(t, g.writeCall(file, content), func() { g.must(os.WriteFile(filepath.Join(g.root, file), []byte(content), 0o644)) })
	case "run":
		command := rapid.SampledFrom([]string{"npm test", "sh script.sh"}).Draw(t, "run")
		line, save := g.userSave(t)
		g.seenOnly[line] = command == "sh script.sh"
		g.play(t, g.shellCall(command), save)
	case "undo":
		g.undoOrRedo(t)
	case "stop":
		g.send(event.Event{Kind: event.TurnEnd})
	}
}

func TestTheUsersContentCanAlwaysBeHad(t *testing.T) {
	testenv.Slow(t, "plays random sessions with git")
	property.CheckFew(t, 25, func(r *rapid.T) {
		g := &game{world: newRepository(t), saved: map[string]bool{}, seenOnly: map[string]bool{}}
		g.t = r
		moves := rapid.IntRange(4, 14).Draw(r, "moves")
		for range moves {
			g.move(r)
		}
		missing := maps.Clone(g.saved)
		look := func(text string) {
			maps.DeleteFunc(missing, func(line string, _ bool) bool { return strings.Contains(text, line) })
		}
		look(g.atHand())
		for _, file := range playedFiles {
			_, _ = g.bash("touch " + file) // a name that was never used is an error
			for i := 0; i < 2*moves && len(missing) > 0; i++ {
				result := g.undo(undo.Order{Redo: true, Force: true, Paths: []string{file}})
				if len(result.Restored)+len(result.Removed) == 0 {
					break
				}
				look(g.read(file))
			}
		}
		if len(missing) > 0 {
			r.Fatalf("lost: %v", slices.Sorted(maps.Keys(missing)))
		}
	})
}
