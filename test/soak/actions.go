//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/worktree"
	"chainguard/test/play"
)

// A task rarely writes a file twice, so nearly every write is still there to be audited.
const filesPerAgent = 12

// step plays one event. The weights add up to 100.
func (a *agent) step() {
	choice := a.IntN(100)
	for _, action := range []struct {
		weight int
		play   func()
	}{
		{14, a.prompt}, {22, a.edit}, {7, a.redirect}, {7, a.generate}, {3, a.look}, {7, a.runTests}, {1, a.runTestsInServer}, {2, a.commit},
		{12, a.endTurn}, {2, a.compact}, {1, a.clear}, {2, a.stray}, {6, a.declare}, {3, a.tick}, {4, a.finish},
		{2, a.learn}, {2, a.addCard}, {1, a.storeInstinct}, {1, a.checkpoint}, {1, a.search},
	} {
		if choice -= action.weight; choice < 0 {
			action.play()
			return
		}
	}
}

func (a *agent) prompt() {
	prompts := []string{"Make the price function round down, please", "No, that is wrong: never touch the price list", "Where is the price of an order worked out?"}
	a.see(a.Prompt(prompts[a.IntN(len(prompts))]))
}

// change writes the next file, now and then with a syntax error that also fails the tests.
func (a *agent) change(named bool, write func(name, content string) (play.Transcript, error)) {
	number, token := a.writes%filesPerAgent, a.token()
	a.writes++
	name := fmt.Sprintf("price%d.go", number)
	content := fmt.Sprintf("package %s\n\nfunc Price%d() string { return %q }\n", a.folder, number, token)
	if number%2 == 1 {
		name = fmt.Sprintf("price%d.js", number)
		content = fmt.Sprintf("export function price%d() { return %q }\n", number, token)
	}
	if a.IntN(20) == 0 {
		content += "broken(\n"
	}
	path, version := a.folder+"/"+name, string(worktree.VersionOf([]byte(content)))
	again := a.overwrite(path)
	// The user is rightly asked before such content is replaced, and agrees.
	a.Approves = a.unattributed[path]
	transcript, err := write(name, content)
	if a.Approves {
		transcript = slices.DeleteFunc(transcript, func(line play.Line) bool {
			return line.Kind == "ask" && strings.Contains(line.Text, "would discard")
		})
	}
	a.Approves = false
	o := a.see(transcript, err)
	a.unattributed[path] = a.unattributed[path] || !named || !o.heard || o.Has("error")
	switch {
	case !o.heard || o.Has("error"):
		a.world.wentUnseen(factOf("file", path, version))
		a.world.wentUnseen(factOf("file", path, string(worktree.VersionOf(nil))))
	case named || !again: // beside another session's command, a second unnamed write may be anybody's
		a.keep(path, factOf("change", a.Session, a.Project, path, version))
	}
}

func (a *agent) edit() {
	a.change(true, func(name, content string) (play.Transcript, error) { return a.Write(a.folder+"/"+name, content) })
}

func (a *agent) redirect() {
	a.change(true, func(name, content string) (play.Transcript, error) {
		return a.Bash(fmt.Sprintf("mkdir -p %[1]s && printf %%s %[2]s > %[1]s/%[3]s", a.folder, words.ShellWord(content), name))
	})
}

// generate writes through a script, so that only a scan finds the file.
func (a *agent) generate() {
	a.change(false, func(name, content string) (play.Transcript, error) {
		return a.Bash("sh generate.sh " + name + " " + words.ShellWord(content))
	})
}

func (a *agent) look()             { a.see(a.Bash("cat missing.txt")) }
func (a *agent) runTests()         { a.see(a.Bash("sh test.sh")) }
func (a *agent) runTestsInServer() { a.call("chainguard_run_tests", play.Fields{}) }
func (a *agent) search() {
	a.call("chainguard_memory_query", play.Fields{"query": "price of an order"})
}
func (a *agent) endTurn() { a.see(a.Stop("Done.")) }

