package linters

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project"
	"chainguard/internal/project/config"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/workspace"
)

// A Checker is a linter as one folder of a project has it configured.
type Checker struct {
	Name string

	// Dir is the folder that it runs in. Files are those of the given ones that it checks. Both are relative to the root.
	Dir   string
	Files []string

	// Blind is set if it cannot see all that the code depends on, so that its errors may be wrong.
	Blind bool

	root      string
	settings  *config.Checks
	manifests *manifest.Reader
	recipe    Recipe

	// config is the name of the file in Dir that configures it, and program the absolute path of its program.
	config, program string

	// isCommand is set for one of checks.commands, whose arguments are its whole line.
	isCommand bool
	script    string
}

// For returns the enabled checkers that a project has configured for some of the files, whether or not they are installed.
func For(root string, settings *config.Checks, files []string) []*Checker {
	if !settings.Checkers {
		return nil
	}
	files = slices.DeleteFunc(slices.Clone(files), isNotOwnCode)
	shared := Checker{root: root, settings: settings, manifests: manifest.NewReader(root, func(string) {})}
	var checkers []*Checker
	for _, linter := range All() {
		if linter.Recipe != nil && (linter.Name != "phpstan" || settings.PHPStan) {
			shared.Name, shared.recipe = linter.Name, *linter.Recipe
			checkers = append(checkers, shared.byFolder(files)...)
		}
	}
	for _, command := range settings.Commands {
		// It takes the place of a checker of the same name.
		checkers = slices.DeleteFunc(checkers, func(c *Checker) bool { return c.Name == command.Name })
		if c := shared.forCommand(command, files); len(c.Files) > 0 {
			checkers = append(checkers, c)
		}
	}
	return slices.DeleteFunc(checkers, func(c *Checker) bool {
		return slices.ContainsFunc(settings.SkipCheckers, func(name string) bool { return strings.EqualFold(name, c.Name) })
	})
}

// isNotOwnCode includes fixtures, which are often wrong on purpose.
func isNotOwnCode(file string) bool {
	return !filepath.IsLocal(file) || languages.InDependencyDir(file) ||
		words.ContainsAny("/"+file, "/testdata/", "/fixtures/", "/__fixtures__/")
}

// byFolder returns a copy of the checker for each folder whose configuration covers one of the files.
func (c Checker) byFolder(files []string) (checkers []*Checker) {
	above := map[string]*Checker{}
	for _, file := range files {
		if !c.reads(file) {
			continue
		}
		found, known := above[path.Dir(file)]
		if !known {
			found = c.nearest(path.Dir(file))
			if i := slices.IndexFunc(checkers, func(other *Checker) bool { return found != nil && other.Dir == found.Dir }); i >= 0 {
				found = checkers[i]
			} else if found != nil {
				checkers = append(checkers, found)
			}
			above[path.Dir(file)] = found
		}
		if found != nil {
			found.Files = append(found.Files, file)
		}
	}
	for _, found := range checkers {
		found.locate()
	}
	return slices.DeleteFunc(checkers, func(found *Checker) bool { return found.config == "" && !found.Installed() })
}

// reads leaves out the checker's own configuration, even if that is code: both sides of a change are judged by the present one.
func (c *Checker) reads(file string) bool {
	return isOneOf(path.Ext(file), c.recipe.extensions) && !strings.HasSuffix(file, ".blade.php") &&
		!slices.ContainsFunc(c.recipe.configs, func(marker string) bool {
			matches, _ := path.Match(marker, path.Base(file))
			return matches
		})
}

func (c Checker) nearest(start string) *Checker {
	for _, markers := range [][]string{c.recipe.workspaces, c.recipe.configs} {
		for _, c.Dir = range upwards(start) {
			if c.config = c.marked(markers...); c.config != "" {
				return &c
			}
		}
	}
	if c.recipe.needsNoConfig {
		return &c
	}
	return nil
}

// upwards returns a folder and those above it, ending with the root.
func upwards(dir string) (dirs []string) {
	for ; dir != "."; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return append(dirs, ".")
}

// marked returns the first file in the checker's folder that one of the markers describes, or "".
func (c *Checker) marked(markers ...string) string {
	for _, marker := range markers {
		pattern, text, _ := strings.Cut(marker, ":")
		for _, entry := range c.manifests.Entries(filepath.Join(c.root, c.Dir, path.Dir(pattern))) {
			name := path.Join(path.Dir(pattern), entry.Name())
			if matches, _ := path.Match(pattern, name); matches && !entry.IsDir() && (text == "" || strings.Contains(c.text(name), text)) {
				return name
			}
		}
	}
	return ""
}

// text returns the content of a file in the checker's folder. One that cannot be read configures nothing.
func (c *Checker) text(name string) string {
	content, _ := textfile.Read(filepath.Join(c.root, c.Dir, name), workspace.MaxFileSize)
	return string(content)
}

func (c *Checker) locate() {
	folders := project.SearchPath()
	if c.recipe.folders != nil {
		folders = c.recipe.folders(c)
	}
	for c.program = range project.FindPrograms(folders, c.recipe.programs...) {
		break
	}
	if c.recipe.adapt != nil {
		c.recipe.adapt(c)
	}
}

// Title names the checker in messages.
func (c *Checker) Title() string {
	if c.Dir == "." {
		return c.Name
	}
	return c.Name + " in " + c.Dir
}

// Installed reports whether its program was found.
func (c *Checker) Installed() bool { return c.program != "" || c.isCommand }

// RunsProjectCode reports whether to run it is to run something that the repository controls.
func (c *Checker) RunsProjectCode() bool {
	return c.recipe.loadsCode || project.IsWithin(c.root, c.program) || project.Controls(c.root, c.program)
}

// MayWrite reports whether it must be kept out of the user's tree.
func (c *Checker) MayWrite() bool { return c.isCommand || c.marked(c.recipe.writes...) != "" }

// Command is the line that the user approves. A run adds only the paths of files, of caches and of the interpreter.
func (c *Checker) Command() string {
	program := c.program
	if below, inside := project.Within(c.root, program); inside {
		program = "./" + strings.Repeat("../", len(upwards(c.Dir))-1) + below
		if own, found := strings.CutPrefix(below, c.Dir+"/"); found {
			program = "./" + own
		}
	}
	if c.Dir == "." {
		return c.lineWith(program)
	}
	return "cd " + words.ShellWord(c.Dir) + " && " + c.lineWith(program)
}

func (c *Checker) lineWith(program string) string {
	if c.isCommand {
		return c.recipe.arguments
	}
	return words.ShellWord(filepath.ToSlash(program)) + " " + c.recipe.arguments
}
