package index

import (
	"slices"
	"strings"

	"chainguard/internal/base/sqlite"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/code"
)

// A key is one of these marks and a name in lower case.
const (
	markDefines = "="
	markExtends = "<"
	markUses    = ">"
	keyBroken   = "!"
)

// names maps keys to the files that may have them. A hit is only a candidate, which
// the file's outline confirms, so a stale row can never mislead.
type names struct {
	db        *sqlite.DB // nil without a writable cache
	opened    bool
	built     bool // every file was indexed at some time
	fresh     bool // every file was indexed in this run, or is in unparsed
	refused   bool // the allowance was too small for that
	consulted bool

	unparsed map[string]*record // by path; they are indexed when one of their words is looked up

	unsaved map[string][]string // paths by key, for what the database refused
	answers map[string][]string
	matches map[search][]*code.Def
}

// Definitions returns the project's definitions of a name at any depth, in any
// case, extensions included and imports not. The index may lack the newest
// files; see Refresh.
func (p *Project) Definitions(name string) []*code.Def {
	p.consult(p.clue("", name))
	return p.KnownDefinitions(name)
}

// KnownDefinitions is Definitions among the files that are indexed already: enough for a hint.
func (p *Project) KnownDefinitions(name string) []*code.Def {
	return p.matching(markDefines+name, func(def *code.Def) bool {
		return def.Kind != code.Import && strings.EqualFold(def.Name, name)
	})
}

// Subclasses returns the project's definitions that have a base of that name.
func (p *Project) Subclasses(name string) []*code.Def {
	p.consult(p.clue("", name))
	return p.matching(markExtends+name, func(def *code.Def) bool {
		return slices.ContainsFunc(def.Bases, func(base *code.Expr) bool {
			return strings.EqualFold(baseName(def, base), name)
		})
	})
}

// Users returns the files whose references mention a name.
func (p *Project) Users(name string) []string {
	p.consult(p.clue("", name))
	return p.leads(markUses + lastWord(name))
}

// UsedOutside reports whether a file other than the one at path uses a name. That suggests that it exists although it was not found.
func (p *Project) UsedOutside(path, name string) bool {
	return slices.ContainsFunc(p.Users(name), func(user string) bool { return user != path })
}

// PossibleUsers is Users for a caller that parses the files anyway. It also returns files that only contain the word.
func (p *Project) PossibleUsers(name string) []string {
	p.Refresh()
	p.ready()
	paths := slices.Clone(p.leads(markUses + lastWord(name)))
	for _, file := range p.unparsedWith(p.clue("", name)) {
		paths = append(paths, p.Abs(file.path))
	}
	return paths
}

// BrokenFiles returns the project's files that could not be read in full, at least those that contain a name.
// In a language with one global name space, the name may hide in any of them.
func (p *Project) BrokenFiles(name string) []string {
	p.consult(p.clue("", name))
	return slices.DeleteFunc(slices.Clone(p.leads(keyBroken)), func(path string) bool {
		file := p.Outline(path)
		return file == nil || !file.Broken
	})
}

// Doubtful reports whether this run's answers rest on an index that may be stale, or on a table in place of the toolchain.
func (p *Project) Doubtful() bool { return (p.names.consulted && !p.names.fresh) || p.guessed }

// Fresh reports whether the index has been refreshed.
func (p *Project) Fresh() bool { return p.names.fresh }

// Guess reports whether a quick answer will do, because a name that it lacks will be looked up again.
func (p *Project) Guess() bool {
	p.guessed = p.guessed || p.guessing
	return p.guessing
}

// Guessing allows or ends quick answers. After an edit, they include those of an index that is not refreshed.
func (p *Project) Guessing(allowed bool) {
	p.guessing = allowed
	p.guessed = false
	p.names.refused = false
}

// ready opens the index, and refreshes it unless what it has will do.
func (p *Project) ready() {
	p.openIndex()
	p.names.consulted = true
	if !p.guessing || !p.Workspace.AfterEdit {
		p.Refresh()
	}
	if !p.names.fresh && (!p.guessing || !p.names.built) {
		p.Workspace.Allowance.Refuse()
	}
}

// consult indexes the files that may have what a clue stands for.
func (p *Project) consult(clue uint32) {
	p.ready()
	if files := p.unparsedWith(clue); len(files) > 0 {
		p.index(files)
	}
}

func (p *Project) clue(topic, name string) uint32 {
	if p.extractor.Foresee == nil {
		topic = ""
	}
	return clueFor(topic, name)
}

// A search is a key of the index in one file.
type search struct {
	key  string
	file *code.File
}

func (p *Project) matching(key string, matches func(*code.Def) bool) []*code.Def {
	paths := p.leads(key)
	if p.standIn != nil && !slices.Contains(paths, p.standInPath) {
		paths = append(slices.Clip(paths), p.standInPath)
	}
	var found []*code.Def
	for _, path := range paths {
		file := p.Outline(path)
		if file == nil {
			continue
		}
		defs, known := p.names.matches[search{key, file}]
		if !known {
			defs = code.Filter(slices.Collect(file.Definitions()), matches)
			p.names.matches[search{key, file}] = slices.Clone(defs)
		}
		found = append(found, defs...)
	}
	return found
}

func (p *Project) leads(key string) []string {
	p.openIndex()
	key = strings.ToLower(key)
	paths, known := p.names.answers[key]
	if !known {
		for _, path := range append(p.savedLeads(key), p.names.unsaved[key]...) {
			if p.names.unparsed[path] == nil { // else the row is about older content
				paths = append(paths, p.Abs(path))
			}
		}
		slices.Sort(paths)
		paths = slices.Compact(paths)
		p.names.answers[key] = paths
	}
	return paths
}

func keysOf(file *code.File) []string {
	keys := map[string]bool{}
	if file.Broken {
		keys[keyBroken] = true
	}
	for def := range file.Definitions() {
		if def.Kind != code.Import {
			keys[markDefines+strings.ToLower(def.Name)] = true
		}
		for _, base := range def.Bases {
			keys[markExtends+strings.ToLower(baseName(def, base))] = true
		}
	}
	for _, ref := range file.Refs {
		for step := ref.Expr; step != nil; step = step.X {
			for word := range strings.FieldsFuncSeq(step.Name, words.Separates) {
				keys[markUses+strings.ToLower(word)] = true
			}
		}
	}
	list := make([]string, 0, len(keys))
	for key := range keys {
		list = append(list, key)
	}
	return list
}

// baseName is the name of a base where it is defined, even if an import renames it.
func baseName(subclass *code.Def, base *code.Expr) string {
	name := base.LastName()
	for scope := subclass.Parent; scope != nil; scope = scope.Parent {
		for _, def := range scope.Lookup(name) {
			if def.Kind == code.Import && def.Value != nil && def.Value.Op != code.OpModule && def.Value.Name != "default" {
				return lastWord(def.Value.LastName())
			}
		}
	}
	return lastWord(name)
}

// lastWord drops the qualifiers of a name such as App\Models\User.
func lastWord(name string) string {
	words := strings.FieldsFunc(name, words.Separates)
	if len(words) == 0 {
		return name
	}
	return words[len(words)-1]
}
