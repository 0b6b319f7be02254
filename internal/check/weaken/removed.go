package weaken

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// minTelling is the length from which a piece of text is unlikely to be in both a test and its code by chance.
const minTelling = 5

// removals tells what a change took out of the code under test. A test that goes with its code weakens nothing.
// A file is parsed only if it has a word of a lost test.
type removals struct {
	ctx     context.Context
	sources []revision

	// folded is sources in lower case.
	folded []revision

	// defined has the definitions of each name in a text, and definitionGone remembers the answers of lostDefinition.
	defined        map[string]map[string][]*code.Def
	definitionGone map[string]bool
}

func (g *removals) add(r revision) {
	if filekind.IsTest(r.path) || filekind.IsProse(r.path) || filekind.IsLock(r.path) {
		return
	}
	if languages.Rust.Owns(r.path) {
		r.before, r.after = withoutInlineTests(r.before), withoutInlineTests(r.after)
	}
	if r.before != r.after {
		g.sources = append(g.sources, r)
	}
}

var inlineTests = pattern{source: `#\[cfg\((all\()?test\b.*\s*(#\[.*\s*)*(pub\S* )?mod \w+ *\{|#\[(\w+::)?test\b`}

func withoutInlineTests(text string) string {
	if at := inlineTests.get().FindStringIndex(text); at != nil {
		return text[:at[0]]
	}
	return text
}

// tookSubjectOf reports whether a deleted test was about code that is gone.
func (g *removals) tookSubjectOf(u *unit) bool {
	return g.tookFileOf(u) || g.tookNameIn(u.body) || g.tookWordOf(u.name) || slices.ContainsFunc(u.steps, g.lostBranch) ||
		slices.ContainsFunc(u.assertions, func(a assertion) bool { return g.tookTextIn(a.parts) })
}

// tookWordOf reports whether a file has shrunk and lost a word of a test's title, as "hidden" of SkipsHiddenCommand.
func (g *removals) tookWordOf(title string) bool {
	if g.folded == nil {
		for _, r := range g.sources {
			g.folded = append(g.folded, revision{r.path, strings.ToLower(r.before), strings.ToLower(r.after)})
		}
	}
	return slices.ContainsFunc(nameWords.get().FindAllString(title, -1), func(word string) bool {
		word = strings.ToLower(word)
		shrankBy := func(r revision) bool { return len(r.after) < len(r.before) && r.lost(word) }
		return len(word) >= minTelling && !strings.Contains(fillers, " "+word+" ") &&
			slices.ContainsFunc(g.folded, shrankBy) && !anyGained(g.folded, word)
	})
}

// fillers are the words of titles that say nothing about what is tested.
const fillers = " should return returns error errors tests value values string false after before without works valid invalid empty " +
	"handle handles check checks result given which their there every default simple basic correct correctly "

// tookFileOf reports whether the source file that a test's file is named after was deleted, and not just moved.
func (g *removals) tookFileOf(u *unit) bool {
	subject, named := filekind.TestSubject(u.path)
	return named && slices.ContainsFunc(g.sources, func(r revision) bool {
		if r.after != "" || strings.TrimSuffix(path.Base(r.path), path.Ext(r.path)) != subject {
			return false
		}
		names, lost := g.definedIn(r.path, r.before), 0
		for name := range names {
			if g.lostDefinition(name) {
				lost++
			}
		}
		return lost*2 > len(names)
	})
}

// tookNameIn reports whether code uses a definition that is gone.
func (g *removals) tookNameIn(list []string) bool {
	return slices.ContainsFunc(namesIn(list), g.lostDefinition)
}

// tookTextIn reports whether an assertion looks for a text or an error that the code no longer has.
func (g *removals) tookTextIn(list []string) bool {
	return slices.ContainsFunc(list, func(token string) bool {
		// Numbers and punctuation at its ends are often formatted in.
		text := strings.TrimFunc(token, func(r rune) bool { return !unicode.IsLetter(r) })
		isError := errorName.matches(token) && token != list[0]
		return (token[0] == '"' || isError) && len(text) >= minTelling && !anyGained(g.sources, text) &&
			slices.ContainsFunc(g.sources, func(r revision) bool { return r.lost(text) })
	})
}

var errorName = pattern{source: `^Err[A-Z]|^[A-Z]\w+(Error|Exception)$`}

// namesIn returns the words that are unlikely to be local variables.
func namesIn(list []string) (names []string) {
	for i, token := range list {
		isMember := i > 0 && slices.Contains([]string{".", "?.", "->", "::", "new", "<"}, list[i-1])
		isCalled := i+1 < len(list) && list[i+1] == "("
		if isWord(token) && (isMember || isCalled || unicode.IsUpper(rune(token[0]))) {
			names = append(names, token)
		}
	}
	return names
}

