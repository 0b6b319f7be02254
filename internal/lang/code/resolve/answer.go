// Package resolve says what a reference means. It holds what languages agree on:
// nested scopes, inheritance and types that need no inference. Each language's Rules hold the rest.
package resolve

import (
	"slices"

	"chainguard/internal/lang/code"
)

// A Language is an extractor with the rules for its names.
type Language struct {
	code.Extractor

	// Rules is called for each file that is checked. What should outlive that, such as a
	// parsed manifest, belongs in workspace.Shared.
	Rules func(r *Resolver) Rules

	// Private, if set, reports whether no other file can refer to a definition. Removing such a one starts no search.
	Private func(def *code.Def) bool
}

// Rules answer the steps of an expression that differ between languages. The
// scope is where the expression appears, perhaps in another file's outline.
type Rules interface {
	// Name answers an OpName, usually with Lexical and then the built-ins.
	Name(scope *code.Def, e *code.Expr) Answer

	// Module answers an OpModule. One that is not installed is "cannot tell":
	// the package check reports those.
	Module(scope *code.Def, e *code.Expr) Answer

	// Member answers an OpMember of a known receiver, usually with Inherited.
	Member(scope *code.Def, receiver Value, e *code.Expr) Answer
}

// StepRules may be added to Rules to answer OpOwn, or to take over any other step.
type StepRules interface {
	Step(scope *code.Def, e *code.Expr) (answer Answer, handled bool)
}

// PartRules may be added to Rules where a type is declared in several places.
type PartRules interface {
	// Parts returns the other definitions that add members or bases to def, and
	// whether those are all.
	Parts(def *code.Def) (parts []*code.Def, complete bool)
}

// A Value is what an expression refers to. The zero Value is unknown.
type Value struct {
	Def       *code.Def   // a module, a type or a callable
	Overloads []*code.Def // a callable's other signatures
	Args      []Value     // a type's arguments, as instances

	Instance bool // an instance of Def, not Def itself
	Exact    bool // and not of a subtype

	// Uncertain makes a member that is missing from this value an uncertain finding.
	Uncertain bool
}

// Known reports whether anything is known of the value.
func (v Value) Known() bool { return v.Def != nil }

// AsInstance returns an instance of the type v or of a subtype.
func (v Value) AsInstance() Value {
	if !v.Known() || !v.Def.Kind.IsType() {
		return Value{}
	}
	v.Instance = true
	v.Exact = false
	return v
}

// A Verdict is one of the three answers.
type Verdict uint8

// The verdicts.
const (
	CannotTell Verdict = iota
	Found
	Missing
)

// An Answer is the outcome of a lookup. The zero Answer is "cannot tell".
type Answer struct {
	Verdict Verdict

	// Value is what was found. A name may be found and its value unknown.
	Value Value

	// Def is the first definition that binds the name, where that is known.
	Def *code.Def

	// The rest describes a missing name.
	Uncertain bool
	Owner     string      // the type or module that lacks it, for the message; empty for a plain name
	Searched  []*code.Def // whose members are offered as "did you mean"
}

// Is returns the answer that def itself was found.
func Is(def *code.Def) Answer { return Answer{Verdict: Found, Value: Value{Def: def}} }

// Or tries next unless the name was found. It is missing only if both say so.
func (a Answer) Or(next func() Answer) Answer {
	if a.Verdict == Found {
		return a
	}
	b := next()
	if b.Verdict != Missing {
		return b
	}
	if a.Verdict == Missing {
		a.Uncertain = a.Uncertain || b.Uncertain
		a.Searched = append(slices.Clip(a.Searched), b.Searched...)
	}
	return a
}
