package csharp

import (
	"strconv"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/csharp/assembly"
)

const (
	flagPartial = assembly.NextFlag << iota
	flagPrivate
	flagConstructor
	flagStaticUsing
	flagGlobalUsing
	flagTopLevel // the function that holds a file's top-level statements
)

// A role is the way in which a name is used, which limits what it can mean.
type role string

const (
	asValue     role = "v" // a variable, a member, a type or a namespace
	asCallee    role = "c"
	asType      role = "t"
	asQualifier role = "q" // a type or a namespace
	asUsing     role = "u" // the dotted name in a using directive
	asFullName  role = ""  // a type's dotted name from the global namespace
)

// A tag is the decoded form of an Expr's Tag. That string holds the role, the number of type
// arguments if there are any, and "#" if the expression is inside an #if.
type tag struct {
	role        role
	arity       int
	conditional bool
}

func (t tag) String() string {
	text := string(t.role)
	if t.arity > 0 {
		text += strconv.Itoa(t.arity)
	}
	if t.conditional {
		text += "#"
	}
	return text
}

func tagOf(e *code.Expr) tag {
	text, conditional := strings.CutSuffix(e.Tag, "#")
	letters := strings.TrimRight(text, "0123456789")
	t := tag{role: role(letters), conditional: conditional}
	if letters != text {
		t.arity, _ = strconv.Atoi(text[len(letters):])
	}
	return t
}

// The expression steps that are specific to C#.
const (
	stepAwait    = "await"
	stepBase     = "base"
	stepElement  = "element"
	stepNullable = "nullable"
)

func step(name string, operand *code.Expr) *code.Expr {
	if operand == nil {
		return nil
	}
	return &code.Expr{Op: code.OpOwn, Tag: name, X: operand}
}

func systemType(name string) *code.Expr { return code.ModuleNamed("System." + name) }

// The topics under which the index finds the files that declare something.
const (
	topicType        = "type"
	topicNamespace   = "namespace"
	topicSegment     = "segment" // one part of a namespace's dotted name
	topicExtension   = "extension"
	topicGlobalUsing = "globalusing"
)

// namespaceOf is the full name of the namespace that def is, or is in.
func namespaceOf(def *code.Def) string {
	name := ""
	for ; def != nil; def = def.Parent {
		if def.Kind == code.Namespace && def.Name != assembly.Global {
			name = join(def.Name, name)
		}
	}
	return name
}

func join(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "." + inner
}

// splitLast cuts a dotted name before its last segment.
func splitLast(name string) (outer, last string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}
