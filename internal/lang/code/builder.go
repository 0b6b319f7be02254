package code

import (
	"slices"
	"strings"

	"chainguard/internal/lang/code/tree"
)

// A Builder collects what an extractor finds.
type Builder struct {
	File  *File
	Scope *Def // where definitions and references go

	guarded     bool
	narrowed    map[narrowing]bool
	assignments []*Def
}

type narrowing struct {
	function *Def
	expr     string
}

// Define adds a definition that spans node to the current scope.
func (b *Builder) Define(kind Kind, name string, node tree.Node) *Def {
	return b.Scope.Add(&Def{Kind: kind, Name: name, Line: node.Line(), EndLine: node.EndLine()})
}

// In runs visit with scope as the current one.
func (b *Builder) In(scope *Def, visit func()) {
	outer := b.Scope
	b.Scope = scope
	visit()
	b.Scope = outer
}

// Refer records a use of the last step of expr, whose name is at node. A call of
// something nameless is left out.
func (b *Builder) Refer(use Use, expr *Expr, node tree.Node) {
	if expr != nil && expr.Name != "" {
		b.File.Refs = append(b.File.Refs, Ref{Use: use, Expr: expr, Scope: b.Scope, Node: node, Guarded: b.guarded})
	}
}

// Guard runs visit, and if guarded is set marks its references as Guarded.
func (b *Builder) Guard(guarded bool, visit func()) {
	outer := b.guarded
	b.guarded = outer || guarded
	visit()
	b.guarded = outer
}

// Narrow records a test of expr's type or members. Its members are then not checked
// anywhere in the current function.
func (b *Builder) Narrow(expr *Expr) {
	if b.narrowed == nil {
		b.narrowed = map[narrowing]bool{}
	}
	b.narrowed[narrowing{b.Scope.Enclosing(Kind.IsCallable), expr.String()}] = true
}

// Assign records a new value for a variable that is declared elsewhere in the file,
// perhaps further down. Unless its type is declared, the type is then known only if
// all its values agree.
func (b *Builder) Assign(name string, value *Expr, node tree.Node) {
	b.assignments = append(b.assignments, &Def{
		Kind: Variable, Name: name, Value: value, Origin: b.Scope, Line: node.Line(), EndLine: node.EndLine(),
	})
}

func (b *Builder) finish() {
	for _, assignment := range b.assignments {
		scope := assignment.Origin
		for scope.Parent != nil && len(scope.Lookup(assignment.Name)) == 0 {
			scope = scope.Parent
		}
		if declared := scope.Lookup(assignment.Name); len(declared) == 0 || declared[0].Type == nil {
			scope.Add(assignment)
		}
	}
	if len(b.narrowed) > 0 {
		for i, ref := range b.File.Refs {
			b.File.Refs[i].Guarded = ref.Guarded || b.isNarrowed(ref)
		}
	}
}

func (b *Builder) isNarrowed(ref Ref) bool {
	for receiver := ref.Expr.X; receiver != nil; receiver = receiver.X {
		text := receiver.String()
		for scope := ref.Scope; scope != nil; scope = scope.Parent {
			if b.narrowed[narrowing{scope.Enclosing(Kind.IsCallable), text}] {
				return true
			}
		}
	}
	return false
}

// Signature is the text of a definition up to its body, if it has one.
func Signature(node, body tree.Node) string {
	text := node.Text()
	if body.Exists() {
		text = text[:body.Start()-node.Start()]
	}
	return strings.TrimSpace(text)
}

// CommentAbove returns the comments that end right above node, as written.
func CommentAbove(node tree.Node) string {
	var comments []string
	for above := node.Previous(); strings.HasSuffix(above.Kind(), "comment"); node, above = above, above.Previous() {
		trailsCode := above.Previous().Exists() && above.Previous().EndLine() == above.Line()
		if trailsCode || above.EndLine() < node.Line()-1 {
			break
		}
		comments = append(comments, strings.TrimSpace(above.Text()))
	}
	slices.Reverse(comments)
	return strings.Join(comments, "\n")
}
