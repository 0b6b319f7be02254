package track

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/textfile"
	"chainguard/internal/check/syntax"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/shell"
	"chainguard/internal/task/session"
)

// IntentOf says what a command may do to the files that it does not name.
func IntentOf(script shell.Script) session.Intent {
	intent := session.Intent{Verifies: script.Starts("chainguard verify")}
	for _, step := range script.Steps {
		wholeFolder := slices.ContainsFunc(step.Writes, func(write shell.Write) bool { return write.Tree })
		intent.Rewrites = intent.Rewrites || wholeFolder || (step.Effect == shell.Unknown && !isRoutine(step))
		intent.Installs = intent.Installs || slices.ContainsFunc(step.Args, installs)
		intent.Merges = intent.Merges || merges(step)
		intent.RunsGit = intent.RunsGit || (step.Effect == shell.Unknown && step.Program() == "git")
	}
	return intent
}

// isRoutine reports whether a step builds, tests, installs, serves or waits. Such steps take long,
// and seldom edit a file by hand, so a source file that changes meanwhile was most likely saved by the user.
func isRoutine(step shell.Step) bool {
	var innermost shell.Step
	for innermost = range step.Layers(true) {
		if slices.ContainsFunc(innermost.Args, asksToRewrite) {
			return false
		}
	}
	if len(innermost.Args) == 0 {
		return false
	}
	// The purpose is in the program's name or its first operand, as in `pytest`, `go build` and `npm run test:unit`.
	purposes := []string{innermost.Program()}
	for _, arg := range innermost.Args[1:] {
		if arg == "--test" || !strings.HasPrefix(arg, "-") {
			purposes = append(purposes, arg)
			if !slices.Contains([]string{"run", "exec", "clean", "manage.py", "artisan", "compose"}, arg) {
				break
			}
		}
	}
	if len(purposes) == 1 && purposes[0] == "make" {
		return true
	}
	routine := strings.Fields(`build compile package assemble bundle dist check typecheck vet clippy verify bench coverage e2e
		test tests unittest pytest tox nox jest vitest mocha ava playwright cypress phpunit pest rspec ctest nextest
		tsc mypy pyright phpstan cmake ninja gcc clang javac rustc webpack vite
		install ci i add sync tidy restore fetch push serve server runserver start dev preview watch up sleep wait curl wget docker gh`)
	return slices.ContainsFunc(purposes, func(purpose string) bool {
		stem, _, _ := strings.Cut(path.Base(strings.TrimLeft(purpose, "-")), ".")
		stem, _, _ = strings.Cut(stem, ":")
		return slices.Contains(routine, stem) && (stem != "restore" || innermost.Program() != "git")
	})
}

func installs(arg string) bool {
	return slices.Contains([]string{"install", "i", "add", "sync", "tidy", "package"}, arg)
}

func asksToRewrite(arg string) bool {
	if arg == "-u" {
		return true
	}
	// A file's name says nothing about the command, as in `pytest test_format.py`.
	return !strings.ContainsAny(arg, "/. ") && hasWord(arg, "fix", "write", "fmt", "generate", "codegen", "update", "bless", "apply")
}

// ToolIntent says, from its name, whether another server's tool may change files, and whether that is its purpose.
func ToolIntent(tool string) (intent session.Intent, mayWrite bool) {
	name := tool[strings.LastIndex(tool, "__")+1:]
	intent.Rewrites = hasWord(name, "write", "edit", "replace", "insert", "append", "rename", "move", "patch", "apply",
		"format", "reformat", "refactor", "refactoring", "fix", "generate", "shell", "command", "terminal") ||
		(hasWord(name, "create", "delete", "remove", "update", "save", "copy") && hasWord(name, "file", "files", "lines", "symbol"))
	reads := hasWord(name, "get", "list", "read", "search", "find", "query", "fetch", "view", "show", "describe", "resolve", "status")
	return intent, intent.Rewrites || !reads
}

// hasWord splits a name such as replace_symbol_body, lint:fix or applyPatch into words, and looks for one of wanted.
func hasWord(name string, wanted ...string) bool {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	parts := strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(wanted, part) })
}

// Mentions returns the names of source and configuration files that appear in a command, or in a script that it runs.
func Mentions(command string, script shell.Script) []string {
	const maxScriptSize, maxMentions = 64 << 10, 200
	text := command
	var scripts []string
	for _, step := range script.Steps {
		// A script is the program itself, or the argument of its interpreter.
		for _, arg := range step.Args[:min(len(step.Args), 2)] {
			if content, err := textfile.Read(project.Absolute(step.Dir, arg), maxScriptSize); err == nil {
				text += "\n" + string(content)
				scripts = append(scripts, path.Base(arg))
			}
		}
	}
	names := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	})
	names = slices.DeleteFunc(names, func(name string) bool {
		isFile := filekind.IsSource(name) || syntax.IsConfiguration(name) || filekind.IsProse(name)
		return !isFile || slices.Contains(scripts, name)
	})
	slices.Sort(names)
	names = slices.Compact(names)
	return names[:min(len(names), maxMentions)]
}
