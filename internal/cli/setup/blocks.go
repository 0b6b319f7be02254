package setup

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/cli/claudemd"
	"chainguard/internal/project"
)

func (p *Plan) blocks() error {
	files, err := p.instructionFiles()
	if err != nil {
		return err
	}
	for _, file := range files {
		if _, inside := project.Within(p.session.Project.Tree.Root, project.Resolve(file.Path)); !inside && p.options.File == "" {
			return fmt.Errorf("%s leads out of the project, to %s; to change that file, name it with --file", file.Path,
				project.Resolve(file.Path))
		}
		if err := p.block(file); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) block(file *claudemd.File) error {
	step, before := Step{Part: Block, Action: Update, write: file.Save}, file.State()
	if p.options.Removing {
		if step.Action, step.What = Remove, "the block"; before != claudemd.Absent {
			p.add(file.Path, step)
		}
		return file.Remove()
	}
	template, err := Template(p.session, p.options, file.Template())
	if err == nil {
		err = file.Put(template)
	}
	p.Template = cmp.Or(p.Template, template)
	step.What = "the " + template + " block"
	switch {
	case !file.Changed():
		step.Action = Keep
	case before == claudemd.Absent:
		step.Action = Add
	case before == claudemd.Legacy:
		step.What = "the block of Chainguard 6.x to " + step.What
	}
	p.add(file.Path, step)
	return err
}

// instructionFiles returns the named file, else those that hold a block, else the one for a new block.
func (p *Plan) instructionFiles() ([]*claudemd.File, error) {
	if p.options.File != "" {
		name := strings.ToLower(filepath.Base(p.options.File))
		if !slices.Contains([]string{".md", ".mdc", ".markdown", ".txt"}, filepath.Ext(name)) && !strings.HasSuffix(name, "rules") {
			return nil, fmt.Errorf("--file takes Markdown, text or a file such as .cursorrules, not %q", p.options.File)
		}
		file, err := claudemd.Read(project.Absolute(p.session.Project.Start, p.options.File))
		return []*claudemd.File{file}, err
	}
	var holding []*claudemd.File
	for _, name := range claudemd.Names() {
		file, err := claudemd.Read(p.session.Project.Tree.Abs(name))
		if err != nil {
			return nil, err
		}
		same := func(other *claudemd.File) bool { return project.Resolve(other.Path) == project.Resolve(file.Path) }
		if file.State() != claudemd.Absent && !slices.ContainsFunc(holding, same) {
			holding = append(holding, file)
		}
	}
	if len(holding) > 0 || p.options.Removing {
		return holding, nil
	}
	file, err := claudemd.Read(p.session.Project.Tree.Abs(p.nameForNewBlock()))
	return []*claudemd.File{file}, err
}

// nameForNewBlock takes the file that the client reads now: a new CLAUDE.md would hide an AGENTS.md from it.
func (p *Plan) nameForNewBlock() string {
	for _, name := range claudemd.Names() {
		if _, err := os.Lstat(p.session.Project.Tree.Abs(name)); err == nil && !strings.Contains(name, ".local") { // the block is the team's
			return name
		}
	}
	return "CLAUDE.md"
}
