package runner

import (
	"slices"
	"sort"
	"strings"

	"chainguard/internal/project/shell"
)

// A group is the runs whose output cannot be told apart, with that output. Usually it is one run.
type group struct {
	runs  []run
	span  span
	log   string
	lines []string

	summary summary

	// printer is the runner in whose format the summary is, or nil.
	printer *runner

	seen        visibility
	cutByClient bool

	// edited is set if a filter changed the text of the lines.
	edited bool

	// mixed is set if a summary in the output may not be from these runs, and noisy if a step also prints files there.
	mixed, noisy bool
}

func (r run) runnerName() string {
	if r.runner == nil {
		return ""
	}
	return r.runner.name
}

// groups gives each run its part of the output, and reads it.
func (j judge) groups(runs []run) []*group {
	var groups []*group
	for _, r := range runs {
		_, shownBy := viewOf(j.Script, r.step)
		next := &group{runs: []run{r}, span: j.output.spanOf(shownBy, len(j.Script.Steps)), log: j.logOf(r.step)}
		i := slices.IndexFunc(groups, func(g *group) bool {
			first := g.runs[0]
			return g.span == next.span && g.log == next.log && first.runnerName() == r.runnerName() &&
				first.outside == r.outside && first.tentative == r.tentative
		})
		if i < 0 {
			groups = append(groups, next)
		} else {
			groups[i].runs = append(groups[i].runs, r)
		}
	}
	// A command that only might run tests gives way to one that does.
	all := slices.Clone(groups)
	groups = slices.DeleteFunc(groups, func(g *group) bool {
		return g.runs[0].tentative && slices.ContainsFunc(all, func(other *group) bool {
			return other.span == g.span &&
				!other.runs[0].tentative
		})
	})
	var read []*group
	for _, g := range groups {
		j.read(g, groups)
		read = append(read, g.split()...)
	}
	j.addReports(read)
	return read
}

// read fills in a group's lines and summary, from the command's output or the log that it wrote.
func (j judge) read(g *group, all []*group) {
	steps := j.Script.Steps[g.span.firstStep:g.span.endStep]
	var others []string
	for _, other := range all {
		if other != g && other.span == g.span {
			others = append(others, other.runs[0].runnerName())
			g.mixed = g.mixed || other.runs[0].outside
		}
	}
	g.mixed = g.mixed || printsOtherSummary(j.Script, g.span.firstStep, g.span.endStep) || g.seesAnothersLog(j.Script, all)
	for i, step := range steps {
		printsSource := printsFiles(step) || step.RunsGit("diff", "show", "log", "grep")
		g.noisy = g.noisy || (printsSource && !fed(j.Script, g.span.firstStep+i) && !readsEarlierOutput(j.Script, g.span.firstStep+i))
	}
	g.lines = j.output.lines[g.span.firstLine:g.span.endLine]
	if !g.mixed {
		g.summary, g.printer = g.parse(g.lines, others)
	}
	g.seen = j.output.seen
	g.cutByClient = j.output.seen != whole
	for _, r := range g.runs {
		outer, _ := viewOf(j.Script, r.step)
		g.edited = g.edited || r.view.then(outer).editsLines()
		g.seen = max(g.seen, r.view.then(outer).visibility(g.printer, len(g.lines)))
	}
	text, ok := j.readFile(g.log)
	if !ok {
		return
	}
	lines := CleanLines(withoutSpacedRoot(text, j.Root))
	logged, printer := g.parse(lines, others)
	// Standard error may have gone past the log.
	if logged.isRed() || (!g.summary.isRed() && logged.count >= min(1, g.summary.count)) {
		*g = group{runs: g.runs, span: g.span, log: g.log, summary: logged, printer: printer, seen: clientVisibility(lines),
			lines: slices.Concat(lines, g.lines), noisy: g.noisy}
		for _, r := range g.runs {
			g.edited = g.edited || r.view.editsLines()
			g.seen = max(g.seen, r.view.visibility(printer, len(lines)))
		}
	}
}

// seesAnothersLog reports whether a step prints, among this group's lines, the log of another run of its runner.
func (g *group) seesAnothersLog(script shell.Script, all []*group) bool {
	return slices.ContainsFunc(all, func(other *group) bool {
		first := other.runs[0]
		_, shownBy := viewOf(script, first.step)
		return other != g && other.span == g.span && other.log != "" && first.runnerName() == g.runs[0].runnerName() &&
			shownBy != first.step
	})
}

