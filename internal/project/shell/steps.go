package shell

import (
	"slices"
	"strings"
)

// Program returns the name under which a command's first word is known:
// "python" for .venv/bin/python3.12, and "jest" for jest@29 or jest.cmd.
func Program(word string) string {
	name := word[strings.LastIndexAny(word, `/\`)+1:]
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && among(name[dot:], ".exe .cmd .bat .phar .js .mjs") {
		name = name[:dot]
	}
	if at := strings.IndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	switch unversioned := strings.TrimRight(name, "0123456789.-"); unversioned {
	case "python", "py", "pypy":
		return "python"
	case "php", "pytest", "pip":
		return unversioned
	}
	return name
}

// Program returns the [Program] that the step runs, or "" if it has no Args.
func (s Step) Program() string {
	if len(s.Args) == 0 {
		return ""
	}
	return Program(s.Args[0])
}

// Subcommand returns the arguments that follow the program's global options, or nil.
func (s Step) Subcommand() []string {
	if len(s.Args) == 0 {
		return nil
	}
	_, rest := SyntaxOf(s.Program()).ParseLeading(s.Args[1:])
	return rest
}

// Runs reports whether the step runs command, which is a program and its subcommands,
// as in "cargo nextest run". Options may come between them, and "*" matches any word.
// It returns the other arguments.
func (s Step) Runs(command string) (args []string, ok bool) {
	program, subcommands, _ := strings.Cut(command, " ")
	if s.Program() != program {
		return nil, false
	}
	rest, ok := removeSubcommands(SyntaxOf(program), literals(s.Args[1:]), subcommands)
	return texts(rest), ok
}

// removeSubcommands returns args without the space-separated subcommands, and false if it does not start with them.
func removeSubcommands(syntax Syntax, args []word, subcommands string) ([]word, bool) {
	var kept []word
	for want := range strings.FieldsSeq(subcommands) {
		opts, _ := syntax.parse(args, true)
		rest := opts.operands
		if len(rest) == 0 || (rest[0].text != want && want != "*") {
			return nil, false
		}
		kept = append(kept, args[:len(args)-len(rest)]...)
		args = rest[1:]
	}
	return append(kept, args...), true
}

// GitArgs returns a git step's subcommand with what follows it, or nil.
func (s Step) GitArgs() []string {
	if len(s.Args) == 0 || s.Args[0] != "git" {
		return nil
	}
	return s.Subcommand()
}

// RunsGit reports whether the step is one of the git subcommands.
func (s Step) RunsGit(subcommands ...string) bool {
	args := s.GitArgs()
	return args != nil && slices.Contains(subcommands, args[0])
}