// lost reports whether a file has lost all of a text, without another in its place.
func (r revision) lost(text string) bool {
	return strings.Contains(r.before, text) && !strings.Contains(r.after, text) && !r.replaced(text, nil)
}

func anyGained(sources []revision, text string) bool {
	return slices.ContainsFunc(sources, func(r revision) bool { return strings.Contains(r.after, text) && !strings.Contains(r.before, text) })
}

// lostDefinition reports whether a definition was removed, and neither moved nor renamed.
func (g *removals) lostDefinition(name string) bool {
	if gone, known := g.definitionGone[name]; known {
		return gone
	} else if g.definitionGone == nil {
		g.definitionGone = map[string]bool{}
	}
	var shrunk, grown []revision
	for _, r := range g.sources {
		if difference := strings.Count(r.after, name) - strings.Count(r.before, name); difference < 0 {
			shrunk = append(shrunk, r)
		} else if difference > 0 {
			grown = append(grown, r)
		}
	}
	gained := func(r revision) int {
		return len(g.definedIn(r.path, r.after)[name]) - len(g.definedIn(r.path, r.before)[name])
	}
	removed := func(r revision) bool { return gained(r) < 0 && !r.replaced(name, g.definedIn(r.path, r.before)[name]) }
	moved := slices.ContainsFunc(grown, func(r revision) bool { return gained(r) > 0 })
	g.definitionGone[name] = !moved && slices.ContainsFunc(shrunk, removed)
	return g.definitionGone[name]
}

var startsBranch = pattern{source: `^(} *)?(if|elif|else|for|foreach|while|case|except|catch)\b`}

// lostBranch reports whether the only change to a function is that lines were removed, with a whole branch among them.
func (g *removals) lostBranch(function string) bool {
	statements := func(file, text string) (found []string) {
		lines := strings.Split(text, "\n")
		for _, def := range g.definedIn(file, text)[function] {
			if def.Kind.IsCallable() && def.Line > 0 && def.Line <= def.EndLine && def.EndLine <= len(lines) {
				found = append(found, lines[def.Line-1:def.EndLine]...)
			}
		}
		return slices.DeleteFunc(found, func(line string) bool { return words.HasAnyPrefix(strings.TrimSpace(line)+"#", "//", "#") })
	}
	return slices.ContainsFunc(g.sources, func(r revision) bool {
		if !strings.Contains(r.before, function) || !strings.Contains(r.after, function) {
			return false
		}
		before, after := statements(r.path, r.before), statements(r.path, r.after)
		isBranch := func(line string) bool { return startsBranch.matches(strings.TrimSpace(line)) }
		return len(after) > 0 && len(without(after, before, strings.TrimSpace)) == 0 &&
			slices.ContainsFunc(without(before, after, strings.TrimSpace), isBranch)
	})
}

func (g *removals) definedIn(file, text string) map[string][]*code.Def {
	language := parsers.ExtractorFor(file)
	if names, known := g.defined[text]; known || language == nil {
		return names
	} else if g.defined == nil {
		g.defined = map[string]map[string][]*code.Def{}
	}
	names := map[string][]*code.Def{}
	// After a deadline the caller fails too.
	if parsed, err := language.Parse(g.ctx, file, []byte(text)); err == nil {
		for def := range parsed.Definitions() {
			if def.Kind != code.Import && def.Kind != code.Extension {
				names[def.Name] = append(names[def.Name], def)
			}
		}
	}
	g.defined[text] = names
	return names
}

// replaced reports whether a new line has something else in the place of text. If the text is
// a name with definitions, only their first lines count, and only if the line below is unchanged.
func (r revision) replaced(text string, definitions []*code.Def) bool {
	before, after := strings.Split(r.before+"\n", "\n"), strings.Split(r.after+"\n", "\n")
	old := bagOf(before)
	for i, line := range before[:len(before)-1] {
		prefix, suffix, found := strings.Cut(line, text)
		// A definition may start at its attributes.
		isDefinition := slices.ContainsFunc(definitions, func(def *code.Def) bool { return i+1 >= def.Line && i+1 <= def.Line+3 })
		if !found || (definitions != nil && !isDefinition) || strings.TrimSpace(prefix+suffix) == "" {
			continue
		}
		for j, now := range after[:len(after)-1] {
			fits := len(now) > len(prefix)+len(suffix) && strings.HasPrefix(now, prefix) && strings.HasSuffix(now, suffix)
			if fits && old[now] == 0 && (definitions == nil || after[j+1] == before[i+1]) {
				return true
			}
		}
	}
	return false
}