// parse returns the summary of some lines, and the runner that printed it. others names the runners that print there too.
func (g *group) parse(lines, others []string) (summary, *runner) {
	first := g.runs[0]
	s, printer := g.parseAsPrinted(lines, others)
	filtered := slices.ContainsFunc(first.view, func(filter []string) bool { return filter == nil })
	if plain := withoutPrefixes(lines, filtered); plain != nil && (first.runner == nil || first.wrapped || filtered) && !s.isRed() {
		if other, otherPrinter := g.parseAsPrinted(plain, others); other.isRed() || other.count > s.count {
			s, printer = other, otherPrinter
		}
	}
	if s.count == 0 && !s.isRed() && (len(others) == 0 || first.runner == nil) {
		s.add(parseAnyRunner(lines, first.runner == nil && len(others) == 0))
		s.final = s.count > 0 && slices.ContainsFunc(lines, isPAO)
	}
	if !s.isRed() && slices.ContainsFunc(lines, isCoverageMiss) {
		s.broken = "coverage is below the threshold"
	}
	if first.runner == nil {
		s.conclude(parseTaskRunners(lines))
	}
	s.openEnded = s.openEnded || slices.ContainsFunc(g.runs, func(r run) bool { return r.keepsGoing })
	if t := first.runner; s.openEnded && t != nil && t.printsOneSummary != nil && len(g.runs) == 1 {
		s.openEnded = !t.printsOneSummary(first)
	}
	return s, printer
}

// parseAsPrinted reads the group's own format. An unknown runner may be any that is not among others.
func (g *group) parseAsPrinted(lines, others []string) (summary, *runner) {
	own := g.runs[0].runner
	var total summary
	if own != nil {
		total = own.parse(lines)
		if total.count > 0 || total.broken != "" || own.alsoPrintsAs == "" {
			return total, own
		}
	}
	printer := own
	for _, t := range runners() {
		if slices.Contains(others, t.name) || (own != nil && !strings.Contains(own.alsoPrintsAs, t.name)) {
			continue
		}
		if s := t.parse(lines); s.count > 0 {
			total.add(s)
			// Of several, keep one whose failures a filter could hide.
			if printer == nil || len(printer.failureSamples) == 0 {
				printer = t
			}
		}
	}
	return total, printer
}

// split makes a group of each run, if each printed exactly one summary, in order.
func (g *group) split() []*group {
	t := g.runs[0].runner
	if len(g.runs) < 2 || t == nil || t.perPackage || g.summary.count != len(g.runs) || t.parse(g.lines).count != len(g.runs) ||
		slices.ContainsFunc(g.runs, func(r run) bool { return r.Background || r.parallel }) {
		return []*group{g}
	}
	var groups []*group
	rest := g.lines
	for i, r := range g.runs {
		end := len(rest)
		if i < len(g.runs)-1 {
			end = summaryEnd(t, rest)
		}
		alone := *g
		alone.runs = []run{r}
		alone.lines = rest[:end]
		alone.summary = t.parse(alone.lines)
		groups = append(groups, &alone)
		rest = rest[end:]
	}
	if g.summary.isRed() && !slices.ContainsFunc(groups, func(alone *group) bool { return alone.summary.isRed() }) {
		return []*group{g}
	}
	return groups
}

// summaryEnd returns where the first summary ends. The rest of its paragraph may still report a failure.
func summaryEnd(t *runner, lines []string) int {
	const maxParagraph = 6
	end := sort.Search(len(lines), func(n int) bool { return t.parse(lines[:n]).count > 0 })
	for limit := min(len(lines), end+maxParagraph); end < limit && t.parse(lines[:end+1]).count == 1; end++ {
		if line := lines[end]; line == "" || (line[0] != ' ' && !strings.HasPrefix(line, "ℹ") && line[0] != '#') {
			break
		}
	}
	return end
}

// showsFailure reports whether a filter that dropped the summary let the report of a failure through.
func (g *group) showsFailure() bool {
	if g.mixed || g.noisy {
		return false
	}
	return len(g.summary.failures) > 0 || slices.ContainsFunc(g.lines, isFailureLine) ||
		(g.runs[0].runner == nil && slices.ContainsFunc(withoutPrefixes(g.lines, false), isFailureLine))
}

// showsOnlySkips reports whether a report in another runner's format, as from a borrowed reporter, has nothing but skipped tests.
func (g *group) showsOnlySkips() bool {
	var total summary
	for _, t := range runners() {
		total.add(t.parse(g.lines))
	}
	return !g.noisy && !total.ran && total.skipped > 0
}
