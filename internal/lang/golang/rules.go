package golang

import (
	"go/token"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

type rules struct {
	*resolve.Resolver
	home       *code.File // the file being checked
	folders    map[packageKey]*goPackage
	imported   map[string]*goPackage
	packages   map[*code.Def]*goPackage
	predefined map[string]*code.Def
}

func newRules(r *resolve.Resolver) resolve.Rules {
	return &rules{
		Resolver: r, folders: map[packageKey]*goPackage{}, imported: map[string]*goPackage{},
		packages: map[*code.Def]*goPackage{}, predefined: map[string]*code.Def{},
	}
}

func (r *rules) Name(scope *code.Def, e *code.Expr) resolve.Answer {
	file := scope.File
	// The name guessed from an import path may not be the package's real name.
	binds := func(def *code.Def) bool {
		if !def.Has(guessed) {
			return true
		}
		pkg := r.importPackage(def.Value.Name)
		return pkg == nil || pkg.def.Name == def.Name
	}
	answer := r.Lexical(scope, e.Name, binds).
		Or(func() resolve.Answer { return r.inPackage(r.packageOf(file), e.Name) }).
		Or(func() resolve.Answer { return r.universe(e.Name) })
	if token.IsExported(e.Name) {
		answer = answer.Or(func() resolve.Answer { return r.Wildcards(file.Root, e) })
	}
	if e.Tag == qualifier {
		answer = answer.Or(func() resolve.Answer { return r.importCalled(file, e.Name) })
	}
	return answer
}

// importCalled looks for an imported package whose name differs from its path. Go forbids unused imports, so a
// package that is not installed can have that name only if its guessed name is unused.
func (r *rules) importCalled(file *code.File, name string) resolve.Answer {
	answer := resolve.Answer{Verdict: resolve.Missing}
	for _, def := range file.Root.Members() {
		if !def.Has(guessed) {
			continue
		}
		if pkg := r.importPackage(def.Value.Name); pkg != nil && pkg.def.Name == name {
			return resolve.Is(pkg.def)
		} else if pkg == nil && def.Has(unmatched) && def.Name != "C" {
			answer = resolve.Answer{}
		}
	}
	return answer
}

func (r *rules) Module(_ *code.Def, e *code.Expr) resolve.Answer {
	if pkg := r.importPackage(e.Name); pkg != nil {
		return resolve.Is(pkg.def)
	}
	return resolve.Answer{}
}

func (r *rules) Member(_ *code.Def, receiver resolve.Value, e *code.Expr) resolve.Answer {
	var answer resolve.Answer
	if pkg := r.packages[receiver.Def]; pkg != nil {
		answer = r.inPackage(pkg, e.Name)
		if answer.Verdict == resolve.Found && !token.IsExported(e.Name) {
			answer = resolve.Answer{Verdict: resolve.Missing, Searched: pkg.scopes}
		}
		if pkg.def.Name == "unsafe" {
			answer.Value = resolve.Value{} // its declarations are only placeholders
		}
	} else if receiver.Def.Kind.IsType() {
		answer = r.selectFrom(receiver.Def, e.Name)
	}
	answer.Owner = strings.TrimPrefix(receiver.Def.Name, "#")
	return answer
}

func (r *rules) inPackage(pkg *goPackage, name string) resolve.Answer {
	defs := r.gather(pkg, name, r.universe(name).Verdict != resolve.Found, func(scope *code.Def) []*code.Def {
		return code.Filter(scope.Lookup(name), func(def *code.Def) bool { return def.Kind != code.Import })
	})
	if len(defs) > 0 {
		return r.Bound(defs)
	}
	return r.absentFrom(pkg, name, pkg.scopes)
}

const (
	predefinedTypes = " any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 int64" +
		" rune string uint uint8 uint16 uint32 uint64 uintptr "
	predefinedValues = " _ append cap clear close complex copy delete false imag iota len make max min new nil panic" +
		" print println real recover true "
)

func (r *rules) universe(name string) resolve.Answer {
	switch {
	case strings.Contains(predefinedTypes, " "+name+" "):
		return resolve.Is(r.predefinedType(name))
	case strings.Contains(predefinedValues, " "+name+" "):
		return resolve.Answer{Verdict: resolve.Found}
	}
	return resolve.Answer{Verdict: resolve.Missing}
}

func (r *rules) predefinedType(name string) *code.Def {
	def := r.predefined[name]
	if def == nil {
		def = &code.Def{Kind: code.Class, Name: name}
		if name == "error" {
			def.Kind = code.Interface
			def.Add(&code.Def{Kind: code.Method, Name: "Error"})
		}
		r.predefined[name] = def
	}
	return def
}
