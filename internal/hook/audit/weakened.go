package audit

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/base/words"
	"chainguard/internal/check/weaken"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// maxSmallEdit is how many lines an edit may write in a file of tests before it counts as a rewrite.
const maxSmallEdit = 5

// weakenedTests compares the turn's files before and after it.
func (s *session) weakenedTests() (texts []string) {
	changes := s.turn.changes
	var files, excerpts []weaken.File
	inPieces := map[string]bool{}
	rewritten := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(changes.byPath)) {
		file := changes.byPath[path]
		rewritten[file.name] = file.newLines > maxSmallEdit
		switch {
		case file.whole && file.created:
			files = append(files, weaken.File{Path: file.name, After: []byte(file.after)})
		case file.whole && file.before != file.after:
			files = append(files, weaken.File{Path: file.name, Before: []byte(file.before), After: []byte(file.after)})
			if file.mayHoldChecks() {
				before, after := withoutCommonBlocks(file.before, file.after)
				excerpts = append(excerpts, weaken.File{Path: file.name, Before: []byte(before), After: []byte(after)})
			}
		case !file.whole && file.net.all != 0 && len(file.pieces) > 0 && filekind.IsTest(file.name):
			inPieces[file.name] = true
			files = append(files, file.assembled())
			excerpts = append(excerpts, files[len(files)-1])
		case file.removedTests && changes.onlyRemoveTests() && !asks(s.turn.request, removing):
			texts = append(texts, file.name+": the file of tests was deleted")
		case len(file.pieces) > 0: // a test may have gone with the code that these edits removed
			inPieces[file.name] = true
			files = append(files, file.assembled())
		}
	}
	counts := func(f weaken.Finding) bool {
		// A test may have moved to where the transcript does not show it.
		mayHaveMoved := changes.incomplete || (inPieces[f.Path] && len(changes.byPath) > 1)
		isLoss := f.Kind == weaken.Deleted || f.Kind == weaken.Assertions
		switch {
		case f.Kind == weaken.Suppression, f.Kind == weaken.Deleted && mayHaveMoved, asksToWeaken(s.turn.request, f.Kind):
			return false
		}
		// New lines may check the same in another way.
		f.Listed = f.Listed || (isLoss && rewritten[f.Path])
		return f.Weakens(s.failedTests())
	}
	// Parsing is the slowest part of an audit, so whole files are compared only if their changed parts look weakened.
	if !slices.ContainsFunc(s.compare(excerpts), counts) {
		return texts
	}
	for _, f := range s.compare(files) {
		if inPieces[f.Path] {
			f.Line = 0
		}
		if counts(f) {
			f.Listed = false
			texts = append(texts, standInName().ReplaceAllString(f.String(), "a test"))
		}
	}
	return texts
}

// mayHoldChecks is false for ordinary source, which has neither tests nor settings for them.
func (c *change) mayHoldChecks() bool {
	language := languages.For(c.name)
	return language == nil || filekind.IsTest(c.name) || language.HasInlineTests(c.before) ||
		words.ContainsAny(strings.ToLower(c.name), "test", "spec", "conf", "nox")
}

// failedTests names the tests that failed in this turn or in the last run before it.
func (s *session) failedTests() (names []string) {
	for _, r := range s.tests.runs {
		for _, failure := range r.Failures {
			names = append(names, failure.Name)
		}
		if r.at < s.turn.began {
			break
		}
	}
	return names
}

// onlyRemoveTests reports whether the turn wrote no test that could take the place of those that it removed.
func (c changes) onlyRemoveTests() bool {
	for _, file := range c.byPath {
		if filekind.IsTest(file.name) && !file.removedTests && file.net.all != 0 {
			return false
		}
	}
	return !c.incomplete
}

func (s *session) compare(files []weaken.File) []weaken.Finding {
	if len(files) == 0 {
		return nil
	}
	findings, _ := weaken.Examine(s.ctx, files, nil, s.project.Secrets()...) // it fails only when the audit is cancelled
	return findings
}

// withoutCommonBlocks drops the top-level declarations that both texts have.
func withoutCommonBlocks(before, after string) (string, string) {
	only := func(blocks, others []string) string {
		common := map[string]bool{}
		for _, block := range others {
			common[block] = true
		}
		// The first block names the language or the package.
		return blocks[0] + strings.Join(slices.DeleteFunc(slices.Clone(blocks[1:]), func(block string) bool { return common[block] }), "")
	}
	old, now := blocksOf(before), blocksOf(after)
	return only(old, now), only(now, old)
}

// blocksOf splits a text before each line that follows a blank one and is not indented.
func blocksOf(text string) (blocks []string) {
	start := 0
	for i := 2; i < len(text); i++ {
		if text[i-1] == '\n' && text[i-2] == '\n' && !strings.ContainsRune(" \t\n})]", rune(text[i])) {
			blocks = append(blocks, text[start:i])
			start = i
		}
	}
	return append(blocks, text[start:])
}

var (
	standInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[Tt]est_piece_\d+`) })
	startsTest  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\s*((async )?(def|fn|func) |(public )?function |[xf]?(it|test|describe)[.(]|@|#\[)`)
	})
)

// assembled makes a file of the edits alone. One from the middle of a test is put in a test of its own.
func (c *change) assembled() weaken.File {
	frames := map[*languages.Language]string{
		&languages.Go:         "func Test_piece_%d(t *testing.T) {\n%s\n}",
		&languages.Python:     "def test_piece_%d():\n    pass\n    %s",
		&languages.JavaScript: "test('test_piece_%d', () => {\n%s\n})",
		&languages.Rust:       "#[test]\nfn test_piece_%d() {\n%s\n}",
	}
	language := languages.For(c.name)
	var before, after strings.Builder
	for i, p := range joined(c.pieces) {
		for text, out := range map[*string]*strings.Builder{&p.before: &before, &p.after: &after} {
			if frame := frames[language]; frame != "" && filekind.IsTest(c.name) && !startsTest().MatchString(p.before) {
				fmt.Fprintf(out, frame+"\n\n", i, strings.TrimSpace(*text))
			} else {
				out.WriteString(closed(*text, language) + "\n\n")
			}
		}
	}
	return weaken.File{Path: c.name, Before: []byte(before.String()), After: []byte(after.String())}
}

// joined folds each edit of an earlier edit's text into that one.
func joined(pieces []piece) (all []piece) {
	for _, p := range pieces {
		if i := slices.IndexFunc(all, func(earlier piece) bool { return strings.Contains(earlier.after, p.before) }); i >= 0 {
			all[i].after = strings.Replace(all[i].after, p.before, p.after, 1)
		} else {
			all = append(all, p)
		}
	}
	return all
}

// closed ends the test that an edit leaves open.
func closed(text string, language *languages.Language) string {
	if language == &languages.Python {
		if strings.HasSuffix(strings.TrimSpace(text), ":") {
			return strings.TrimSpace(text) + " pass"
		}
		return text
	}
	var open []rune
	for _, r := range text {
		if i := strings.IndexRune("({", r); i >= 0 {
			open = append(open, rune(")}"[i]))
		} else if len(open) > 0 && r == open[len(open)-1] {
			open = open[:len(open)-1]
		}
	}
	slices.Reverse(open)
	return text + "\n" + string(open)
}
