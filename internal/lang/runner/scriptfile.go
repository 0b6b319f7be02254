package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/shell"
)

// inScriptFile lists the runs of one of the project's own scripts.
func (f *finder) inScriptFile(step shell.Step) []run {
	args := step.Args
	interpreted := listed("python node ruby php tsx perl", step.Program())
	if interpreted || listed("sh bash zsh dash", step.Program()) {
		_, args = shell.SyntaxOf(step.Program()).ParseLeading(args[1:])
	} else if !strings.Contains(args[0], "/") {
		return nil
	}
	if len(args) == 0 || slices.ContainsFunc(args, asksForHelp) || step.Effect == shell.ReadOnly {
		return nil
	}
	path := from(step.Dir, args[0])
	file, inside := within(f.root, path)
	if !inside || words.ContainsAny("/"+file, "/node_modules/", "/vendor/", "/.venv/") {
		return nil
	}
	file = filepath.ToSlash(file)
	var body shell.Script
	var runs []run
	if !interpreted {
		body, runs = f.inShellFile(step, path, args[1:])
	}
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	if interpreted || !isTestName(name) || strings.HasPrefix(file, ".") {
		for i := range runs {
			runs[i].tentative = !runs[i].ProvenBySuccess // its branch may not have been taken
		}
		// A file of tests that is run as a program may well run none.
		if len(runs) == 0 {
			runs = mayRunTests(step, file)
			runs[0].namedForTests = isTestName(name)
			runs[0].several = !interpreted
		}
		return runs
	}
	runs = asScript(step, name, args[1:], body, runs)
	if runs[0].runner == nil && runs[0].label == step.Program()+" "+name {
		runs[0].label = file
	}
	return runs
}

// inShellFile lists the runs in a shell script, and returns its steps.
func (f *finder) inShellFile(step shell.Step, path string, args []string) (shell.Script, []run) {
	text := readText(step.Dir, path)
	first, _, _ := strings.Cut(text, "\n")
	if hasShebang := strings.HasPrefix(first, "#!"); (hasShebang && !words.ContainsAny(first, "/sh", "bash", " sh", "zsh")) ||
		(!hasShebang && filepath.Ext(path) != ".sh") {
		return shell.Script{}, nil
	}
	own := filepath.ToSlash(path)
	text = strings.NewReplacer("$0", own, "${0}", own, "${BASH_SOURCE[0]}", own, "$BASH_SOURCE", own).Replace(text)
	text, takesArguments := withArguments(text, args)
	if strings.Contains(first, " -e") || slices.Contains(step.Args[:min(2, len(step.Args))], "-e") {
		text = "set -e\n" + text
	}
	body := shell.Parse(text, step.Dir)
	runs := slices.DeleteFunc(f.inBody(step, body), func(r run) bool { return r.tentative })
	if !takesArguments {
		for i := range runs {
			runs[i].limitTo(withoutVerbosity(args))
		}
	}
	// Which branch of a script is taken cannot be known, so then it is one run of which little is known.
	if len(runs) > 1 && slices.ContainsFunc(runs, func(r run) bool { return !r.ProvenBySuccess || r.Dir == "" }) {
		r := unknownRun(step, filepath.Base(path), args)
		r.several = true
		r.ProvenBySuccess = r.ProvenBySuccess && decidesStatus(text)
		if !slices.ContainsFunc(runs, func(r run) bool { return len(r.limits)+len(r.operands) == 0 }) {
			r.limitTo([]string{r.label})
		}
		runs = []run{r}
	}
	if len(runs) == 0 && decidesStatus(text) {
		for i := range body.Steps {
			body.Steps[i].ProvenBySuccess = true
		}
	}
	return body, runs
}

// decidesStatus reports whether a script takes care over its exit status, in ways that cannot all be followed.
func decidesStatus(script string) bool {
	const ending = 200
	end := script[max(0, len(script)-ending):]
	return words.ContainsAny(end, "exit $", `exit "$`, "exit 1") || (strings.Contains(script, "set -e") && !strings.Contains(end, "||"))
}

// mayRunTests makes a run that counts only if the output has a runner's summary. What it selects is not known.
func mayRunTests(step shell.Step, label string) []run {
	return []run{{Step: step, label: label, limits: []string{label}, wrapped: true, tentative: true, several: true}}
}

// inOtherProgram covers programs that run tests of their own accord, and unknown launchers.
func inOtherProgram(step shell.Step) []run {
	subcommand := step.Subcommand()
	switch {
	case step.Effect != shell.Unknown || len(subcommand) == 0:
	case step.RunsGit("commit", "push"), // through a hook
		step.Program() == "cargo" && !listed("build check clippy fmt run doc add install bench tree", subcommand[0]),
		listed("pre-commit lefthook prek", step.Program()):
		return mayRunTests(step, step.Program()+" "+subcommand[0])
	case step.Program() == "git" || step.Program() == "gh":
	case MentionedIn(strings.Join(step.Args[1:], " ")):
		runs := mayRunTests(step, step.Program())
		runs[0].doubt = reasonLauncher
		return runs
	case subcommand[0] == "test":
		runs := mayRunTests(step, step.Program()+" test")
		runs[0].namedForTests = true
		return runs
	}
	return nil
}
