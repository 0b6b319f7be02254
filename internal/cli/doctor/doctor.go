// Package doctor examines an installation and suggests a fix for each problem.
// It changes nothing, connects to nothing and runs none of the project's code.
package doctor

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"chainguard/internal/base/version"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/task/session"
)

// An area is a group of checks. Areas run in parallel.
type area struct {
	name   string
	checks func(*exam)
}

func areas() []area {
	return []area{
		{"install", (*exam).install},
		{"hooks", (*exam).hooks},
		{"config", (*exam).config},
		{"databases", (*exam).databases},
		{"model", (*exam).model},
		{"toolchains", (*exam).toolchains},
		{"leftovers", (*exam).leftovers},
	}
}

// An exam is one run of an area's checks.
type exam struct {
	Session *session.Session
	ctx     context.Context
	client  *client

	// bundle is nil if the running program is all that there is.
	bundle *bundle

	area     area
	findings []Finding
}

// Examine looks at the installation, and at the project around dir.
func Examine(ctx context.Context, dir string) (Report, error) {
	if _, err := project.Home(); err != nil {
		return newReport("", []Finding{{Area: "databases", Check: "home", Level: Fault,
			Message: "There is no home folder to keep state in.", Remedy: "Set HOME or CHAINGUARD_HOME."}}), nil
	}
	p, err := project.AroundReadOnly(dir)
	if err != nil {
		return Report{}, err
	}
	c := readClient(p)
	b := findBundle(c, p.Home)
	var exams []*exam
	for _, a := range areas() {
		exams = append(exams, &exam{Session: session.NewReadOnly(p, ""), ctx: ctx, client: c, bundle: b, area: a})
	}
	var running sync.WaitGroup
	for _, e := range exams {
		running.Go(func() {
			defer e.Session.Close()
			e.area.checks(e)
		})
	}
	running.Wait()
	var findings []Finding
	for _, e := range exams {
		findings = append(findings, e.findings...)
	}
	root := ""
	if p.Scannable() {
		root = p.Tree.Root
	}
	return newReport(root, findings), ctx.Err()
}

// report adds a finding, redacted, because messages quote users' files and programs' output.
func (e *exam) report(level Level, check, message, remedy string) {
	const maxLength = 1000
	finding := Finding{Area: e.area.name, Check: check, Level: level,
		Message: words.Line(e.Session.Project.Redact(message), maxLength), Remedy: words.Line(e.Session.Project.Redact(remedy), maxLength)}
	if !slices.Contains(e.findings, finding) {
		e.findings = append(e.findings, finding)
	}
}

func (e *exam) ok(check, format string, args ...any) {
	e.report(OK, check, fmt.Sprintf(format, args...), "")
}

// command is a line for the user's shell.
func (e *exam) command(arguments string) string { return e.Session.Project.Command() + " " + arguments }

func shellPath(path string) string { return words.ShellWord(filepath.ToSlash(path)) }

func newReport(root string, findings []Finding) Report {
	r := Report{Version: version.Number, Project: root, Findings: findings}
	for _, finding := range findings {
		switch finding.Level {
		case Fault:
			r.Faults++
		case Warning:
			r.Warnings++
		}
	}
	return r
}
