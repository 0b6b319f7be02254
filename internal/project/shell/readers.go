package shell

import (
	"slices"
	"strings"
)

// alwaysReads names the programs that no argument turns into writers.
func alwaysReads(name string) bool {
	return among(name, `ls cat head tail grep egrep fgrep zgrep zcat bzcat xzcat wc jq diff cmp comm cut tr nl tac rev paste
		join column fold fmt expand unexpand od hexdump strings stat du df readlink realpath basename dirname which whereis
		whoami id groups uname arch nproc printenv seq sleep date cal expr md5sum sha1sum sha256sum sha512sum shasum md5
		cksum b2sum ps pgrep pidof uptime free lsof netstat getconf getent locale tty hostname sw_vers lsb_release lscpu nm
		readelf size numfmt yes clear eza exa shellcheck`)
}

func asksVersion(name string, args []word) bool {
	const programs = `git node npm deno bun python python3 pip pip3 uv ruby gem perl php composer java javac cargo rustc
		rustup gcc g++ cc clang make cmake docker kubectl gh rg fd sed awk find curl wget bash zsh tsc eslint prettier ruff
		black mypy dotnet psql mysql sqlite3 terraform golangci-lint chainguard tar`
	if len(args) != 1 || !args[0].known {
		return false
	}
	switch args[0].text {
	case "--version", "--help":
		return among(name, programs)
	case "-v":
		return among(name, "node npm php ruby perl")
	case "-V":
		return among(name, "python python3 cargo rustc")
	case "-version":
		return among(name, "java javac")
	}
	return false
}

// readsWith covers the readers that some option turns into writers.
func readsWith(name string, args []word) bool {
	switch name {
	case "rg":
		return avoids(args, "--pre --hostname-bin")
	case "ag":
		return lacks(args, "", "--pager")
	case "fd", "fdfind":
		return lacks(args, "xX", "--exec-batch")
	case "tree":
		return lacks(args, "oR")
	case "file":
		return lacks(args, "C", "--compile")
	case "base64":
		return lacks(args, "o", "--output")
	case "bat", "batcat":
		return lacks(args, "", "--pager", "--generate-config-file") && !startsWith(args, "cache")
	case "less", "more":
		return lacks(args, "oO", "--log-file", "--LOG-FILE") &&
			!slices.ContainsFunc(args, func(arg word) bool { return hasPrefix(arg.text, "+") })
	case "yq":
		return lacks(args, "is", "--inplace", "--in-place", "--split-exp-file")
	case "uniq":
		opts, ok := parseOptions(args, "-c -d -D -u -i -z -f= -s= -w= --count --repeated --unique --ignore-case")
		return ok && len(opts.operands) <= 1 && allKnown(opts.operands)
	case "xxd":
		opts, ok := parseOptions(args, "-p -b -i -u -r -l= -s= -c= -g=")
		return ok && len(opts.operands) <= 1 && allKnown(opts.operands)
	case "tar":
		opts, ok := parseOptions(args, "-t -v -z -j -J -f= --list")
		oldStyle := len(args) == 2 && args[1].known && startsWith(args, "tf tvf tzf tzvf tvzf")
		return oldStyle || (ok && opts.has("-t --list") && hasPrefix(args[0].text, "-"))
	case "unzip":
		return startsWith(args, "-l -p") && lacks(args[1:], "dTl-")
	case "env":
		return len(args) == 0
	case "command":
		return startsWith(args, "-v -V")
	}
	return false
}

// toolReads covers the reading subcommands of development tools.
func toolReads(name string, args []word) bool {
	switch name {
	case "go":
		return startsWith(args, "version doc list env help") && avoids(args, "-w -u -mod -modfile -toolexec -export -compiled")
	case "chainguard":
		return startsWith(args, "status statusline doctor why check receipt version help") && lacks(args, "o", "--output")
	case "npm":
		return startsWith(args, "ls list view info outdated explain why root prefix whoami") && lacks(args, "", "--cache", "--logs-dir")
	case "pip", "pip3":
		return startsWith(args, "list show freeze check") && lacks(args, "", "--log-file", "--python", "--cache-dir")
	case "python", "python3":
		return len(args) >= 2 && args[0].text == "-m" && moduleReads(args[1].text, args[2:])
	case "php":
		return len(args) == 2 && startsWith(args, "-l") && allKnown(args)
	case "bash", "sh":
		return len(args) == 2 && startsWith(args, "-n") && allKnown(args)
	case "docker", "podman":
		return startsWith(args, "ps images logs inspect version info") ||
			(startsWith(args, "compose") && startsWith(args[1:], "ps logs ls"))
	case "kubectl":
		return startsWith(args, "get describe logs version explain") && lacks(args, "", "--cache-dir", "--profile-output", "--log-file")
	case "gh":
		return startsWith(args, "api search status") ||
			(startsWith(args, "pr issue run repo release workflow auth") && startsWith(args[1:], "view list diff status checks"))
	}
	return false
}

// moduleReads covers `python -m module`.
func moduleReads(module string, args []word) bool {
	if module == "json.tool" {
		return len(args) <= 1 && allKnown(args) // a second file is the output
	}
	return module == "pip" && toolReads("pip", args)
}

// readsAnyFiles reports whether a command only reads, whatever arguments are added to it.
func (w *walker) readsAnyFiles(command []word) bool {
	if len(command) == 0 || !w.spend(len(command)+100) {
		return false
	}
	name := programName(command[0])
	return alwaysReads(name) || among(name, "echo printf test")
}

func (w *walker) findReads(args []word) bool {
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case !arg.known && !arg.operand, among(arg.text, "-delete -fprint -fprint0 -fprintf -fls -ok -okdir"):
			return false
		case among(arg.text, "-exec -execdir"):
			end := slices.IndexFunc(args, func(arg word) bool { return arg.text == ";" || arg.text == "+" })
			if end < 0 || !allKnown(args[:end]) || !w.readsAnyFiles(args[:end]) {
				return false
			}
			args = args[end+1:]
		}
	}
	return true
}

func (w *walker) xargsReads(args []word) bool {
	opts, ok := leadingOptions(args, `-0 -r -t -x -n= -L= -P= -I= -d= -a= -s= --null --no-run-if-empty --max-args=
		--max-procs= --delimiter=`)
	return ok && (len(opts.operands) == 0 || w.readsAnyFiles(opts.operands))
}

func awkReads(args []word) bool {
	opts, ok := leadingOptions(args, "-F= -v=")
	if !ok || len(opts.operands) == 0 || !opts.operands[0].known {
		return false
	}
	program := opts.operands[0].text
	if strings.Contains(program, "system") || strings.Contains(program, "@") ||
		strings.Contains(strings.ReplaceAll(program, "||", ""), "|") {
		return false
	}
	// A ">" before the first print is a comparison; a later one may redirect.
	_, printing, _ := strings.Cut(program, "print")
	return !strings.Contains(strings.ReplaceAll(printing, ">=", ""), ">")
}
