package breach

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/linediff"
	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/rules/activity"
	"chainguard/internal/rules/jsregexp"
)

// A Line is an added line that a rule forbids.
type Line struct {
	Path   string
	Number int
	Text   string
}

// Excerpt is the start of the line, for a message. Of a file of secrets nothing is shown.
func (l Line) Excerpt(hide func(string) string) string {
	if redact.SecretContent(l.Path, l.Text) {
		return "a line of this file"
	}
	return words.Line(hide(l.Text), 120)
}

// The ways in which an added match is recognised as one that the change removed, surest first.
const (
	sameText       = iota // it was moved
	sameHunk              // it was edited or reformatted in place
	sameShape             // it was moved, and names in it were changed
	sameNeighbours        // it was edited, and moved with the lines around it
	likenesses
)

// A match is one occurrence of a pattern in a line that a change added or removed.
type match struct {
	Line
	keys [likenesses]string
}

// AddedLines returns the forbidden lines that a change adds. A match is new only if the change removed none like it, in any file.
// hide redacts text as the earlier versions may have been. An error names what could not be judged; the lines are valid all the same.
func (s Spec) AddedLines(ctx context.Context, files []File, hide func(string) string) ([]Line, error) {
	concerned := s.Concerned(files)
	if len(s.Forbid) == 0 || len(concerned) == 0 {
		return nil, nil
	}
	f := &finder{ctx: ctx, spec: s, filter: jsregexp.FilterOf(s.Forbid...)}
	var added, removed []match
	for _, file := range concerned {
		added = append(added, f.matches(file, true)...)
	}
	if len(added) == 0 {
		return nil, f.err
	}
	for _, file := range files {
		removed = append(removed, f.matches(file, false)...)
	}
	if f.incomplete {
		return nil, f.err // what was not read may be where the lines came from
	}
	for likeness := range likenesses {
		added, removed = cancel(added, removed, likeness)
	}
	var lines []Line
	for _, m := range added {
		hidden := hide(m.Text)
		wasRedacted := func(file File) bool { return strings.Contains(string(file.Read().Before), hidden) }
		if hidden == m.Text || !slices.ContainsFunc(files, wasRedacted) {
			lines = append(lines, m.Line)
		}
	}
	return slices.Compact(lines), f.err
}

// cancel removes the pairs of an added and a removed match that are alike.
func cancel(added, removed []match, likeness int) (stillAdded, stillRemoved []match) {
	without := func(matches, others []match) []match {
		available := map[string]int{}
		for _, other := range others {
			available[other.keys[likeness]]++
		}
		return slices.DeleteFunc(slices.Clone(matches), func(m match) bool {
			available[m.keys[likeness]]--
			return available[m.keys[likeness]] >= 0
		})
	}
	return without(added, removed), without(removed, added)
}

type finder struct {
	ctx      context.Context
	spec     Spec
	filter   jsregexp.Filter
	patterns []*jsregexp.Pattern // compiled on first use

	err error

	// incomplete is set once time has run out.
	incomplete bool
}

func (f *finder) giveUp(err error) {
	if err != nil && !f.incomplete {
		f.incomplete = true
		f.err = errors.Join(f.err, err)
	}
}

// matches returns those in the lines that a file gained, or else in the lines that it lost.
func (f *finder) matches(file File, gained bool) (found []match) {
	if f.giveUp(f.ctx.Err()); f.incomplete {
		return nil
	}
	content := file.Read()
	raw := content.Before
	if gained {
		raw = content.After
	}
	text := decode(raw)
	if text == "" || !jsregexp.NewHaystack(text).Passes(f.filter) {
		return nil
	}
	side := newSide(file.Path, text)
	for n, h := range hunks(decode(content.Before), decode(content.After)) {
		span := h.lost
		if gained {
			span = h.gained
		}
		for index := span[0]; index < span[1] && !f.incomplete; index++ {
			found = append(found, f.matchesIn(side, index, n)...)
		}
	}
	if gained && content.Before == nil && !content.Created && len(found) > 0 {
		f.err = errors.Join(f.err, fmt.Errorf("the earlier version of %s is not known", words.Line(file.Path, 200)))
		return nil
	}
	return found
}

