package driver

import (
	"slices"

	"chainguard/internal/check"
	"chainguard/internal/check/column"
	"chainguard/internal/check/impact"
	"chainguard/internal/check/packages"
	"chainguard/internal/check/symbol"
	"chainguard/internal/check/syntax"
	"chainguard/internal/check/weaken"
	"chainguard/internal/project"
)

// A row is a check, and whether it is enabled for the project.
type row[C any] struct {
	check *C
	on    bool
}

// fileChecks returns the enabled checks of one file, in the order in which they run. Add a new one here.
func fileChecks(p *project.Project, symbolMode string) []*check.Check {
	return enabled([]row[check.Check]{
		{&syntax.Check, p.Config.Checks.Syntax},
		{&syntax.Settings, p.Config.Checks.Syntax},
		{&packages.Check, p.Config.Checks.Packages},
		{&symbol.Check, symbolMode != Off},
		{&column.Check, p.Config.Database.CheckColumns},
	})
}

// ChangeChecks returns the enabled checks of a whole change that run at the given moment. Add a new one here.
func ChangeChecks(p *project.Project, when check.When) []*check.ChangeCheck {
	checks := enabled([]row[check.ChangeCheck]{
		{&weaken.Check, p.Config.Checks.Weakened},
		{&impact.Check, true},
	})
	return slices.DeleteFunc(checks, func(c *check.ChangeCheck) bool { return c.When != when })
}

func enabled[C any](rows []row[C]) []*C {
	var checks []*C
	for _, row := range rows {
		if row.on {
			checks = append(checks, row.check)
		}
	}
	return checks
}
