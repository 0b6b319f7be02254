package eloquent

import (
	"iter"
	"path"
	"slices"
	"strings"

	"chainguard/internal/check/orm/field"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/project/workspace"
)

// A node is a place in a PHP file.
type node struct {
	tree.Node
	file *file
}

type file struct {
	root      tree.Node
	namespace string

	// imports gives the full name of each imported class.
	imports map[string]string
}

func newFile(root tree.Node) node {
	f := &file{root: root, imports: map[string]string{}, namespace: root.Find("namespace_definition").Field("name").Text()}
	for n := range root.Descendants() {
		if n.Kind() != "namespace_use_clause" && n.Kind() != "namespace_use_group_clause" {
			continue
		}
		name := n.Child(0).Text()
		if n.Kind() == "namespace_use_group_clause" {
			name = n.Parent().Parent().Child(0).Text() + `\` + name
		}
		alias := n.Find("namespace_aliasing_clause").Child(0).Text()
		if alias == "" {
			alias = shortName(name)
		}
		f.imports[alias] = strings.TrimPrefix(name, `\`)
	}
	return node{root, f}
}

func shortName(name string) string { return name[strings.LastIndexByte(name, '\\')+1:] }

// qualify returns the full name of a class, as PHP's compiler would.
func (f *file) qualify(name string) string {
	first, _, _ := strings.Cut(name, `\`)
	switch imported := f.imports[first]; {
	case first == "":
	case imported != "":
		name = imported + name[len(first):]
	default:
		name = f.namespace + `\` + name
	}
	return strings.TrimPrefix(name, `\`)
}

func (n node) at(other tree.Node) node { return node{other, n.file} }
func (n node) get(role string) node    { return n.at(n.Field(role)) }
func (n node) name() string            { return n.Field("name").Text() }

func (n node) within(kinds ...string) node { return n.at(field.Enclosing(n.Node, kinds...)) }

func (n node) isCall() bool {
	return strings.HasSuffix(n.Kind(), "member_call_expression") || n.Kind() == "scoped_call_expression"
}

func (n node) isClosure() bool {
	return n.Kind() == "arrow_function" || strings.HasPrefix(n.Kind(), "anonymous_function") && n.Field("body").Exists()
}

func (n node) calls() iter.Seq[node] {
	return func(yield func(node) bool) {
		for inner := range n.Descendants() {
			if n.at(inner).isCall() && !yield(n.at(inner)) {
				return
			}
		}
	}
}

// arguments returns a call's arguments, up to the first that is named.
func (n node) arguments() (values []node) {
	for argument := range n.Field("arguments").Children() {
		if argument.Field("name").Exists() {
			break
		}
		values = append(values, n.at(argument.Child(0)))
	}
	return values
}

func (n node) argument(i int) node {
	if values := n.arguments(); i < len(values) {
		return values[i]
	}
	return node{}
}

// literal is the value of a constant string, or else "".
func (n node) literal() string {
	if (n.Kind() != "string" && n.Kind() != "encapsed_string") || n.Child(1).Exists() || n.Child(0).Kind() != "string_content" {
		return ""
	}
	return n.Child(0).Text()
}

// items returns the keys and values of an array. Anything else is a value by itself.
func (n node) items() (keys, values []node) {
	if n.Kind() != "array_creation_expression" {
		return nil, []node{n}
	}
	for item := range n.Children() {
		if item.Child(1).Exists() {
			keys = append(keys, n.at(item.Child(0)))
		} else {
			values = append(values, n.at(item.Child(0)))
		}
	}
	return keys, values
}

// A class is a class or a trait of the project.
type class struct {
	node

	// lineage is itself, its traits and its ancestors, and foreign the full names of those that are not in the project.
	lineage []node
	foreign []string
}

func (r *reader) open(source field.Source) node {
	if source.Path == r.Path {
		return r.checked
	}
	type opened struct{ path string }
	return workspace.Shared(r.Workspace, opened{source.Path}, func() node { return newFile(r.Parse(source)) })
}

// classNamed finds a class in the file that autoloading expects, which is named after it.
func (r *reader) classNamed(name string) *class {
	type filesByName struct{}
	files := workspace.Shared(r.Workspace, filesByName{}, func() map[string][]string {
		files := map[string][]string{}
		for _, file := range r.Paths() {
			if stem, isPHP := strings.CutSuffix(path.Base(file), ".php"); isPHP && !strings.HasPrefix(file, "vendor/") {
				files[stem] = append(files[stem], file)
			}
		}
		return files
	})
	found, known := r.named[name]
	if known {
		return found
	}
	r.named[name] = nil // what a class that extends itself finds
	for _, file := range files[shortName(name)] {
		root := r.open(r.Read(file))
		for declaration := range root.Children() {
			if n := root.at(declaration); n.Field("body").Exists() && n.fullName() == name {
				found = r.classOf(n)
			}
		}
	}
	r.named[name] = found
	return found
}

func (n node) fullName() string { return strings.TrimPrefix(n.file.namespace+`\`+n.name(), `\`) }

func (r *reader) classOf(declaration node) *class {
	if c := r.classes[declaration]; c != nil || !declaration.Exists() {
		return c
	}
	c := &class{node: declaration, lineage: []node{declaration}}
	r.classes[declaration] = c
	var parents []tree.Node
	for member := range declaration.Field("body").Children() {
		if member.Kind() == "use_declaration" {
			parents = slices.AppendSeq(parents, member.Children())
		}
	}
	for _, parent := range slices.AppendSeq(parents, declaration.Find("base_clause").Children()) {
		name := declaration.file.qualify(parent.Text())
		if above := r.classNamed(name); above != nil && !above.HasError() {
			c.lineage, c.foreign = append(c.lineage, above.lineage...), append(c.foreign, above.foreign...)
		} else if parent.Kind() != "use_list" {
			c.foreign = append(c.foreign, name)
		}
	}
	return c
}

func (c *class) members(kind string) iter.Seq[node] {
	return func(yield func(node) bool) {
		for _, part := range c.lineage {
			for member := range part.Field("body").Children() {
				if member.Kind() == kind && !yield(part.at(member)) {
					return
				}
			}
		}
	}
}

func (c *class) method(name string) node {
	for method := range c.members("method_declaration") {
		if strings.EqualFold(method.name(), name) {
			return method
		}
	}
	return node{}
}

// property returns the declaration of a property, which may be a parameter of the constructor, and its first value.
func (c *class) property(name string) (declaration, initial node) {
	for property := range c.members("property_declaration") {
		if element := property.Find("property_element"); element.Child(0).Text() == "$"+name {
			return property, property.at(element.Child(1).Child(0))
		}
	}
	for method := range c.members("method_declaration") {
		for parameter := range method.Field("parameters").Children() {
			if parameter.Kind() == "property_promotion_parameter" && parameter.Field("name").Text() == "$"+name {
				return method.at(parameter), node{}
			}
		}
	}
	return node{}, node{}
}

// constant returns the value of self::NAME, and any other expression as it is.
func (c *class) constant(n node) node {
	if n.Kind() != "class_constant_access_expression" || n.Child(0).Text() != "self" {
		return n
	}
	for declaration := range c.members("const_declaration") {
		if element := declaration.Find("const_element"); declaration.file == n.file && element.Child(0).Text() == n.Child(1).Text() {
			return declaration.at(element.Child(1))
		}
	}
	return n
}

// isExtended reports whether the class may stand for another, so that $this says nothing about the table.
func (r *reader) isExtended(c *class) bool {
	return c.Kind() != "class_declaration" || c.Find("abstract_modifier").Exists() ||
		slices.ContainsFunc(r.sources(), func(source field.Source) bool {
			return field.HasWord(source.Text, "extends "+c.name()) && !strings.Contains(source.Path, "test")
		})
}

// sources are the files that may declare a model, or build a query.
func (r *reader) sources() []field.Source {
	return r.Search(".php", "Eloquent", "Builder", "Model", "oin(", "query")
}

// methodsNamed returns every method of that name in those files.
func (r *reader) methodsNamed(name string) []node {
	methods, known := r.methods[name]
	if known {
		return methods
	}
	for _, source := range r.sources() {
		if !strings.Contains(source.Text, "function "+name+"(") {
			continue
		}
		root := r.open(source)
		for n := range root.Descendants() {
			if n.Kind() == "method_declaration" && root.at(n).name() == name {
				methods = append(methods, root.at(n))
			}
		}
	}
	r.methods[name] = methods
	return methods
}
