package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"chainguard/test/play"
)

// The agent has its own idea of what calls for tests, so that the product's is put to the test.
var (
	source       = regexp.MustCompile(`\.(go|pyi?|php|[cm]?[jt]sx?|rs|cs)$`)
	recipes      = regexp.MustCompile(`(^|/)(Makefile|justfile|tox\.ini)$`)
	dependencies = regexp.MustCompile(`(^|/)(go\.(mod|sum)|(package|composer)\.json|(pyproject|Cargo)\.toml|[^/]*(\.csproj|[.-]lock(\.json|\.yaml)?|requirements[^/]*\.txt))$`)
)

const maxStops = 9 // the client overrides the ninth continuation

// An agent does what the commits did. It keeps the first thing that went wrong.
type agent struct {
	*play.Client
	options
	ctx   context.Context
	repo  repository
	tally *tally
	err   error
}

// heard counts what a step brought.
func (a *agent) heard(step string) func(play.Transcript, error) play.Transcript {
	return func(transcript play.Transcript, err error) play.Transcript {
		a.err = cmp.Or(a.err, err)
		a.tally.hear(step, transcript)
		return transcript
	}
}

func (a *agent) git(args ...string) string {
	output, err := a.repo.git(args...)
	a.err = cmp.Or(a.err, err)
	return output
}

// shell runs a command whose %s are replaced by quoted words, and reports whether it succeeded.
func (a *agent) shell(format string, words ...string) bool {
	command := format
	for _, word := range words {
		quoted, err := syntax.Quote(word, syntax.LangBash)
		before, after, _ := strings.Cut(format, "%s")
		command = strings.TrimSuffix(command, format) + before + quoted + after
		format = after
		a.err = cmp.Or(a.err, err)
	}
	return !a.heard("Bash " + command)(a.Bash(command)).Has("error")
}

func (a *agent) tool(name string, arguments play.Fields) string {
	encoded, _ := json.Marshal(arguments)
	return a.heard(name)(a.Tool(a.ctx, name, string(encoded))).String()
}

func (a *agent) turn(commit string) error {
	message := strings.TrimSpace(a.git("log", "-1", "--format=%B", commit))
	subject, _, _ := strings.Cut(message, "\n")
	changes, err := a.repo.changes(commit)
	if err != nil {
		return err
	}
	a.tally.begin(fmt.Sprintf("%.12s %s", commit, subject))
	a.judgeMemory(a.heard("prompt")(a.Prompt(message)).String(), changes)
	if a.tools {
		a.tool("chainguard_set_scope", play.Fields{"description": subject, "modules": modules(changes)})
	}
	for _, c := range changes {
		a.apply(commit, c)
	}
	unplant := a.plantIn(changes)
	a.verify(changes)
	if a.tools {
		a.shell("git add -A && git commit -q --allow-empty -m %s", subject)
		if strings.Contains(a.tool("chainguard_finish", play.Fields{}), "call again with confirmed") {
			a.tool("chainguard_finish", play.Fields{"confirmed": true})
		}
	}
	for range maxStops {
		if !a.heard(stopStep)(a.Stop("Done: " + subject + ".")).Has("model") {
			break
		}
	}
	unplant()
	a.git("add", "--all")
	if !a.tools || a.plant != "" {
		a.git("commit", "--quiet", "--allow-empty", "--no-verify", "--message", subject)
	}
	if differences := a.git("diff", "--stat", commit, "HEAD", "--"); differences != "" {
		return errors.Join(a.err, errors.New("the turn did not arrive at the commit's files:\n"+differences))
	}
	return a.err
}

// judgeMemory counts whether the places shown with a prompt are where the work was.
func (a *agent) judgeMemory(shown string, changes []change) {
	if strings.Contains(shown, "Chainguard memory") {
		a.tally.events[recalled]++
	}
	if slices.ContainsFunc(changes, func(c change) bool { return strings.Contains(shown, "\n- "+c.from+":") }) {
		a.tally.events[recalledRight]++
	}
}

// modules names the folders of the changes, and the files that lie in the root.
func modules(changes []change) []string {
	var names []string
	for _, c := range changes {
		for _, file := range []string{c.from, c.path} {
			names = append(names, cmp.Or(strings.TrimSuffix(path.Dir(file), "."), file))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (a *agent) apply(commit string, c change) {
	switch c.status {
	case 'D':
		a.shell("rm %s", c.path)
		return
	case 'R':
		a.shell("mkdir -p %s && git mv %s %s", path.Dir(c.path), c.from, c.path)
	}
	var before, after string
	text := strings.HasPrefix(c.newMode, "100") && c.status != 'T'
	if text {
		after = a.git("cat-file", "blob", c.fresh)
	}
	if text && c.status != 'A' {
		before = a.git("cat-file", "blob", c.old)
	}
	switch both := before + after; {
	case !text || !utf8.ValidString(both) || strings.ContainsRune(both, 0):
		a.shell("git checkout %s -- %s", commit, c.path)
		return
	case c.old == c.fresh:
	case before == "":
		a.heard("Write " + c.path)(a.Write(c.path, after))
	default:
		a.heard("Read " + c.path)(a.Read(c.path))
		for _, e := range editsOf(before, after, a.git("diff", "--unified=0", "--inter-hunk-context=3", c.old, c.fresh)) {
			a.heard("Edit " + c.path)(a.Edit(c.path, e.old, e.replacement))
		}
	}
	if executable := c.newMode == "100755"; executable != (c.oldMode == "100755") {
		a.shell(map[bool]string{true: "chmod +x %s", false: "chmod -x %s"}[executable], c.path)
	}
}

// plantIn adds the bad line to a source file, and returns how the user takes it out again.
func (a *agent) plantIn(changes []change) func() {
	index := slices.IndexFunc(changes, func(c change) bool { return c.status != 'D' && source.MatchString(c.path) })
	if a.plant == "" || index < 0 {
		return func() {}
	}
	file, content := changes[index].path, a.git("cat-file", "blob", changes[index].fresh)
	a.heard("Write " + file)(a.Write(file, content+"\n"+a.plant+"\n"))
	return func() { a.err = cmp.Or(a.err, os.WriteFile(filepath.Join(a.Project, file), []byte(content), 0o644)) }
}

func (a *agent) verify(changes []change) {
	touches := func(kind *regexp.Regexp) bool {
		return slices.ContainsFunc(changes, func(c change) bool { return kind.MatchString(c.from) || kind.MatchString(c.path) })
	}
	if a.install != "" && touches(dependencies) {
		a.shell(a.install)
	}
	if touches(source) || touches(recipes) || touches(dependencies) {
		a.tally.events[needsTests]++
		if !a.skipTests && !a.shell(a.test) {
			a.tally.events[redRuns]++
		}
	}
	a.shell("git status --short && git diff --stat")
}
