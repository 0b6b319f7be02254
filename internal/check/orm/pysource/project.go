package pysource

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/check/orm/field"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/python"
	"chainguard/internal/project/workspace"
)

// A Project reads Python files on demand.
type Project struct {
	*field.Project

	// Checked is the root of the file being checked.
	Checked Node

	resolver *resolve.Resolver
	files    map[string]*File
	located  map[Node]Target
}

// A File is a parsed module.
type File struct {
	// Path is absolute.
	Path string

	project *Project
	root    tree.Node
	scopes  map[tree.Node]scope
	classes map[tree.Node]*Class
	seeking map[string]bool
}

// libraries are known by their names. Their source is never read, so they need not be installed.
const libraries = "django sqlalchemy sqlmodel flask_sqlalchemy flask_login pydantic typing typing_extensions abc"

// modelAllowance is granted in mid-turn for the outlines on the way to the models.
const modelAllowance = 256 << 10

// Open starts at the file being checked.
func Open(base *field.Project) *Project {
	outlines := index.For(base.Workspace, &python.Language.Extractor)
	outlines.StandIn(base.File.Path, base.File)
	workspace.Shared(base.Workspace, (*Project)(nil), func() bool {
		outlines.Grant(modelAllowance)
		return true
	})
	p := &Project{Project: base, resolver: resolve.New(outlines, &python.Language), files: map[string]*File{}, located: map[Node]Target{}}
	p.Checked = p.add(base.File.Path, base.File.Syntax)
	p.resolver.Resolve(base.File.Root, code.Name("object")) // the first lookup chooses the environment
	return p
}

func (p *Project) add(path string, root tree.Node) Node {
	p.files[path] = &File{Path: path, project: p, root: root,
		scopes: map[tree.Node]scope{}, classes: map[tree.Node]*Class{}, seeking: map[string]bool{}}
	return Node{root, p.files[path]}
}

// Module returns the root of a source.
func (p *Project) Module(source field.Source) Node {
	path := source.Path
	if !filepath.IsAbs(path) {
		path = p.resolver.Abs(path)
	}
	if file := p.files[path]; file != nil {
		return Node{file.root, file}
	}
	return p.add(path, p.Parse(source))
}

// Defined returns the only top-level binding of a name in the module of n.
func (n Node) Defined(name string) Node {
	if bindings := n.File.scopeOf(n.File.root)[name]; len(bindings) == 1 {
		return n.At(bindings[0])
	}
	return Node{}
}

// A Target is what a name refers to. The zero Target is unknown.
type Target struct {
	// Node is a class, a function or an assignment.
	Node

	// Library is the dotted name of something in one of the known libraries.
	Library string

	module *code.Def
}

// From returns the last name of a target in a library, or else "".
func (t Target) From(library string) string {
	if !strings.HasPrefix(t.Library, library+".") {
		return ""
	}
	return t.Library[strings.LastIndexByte(t.Library, '.')+1:]
}

// Locate follows a name or an attribute of a module to its definition.
func (n Node) Locate() Target {
	if !n.Exists() {
		return Target{}
	}
	p := n.File.project
	target, known := p.located[n]
	if known {
		return target
	}
	p.located[n] = Target{} // what a circular import finds
	switch n.Kind() {
	case "identifier":
		if bindings, local := n.Bindings(); !local {
			target = n.Global(n.Text())
		} else if len(bindings) == 1 {
			target = p.follow(bindings[0])
		}
	case "attribute":
		target = p.member(n.Get("object").Locate(), n.Name())
	case "subscript": // type arguments
		target = n.Get("value").Locate()
	}
	p.located[n] = target
	return target
}

// Global locates a top-level name of the module of n.
func (n Node) Global(name string) Target {
	p := n.File.project
	bindings := n.File.scopeOf(n.File.root)[name]
	if len(bindings) == 0 {
		return p.throughWildcards(n.File, name)
	}
	target := p.follow(n.At(bindings[0]))
	if slices.ContainsFunc(bindings[1:], func(other tree.Node) bool { return p.follow(n.At(other)) != target }) {
		return Target{}
	}
	return target
}

// throughWildcards looks for a name in the modules that a file imports everything from. The last import wins.
func (p *Project) throughWildcards(file *File, name string) Target {
	if file.seeking[name] || !strings.Contains(file.root.Text(), "import *") {
		return Target{}
	}
	file.seeking[name] = true
	defer delete(file.seeking, name)
	for _, statement := range slices.Backward(slices.Collect(file.root.Children())) {
		if statement.Find("wildcard_import").Exists() {
			if target := p.member(p.moduleNamed(file, statement.Field("module_name").Text()), name); target != (Target{}) {
				return target
			}
		}
	}
	return Target{}
}

func (p *Project) follow(binding Node) Target {
	switch binding.Kind() {
	case "class_definition", "function_definition":
		return Target{Node: binding}
	case "assignment":
		if right := binding.Get("right"); right.Kind() == "identifier" || right.Kind() == "attribute" {
			if alias := right.Locate(); alias != (Target{}) {
				return alias
			}
		}
		return Target{Node: binding}
	case "aliased_import", "dotted_name":
		target, known := p.located[binding]
		if !known {
			p.located[binding] = Target{}
			target = p.imported(binding)
			p.located[binding] = target
		}
		return target
	}
	return Target{}
}

func (p *Project) imported(item Node) Target {
	name := item.Text()
	if item.Kind() == "aliased_import" {
		name = item.Field("name").Text()
	}
	from := item.Parent().Field("module_name").Text()
	switch {
	case from != "":
		return p.member(p.moduleNamed(item.File, from), name)
	case item.Kind() == "dotted_name":
		name = item.Child(0).Text()
	}
	return p.moduleNamed(item.File, name)
}

func (p *Project) moduleNamed(from *File, name string) Target {
	if top, _, _ := strings.Cut(name, "."); field.Among(top, libraries) {
		return Target{Library: name}
	}
	outline := p.resolver.Outline(from.Path)
	if outline == nil {
		return Target{}
	}
	return p.asModule(p.resolver.Resolve(outline.Root, code.ModuleNamed(name)))
}

func (p *Project) asModule(answer resolve.Answer) Target {
	p.Fail(p.resolver.Err())
	if def := answer.Value.Def; def != nil && (def.Kind == code.Module || def.Kind == code.Namespace) {
		return Target{module: def}
	}
	return Target{}
}

func (p *Project) member(of Target, name string) Target {
	switch {
	case of.Library != "":
		return Target{Library: of.Library + "." + name}
	case of.module == nil:
		return Target{}
	}
	path := of.module.File.Path // empty for the standard library, and for a package without __init__.py
	child := filepath.Join(filepath.Dir(path), name)
	hasChild := filepath.Base(path) == "__init__.py" && (textfile.Exists(child) || textfile.Exists(child+".py"))
	if of.module.Kind == code.Namespace || hasChild {
		step := &code.Expr{Op: code.OpMember, Name: name}
		if found := p.asModule(p.resolver.Rules().Member(p.File.Root, resolve.Value{Def: of.module}, step)); found.module != nil {
			return found
		}
	}
	// Only a file that may lead to the name is worth parsing.
	if path == "" || len(of.module.Lookup(name))+len(of.module.Lookup(code.Wildcard)) == 0 {
		return Target{}
	}
	return p.moduleAt(path).Global(name)
}

func (p *Project) moduleAt(path string) Node {
	if file := p.files[path]; file != nil {
		return Node{file.root, file}
	}
	text, _ := textfile.Read(path, workspace.MaxFileSize) // a file that cannot be read defines nothing
	return p.Module(field.Source{Path: path, Text: string(text)})
}
