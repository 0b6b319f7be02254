package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An invocation is a command without its wrappers.
type invocation struct {
	args  []word
	state state   // with the folder and variables that the wrappers give it
	own   verdict // what the wrappers themselves write

	external bool // it cannot be one of the shell's own commands
	replaces bool // by exec
	detached bool // by setsid
}

// wrapperOptions returns the options of a program that runs its operands. With any other option it is not unwrapped.
func wrapperOptions(name string) (spec string, ok bool) {
	switch name {
	case "env":
		return "-i -u= --unset= -C= --chdir= --ignore-environment", true
	case "sudo", "doas":
		return "-E -H -n -u= -g= --user= --preserve-env --non-interactive", true
	case "timeout", "gtimeout":
		return "-k= -s= -v --kill-after= --signal= --foreground --preserve-status --verbose", true
	case "nice":
		return "-n= --adjustment= -0 -1 -2 -3 -4 -5 -6 -7 -8 -9", true
	case "ionice":
		return "-c= -n= -t", true
	case "stdbuf":
		return "-i= -o= -e=", true
	case "time":
		return "-p -v -l -f= --format= --verbose", true
	case "command":
		return "-p", true
	case "setsid":
		return "-f", true
	case "nohup", "exec", "builtin":
		return "", true
	}
	return "", false
}

func (w *walker) unwrap(args []word, in state) invocation {
	run := invocation{args: args, state: in, own: reads()}
	for len(run.args) > 0 && w.spend(1) {
		name := programName(run.args[0])
		spec, ok := wrapperOptions(name)
		if !ok {
			break
		}
		opts, ok := leadingOptions(run.args[1:], spec)
		if !ok || !run.enter(name, opts) {
			break
		}
	}
	return run
}

// enter steps inside one wrapper, unless it wraps nothing.
func (run *invocation) enter(name string, opts options) bool {
	rest, in := opts.operands, run.state
	if strings.HasSuffix(name, "timeout") && len(rest) > 0 {
		rest = rest[1:]
	}
	for (name == "env" || name == "sudo") && len(rest) > 0 {
		key, value, ok := strings.Cut(rest[0].text, "=")
		if !ok || !syntax.ValidName(key) || !rest[0].known && !rest[0].operand {
			break
		}
		in, rest = in.with(key, variable{text: value, known: rest[0].known, exported: true}), rest[1:]
	}
	if len(rest) == 0 && name != "exec" {
		return false
	}
	for _, dir := range opts.values("-C --chdir") {
		if in.dir = resolve(in.dir, dir.text); !dir.known {
			in.dir = ""
		}
	}
	run.own.partial(name == "nohup" || in.altersPrograms()) // nohup may write nohup.out
	run.args, run.state = rest, in
	run.external = run.external || name != "command" && name != "builtin"
	run.replaces = run.replaces || name == "exec"
	run.detached = run.detached || name == "setsid"
	return true
}
