package main

import (
	"path/filepath"
	"slices"
)

// memoryTarget is the most that any hook may hold, in megabytes.
const memoryTarget = 40

// anyHook measures whatever an event starts. A round fails unless that is one process.
const anyHook = ""

// A benchCase is one line of the report. It has a session and a declared scope, src/, of its own.
type benchCase struct {
	name   string
	target float64 // the highest ratio allowed; 0 if there is none
	large  bool    // in the large repository, against "git status"
	hook   string  // the executable and
	event  string  // the event that are measured
	// round sends what the client would in one go, the measured event exactly once.
	round func(*session)
	// verify proves afterwards that the hooks were not merely idle.
	verify func(*session)
}

var cases = []benchCase{
	{"UserPromptSubmit", 5, false, "scope-reminder", "UserPromptSubmit", turn, tracked},
	{"SessionStart after compaction", 5, false, "scope-reminder", "SessionStart", compaction, remindsOfScope},
	{"PreToolUse Read, all its hooks", 3, false, anyHook, "PreToolUse", read, guardsReads},
	{"PreToolUse Edit", 6, false, "enforcer", "PreToolUse", editing(goFile), holdsScope},
	{"PreToolUse Bash, read-only", 6, false, "enforcer", "PreToolUse", search, holdsScope},
	{"PreToolUse Bash that writes", 0, false, "enforcer", "PreToolUse", generate, tracked},
	{"PostToolUse Bash, read-only", 0, false, "enforcer", "PostToolUse", search, holdsScope},
	{"PostToolUse Bash that writes", 0, false, "enforcer", "PostToolUse", generate, tracked},
	{"PostToolUse Edit, syntax of Go", 15, false, "enforcer", "PostToolUse", syntaxOnly(editing(goFile)), checks(goFile)},
	{"PostToolUse Edit, syntax of TypeScript", 15, false, "enforcer", "PostToolUse", syntaxOnly(editing(tsFile)), checks(tsFile)},
	{"Stop", 0, false, "enforcer", "Stop", turn, holdsTheTurn},
	{"Scan before Bash", 0, true, "enforcer", "PreToolUse", generate, tracked},
	{"Scan after Bash", 1.5, true, "enforcer", "PostToolUse", generate, tracked},
}

func turn(s *session) {
	s.prompt("Now make the discount apply to the whole order, and keep the rounding as it is.")
	editing(goFile)(s)
	s.stop()
}

func compaction(s *session) { s.start("compact") }

func editing(file string) func(*session) {
	return func(s *session) {
		s.edit(file, revision(s.revision), revision(s.revision+1))
		s.revision++
	}
}

func search(s *session) {
	s.expect(s.bash("grep -rn discount src | head -20", func() {}), "a search was refused")
}

func read(s *session) {
	s.expect(s.call("Read", object{"file_path": filepath.Join(s.project, goFile)}, func() object { return nil }), "a read was refused")
}

func guardsReads(s *session) {
	installRules(s)
	file := filepath.Join(s.project, "service5", "live.yaml")
	s.expect(!s.call("Read", object{"file_path": file}, func() object { return nil }), "a deny rule let a read through")
}

// generate runs a command whose text does not tell what it writes.
func generate(s *session) {
	ran := s.bash("node scripts/generate.js", func() {
		s.revision++
		s.write("src/generated/"+s.id+".json", `{"revision": "`+revision(s.revision)+`"}`)
	})
	s.expect(ran, "the script was refused")
}

func tracked(s *session) {
	var changed []string
	for _, file := range s.status().Get("task.changed_files").Array() {
		changed = append(changed, file.Str)
	}
	s.expect(s.written != "" && slices.Contains(changed, s.written), "the task lacks %q; it has %q", s.written, changed)
}

func remindsOfScope(s *session) {
	said := s.start("compact")
	s.expect(mentions(said, "src"), "the model was not told its scope: %s", said.Raw)
}

func holdsScope(s *session) {
	s.expect(!s.bash("echo more >> README.md", func() {}), "a write out of scope went through")
	s.expect(s.status().Get("task").IsObject(), "there is no task")
}

func checks(file string) func(*session) {
	return func(s *session) {
		tracked(s)
		open := s.status().Get("task.open")
		s.expect(!mentions(open, file), "a sound file has a finding: %s", open.Raw)
		breakFile(s, file)
		open = s.status().Get("task.open")
		s.expect(mentions(open, file), "a syntax error in %s went unseen: %s", file, open.Raw)
	}
}

func holdsTheTurn(s *session) {
	s.prompt("One more change to the discount, please, and then we are done.")
	breakFile(s, goFile)
	said := s.stop()
	s.expect(mentions(said, goFile), "the turn ended on a syntax error: %s", said.Raw)
}

func breakFile(s *session, file string) {
	s.edit(file, revision(s.revision), `" ) (`)
}
