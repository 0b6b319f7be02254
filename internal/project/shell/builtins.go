package shell

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"

	"mvdan.cc/sh/v3/syntax"
)

// isBuiltin names the shell's own commands that write no file.
func isBuiltin(name string) bool {
	return among(name, `cd pushd popd dirs pwd echo printf true false : set shopt unset read mapfile readarray getopts shift
		test [ type wait jobs umask ulimit break continue`)
}

// builtin applies what a command does to the shell itself.
func (w *walker) builtin(name string, args []word, in state, sc scope) outcome {
	switch name {
	case "cd", "pushd", "popd":
		return w.changeDir(name, args, in)
	case "true", ":":
		return succeeds(in)
	case "false":
		return outcome{ok: in.unreachable(), bad: in}
	case "set":
		in, _, _ = setOptions(in, args)
	case "shopt":
		in.customExpansion = true
	case "unset", "read", "mapfile", "readarray", "getopts", "printf":
		in = w.forgetNamed(name, args, in)
	case "break", "continue":
		if sc.broken != nil {
			*sc.broken = merge(*sc.broken, in)
			w.statusHidden = w.statusHidden || len(args) > 0
		}
	case "trap":
		w.statusHidden = w.statusHidden || slices.ContainsFunc(args, func(arg word) bool {
			file, ok := w.parseNested(arg.text)
			return !ok || w.mayExit(file)
		})
	case "eval", "source", ".", "alias", "enable", "hash":
		in = in.forgetAll()
		if !isSetUp(args) {
			in.dir = ""
			w.statusHidden = true
		}
	}
	return outcome{ok: in, bad: in}
}

func (w *walker) mayExit(file *syntax.File) bool {
	commands := "exit exec eval"
	for name := range w.functions {
		commands += " " + name
	}
	return mentions(file.Stmts, commands)
}

// isSetUp accepts what is sourced to set variables, which neither changes folder nor exits.
func isSetUp(args []word) bool {
	if len(args) == 0 {
		return false
	}
	text := strings.Trim(args[0].text, `"`)
	if strings.HasPrefix(text, "$(") {
		return strings.Contains(text, "env") || strings.Contains(text, " hook")
	}
	name := path.Base(text)
	return among(name, "activate env nvm.sh conda.sh sdkman-init.sh .bashrc .zshrc .profile .bash_profile") ||
		strings.HasPrefix(name, ".env")
}

func (w *walker) forgetNamed(command string, args []word, in state) state {
	if command == "printf" && (len(args) == 0 || !strings.HasPrefix(args[0].text, "-v")) {
		return in
	}
	for _, arg := range args {
		if name := strings.TrimPrefix(arg.text, "-v"); syntax.ValidName(name) {
			in = in.forget(name)
			if command == "unset" && w.functions[name] != nil {
				w.conditional[name] = true
			}
		} else if !arg.known {
			in = in.forgetAll()
		}
	}
	return in
}

func (w *walker) changeDir(name string, args []word, in state) outcome {
	for len(args) > 0 && among(args[0].text, "-- -L") {
		args = args[1:]
	}
	moved := in.with("OLDPWD", variable{text: in.dir, known: in.dir != ""})
	target := ""
	switch {
	case name == "popd" && len(args) == 0 && len(in.pushed) > 0:
		target = in.pushed[0]
		moved.pushed = in.pushed[1:]
	case name == "cd" && len(args) == 0:
		target, _ = in.lookup("HOME")
	case name == "popd" || len(args) != 1 || !args[0].known || in.customExpansion:
		moved.pushed = nil
	case args[0].text == "-":
		if previous, ok := in.lookup("OLDPWD"); ok {
			target = previous
		}
	case !hasPrefix(args[0].text, "-", "+"):
		target = args[0].text
	}
	if name == "pushd" {
		moved.pushed = append([]string{in.dir}, moved.pushed...)
	}
	moved.dir = resolve(in.dir, target)
	if w.isFolder(moved.dir) {
		return outcome{ok: moved, bad: moved}
	}
	return outcome{ok: moved, bad: in}
}

func (w *walker) isFolder(path string) bool { return w.madeDirs[path] || textfile.IsDir(path) }

// setOptions reads the options of set or of a shell. It returns their letters and the words after them.
func setOptions(in state, args []word) (_ state, letters string, rest []word) {
	for len(args) > 0 && args[0].known && hasPrefix(args[0].text, "-", "+") {
		flag := args[0].text[1:]
		on := args[0].text[0] == '-'
		args = args[1:]
		if flag == "-" {
			return in, letters, args
		}
		letters += flag
		if strings.Contains(flag, "o") && len(args) > 0 {
			switch args[0].text {
			case "pipefail":
				in.pipefail = on
			case "errexit":
				in.errexit = on
			case "nounset", "xtrace", "verbose", "errtrace":
			default:
				in.customExpansion = true
				in.errexit = false
				in.pipefail = false
			}
			args = args[1:]
		}
		if strings.Contains(flag, "e") {
			in.errexit = on
		}
		in.customExpansion = in.customExpansion || strings.ContainsAny(flag, "fBP")
	}
	if len(args) > 0 && !args[0].known && !strings.Contains(letters, "c") {
		in.errexit = false
		in.pipefail = false
	}
	return in, letters, args
}
