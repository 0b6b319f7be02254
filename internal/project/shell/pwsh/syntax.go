// Package pwsh reads the common forms of a PowerShell command line into a tree.
// It refuses what it might misread.
package pwsh

// A Statement is a chain of pipelines, joined by && and ||.
type Statement struct {
	// Assigns names the variable, as in `$name = ...`, that takes the output.
	Assigns string

	Chain      []Pipeline
	Background bool
}

// A Pipeline is elements joined by |.
type Pipeline struct {
	// OnFailure is set if || comes before it.
	OnFailure bool

	Source   string
	Elements []Element
}

// A Kind says how an element's words are meant.
type Kind int

const (
	// Command words are a name and its arguments.
	Command Kind = iota
	// Expression words are values and operators.
	Expression
	// Keyword words are those of `if (...) {...} else {...}` and the like.
	Keyword
)

// An Element is one stage of a pipeline.
type Element struct {
	Kind      Kind
	Words     []Word
	Redirects []Redirect
}

// A Redirect sends a stream to a file, or else merges it into the output.
type Redirect struct {
	// Stream is '1' for the output, '2' for errors, and '*' for all.
	Stream byte
	File   *Word
	Append bool
}

// A Word is the text between spaces.
type Word struct {
	Source string
	Parts  []Part

	// Continued is set if a comma follows, which makes a list of it and the next word.
	Continued bool
}

// A Form says what a part of a word is.
type Form int

const (
	// Bare is text outside quotes, and Quoted text within.
	Bare Form = iota
	Quoted
	// Variable has the name as its Text, such as "env:CI".
	Variable
	// Member has what follows a value as its Text, such as ".Name" or "[0]".
	Member
	// Group is (...), $(...) or @(...), whose Body runs at once.
	Group
	// Block is {...} or @{...}.
	Block
)

// A Part is a piece of a word.
type Part struct {
	Form Form
	Text string
	Body []Statement
}

// Is reports whether the word is a single part of the given form.
func (w Word) Is(form Form) bool { return len(w.Parts) == 1 && w.Parts[0].Form == form }
