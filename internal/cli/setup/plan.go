// Package setup works out and makes the changes of `chainguard init`.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"chainguard/internal/base/spelling"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/mode"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
	"chainguard/internal/tools/permissions"
	"chainguard/templates"
)

// Options say what is wanted. The zero value writes the block and the config.
type Options struct {
	Mode, File                        string
	NoHooks                           bool
	Permissions, StatusLine, Removing bool
}

// A Part is one of the things that init manages.
type Part string

// The parts. The last two are named after the flag that asks for them.
const (
	Block       Part = "block"
	Config      Part = "config"
	Permissions Part = "permissions"
	StatusLine  Part = "statusline"
)

// An Action is what happens to a part.
type Action string

// The actions.
const (
	Add    Action = "add"
	Update Action = "update"
	Remove Action = "remove"
	Keep   Action = "keep"
	Offer  Action = "offer" // it could be added, but was not asked for
)

// A Step is what happens to one part, in one file.
type Step struct {
	Part   Part     `json:"part"`
	Action Action   `json:"action"`
	Path   string   `json:"path"`
	What   string   `json:"what"`
	Rules  []string `json:"rules,omitempty"`

	// Request is what a user must approve before the part is added.
	Request *approval.Request `json:"-"`

	write func() error
}

// A Plan holds all steps. They are computed before the first is applied, so that bad input changes nothing.
type Plan struct {
	Template string   `json:"template"`
	Steps    []Step   `json:"steps"`
	Notes    []string `json:"notes"`

	session *session.Session
	options Options
}

// Prepare reads the files and changes none.
func Prepare(s *session.Session, options Options) (*Plan, error) {
	if !s.Project.Scannable() {
		return nil, fmt.Errorf("%s is no project; run this in a project's folder", s.Project.Tree.Root)
	}
	if _, err := Template(s, options, ""); err != nil {
		return nil, err
	}
	p := &Plan{session: s, options: options, Steps: []Step{}, Notes: []string{}}
	for _, part := range []func() error{p.blocks, p.config, p.clientSettings} {
		if err := part(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Template names the template that is asked for, else the present one, else the default mode's.
func Template(s *session.Session, options Options, present string) (string, error) {
	if options.Mode != "" && !slices.Contains(mode.Names(), options.Mode) {
		return "", fmt.Errorf("unknown mode %q; %s", options.Mode, spelling.OneOf(options.Mode, mode.Names()))
	}
	if options.NoHooks {
		return templates.NoHooks, nil
	}
	return cmp.Or(options.Mode, present, s.Project.Config.Modes.Default), nil
}

// Requests returns what a user must approve before Apply.
func (p *Plan) Requests() (requests []approval.Request) {
	for _, step := range p.Steps {
		if step.Request != nil && step.Action == Add {
			requests = append(requests, *step.Request)
		}
		// A new config is held back until it is approved, and the status line is outside the project.
		if (step.Part == Block || step.Part == Permissions) && step.Action != Keep && step.Action != Offer {
			requests = append(requests, permissions.ForInitToChange(p.session, step.Path)...)
		}
	}
	return requests
}

// Apply takes the steps.
func (p *Plan) Apply() error {
	for _, step := range p.Steps {
		if step.Action == Keep || step.Action == Offer {
			continue
		}
		if err := step.write(); err != nil {
			return fmt.Errorf("cannot %s %s: %w", step.Action, step.What, err)
		}
	}
	return nil
}

func (p *Plan) add(path string, step Step) {
	relative, _ := project.Within(p.session.Project.Tree.Root, path)
	step.Path = cmp.Or(relative, filepath.ToSlash(path))
	p.Steps = append(p.Steps, step)
}

func (p *Plan) config() error {
	if p.options.Removing {
		return nil
	}
	path := p.session.Project.Tree.Abs(project.ConfigPath)
	newMode := p.options.Mode
	step := Step{Part: Config, Action: Add, What: "a commented config",
		write: func() error { return textfile.Rewrite(path, []byte(templates.Config(newMode)), 0o644) }}
	switch _, err := os.Lstat(path); {
	case err == nil && newMode != "" && newMode != p.session.Project.Config.Modes.Default:
		p.Notes = append(p.Notes, fmt.Sprintf("Work without a scope is still checked as %s. To change that, set modes.default to %s in %s.",
			p.session.Project.Config.Modes.Default, newMode, project.ConfigPath))
		fallthrough
	case err == nil:
		step.Action, step.What = Keep, "your config"
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case newMode != "":
		step.What += ", with " + newMode + " as the default mode"
	}
	p.add(path, step)
	return nil
}
