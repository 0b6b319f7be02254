package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/task"
	"chainguard/internal/tools/desktop"
)

// defaultFolder is the folder that a call without working_dir means.
type defaultFolder struct {
	// followsCalls is set if the client starts the server in no project, as Claude
	// Desktop does. The folder is then the one last named, if any.
	followsCalls bool

	mutex sync.Mutex
	dir   string
}

func inClaudeCode() bool { return os.Getenv("CLAUDE_PROJECT_DIR") != "" }

func startingFolder() *defaultFolder {
	switch configured, isSet := os.LookupEnv(desktop.ProjectVariable); {
	case inClaudeCode():
		return &defaultFolder{dir: os.Getenv("CLAUDE_PROJECT_DIR")} // the hooks' project, whatever folder that is
	case strings.HasPrefix(configured, "${"):
		return &defaultFolder{followsCalls: true} // the placeholder of a setting that was left empty
	case isSet || !project.StartedIn("."):
		return &defaultFolder{followsCalls: true, dir: configured}
	}
	return &defaultFolder{dir: "."}
}

var errNoProject = errors.New("no project is known, because this client starts the server in none")

// present returns the folder's project. With an error it may still return a placeholder project.
func (f *defaultFolder) present() (*project.Project, error) {
	f.mutex.Lock()
	dir := f.dir
	f.mutex.Unlock()
	if !f.followsCalls {
		return project.Find(dir)
	}
	cause := errNoProject
	if dir != "" {
		p, err := chosen(dir)
		if err == nil {
			return p, nil
		}
		cause = fmt.Errorf("the project cannot be used: %w", err)
	}
	p, err := project.None()
	return p, cmp.Or(err, cause)
}

// orNone is present for work that can do without a project.
func (f *defaultFolder) orNone() (*project.Project, error) {
	p, err := f.present()
	if p != nil {
		return p, nil
	}
	return nil, err
}

// chosen returns the project at dir when there is no current project to resolve a relative path against.
func chosen(dir string) (*project.Project, error) {
	absolute := project.Absolute("", dir)
	if !filepath.IsAbs(absolute) {
		return nil, fmt.Errorf("%q is not an absolute path", dir)
	}
	return project.Chosen(absolute)
}

// named returns the project of a working_dir. from is the present one, or nil.
// moved reports that later calls now go to another folder than before.
func (f *defaultFolder) named(from *project.Project, workingDir string) (p *project.Project, moved bool, err error) {
	if from == nil {
		p, err = chosen(workingDir)
	} else if p, err = from.Elsewhere(workingDir); err == nil && p.Tree.Root != from.Tree.Root {
		err = p.Unfit()
	}
	if err != nil {
		return nil, false, fmt.Errorf("working_dir: %w", err)
	}
	if f.followsCalls {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		moved, f.dir = from == nil || from.Start != p.Start, p.Start
	}
	return p, moved, nil
}

// askForProject adds to the reason for having no project what the model can do about it.
func askForProject(cause error, home string) error {
	var known []string
	for _, summary := range task.Projects(home) {
		if _, err := project.Chosen(summary.Root); err == nil {
			known = append(known, summary.Root)
		}
	}
	advice := "Call again with working_dir, the absolute path of the project's folder; ask the user if you do not know it. Later calls remember it."
	if len(known) > 0 {
		advice += "\nLast worked on: " + words.Some(known, 5, ", ")
	}
	return fmt.Errorf("%w.\n%s", cause, advice)
}
