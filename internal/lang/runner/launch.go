package runner

import (
	"slices"
	"strings"

	"chainguard/internal/project/shell"
)

// program returns the bare name of a command: "python" for .venv/bin/python3.12.
func program(word string) string {
	name := word[strings.LastIndexAny(word, `/\`)+1:]
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && listed(".exe .cmd .bat .phar .js .mjs", name[dot:]) {
		name = name[:dot]
	}
	if at := strings.IndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	switch bare := strings.TrimRight(name, "0123456789.-"); bare {
	case "python", "py", "pypy":
		return "python"
	case "php", "pytest":
		return bare
	}
	return name
}

// listed reports whether word is one of the space-separated words of list.
func listed(list, word string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if entry == word {
			return word != ""
		}
	}
	return false
}

// trimWords drops the leading arguments that are among words.
func trimWords(args []string, words ...string) []string {
	for len(args) > 0 && slices.Contains(words, args[0]) {
		args = args[1:]
	}
	return args
}

// unwrap strips the launchers that only find a program or prepare its environment.
func unwrap(step shell.Step) shell.Step {
	for len(step.Args) > 1 {
		next, ok := unwrapOnce(step)
		if !ok {
			break
		}
		step = next
	}
	return step
}

func unwrapOnce(step shell.Step) (shell.Step, bool) {
	rest := step
	rest.Args = step.Args[1:]
	switch program(step.Args[0]) {
	case "npx", "bunx", "pnpx", "uvx", "corepack", "xvfb-run":
		return skipOptions(rest, "-p --package --with --from --python"), true
	case "cross-env", "dotenv", "c8", "nyc":
		return skipOptions(rest, "-e -r --reporter -x --exclude -n --include --require --lines --branches --functions"), true
	case "uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pixi", "conda", "coverage":
		if rest = skipOptions(rest, "--project"); len(rest.Args) < 2 || rest.Args[0] != "run" || isTestName(rest.Args[1]) {
			return step, false
		}
		rest.Args = rest.Args[1:]
		return skipOptions(rest, "--with --with-requirements --extra --group --python --project --package --env-file -n -e --source --rcfile --omit --include"), true
	case "python":
		rest = skipOptions(rest, "-W -X")
		options := step.Args[1 : len(step.Args)-len(rest.Args)]
		return rest, len(rest.Args) > 0 && !slices.Contains(options, "-c") &&
			(slices.Contains(options, "-m") || program(rest.Args[0]) == "manage.py")
	case "php":
		return skipOptions(rest, "-d -c"), true
	case "node":
		rest = skipOptions(rest, "-r --require --import --loader")
		return rest, len(rest.Args) > 0 && strings.Contains(rest.Args[0], "node_modules/")
	}
	return step, false
}

// skipOptions drops a launcher's leading options and assignments, and follows
// those that change the folder. The options in valued take a value.
func skipOptions(step shell.Step, valued string) shell.Step {
	for len(step.Args) > 0 {
		name, value, joined := strings.Cut(step.Args[0], "=")
		moves := listed("-C --directory --dir --cwd --prefix --working-dir", name)
		switch {
		case !strings.HasPrefix(name, "-") && !joined:
			return step
		case !strings.HasPrefix(name, "-"):
			step.Env = append(slices.Clip(step.Env), step.Args[0])
		case !joined && (moves || listed(valued, name)) && len(step.Args) > 1:
			step.Args = step.Args[1:]
			value = step.Args[0]
		}
		if moves {
			step.Dir = from(step.Dir, value)
		}
		step.Args = step.Args[1:]
	}
	return step
}
