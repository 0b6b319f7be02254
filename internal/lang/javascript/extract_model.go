package javascript

import (
	"path/filepath"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/project/languages"
)

const (
	flagMember     = code.FirstLanguageFlag << iota // accessed through its owner, never as a plain name
	flagStatic                                      // of the class, not of its instances
	flagExported                                    // from a module or a namespace
	flagGetter                                      // a getter: its value is its return value
	flagUnset                                       // a variable with no value yet, or null
	flagObject                                      // a Namespace that is an object literal
	flagAmbient                                     // a declared module or namespace, whose members need no "export"
	flagConstructs                                  // a function that sets members of "this"
	flagReturns                                     // a function that returns a value
	flagGlobal                                      // a patch of the global object
	flagESM                                         // a file with import or export statements
	flagRequires                                    // a file that calls require
	flagCommonJS                                    // a file that assigns its exports
	flagImplicit                                    // a global that is assigned without a declaration
	flagLeaksThis                                   // a class whose constructor passes "this" to a function
)

// Names that no identifier can have.
const (
	wholeExport        = "module.exports" // also TypeScript's "export ="
	globalBlock        = "declare global"
	callSignature      = "()"
	constructSignature = "new()"

	// anyMember is the suffix of the patch "X.*", which means that X gains members with unknown names.
	anyMember    = ".*"
	globalObject = "globalThis"
)

// TypeScript's declaration spaces, used as the tags of names and members.
const (
	spaceValue     = ""
	spaceType      = "t"
	spaceNamespace = "n" // what qualifies a type
	spaceAny       = "a" // what an import names
)

// The tags of other steps.
const (
	tagRequire = "require" // OpModule

	tagStatic   = "static" // OpSelf
	tagTopLevel = "top"

	stepAwait     = "await" // OpOwn
	stepElement   = "element"
	stepSuper     = "super"
	stepTypeOf    = "typeof"
	stepBuiltin   = "builtin"   // an instance of the built-in type Name
	stepNameless  = "nameless"  // the scope's nameless container at the position Name
	stepObject    = "object"    // "this" in a method of the object literal that starts on the line Name
	stepPrototype = "prototype" // "this" in a function on the prototype of X
)

func step(tag string, operand *code.Expr) *code.Expr {
	if operand == nil {
		return nil
	}
	return &code.Expr{Op: code.OpOwn, Tag: tag, X: operand}
}

func builtinType(name string) *code.Expr {
	return &code.Expr{Op: code.OpOwn, Tag: stepBuiltin, Name: name}
}

func inSpace(space string, e *code.Expr) *code.Expr {
	if e != nil && (e.Op == code.OpName || e.Op == code.OpMember) {
		e.Tag = space
	}
	return e
}

// namelessIn lists what stepNameless counts.
func namelessIn(scope *code.Def) []*code.Def {
	return code.Filter(scope.Lookup(""), func(def *code.Def) bool { return def.Kind.IsContainer() })
}

func isDeclaration(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(path, filepath.Ext(path)), ".d") && languages.IsTypeScript(path)
}

func isCapitalised(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }
