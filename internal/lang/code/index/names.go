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
	fresh     bool // every file was indexed in this run
	consulted bool

	unsaved map[string][]string // paths by key, for what the database refused
	answers map[string][]string
}

// Definitions returns the project's definitions of a name at any depth, in any
// case, extensions included and imports not. The index may lack the newest
// files; see Refresh.
func (p *Project) Definitions(name string) []*code.Def {
	p.consult()
	return p.KnownDefinitions(name)
}

// KnownDefinitions is Definitions without building the index: enough for a hint.
func (p *Project) KnownDefinitions(name string) []*code.Def {
	return p.matching(markDefines+name, func(def *code.Def) bool {
		return def.Kind != code.Import && strings.EqualFold(def.Name, name)
	})
}

// Subclasses returns the project's definitions that have a base of that name.
func (p *Project) Subclasses(name string) []*code.Def {
	p.consult()
	return p.matching(markExtends+name, func(def *code.Def) bool {
		return slices.ContainsFunc(def.Bases, func(base *code.Expr) bool {
			return strings.EqualFold(baseName(def, base), name)
		})
	})
}

// Users returns the files whose references mention a name.
func (p *Project) Users(name string) []string {
	p.consult()
	return p.leads(markUses + lastWord(name))
}

// BrokenFiles returns the project's files that could not be read in full. In a
// language with one global name space, a name may hide in any of them.
func (p *Project) BrokenFiles() []string {
	p.consult()
	return slices.DeleteFunc(slices.Clone(p.leads(keyBroken)), func(path string) bool {
		file := p.Outline(path)
		return file == nil || !file.Broken
	})
}

// Doubtful reports whether this run's answers rest on an index that may be stale.
func (p *Project) Doubtful() bool { return p.names.consulted && !p.names.fresh }

func (p *Project) consult() {
	p.openIndex()
	p.names.consulted = true
	if !p.names.built {
		p.Refresh()
	}
}

func (p *Project) matching(key string, matches func(*code.Def) bool) []*code.Def {
	paths := p.leads(key)
	if p.standIn != nil && !slices.Contains(paths, p.standInPath) {
		paths = append(slices.Clip(paths), p.standInPath)
	}
	var found []*code.Def
	for _, path := range paths {
		if file := p.Outline(path); file != nil {
			for def := range file.Definitions() {
				if matches(def) {
					found = append(found, def)
				}
			}
		}
	}
	return found
}

func (p *Project) leads(key string) []string {
	p.openIndex()
	key = strings.ToLower(key)
	paths, known := p.names.answers[key]
	if !known {
		for _, path := range append(p.savedLeads(key), p.names.unsaved[key]...) {
			paths = append(paths, p.Abs(path))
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
