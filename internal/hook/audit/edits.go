package audit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/event"
	"chainguard/internal/base/words"
	"chainguard/internal/hook/transcript"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

// These bound the memory that a session takes.
const (
	maxFileSize  = 512 << 10
	maxKeptBytes = 6 << 20
	maxFiles     = 5000
)

// A version identifies the content of the code, relative to the session's start. Each edit subtracts the hashes of the lines
// that it replaced and adds those that it wrote, so an edit that is taken back leaves no trace.
type version struct {
	// all covers whatever needs tests, and source leaves out manifests and the data of tests.
	all, source uint64
}

func (v *version) add(by version) {
	v.all += by.all
	v.source += by.source
}

// A codeState is what the session has done to the code.
type codeState struct {
	version version

	// edited is the moment of the latest change to the source, and editedFile its file.
	edited     int
	editedFile string

	contents contents
}

// contents holds the files whose whole text was last seen, for edits that do not record it.
type contents struct {
	byPath map[string]string
	size   int
}

func (c *contents) remember(path string, content event.Text) {
	if !filekind.IsTest(path) {
		return
	}
	text := content()
	if c.size += len(path) + len(text); c.byPath == nil || c.size > maxKeptBytes {
		*c = contents{byPath: map[string]string{}}
	}
	if delete(c.byPath, path); len(text) <= maxFileSize {
		c.byPath[path] = strings.Clone(text)
	}
}

// A change is what one turn did to one file.
type change struct {
	name string

	// net is the effect of all its edits, and untested that of those since the last run.
	net, untested version
	edited        int
	created       bool

	// newLines counts the lines that its edits wrote, apart from those that they kept.
	newLines int

	// removedTests is set for a file of tests that was there before the session, and that a command removed.
	removedTests bool

	// before and after are the file's text if whole is set. Otherwise pieces holds the edits, as far as they are known.
	before, after string
	whole         bool
	pieces        []piece
}

// A piece is the text that an edit replaced, and its replacement.
type piece struct{ before, after string }

type changes struct {
	byPath map[string]*change
	size   int

	// incomplete is set if code may have been written or removed in a way that the transcript does not show.
	incomplete bool
}

func (c changes) touchCode() bool {
	for _, file := range c.byPath {
		if file.net.all != 0 {
			return true
		}
	}
	return false
}

// changeOf returns nil for a file that is not the project's code.
func (s *session) changeOf(path string) (file *change, isNew bool) {
	changes := &s.turn.changes
	if file = changes.byPath[path]; file != nil {
		return file, false
	}
	name, inside := s.relative(path)
	if !inside || len(name) > 1000 || !filekind.IsCode(name) || languages.InDependencyDir(name) {
		return nil, false
	} else if len(changes.byPath) == maxFiles {
		changes.incomplete = true
		return nil, false
	} else if changes.byPath == nil {
		changes.byPath = map[string]*change{}
	}
	changes.byPath[path] = &change{name: name}
	return changes.byPath[path], true
}

func (s *session) afterEdit(e transcript.Entry, path string) {
	s.work.edit(path, e.Result.Created)
	file, isNew := s.changeOf(path)
	if file == nil {
		return
	}
	if len(e.Call.Input) > 2*maxFileSize {
		file.forgetTexts()
		s.turn.changes.incomplete = true
		s.code.contents = contents{}
		s.apply(file, s.hash(path, strconv.Itoa(s.now)))
		return
	}
	var pieces []piece
	for _, r := range e.Call.Replacements {
		pieces = append(pieces, piece{r.Old.String(), r.New.String()})
	}
	before, known := s.contentBefore(e, path)
	after := e.Call.Content.String()
	if len(pieces) > 0 {
		after, known = replace(before, pieces, e.Call.Replacements, known)
	}
	known = known && (e.Call.Content != nil || len(pieces) > 0)
	if isNew {
		file.created = e.Result.Created
		file.before = before
		file.whole = known
	}
	file.whole = file.whole && known
	file.removedTests = false
	s.keepTexts(file, after, pieces)
	delete(s.code.contents.byPath, path)
	if known || e.Call.Content != nil {
		s.code.contents.remember(path, event.Literal(after))
	}
	if len(pieces) == 0 && known {
		pieces = []piece{{before, after}}
	} else if len(pieces) == 0 {
		s.apply(file, s.hash(path, strconv.Itoa(s.now)))
	}
	var effect uint64
	for _, p := range pieces {
		effect += s.effectOf(p, file)
	}
	s.apply(file, effect)
}

func (s *session) contentBefore(e transcript.Entry, path string) (text string, known bool) {
	if e.Result.Created {
		return "", true
	}
	if e.Result.Original != nil {
		text, known = e.Result.Original()
	}
	if !known {
		text, known = s.code.contents.byPath[path]
	}
	if !known || len(text) > maxFileSize {
		return "", false
	}
	return strings.ReplaceAll(strings.Clone(text), "\r\n", "\n"), true
}

// replace returns false if the text is not known, or the edit does not fit it.
func replace(text string, pieces []piece, replacements []event.Replacement, known bool) (string, bool) {
	for i, p := range pieces {
		count := min(1, strings.Count(text, p.before))
		if replacements[i].All {
			count = strings.Count(text, p.before)
		}
		if !known || count == 0 || len(text)+count*len(p.after) > maxFileSize {
			return "", false
		}
		text = strings.Replace(text, p.before, p.after, count)
	}
	return text, known
}

