package runner

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/shell"
)

const maxManifestSize = 1 << 20

// readText returns a small file's text, or nothing if it cannot be read.
func readText(dir, name string) string {
	if dir == "" {
		return ""
	}
	text, _ := textfile.Read(from(dir, name), maxManifestSize)
	return string(text)
}

// scripts are the command lines of a package.json or composer.json, by name.
type scripts map[string][]string

func readScripts(dir, manifest string) scripts {
	found := scripts{}
	gjson.Get(readText(dir, manifest), "scripts").ForEach(func(name, body gjson.Result) bool {
		var lines []string
		for _, line := range body.Array() {
			lines = append(lines, line.String())
		}
		found[name.String()] = lines
		return true
	})
	return found
}

// matching lists the names that an npm-run-all pattern stands for.
func (s scripts) matching(pattern string) []string {
	var names []string
	for name := range s {
		if ok, _ := path.Match(pattern, name); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// A scriptCall is a package manager's parsed command line.
type scriptCall struct {
	dir, name string
	extra     []string // arguments passed on to the script
	selection []string // options that pick workspaces
	recursive bool     // the script runs in every workspace
	explicit  bool     // the name follows "run"
}

func isPackageManager(program string) bool { return listed("npm pnpm yarn bun", program) }

func parseScriptCall(step shell.Step) scriptCall {
	manager := step.Program()
	syntax := shell.SyntaxOf(manager)
	call := scriptCall{dir: step.Dir}
	args := step.Args[1:]
	// Only npm goes on reading options after the name.
	for len(args) > 0 && (call.name == "" || manager == "npm") {
		options, rest := syntax.ParseLeading(args)
		call.addOptions(manager, options)
		if len(rest) == 0 || slices.Contains(args[:len(args)-len(rest)], "--") {
			args = rest
			break
		}
		args = call.addWord(rest[0], rest[1:])
	}
	call.extra = append(call.extra, trimWords(args, "--")...)
	if !call.explicit && (call.name == "t" || call.name == "tst") {
		call.name = "test"
	}
	return call
}

func (c *scriptCall) addOptions(manager string, options []shell.Argument) {
	for _, option := range options {
		switch {
		case option.Is("--prefix -C --dir --cwd --working-dir"), option.Is("-d") && manager == "composer":
			c.dir = from(c.dir, option.Value)
		case option.Is("--workspace --filter -F"), option.Is("-w") && manager == "npm":
			c.selection = append(c.selection, option.Option, option.Value)
		case option.Is("-r --recursive --workspaces -ws"):
			c.recursive = true
		case asksForHelp(option.Option):
			c.extra = append(c.extra, option.Option)
		}
	}
}

// addWord reads a word that is not an option, and returns what is left of rest.
func (c *scriptCall) addWord(word string, rest []string) []string {
	switch {
	case c.name != "":
		c.extra = append(c.extra, word)
	case word == "workspace" && len(rest) > 0:
		c.selection = append(c.selection, word, rest[0])
		return rest[1:]
	case word == "workspaces" || word == "foreach":
		c.recursive = true
	case !c.explicit && (word == "run" || word == "run-script"):
		c.explicit = true
	default:
		c.name = word
	}
	return rest
}

// builtIn reports whether the call is a command of the manager's own.
func (c scriptCall) builtIn(manager string) bool {
	switch {
	case c.explicit:
		return false
	case manager == "npm":
		return c.name != "test"
	}
	return c.name == "" || listed("install i add remove update upgrade require init ls list why audit publish", c.name)
}

func (f *finder) inPackageManager(step shell.Step) []run {
	manager := step.Program()
	call := parseScriptCall(step)
	step.Dir = call.dir
	switch {
	case call.builtIn(manager) || slices.ContainsFunc(call.extra, asksForHelp):
		return nil
	case manager == "bun" && !call.explicit && call.name == "test" && len(call.selection) == 0 && !call.recursive:
		return runnerNamed("bun test").runs(step, call.extra)
	case call.recursive, len(call.selection) > 0:
		runs := asScript(step, call.name, slices.Concat(call.selection, call.extra), shell.Script{}, nil)
		for i := range runs {
			// pnpm ends with an error if any package failed; the others just go on.
			runs[i].several = manager != "pnpm" && (call.recursive || len(call.selection) > 2 ||
				strings.Contains(strings.Join(call.selection, ""), "*"))
		}
		return runs
	}
	step.Dir = nearest(step.Dir, "package.json")
	all := readScripts(step.Dir, "package.json")
	if _, defined := all[call.name]; !defined && manager != "npm" && !isTestName(call.name) {
		step.Args = append([]string{call.name}, call.extra...)
		return f.inStep(step)
	}
	var runs []run
	var body shell.Script
	for _, name := range []string{"pre" + call.name, call.name, "post" + call.name} {
		if line := strings.Join(all[name], " && "); name == call.name && line != "" {
			body = shell.Parse(line+quoted(call.extra), step.Dir)
			runs = inSequence(runs, f.inBody(step, body))
		} else if line != "" {
			runs = inSequence(runs, f.inBody(step, shell.Parse(line, step.Dir)))
		}
	}
	return asScript(step, call.name, call.extra, body, runs)
}

func (f *finder) inRunAll(step shell.Step) []run {
	all := readScripts(step.Dir, "package.json")
	var calls []string
	for _, pattern := range step.Args[1:] {
		for _, name := range all.matching(strings.TrimPrefix(pattern, "npm:")) {
			calls = append(calls, "npm run"+quoted([]string{name}))
		}
		if step.Program() == "concurrently" && strings.Contains(pattern, " ") {
			calls = append(calls, "("+pattern+")")
		}
	}
	runs := f.inBody(step, shell.Parse(strings.Join(calls, " && "), step.Dir))
	for i := range runs {
		runs[i].after = nil
		runs[i].parallel = true
	}
	return runs
}

func (f *finder) inComposer(step shell.Step) []run {
	call := parseScriptCall(step)
	step.Dir = call.dir
	if call.builtIn("composer") || slices.ContainsFunc(call.extra, asksForHelp) {
		return nil
	}
	var lines []string
	for _, line := range readScripts(step.Dir, "composer.json")[call.name] {
		line = composerCommand(line)
		if line != "" {
			lines = append(lines, "("+line+quoted(call.extra)+")")
		}
	}
	var body shell.Script
	if len(lines) > 0 {
		body = shell.Parse(strings.Join(lines, " && "), step.Dir)
	}
	return asScript(step, call.name, call.extra, body, f.inBody(step, body))
}

// composerCommand turns one line of a Composer script into a shell command, or
// into nothing if it is a PHP callback.
func composerCommand(line string) string {
	line = strings.NewReplacer("@no_additional_args", "", "@additional_args", "").Replace(line)
	first, rest, _ := strings.Cut(line, " ")
	switch {
	case first == "@putenv" || strings.Contains(first, "::"):
		return ""
	case first == "@php" || first == "@composer":
		return line[1:]
	case strings.HasPrefix(first, "@"):
		return "composer run " + first[1:] + " -- " + rest
	}
	return line
}

// quoted renders arguments for the end of a command line.
func quoted(args []string) string {
	var line strings.Builder
	for _, arg := range args {
		line.WriteString(" " + words.ShellWord(filepath.ToSlash(arg)))
	}
	return line.String()
}