func (a *agent) commit() {
	a.world.committing.Lock()
	defer a.world.committing.Unlock()
	a.see(a.Bash(fmt.Sprintf("git add %[1]s && git commit -q -m Prices -- %[1]s", a.folder)))
}

func (a *agent) compact() {
	o := a.see(a.Fire("SessionStart", play.Fields{"source": "compact"}))
	if o.heard && !a.toldOfLock && !strings.Contains(o.String(), a.scope) {
		a.world.fault("%s was not reminded of its task %s: %s", a.Session, a.scope, o)
	}
}

func (a *agent) endSession() { a.see(a.Fire("SessionEnd", play.Fields{"reason": "clear"})) }

// clear starts a new session with the same server. The first agent's session lasts the whole run.
func (a *agent) clear() {
	if a == a.world.agents[0] {
		a.compact()
		return
	}
	// A session whose last hook is killed leaves its call records for a day.
	rate := a.killRate
	a.killRate = 0
	a.endSession()
	a.killRate = rate
	a.clears++
	a.Session = fmt.Sprint(a.folder, "-", a.clears)
	a.scope = ""
	a.told = false
	a.toldOfLock = false
	a.replaceable = map[string]fact{}
	a.see(a.Fire("SessionStart", play.Fields{"source": "clear"}))
}

// stray announces a write that the scope must refuse. It is never carried out.
func (a *agent) stray() {
	if a.scope == "" {
		a.look()
		return
	}
	call, err := a.Begin("Write", play.Fields{"file_path": a.Project + "/elsewhere.js", "content": "x"})
	if o := a.outcomeOf(call.Transcript, err); o.Has("deny") {
		a.world.count("right refusals")
	} else if o.heard && !a.toldOfLock {
		a.world.fault("%s could write outside its scope (disk full: %t): %s", a.Session, a.world.full.Load(), o)
	}
}

func (a *agent) declare() {
	if a.scope != "" {
		a.finish()
		return
	}
	token := a.token()
	a.overwrite("scope")
	o, succeeded := a.call("chainguard_set_scope", play.Fields{"description": token, "modules": []string{a.folder}, "acceptance_criteria": []string{token + "-holds"}})
	if succeeded && o.heard {
		a.scope = token
		a.keep("scope", factOf("criterion", a.Session, token, token+"-holds"))
	}
}

func (a *agent) tick() {
	if a.scope == "" {
		a.declare()
	} else if o, succeeded := a.call("chainguard_check_criteria", play.Fields{"criterion": "1", "fulfilled": true}); succeeded && o.heard {
		a.world.promise(factOf("claim", a.Session, a.scope+"-holds"))
	}
}

func (a *agent) finish() {
	scope := a.scope
	a.scope = ""
	if o, succeeded := a.call("chainguard_finish", play.Fields{"force": true}); succeeded && o.heard {
		a.replaceable = map[string]fact{}
		if scope != "" {
			a.world.promise(factOf("receipt", a.Session, scope))
		}
	}
}

// store is for what belongs to the project. The tool's word holds, whatever became of the hooks.
func (a *agent) store(f fact, tool string, arguments play.Fields) {
	if _, succeeded := a.call(tool, arguments); succeeded {
		a.world.promise(f)
	}
}

func (a *agent) learn() {
	token := a.token()
	a.store(factOf("learning", token), "chainguard_memory_update", play.Fields{"learning": "The price of an order is in cents, says " + token})
}

func (a *agent) addCard() {
	token := a.token()
	a.store(factOf("card", a.Project, token), "chainguard_kanban_add", play.Fields{"title": token, "detail": "Prices"})
}

func (a *agent) storeInstinct() {
	token := a.token()
	a.store(factOf("instinct", token), "store_instinct", play.Fields{"id": token, "rule": "Round a price once, after the tax, says " + token,
		"domain": "prices", "tags": []string{"money"}, "trigger_patterns": []string{"round " + token}})
}

func (a *agent) checkpoint() {
	token := a.token()
	a.store(factOf("checkpoint", a.Project, token), "chainguard_checkpoint", play.Fields{"name": token, "files": []string{a.folder}})
}