// keepTexts keeps what the check for weakened tests needs, while there is room.
func (s *session) keepTexts(file *change, after string, pieces []piece) {
	changes := &s.turn.changes
	if file.after == "" {
		changes.size += len(file.before)
	}
	changes.size += len(after) - len(file.after)
	for _, p := range pieces {
		changes.size += len(p.before) + len(p.after)
	}
	if changes.size > maxKeptBytes || len(after) > maxFileSize {
		file.forgetTexts()
		changes.incomplete = true
		return
	}
	file.after = after
	file.pieces = append(file.pieces, pieces...)
	if len(pieces) == 0 && !file.whole {
		file.pieces = nil
		changes.incomplete = changes.incomplete || filekind.IsTest(file.name)
	}
}

func (c *change) forgetTexts() {
	c.before = ""
	c.after = ""
	c.whole = false
	c.pieces = nil
}

func (s *session) apply(file *change, effect uint64) {
	// Whether any test reads other settings or data depends on the project's suites, which a transcript does not show.
	manifest, _ := languages.ManifestFor(file.name)
	concernsTests := manifest != nil || filekind.IsSource(file.name) || filekind.IsTest(file.name)
	if !filekind.NeedsTests(file.name) || !concernsTests || effect == 0 {
		return
	}
	by := version{all: effect}
	if filekind.IsSource(file.name) {
		by.source = effect
		s.code.edited = s.now
		s.code.editedFile = file.name
	}
	s.code.version.add(by)
	file.net.add(by)
	file.untested.add(by)
	file.edited = s.now
}

// effectOf is what an edit adds to a [version]. It is 0 if only comments and layout change. It also counts the new lines.
func (s *session) effectOf(p piece, file *change) (effect uint64) {
	name := file.name
	before, after := statementsOf(p.before, name), statementsOf(p.after, name)
	old, now := strings.Join(before, ""), strings.Join(after, "")
	if old == now {
		return 0
	}
	kept := map[string]bool{}
	for _, line := range before {
		kept[line] = true
		effect -= s.hash(name, line)
	}
	for _, line := range after {
		effect += s.hash(name, line)
		if !kept[line] {
			file.newLines++
		}
	}
	return cmp.Or(effect, s.hash(name, now)-s.hash(name, old)) // lines may only have changed places
}

// statementsOf returns the lines of a piece of a file, without comments and without the spaces that mean nothing.
func statementsOf(text, name string) (lines []string) {
	language := languages.For(name)
	for line := range strings.Lines(text) {
		code := strings.TrimSpace(line)
		indent := line[:strings.Index(line, code)]
		if language != nil {
			code = withoutComment(code, language)
		}
		if code = strings.Join(strings.Fields(code), ""); code == "" {
			continue
		} else if language == nil || language == &languages.Python {
			code = indent + code
		}
		lines = append(lines, code)
	}
	return lines
}

func withoutComment(line string, language *languages.Language) string {
	if language == &languages.Python && strings.HasPrefix(line, `"""`) {
		return ""
	}
	for _, mark := range language.Comments {
		before, _, found := strings.Cut(" "+line, " "+mark)
		inString := strings.Count(before, `"`)%2+strings.Count(before, "'")%2 > 0
		if found && !inString && !strings.HasPrefix(line, "#[") {
			return before
		}
	}
	return line
}

// afterWrite follows a command that is known to write or remove a file.
func (s *session) afterWrite(step shell.Step, write shell.Write) {
	changes := &s.turn.changes
	delete(s.code.contents.byPath, write.Path)
	if write.Remove && !write.Moved {
		s.takeBack(func(path string, file *change) bool { return file.created && project.IsWithin(write.Path, path) })
	}
	if !write.Remove && !write.Reformat {
		s.work.edit(write.Path, false)
	}
	file := changes.byPath[write.Path]
	if file != nil {
		file.forgetTexts()
	}
	switch {
	case write.Tree && !filekind.IsSource(write.Path):
		changes.incomplete = true
	case !filekind.IsSource(write.Path), write.Reformat, write.Remove && !write.Moved && file != nil && file.created:
	case write.Source != "" || write.Moved:
		// A copy may put back what was there before, as after an experiment.
		changes.incomplete = true
		s.takeBack(func(path string, _ *change) bool { return path == write.Path })
		s.tests.replaced = s.now
	case !write.Remove && !write.Replace && mentionsComment(step, write.Path):
		changes.incomplete = true
		s.tests.replaced = s.now
	default:
		if file, isNew := s.changeOf(write.Path); file != nil {
			file.created = file.created || (isNew && write.Replace)
			_, written := s.work.files[write.Path]
			_, isTest := filekind.TestSubject(file.name)
			file.removedTests = write.Remove && isTest && !written
			changes.incomplete = changes.incomplete || !write.Remove || !isTest
			s.apply(file, s.hash(write.Path, strconv.Itoa(s.now)))
		}
	}
}

// mentionsComment reports whether a command that edits a file, such as sed, may have changed only comments.
func mentionsComment(step shell.Step, path string) bool {
	language := languages.For(path)
	return language != nil && slices.ContainsFunc(step.Args, func(arg string) bool {
		// The end of s/old//g is not a comment.
		script := strings.TrimRight(strings.ReplaceAll(arg, `\`, ""), "/g")
		return words.ContainsAny(script, language.Comments...) && !strings.HasPrefix(arg, "-")
	})
}

// takeBack forgets the turn's changes to some files.
func (s *session) takeBack(selected func(path string, file *change) bool) {
	for path, file := range s.turn.changes.byPath {
		if selected(path, file) {
			s.code.version.add(version{-file.net.all, -file.net.source})
			*file = change{name: file.name, created: file.created}
			delete(s.code.contents.byPath, path)
		}
	}
}