func (f *finder) matchesIn(side *side, index, hunk int) (found []match) {
	if f.patterns == nil {
		for _, source := range f.spec.Forbid {
			f.patterns = append(f.patterns, jsregexp.ExactOrPlain(source))
		}
	}
	line := strings.TrimSuffix(side.lines[index], "\n")
	for n, pattern := range f.patterns {
		_, err := pattern.Find(line, func(start, end int) bool {
			if f.spec.InComments || !side.isMention(index, start, end) {
				found = append(found, match{Line{side.path, index + 1, strings.TrimSpace(line)}, [likenesses]string{
					sameText:       squeeze(line),
					sameHunk:       fmt.Sprint(n, hunk, side.path),
					sameShape:      line[start:end] + shape(line),
					sameNeighbours: fmt.Sprint(n, side.neighbour(index, -1), "\n", side.neighbour(index, 1)),
				}})
			}
			const maxPerLine = 20 // a minified file is one line
			return len(found) >= maxPerLine
		})
		f.giveUp(err)
	}
	f.giveUp(f.ctx.Err())
	return found
}

// A side is one version of a file.
type side struct {
	path, text string
	lines      []string
	offsets    []int
	comments   *activity.Text // found on first use
}

func newSide(path, text string) *side {
	s := &side{path: path, text: text}
	offset := 0
	for line := range strings.Lines(text) {
		s.lines, s.offsets = append(s.lines, line), append(s.offsets, offset)
		offset += len(line)
	}
	return s
}

func (s *side) isMention(index, start, end int) bool {
	if s.comments == nil {
		s.comments = new(activity.SourceText(s.path, s.text))
	}
	// A pattern such as ^\s*print may take in the indentation, which is no part of a comment.
	line := s.lines[index]
	start = min(end, max(start, len(line)-len(strings.TrimLeft(line, " \t"))))
	return s.comments.Mentioned(s.offsets[index]+start, s.offsets[index]+end)
}

// neighbour returns the nearest line that is not blank, in a direction.
func (s *side) neighbour(index, step int) string {
	for index += step; index >= 0 && index < len(s.lines); index += step {
		if line := squeeze(s.lines[index]); line != "" {
			return line
		}
	}
	return ""
}

// A hunk is a range of lines that replaced another. Lines count from 0.
type hunk struct{ lost, gained [2]int }

// hunks compares two texts without regard to indentation.
func hunks(before, after string) (found []hunk) {
	unindented := func(text string) string {
		var out strings.Builder
		for line := range strings.Lines(text) {
			out.WriteString(strings.TrimSpace(line) + "\n")
		}
		return out.String()
	}
	before = unindented(before)
	var offset, oldLine, newLine int
	for _, edit := range linediff.Edits(before, unindented(after)) {
		kept := strings.Count(before[offset:edit.Start], "\n")
		if oldLine, newLine = oldLine+kept, newLine+kept; kept > 0 || len(found) == 0 {
			found = append(found, hunk{[2]int{oldLine}, [2]int{newLine}})
		}
		oldLine += strings.Count(before[edit.Start:edit.End], "\n")
		newLine += strings.Count(edit.New, "\n")
		found[len(found)-1].lost[1], found[len(found)-1].gained[1] = oldLine, newLine
		offset = edit.End
	}
	return found
}

func squeeze(line string) string { return strings.Join(strings.Fields(line), "") }

// shape is a line without its names. Text in quotes stays.
func shape(line string) string {
	var quote rune
	return strings.Map(func(r rune) rune {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"' || r == '\'' || r == '`':
			quote = r
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsSpace(r) || r == '_':
			return -1
		}
		return r
	}, line)
}
