package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/shell"
)

// A makefile is what can be learnt from make's input without running anything.
// Both branches of a conditional are read, and functions are left as they are.
type makefile struct {
	files       []string
	variables   map[string]string
	rules       map[string]*rule
	defaultGoal string
	oneShell    bool
}

type rule struct{ needs, recipe []string }

// A makeCall is make's command line, taken apart.
type makeCall struct {
	dir, file        string
	goals, overrides []string
	dry, ignoreFails bool
}

func parseMakeCall(step shell.Step) makeCall {
	call := makeCall{dir: step.Dir}
	for _, arg := range splitArguments(step.Args[1:], "-C --directory -f --file --makefile -I -o -W") {
		switch {
		case listed("-C --directory", arg.option):
			call.dir = from(call.dir, arg.value)
		case listed("-f --file --makefile", arg.option):
			call.file = arg.value
		case listed("-n --dry-run --just-print -q --question -t --touch -v", arg.option) || asksForHelp(arg.option):
			call.dry = true
		case listed("-i --ignore-errors", arg.option):
			call.ignoreFails = true
		case arg.option != "" || isNumber(arg.value):
		case strings.Contains(arg.value, "="):
			call.overrides = append(call.overrides, arg.value)
		default:
			call.goals = append(call.goals, arg.value)
		}
	}
	return call
}

// readMakefile reads the named file, or else the one that make would choose.
func readMakefile(dir, file string) *makefile {
	m := &makefile{variables: map[string]string{"MAKE": "make", "CURDIR": dir, "PWD": dir}, rules: map[string]*rule{}}
	for _, name := range []string{file, "GNUmakefile", "Makefile", "makefile"} {
		if name != "" && dir != "" && textfile.Exists(from(dir, name)) {
			m.read(dir, from(dir, name))
			break
		}
	}
	return m
}

func (m *makefile) read(dir, path string) {
	if slices.Contains(m.files, path) || len(m.files) >= maxExpansions {
		return
	}
	m.files = append(m.files, path)
	var current []*rule
	for line := range strings.SplitSeq(strings.ReplaceAll(readText(dir, path), "\\\n", " "), "\n") {
		if recipe, ok := strings.CutPrefix(line, "\t"); ok {
			for _, r := range current {
				r.recipe = append(r.recipe, recipe)
			}
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		first, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case first == "" || listed("ifeq ifneq ifdef ifndef else endif", first):
		case listed("include -include sinclude", first):
			m.include(dir, rest)
		default:
			current = m.define(line)
		}
	}
}

func (m *makefile) include(dir, patterns string) {
	for pattern := range strings.FieldsSeq(m.expand(patterns, 0)) {
		paths, _ := filepath.Glob(from(dir, pattern))
		for _, path := range paths {
			m.read(dir, path)
		}
	}
}

// define reads an assignment or the head of a rule, and returns the rules that
// the recipe lines after it belong to.
func (m *makefile) define(line string) []*rule {
	if head, value, ok := strings.Cut(line, "="); ok && !strings.Contains(strings.TrimRight(head, ":"), ":") {
		m.assign(head, strings.TrimSpace(value))
		return nil
	}
	targets, rest, ok := strings.Cut(line, ":")
	if !ok {
		return nil
	}
	needs, recipe, inline := strings.Cut(strings.TrimPrefix(rest, ":"), ";")
	var rules []*rule
	for target := range strings.FieldsSeq(m.expand(targets, 0)) {
		if m.rules[target] == nil {
			m.rules[target] = &rule{}
		}
		r := m.rules[target]
		if !strings.Contains(needs, "=") {
			r.needs = append(r.needs, strings.Fields(m.expand(needs, 0))...)
		}
		if inline {
			r.recipe = append(r.recipe, recipe)
		}
		if m.defaultGoal == "" && target[0] != '.' {
			m.defaultGoal = target
		}
		m.oneShell = m.oneShell || target == ".ONESHELL"
		rules = append(rules, r)
	}
	return rules
}

func (m *makefile) assign(head, value string) {
	words := strings.Fields(strings.TrimRight(head, ":?+!"))
	if len(words) == 0 {
		return
	}
	name := words[len(words)-1]
	old, defined := m.variables[name]
	switch {
	case name == ".DEFAULT_GOAL":
		m.defaultGoal = value
	case strings.HasSuffix(head, "?") && defined:
	case strings.HasSuffix(head, "+"):
		m.variables[name] = old + " " + value
	default:
		m.variables[name] = value
	}
}

// expand replaces references to variables, and leaves "$$" for the caller.
func (m *makefile) expand(text string, depth int) string {
	var out strings.Builder
	for {
		before, after, ok := strings.Cut(text, "$")
		out.WriteString(before)
		if !ok || after == "" || out.Len() > maxManifestSize>>6 {
			return out.String()
		}
		end := strings.IndexAny(after, ")} $:")
		if after[0] != '(' && after[0] != '{' || end < 0 || !strings.ContainsRune(")}", rune(after[end])) {
			out.WriteString("$" + after[:1])
			text = after[1:]
			continue
		}
		if depth < maxDepth/2 {
			out.WriteString(m.expand(m.variables[after[1:end]], depth+1))
		}
		text = after[end+1:]
	}
}

// commands lists the recipe lines that making the goal runs, in order.
func (m *makefile) commands(goal string, seen map[string]bool) []string {
	r := m.rules[goal]
	if r == nil || seen[goal] {
		return nil
	}
	seen[goal] = true
	var before, own []string
	for _, need := range r.needs {
		before = append(before, m.commands(need, seen)...)
	}
	for _, line := range r.recipe {
		line = strings.ReplaceAll(m.expand(line, 0), "$$", "$")
		command := strings.TrimLeft(line, "@+- \t")
		if command == "" || command[0] == '#' {
			continue
		}
		if strings.Contains(line[:len(line)-len(command)], "-") {
			command = "(" + command + "\n) || true"
		}
		own = append(own, command)
	}
	if m.oneShell && len(own) > 0 {
		own = []string{strings.Join(own, "\n")}
	}
	return append(before, own...)
}

func (f *finder) inMake(step shell.Step) []run {
	call := parseMakeCall(step)
	if call.dry {
		return nil
	}
	step.Dir = call.dir
	step.ProvenBySuccess = step.ProvenBySuccess && !call.ignoreFails
	m := readMakefile(call.dir, call.file)
	settings := slices.Concat(step.Env, call.overrides)
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		m.variables[name] = value
	}
	if len(call.goals) == 0 {
		call.goals = []string{m.defaultGoal}
	}
	step.OwnsFailure = step.OwnsFailure && len(call.goals) == 1
	var runs []run
	for _, goal := range call.goals {
		body, found := f.inRecipe(step, m.commands(goal, map[string]bool{}))
		for i := range found {
			// A function that was not expanded may turn a setting into a filter.
			if found[i].Dynamic && len(call.overrides) > 0 {
				found[i].limits = append(found[i].limits, strings.Join(call.overrides, " "))
			}
		}
		runs = append(runs, asScript(step, goal, call.overrides, body, found)...)
	}
	return runs
}

// inRecipe parses each line apart, since make gives each a shell of its own.
func (f *finder) inRecipe(step shell.Step, lines []string) (shell.Script, []run) {
	step.OwnsFailure = step.OwnsFailure && len(lines) == 1
	var body shell.Script
	var runs []run
	for _, line := range lines {
		script := shell.Parse(line, step.Dir)
		body.Steps = append(body.Steps, script.Steps...)
		runs = append(runs, f.inBody(step, script)...)
	}
	return body, runs
}
