package suites

import (
	"path"
	"slices"

	"chainguard/internal/lang/runner"
	"chainguard/internal/project/languages"
)

// at returns the suite that starts in a build's folder, or nil. The user's command wins,
// then one that the project defines, then the language's convention.
func (l *Layout) at(b build) *Suite {
	return memo(l.suites, b, func() *Suite {
		if s := l.configuredAt(b); s != nil {
			return s
		}
		return l.detectedAt(b)
	})
}

func (l *Layout) configuredAt(b build) *Suite {
	for _, command := range l.configured {
		needs := l.plan(command)
		reaches := func(need Selection) bool {
			extent := l.extent(need, b)
			return extent == all || (within(command.From, b.dir) && (extent == some || mayRunAnything(need)))
		}
		if len(command.Covers) == 0 && slices.ContainsFunc(needs, reaches) {
			return &Suite{Dir: b.dir, Language: b.language, Command: command, needs: needs}
		}
	}
	return nil
}

func (l *Layout) detectedAt(b build) *Suite {
	return memo(l.detected, b, func() *Suite { return l.detect(b) })
}

func (l *Layout) detect(b build) *Suite {
	own := runner.DetectIn(l.abs(b.dir), b.language)
	convention := l.suiteOf(b, Command{Text: own.Command, From: b.dir, Source: path.Join(b.dir, own.Source)}, true)
	for dir := range upward(b.dir) {
		for _, task := range runner.Tasks(l.abs(dir)) {
			// A task whose runner cannot be seen speaks only for its own folder, and only for code that has tests.
			acceptsOpaque := dir == b.dir && (convention == nil || task.IsMake()) && l.suitsAnyTask(b, convention)
			if s := l.suiteOf(b, Command{Text: task.Command, From: dir, Source: path.Join(dir, task.Source)}, acceptsOpaque); s != nil {
				return s
			}
		}
		// A package's own script wins over the tasks above it, and they do not speak for code without tests.
		if convention == nil || own.IsScript() || l.isRepository(dir) {
			break
		}
	}
	return convention
}

func (l *Layout) suitsAnyTask(b build, convention *Suite) bool {
	present := l.languagesIn(b.dir)
	return convention != nil || len(present) == 0 || b.language == nil || slices.Equal(present, []*languages.Language{b.language})
}

// suiteOf returns the suite that a command makes of a build, or nil if it runs none of the build's tests.
func (l *Layout) suiteOf(b build, command Command, acceptsOpaque bool) *Suite {
	needs := slices.DeleteFunc(slices.Clone(l.plan(command)), func(need Selection) bool {
		if mayRunAnything(need) {
			return !acceptsOpaque || need.Dir != b.dir
		}
		// A run from above that only happens to collect the build's tests does not define its suite.
		return !speaks(need, b.language) || !slices.ContainsFunc(starts(need), func(start string) bool { return l.belongsTo(start, b) })
	})
	if len(needs) == 0 {
		return nil
	}
	return &Suite{Dir: b.dir, Language: b.language, Command: command, needs: needs}
}

// belongsTo reports whether a path lies in a build, and not in another suite below it.
func (l *Layout) belongsTo(file string, b build) bool {
	if !within(b.dir, file) || b.language == nil {
		return within(b.dir, file)
	}
	for dir := range upward(file) {
		inner := build{dir, b.language}
		switch {
		case dir == b.dir:
			return true
		case l.isRepository(dir) && !l.isBuild(inner), l.isConfiguredAt(dir):
			return false
		case l.isBuild(inner) && l.workspaceOf(inner) == inner && (!isInterpreted(b.language) || l.at(inner) != nil):
			return false
		}
	}
	return false
}

// plan returns what a command would select.
func (l *Layout) plan(command Command) []Selection {
	return memo(l.plans, [2]string{command.From, command.Text}, func() []Selection { return runner.Selections(command.Line(), l.root) })
}
