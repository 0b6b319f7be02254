package shell

import (
	"slices"
	"strings"
)

// GitArgs returns a git step's subcommand with what follows it, or nil.
func (s Step) GitArgs() []string {
	if len(s.Args) == 0 || s.Args[0] != "git" {
		return nil
	}
	for i := 1; i < len(s.Args); i++ {
		if s.Args[i] == "-C" || s.Args[i] == "-c" {
			i++
		} else if !strings.HasPrefix(s.Args[i], "-") {
			return s.Args[i:]
		}
	}
	return nil
}

// RunsGit reports whether the step is one of the git subcommands.
func (s Step) RunsGit(subcommands ...string) bool {
	args := s.GitArgs()
	return args != nil && slices.Contains(subcommands, args[0])
}
