package code

import (
	"net/url"
	"strings"
)

// An Op is one step of an expression. Its value marks the step in tables.
type Op byte

// The steps.
const (
	OpName   Op = '$' // Name, looked up from the scope
	OpModule Op = '@' // the module, package or namespace that Name specifies
	OpMember Op = '.' // X.Name
	OpCall   Op = '(' // the result of calling X
	OpNew    Op = '+' // an instance of exactly X
	OpTyped  Op = ':' // an instance of X or of a subtype, as after a cast
	OpSelf   Op = '~' // the instance of the enclosing type
	OpApply  Op = '<' // X with the type arguments Args
	OpOwn    Op = '!' // a step of the language's own, such as "await" or "super"
)

// An Expr is as much of an expression or a type as can be followed by name. Nil
// means unknown.
type Expr struct {
	Op   Op
	Name string
	X    *Expr
	Args []*Expr

	// Tag is the language's own, such as the name space that Name belongs to.
	Tag string
}

// Name returns a plain name.
func Name(name string) *Expr { return &Expr{Op: OpName, Name: name} }

// ModuleNamed returns a module, as an import specifies it.
func ModuleNamed(specifier string) *Expr { return &Expr{Op: OpModule, Name: specifier} }

// Member returns e.name. The receiver may be unknown.
func (e *Expr) Member(name string) *Expr { return &Expr{Op: OpMember, Name: name, X: e} }

// Then returns the nameless step op applied to e, or nil if e is unknown.
func (e *Expr) Then(op Op) *Expr {
	if e == nil {
		return nil
	}
	return &Expr{Op: op, X: e}
}

// LastName is the name of the last step that has one.
func (e *Expr) LastName() string {
	for ; e != nil; e = e.X {
		if e.Name != "" {
			return e.Name
		}
	}
	return ""
}

// String is the form used in tables: steps in postfix order, between spaces, as
// in "@os .path .join (". A step is its Op, its Name and perhaps "|" and its Tag;
// "?" is unknown; each of Args follows its step and is closed by ",".
func (e *Expr) String() string {
	if e == nil {
		return "?"
	}
	text := string(rune(e.Op)) + escape(e.Name)
	if e.Tag != "" {
		text += "|" + escape(e.Tag)
	}
	if e.Op.hasOperand() {
		text = e.X.String() + " " + text
	}
	for _, arg := range e.Args {
		text += " " + arg.String() + " ,"
	}
	return text
}

func (op Op) hasOperand() bool { return op != OpName && op != OpModule && op != OpSelf }

// parseExprs reads expressions that were written one after another.
func parseExprs(text string) []*Expr {
	var stack []*Expr
	pop := func() (top *Expr) {
		if last := len(stack) - 1; last >= 0 {
			top = stack[last]
			stack = stack[:last]
		}
		return top
	}
	for step := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' }) {
		switch step {
		case "?":
			stack = append(stack, nil)
		case ",":
			arg := pop()
			owner := pop()
			if owner != nil {
				owner.Args = append(owner.Args, arg)
			}
			stack = append(stack, owner)
		default:
			name, tag, _ := strings.Cut(step[1:], "|")
			e := &Expr{Op: Op(step[0]), Name: unescape(name), Tag: unescape(tag)}
			if e.Op.hasOperand() {
				e.X = pop()
			}
			stack = append(stack, e)
		}
	}
	return stack
}

// escape encodes the characters that separate steps, columns and rows as %XX.
func escape(name string) string {
	reserved := func(r rune) bool { return r <= ' ' || r == '|' || r == '%' }
	if !strings.ContainsFunc(name, reserved) {
		return name
	}
	const digits = "0123456789abcdef"
	var text []byte
	for _, c := range []byte(name) {
		if reserved(rune(c)) {
			text = append(text, '%', digits[c>>4], digits[c&15])
		} else {
			text = append(text, c)
		}
	}
	return string(text)
}

func unescape(text string) string {
	if name, err := url.PathUnescape(text); err == nil {
		return name
	}
	return text // a toolchain's table may have a bare %
}
