package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/project/workspace"
)

const (
	maxClasses   = 50
	maxFunctions = 120
	maxImports   = 60
	maxRelations = 100
)

// An Outline lists what one file contains.
type Outline struct {
	Path     string `json:"path"`
	Language string `json:"language"`
	Lines    int    `json:"lines"`
	Doc      string `json:"doc,omitempty"`

	// ParseErrors says that the tables may lack what is near an error.
	ParseErrors bool `json:"parse_errors,omitempty"`

	Classes   []Class    `json:"classes"`
	Functions []Function `json:"functions"`
	Imports   []Import   `json:"imports"`
	Relations []Relation `json:"relations"`
	Omitted   []Omission `json:"omitted,omitempty"`
}

// A Class is a class, struct, interface, trait or enum.
type Class struct {
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	Doc     string `json:"doc"`
}

// A Function is a function or a method. Its name includes what it is defined in.
type Function struct {
	Name      string `json:"name"`
	Line      int    `json:"line"`
	EndLine   int    `json:"end_line"`
	Signature string `json:"signature"`
	Doc       string `json:"doc"`
}

// An Import is a module and the names taken from it. File is set if it is the project's own.
type Import struct {
	Module string `json:"module"`
	Names  string `json:"names"`
	Line   int    `json:"line"`
	File   string `json:"file"`
}

// A Relation says that From "extends" or "calls" To. Calls are listed once for
// each caller, and only those that lead to the project's own code. From is empty
// at the top level, and File is set if To is in another file of the project.
type Relation struct {
	From string `json:"from"`
	Kind string `json:"kind"`
	To   string `json:"to"`
	Line int    `json:"line"`
	File string `json:"file"`
}

// Structure outlines the file at path, which is absolute or from the workspace's root.
func Structure(ws *workspace.Workspace, path string) (*Outline, error) {
	rel, isFolder, err := locate(ws, path)
	if err != nil {
		return nil, err
	}
	if isFolder {
		return nil, fmt.Errorf("%s is a folder; name one file", path)
	}
	s, err := load(ws, rel)
	if err != nil {
		return nil, err
	}
	resolver := s.resolver()
	o := &Outline{Path: rel, Language: s.languageName(), Lines: s.lines(), Doc: summary(s.Root.Doc), ParseErrors: s.Broken}
	o.Classes = bound(s.classes(), maxClasses, "classes", &o.Omitted)
	o.Functions = bound(s.functions(), maxFunctions, "functions", &o.Omitted)
	o.Imports = bound(s.imports(resolver), maxImports, "imports", &o.Omitted)
	o.Relations = bound(append(s.inheritance(resolver), s.calls(resolver)...), maxRelations, "relations", &o.Omitted)
	if err := s.project.Err(); err != nil {
		return nil, fmt.Errorf("following the names in %s: %w", rel, err)
	}
	return o, nil
}

func (s *source) classes() (rows []Class) {
	for _, def := range s.definitions(isClass) {
		rows = append(rows, Class{nameOf(def), string(def.Kind), def.Line, def.EndLine, summary(def.Doc)})
	}
	return rows
}

func (s *source) functions() (rows []Function) {
	for _, def := range s.definitions(isFunction) {
		rows = append(rows, Function{nameOf(def), def.Line, def.EndLine, brief(def.Signature), summary(def.Doc)})
	}
	return rows
}

func (s *source) imports(resolver *resolve.Resolver) (rows []Import) {
	rowOf := map[string]int{}
	add := func(scope *code.Def, e *code.Expr, line int) {
		module, name := e, ""
		for module != nil && module.Op != code.OpModule {
			module, name = module.X, module.Name
		}
		if module == nil {
			return
		}
		if _, known := rowOf[module.Name]; !known {
			rowOf[module.Name] = len(rows)
			rows = append(rows, Import{Module: brief(module.Name), Line: line})
		}
		row := &rows[rowOf[module.Name]]
		for _, target := range []*code.Expr{module, e} {
			row.File = cmp.Or(row.File, s.home(resolver.Judge(code.Ref{Scope: scope, Expr: target}).Value.Def))
		}
		if name != "" && !slices.Contains(strings.Fields(row.Names), name) {
			row.Names = brief(row.Names + " " + name)
		}
	}
	for _, ref := range s.Refs {
		if ref.Use == code.Imported {
			add(ref.Scope, ref.Expr, ref.Node.Line())
		}
	}
	// Not every language refers to what it imports.
	referred := map[int]bool{}
	for _, row := range rows {
		referred[row.Line] = true
	}
	for _, def := range s.definitions(func(def *code.Def) bool { return def.Kind == code.Import && !referred[def.Line] }) {
		add(def.Parent, def.Value, def.Line)
	}
	slices.SortStableFunc(rows, func(a, b Import) int { return a.Line - b.Line })
	return rows
}

func (s *source) inheritance(resolver *resolve.Resolver) (rows []Relation) {
	for _, def := range s.definitions(func(def *code.Def) bool { return def.Kind.IsContainer() }) {
		for _, base := range def.Bases {
			if name := base.LastName(); name != "" {
				parent := resolver.Judge(code.Ref{Scope: def.Parent, Expr: base}).Value.Def
				rows = append(rows, Relation{nameOf(def), "extends", brief(name), def.Line, s.otherHome(parent)})
			}
		}
	}
	return rows
}

func (s *source) calls(resolver *resolve.Resolver) (rows []Relation) {
	seen := map[Relation]bool{}
	for _, ref := range s.Refs {
		if ref.Use != code.Called && ref.Use != code.Constructed {
			continue
		}
		callee := calleeOf(resolver, ref)
		if s.home(callee) == "" || callee.Name == "" {
			continue
		}
		row := Relation{From: nameOf(ref.Scope), Kind: "calls", To: nameOf(callee), File: s.otherHome(callee)}
		if !seen[row] {
			seen[row] = true
			row.Line = ref.Node.Line()
			rows = append(rows, row)
		}
	}
	return rows
}

// calleeOf also finds a function whose value is unknown, as after a decorator.
func calleeOf(resolver *resolve.Resolver, ref code.Ref) *code.Def {
	answer := resolver.Judge(ref)
	callee := cmp.Or(answer.Value.Def, answer.Def)
	if callee == nil || answer.Value.Instance || (!callee.Kind.IsCallable() && !callee.Kind.IsType()) {
		return nil
	}
	return callee
}

func (s *source) otherHome(def *code.Def) string {
	if home := s.home(def); home != s.rel {
		return home
	}
	return ""
}

func nameOf(def *code.Def) string { return brief(def.ShortName()) }
