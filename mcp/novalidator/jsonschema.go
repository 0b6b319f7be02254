// Package jsonschema takes the place of the validator that mcp-go imports, by a replace line in go.mod.
//
// The real one compiles five meta-schemas whenever a program that links it starts, so every chainguard command
// and the status line would wait for that. The server never turns mcp-go's validation on: package params checks
// the arguments. These are only the names that mcp-go mentions, and the compiler says when it needs another.
package jsonschema

import "io"

// An error would not do: mcp-go skips the validation of a schema that it cannot compile.
const notLinked = "mcp-go's schema validation is not linked; to use it, remove the replace line from go.mod"

// A Compiler cannot be made.
type Compiler interface {
	AddResource(url string, document any) error
	Compile(url string) (*Schema, error)
}

// A Schema cannot be made.
type Schema struct{ Validate func(value any) error }

// A ValidationError never occurs.
type ValidationError struct {
	error
	Causes           []*ValidationError
	InstanceLocation []string
	ErrorKind        struct{ LocalizedString func(printer any) string }
}

// NewCompiler panics.
func NewCompiler() Compiler { panic(notLinked) }

// UnmarshalJSON panics.
func UnmarshalJSON(io.Reader) (any, error) { panic(notLinked) }
