package discard

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/project"
	"chainguard/internal/project/shell"
)

// An Action is what a git command does with uncommitted work.
type Action int

// The actions.
const (
	Overwrite Action = iota + 1 // replaces changed files, as git reset --hard does
	Clean                       // removes untracked files
	Stash
	Unstash // git stash pop or apply
	DropStash
	Commit
)

// An Intent is what a git command does with uncommitted work, as far as its text shows.
type Intent struct {
	Action Action
	Dir    string

	// Paths are absolute, and may be patterns. An Overwrite has none if it covers the whole tree, or all of Dir.
	Paths []string

	// Source is the commit that an Overwrite takes its files from, unless that is HEAD or the index.
	Source string

	// ResolvesConflict is set if an Overwrite picks one side of a merge.
	ResolvesConflict bool
}

// IntentOf reads a step as [ByCommand] does, but without a repository to ask, as for a command that ran long ago.
func IntentOf(step shell.Step, earlier []shell.Step) (Intent, bool) {
	for layer := range step.Layers(false) {
		if layer.Program() != "git" || layer.Dir == "" {
			continue
		}
		if g, ok := readGit(layer, earlier, func() []string { return nil }); ok {
			intent := g.intent()
			return intent, intent.Action != 0
		}
	}
	return Intent{}, false
}

func (g gitLine) intent() Intent {
	intent := Intent{Dir: g.dir}
	switch g.subcommand {
	case "clean":
		intent.Action = Clean
	case "commit":
		intent.Action = Commit
	case "stash":
		action, _ := g.stashAction()
		intent.Action = map[string]Action{
			"push": Stash, "save": Stash, "pop": Unstash, "apply": Unstash, "drop": DropStash, "clear": DropStash}[action]
	}
	r, replaces := g.replacement(bySpelling{})
	if !replaces {
		return intent
	}
	intent.Action = Overwrite
	intent.ResolvesConflict = g.has("--ours --theirs")
	if r.source != "HEAD" {
		intent.Source = r.source
	}
	if !slices.ContainsFunc(r.pathspecs, func(spec string) bool { return path.Clean(spec) == "." || spec == ":/" || spec == "*" }) {
		for _, spec := range r.pathspecs {
			intent.Paths = append(intent.Paths, project.Absolute(g.dir, spec))
		}
	}
	return intent
}

// bySpelling takes a word for a file if it ends like one.
type bySpelling struct{}

func (bySpelling) exists(word string) bool {
	extension := path.Ext(word)
	return strings.HasSuffix(word, "/") || (extension != "" && !strings.ContainsAny(extension, "0123456789")) || strings.Contains(word, "*")
}

func (b bySpelling) isTracked(word string) bool { return b.exists(word) }
func (b bySpelling) isCommit(word string) bool  { return !b.exists(word) }
