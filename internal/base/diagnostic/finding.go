// Package diagnostic defines the finding that every check reports. It holds data
// only, so that the small hooks can read findings without linking a parser.
package diagnostic

import "fmt"

// A Finding is one problem that a check found in a file.
type Finding struct {
	Check  string `json:"check"`
	Path   string `json:"path"`
	Line   int    `json:"line"`             // from 1
	Column int    `json:"column,omitempty"` // from 1, in characters

	// Name is what is wrong (the missing method, the undeclared package) and
	// Within the symbol around it or, from a checker, its line. Syntax findings leave both empty.
	Name   string `json:"name"`
	Within string `json:"within,omitempty"`

	// Kind is the check's own class of the problem, such as "method" or "undeclared".
	Kind string `json:"kind,omitempty"`

	// Message is one sentence that does not repeat the position.
	Message string `json:"message"`
	Excerpt string `json:"excerpt,omitempty"`

	// Certain is set only if every place the answer could come from was read,
	// by a parser that fits the project.
	Certain bool `json:"certain"`

	// Style is set if one of the project's checkers objects to the form of code that works. It is never Certain.
	Style bool `json:"style,omitempty"`

	// External is set if the name is missing from something that the project does not define, such as an installed library.
	External bool `json:"external,omitempty"`
}

// MayResolve reports whether further edits may define, import or declare the missing name, or remove its last use.
func (f Finding) MayResolve() bool { return f.Name != "" && !f.External }

// Key identifies the finding across edits, which move lines.
func (f Finding) Key() string {
	return f.Check + "\x00" + f.Path + "\x00" + f.Name + "\x00" + f.Within
}

// Position is the usual path:line:column.
func (f Finding) Position() string {
	switch {
	case f.Line == 0:
		return f.Path
	case f.Column == 0:
		return fmt.Sprintf("%s:%d", f.Path, f.Line)
	}
	return fmt.Sprintf("%s:%d:%d", f.Path, f.Line, f.Column)
}

func (f Finding) String() string { return f.Position() + ": " + f.Message }
