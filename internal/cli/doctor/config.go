package doctor

import (
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/rules"
)

func (e *exam) config() {
	e.configFiles()
	e.rules()
}

func (e *exam) configFiles() {
	for _, problem := range e.Session.Project.Problems {
		if held, remedy, found := strings.Cut(problem, "To accept"); found && e.Session.Project.ConfigHeld() {
			e.report(Warning, "config", held, "To accept"+remedy)
		} else {
			e.report(Fault, "config", problem, "Fix the file; docs/reference/configuration.md lists the keys.")
		}
	}
	if waiting, remedy, found := strings.Cut(e.Session.Project.UnapprovedNotice(), " To review"); found {
		e.report(Warning, "config", waiting, "To review"+remedy)
	}
	var read []string
	for _, path := range []string{e.Session.Project.UserConfigPath(), e.Session.Project.Tree.Abs(project.ConfigPath)} {
		if textfile.Exists(path) {
			read = append(read, path)
		}
	}
	switch {
	case len(e.Session.Project.Problems) > 0:
	case len(read) == 0:
		e.ok("config", "There is no config file, so the defaults apply.")
	default:
		e.ok("config", "No errors in %s.", strings.Join(read, " or "))
	}
}

func (e *exam) rules() {
	library := rules.Load(e.Session)
	for _, problem := range library.Problems {
		e.report(Fault, "rules", problem, "Fix the file; docs/guide/rules.md has the format.")
	}
	if waiting := len(library.Awaiting()); waiting > 0 {
		e.report(Note, "rules", "Awaiting your approval: "+words.Count(waiting, "shared rule")+".", "Run: "+e.command("trust"))
	}
	if len(library.Problems) == 0 {
		e.ok("rules", "The contexts and %s can be read.", words.Count(len(library.Rules), "instinct"))
	}
}
