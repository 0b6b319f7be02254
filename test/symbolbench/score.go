package main

import (
	"fmt"

	"chainguard/internal/base/diagnostic"
)

// A score is the counts for one repository, or their sum.
type score struct {
	lines     int
	untouched findings
	forms     [forms]tally
	own       tally // calls not on a value, of a name that the repository defines somewhere
}

type findings struct{ all, certain int }

// A tally is the counts for the calls of one form.
type tally struct {
	calls, renamed int
	caught         findings
}

func (f *findings) count(finding diagnostic.Finding) {
	f.all++
	if finding.Certain {
		f.certain++
	}
}

func (f *findings) add(other findings) {
	f.all += other.all
	f.certain += other.certain
}

// count adds a renamed call, with the findings about it.
func (t *tally) count(about []diagnostic.Finding) {
	t.renamed++
	if len(about) > 0 {
		t.caught.count(about[0])
	}
}

func (t *tally) add(other tally) {
	t.calls += other.calls
	t.renamed += other.renamed
	t.caught.add(other.caught)
}

func (s *score) add(other *score) {
	s.lines += other.lines
	s.untouched.add(other.untouched)
	s.own.add(other.own)
	for form := range s.forms {
		s.forms[form].add(other.forms[form])
	}
}

func (s *score) String() string {
	text := fmt.Sprintf("%d lines; %.3f false per 1,000 (%d, %d certain)\n ",
		s.lines, 1000*ratio(s.untouched.all, s.lines), s.untouched.all, s.untouched.certain)
	var named tally
	var calls, weighted float64
	for form, t := range s.forms {
		text += fmt.Sprintf(" %s %s;", formNames[form], share(t.caught.all, t.renamed))
		calls += float64(t.calls)
		weighted += float64(t.calls) * ratio(t.caught.all, t.renamed)
		if form != onValue {
			named.add(t)
		}
	}
	return fmt.Sprintf("%s\n  the first three %s, as certain %s, of the repository's own names %s; all calls, by their frequency, %.0f%%",
		text, share(named.caught.all, named.renamed), share(named.caught.certain, named.renamed),
		share(s.own.caught.all, s.own.renamed), 100*weighted/max(1, calls))
}

func ratio(part, whole int) float64 { return float64(part) / float64(max(1, whole)) }

func share(part, whole int) string {
	return fmt.Sprintf("%.0f%% (%d/%d)", 100*ratio(part, whole), part, whole)
}
