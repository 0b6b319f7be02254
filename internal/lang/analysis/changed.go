package analysis

import (
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/code"
)

// A state says how far a definition differs from what it was. What was never compared counts as changed.
type state int

const (
	changed state = iota
	changedInMethods
	unchanged
)

// compare narrows the search to the users of what changed in s, directly or
// through what it calls in the same file.
func (u *userSearch) compare(s *source, content []byte) {
	if content == nil {
		return
	}
	former, err := s.language.Parse(u.ws.Context, s.Path, content)
	if err != nil {
		return
	}
	before := textsOf(former, content)
	after := textsOf(s.File, s.raw)
	var edited []*code.Def
	for def := range s.Definitions() {
		name := def.QualifiedName()
		if u.states[s.rel+" "+name] = unchanged; before[name] != after[name] {
			edited = append(edited, def)
		}
	}
	// Where the change can be named, importing the file does not count as using it.
	u.states[s.rel+" "] = changed
	if len(edited) > 0 || slices.Equal(strings.Fields(string(textfile.Decode(content))), strings.Fields(string(textfile.Decode(s.raw)))) {
		u.states[s.rel+" "] = unchanged
	}
	for _, def := range withCallers(s, edited, after) {
		u.states[s.rel+" "+def.QualifiedName()] = changed
		if owner := s.rel + " " + def.Parent.QualifiedName(); isMethod(def) && u.states[owner] == unchanged {
			u.states[owner] = changedInMethods
		}
	}
}

// withCallers adds the definitions of s that name a changed function or value.
func withCallers(s *source, edited []*code.Def, texts map[string]string) []*code.Def {
	const maxFollowed = 100
	for i := 0; i < min(len(edited), maxFollowed); i++ {
		if edited[i].Kind.IsContainer() {
			continue
		}
		for def := range s.Definitions() {
			if text := texts[def.QualifiedName()]; strings.Contains(text, edited[i].Name) && !slices.Contains(edited, def) &&
				slices.Contains(strings.FieldsFunc(text, words.Separates), edited[i].Name) {
				edited = append(edited, def)
			}
		}
	}
	return edited
}

// isMethod leaves out constructors, which every user of a class runs.
func isMethod(def *code.Def) bool {
	return def.Kind.IsCallable() && def.Parent.Parent != nil &&
		!slices.Contains([]string{"__init__", "__construct", "constructor", def.Parent.Name}, def.Name)
}

// textsOf returns the code of each definition that other files can name; of a class, without its methods.
func textsOf(file *code.File, content []byte) map[string]string {
	lines := strings.Split(string(textfile.Decode(content)), "\n")
	texts := map[string]string{}
	for def := range file.Definitions() {
		if def.Name == "" || def.Kind == code.Import || def.Kind == code.Namespace {
			continue
		}
		methods := code.Filter(def.Members(), isMethod)
		for line := max(def.Line, 1); line <= min(max(def.EndLine, def.Line), len(lines)); line++ {
			inMethod := func(method *code.Def) bool {
				return def.Kind.IsContainer() && method.Line <= line && line <= method.EndLine
			}
			if text := strings.TrimSpace(lines[line-1]); text != "" && !isCommentLine(text) && !slices.ContainsFunc(methods, inMethod) {
				texts[def.QualifiedName()] += text + " "
			}
		}
	}
	return texts
}

func isCommentLine(text string) bool {
	return text == "*" || slices.ContainsFunc([]string{"//", "/*", "* ", "*/", "# "}, func(start string) bool {
		return strings.HasPrefix(text, start)
	})
}

// stateOf says how def, as seen from s, differs. Definitions outside the target never differ.
func (u *userSearch) stateOf(s *source, def *code.Def) state {
	if home := s.home(def); u.inside[home] {
		return u.states[home+" "+def.QualifiedName()]
	}
	return unchanged
}
