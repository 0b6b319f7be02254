// Package assembly reads the public names of compiled .NET libraries from their
// metadata (ECMA-335, partition II). It runs nothing.
package assembly

import "chainguard/internal/lang/code"

// The flags that compiled and source definitions share.
const (
	// ValueType marks a struct or an enum.
	ValueType = code.FirstLanguageFlag << iota
	// Extends marks an extension member. Its Value is the type that it extends.
	Extends
	// InBlock marks a member of an extension block, which may be static.
	InBlock
	// NextFlag and the seven bits above it are free for the C# extractor.
	NextFlag
)

// Global is the name that a table gives the global namespace.
const Global = "."

const numberShift = 20

// Numbered returns the flags that hold a type's arity or a type parameter's position.
func Numbered(number int) code.Flags { return code.Flags(number&0xff) << numberShift }

// Number is the reverse of Numbered.
func Number(def *code.Def) int { return int(def.Flags >> numberShift) }
