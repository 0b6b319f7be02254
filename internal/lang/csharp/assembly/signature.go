package assembly

import (
	"strconv"
	"strings"

	"chainguard/internal/lang/code"
)

// A signature is a blob that is being read (II.23.2).
type signature struct {
	*metadata
	data []byte

	// positional is set if a type parameter's number is its position in its owner's own list. That is
	// not so in a nested type, whose numbers count the outer type's parameters too.
	positional bool
	depth      int
}

// The element types (II.23.1.16) that are followed by more data.
const (
	elementPointer     = 0x0f
	elementByRef       = 0x10
	elementValueType   = 0x11
	elementClass       = 0x12
	elementTypeParam   = 0x13
	elementArray       = 0x14
	elementGeneric     = 0x15
	elementFunction    = 0x1b
	elementVector      = 0x1d
	elementMethodParam = 0x1e
	elementRequired    = 0x1f
	elementOptional    = 0x20
)

const maxDepth = 64

func (s *signature) number() int {
	size, value := 1, int(s.data[0])
	switch {
	case value >= 0xc0:
		size, value = 4, value&0x1f
	case value >= 0x80:
		size, value = 2, value&0x3f
	}
	for _, b := range s.data[1:size] {
		value = value<<8 | int(b)
	}
	s.data = s.data[size:]
	return value
}

// parameterCount reads a method's signature up to its result.
func (s *signature) parameterCount() int {
	const generic = 0x10
	if s.number()&generic != 0 {
		s.number()
	}
	return s.number()
}

// nextType reads a type. It returns nil for a type whose members are not checked. That
// includes object, because dynamic is stored as object.
func (s *signature) nextType() *code.Expr {
	if s.depth++; s.depth > maxDepth {
		panic("a type nests too deeply")
	}
	defer func() { s.depth-- }()
	switch element := s.number(); element {
	case elementRequired, elementOptional:
		s.number()
		return s.nextType()
	case elementByRef:
		return s.nextType()
	case elementValueType, elementClass:
		return s.typeName(s.number(), 0)
	case elementTypeParam, elementMethodParam:
		if position := s.number(); element == elementTypeParam && s.positional {
			return code.Name(strconv.Itoa(position))
		}
	case elementVector:
		return apply(code.ModuleNamed("System.Array"), []*code.Expr{s.nextType()})
	case elementGeneric:
		return s.generic()
	case elementPointer, elementArray, elementFunction:
		s.skip(element)
	default:
		return primitive(element)
	}
	return nil
}

func (s *signature) generic() *code.Expr {
	generic := s.nextType()
	var arguments []*code.Expr
	for range s.number() {
		arguments = append(arguments, s.nextType())
	}
	// After "?." a Nullable has the members of its argument, and a tuple's members can have any name.
	if generic == nil || generic.Name == "System.Nullable" || generic.Name == "System.ValueTuple" {
		return nil
	}
	if generic.Op != code.OpModule {
		return generic
	}
	return apply(generic, arguments)
}

func apply(generic *code.Expr, arguments []*code.Expr) *code.Expr {
	for _, argument := range arguments {
		if argument != nil {
			return &code.Expr{Op: code.OpApply, X: generic, Args: arguments}
		}
	}
	return generic
}

func (s *signature) skip(element int) {
	if element == elementFunction {
		for range s.parameterCount() {
			s.nextType()
		}
	}
	s.nextType()
	if element == elementArray {
		s.number()
		for range 2 { // the sizes, and the lower bounds
			for range s.number() {
				s.number()
			}
		}
	}
}

func primitive(element int) *code.Expr {
	const first = 2
	names := [...]string{
		"Boolean", "Char", "SByte", "Byte", "Int16", "UInt16", "Int32", "UInt32",
		"Int64", "UInt64", "Single", "Double", "String",
	}
	if element < first || element >= first+len(names) {
		return nil
	}
	return code.ModuleNamed("System." + names[element-first])
}

// splitArity cuts "List`1" in two.
func splitArity(name string) (plain, arity string) {
	plain, arity, _ = strings.Cut(name, "`")
	return plain, arity
}

// typeName follows an index into TypeDef, TypeRef or TypeSpec. It drops type arguments.
func (m *metadata) typeName(coded, depth int) *code.Expr {
	const inTypeDef, inTypeRef, scopeIsTypeRef = 0, 1, 3
	id, row, outer := tableTypeDef, coded>>2, 0
	switch {
	case depth > maxDepth:
		return nil
	case coded&3 == inTypeDef:
		outer = m.outerOf(row) << 2
	case coded&3 == inTypeRef:
		id = tableTypeRef
		if scope := m.cell(id, row, 0); scope&3 == scopeIsTypeRef {
			outer = scope&^3 | inTypeRef
		}
	default:
		spec := m.blob(tableTypeSpec, row, 0)
		if spec.number() != elementGeneric {
			return nil
		}
		spec.number()
		return m.typeName(spec.number(), depth+1)
	}
	name, arity := splitArity(m.text(id, row, 1))
	if outer != 0 {
		return &code.Expr{Op: code.OpMember, X: m.typeName(outer, depth+1), Name: name, Tag: "t" + arity}
	}
	return &code.Expr{Op: code.OpModule, Name: strings.TrimPrefix(m.text(id, row, 2)+"."+name, "."), Tag: arity}
}

// outerOf returns the type that a type is nested in, or 0.
func (m *metadata) outerOf(row int) int {
	if m.outers == nil {
		m.outers = map[int]int{}
		for i := 1; i <= m.counts[tableNestedClass]; i++ {
			m.outers[m.cell(tableNestedClass, i, 0)] = m.cell(tableNestedClass, i, 1)
		}
	}
	return m.outers[row]
}
