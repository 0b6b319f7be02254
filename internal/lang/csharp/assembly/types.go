package assembly

import (
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/lang/code"
)

// A reader copies one assembly's types into a table.
type reader struct {
	*metadata
	table      *Table
	nested     map[int][]int        // by the outer type's row
	interfaces map[int][]*code.Expr // by the type's row
	extensions map[int]bool         // by the method's row
}

func newReader(table *Table, m *metadata) *reader {
	r := &reader{m, table, map[int][]int{}, map[int][]*code.Expr{}, map[int]bool{}}
	for row := 1; row <= m.counts[tableTypeDef]; row++ {
		r.nested[m.outerOf(row)] = append(r.nested[m.outerOf(row)], row)
	}
	for row := 1; row <= m.counts[tableInterfaceImpl]; row++ {
		class := m.cell(tableInterfaceImpl, row, 0)
		implemented := m.cell(tableInterfaceImpl, row, 1)
		if implemented&3 != 0 || r.isVisible(implemented>>2) {
			r.interfaces[class] = append(r.interfaces[class], m.typeName(implemented, 0))
		}
	}
	for row := 1; row <= m.counts[tableCustomAttribute]; row++ {
		const tagBits, onMethod = 5, 0
		parent := m.cell(tableCustomAttribute, row, 0)
		if parent&(1<<tagBits-1) == onMethod && r.isExtensionAttribute(m.cell(tableCustomAttribute, row, 1)) {
			r.extensions[parent>>tagBits] = true
		}
	}
	return r
}

// isExtensionAttribute takes an index into Method or MemberRef.
func (r *reader) isExtensionAttribute(constructor int) bool {
	const name, inMemberRef, ofTypeRef = "ExtensionAttribute", 3, 1
	if constructor&7 == inMemberRef {
		class := r.cell(tableMemberRef, constructor>>3, 0)
		return class&7 == ofTypeRef && r.text(tableTypeRef, class>>3, 1) == name
	}
	low, high := 1, r.counts[tableTypeDef]
	for low < high {
		if middle := (low + high + 1) / 2; r.cell(tableTypeDef, middle, 5) <= constructor>>3 {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return r.text(tableTypeDef, low, 1) == name
}

func (r *reader) isVisible(row int) bool {
	const public, nestedPublic, nestedProtected, nestedProtectedInternal = 1, 2, 4, 7
	return slices.Contains([]int{public, nestedPublic, nestedProtected, nestedProtectedInternal}, r.cell(tableTypeDef, row, 0)&7)
}

// isAccessible takes the flags of a field or a method.
func isAccessible(flags int) bool {
	const protected = 4
	return flags&7 >= protected
}

func (r *reader) types() {
	for _, row := range r.nested[0] {
		namespace := r.text(tableTypeDef, row, 2)
		if r.isVisible(row) && (r.table.Keep == nil || r.table.Keep(namespace)) {
			body := r.table.namespace(namespace)
			r.typeDef(row, body, body)
		}
	}
}

func (r *reader) typeDef(row int, owner, namespace string) {
	name, arity := splitArity(r.text(tableTypeDef, row, 1))
	if strings.HasPrefix(name, "<") {
		// The compiler keeps the members of extension blocks in nested types like this.
		for _, member := range r.methods(row) {
			r.table.put(namespace, &code.Def{Kind: member.Kind, Name: member.Name, Flags: Extends | InBlock}, "")
		}
		return
	}
	count, _ := strconv.Atoi(arity)
	def := &code.Def{Kind: code.Class, Name: name, Flags: Numbered(count)}
	body := r.table.newBody()
	r.classify(def, row)
	r.table.put(owner, def, body)
	for _, member := range append(r.fields(row), r.methods(row)...) {
		if member.Has(Extends) {
			r.table.put(namespace, member, "")
			member = &code.Def{Kind: member.Kind, Name: member.Name}
		}
		r.table.put(body, member, "")
	}
	for _, inner := range r.nested[row] {
		if r.isVisible(inner) {
			r.typeDef(inner, body, namespace)
		}
	}
}

func (r *reader) classify(def *code.Def, row int) {
	const isInterface = 0x20
	if r.cell(tableTypeDef, row, 0)&isInterface != 0 {
		def.Kind = code.Interface
	}
	if extends := r.cell(tableTypeDef, row, 3); extends>>2 != 0 {
		base := r.typeName(extends, 0)
		switch base.LastName() {
		case "System.Enum":
			def.Kind, def.Flags = code.Enum, def.Flags|ValueType
		case "System.ValueType":
			def.Flags |= ValueType
		}
		if base.LastName() != "System.Object" {
			def.Bases = []*code.Expr{base}
		}
	}
	def.Bases = append(def.Bases, r.interfaces[row]...)
}

func (r *reader) fields(class int) (fields []*code.Def) {
	const specialName, constant = 0x200, 0x40
	first, end := r.span(class, 4, tableField)
	for row := first; row < end; row++ {
		flags := r.cell(tableField, row, 0)
		if !isAccessible(flags) || flags&specialName != 0 {
			continue
		}
		field := &code.Def{Kind: code.Field, Name: r.text(tableField, row, 1)}
		// The types of constants are omitted to save space: there are many, and their members are seldom used.
		if flags&constant == 0 {
			s := r.blob(tableField, row, 2)
			s.positional = r.outerOf(class) == 0
			s.number()
			field.Type = s.nextType()
		}
		fields = append(fields, field)
	}
	return fields
}

// methods lists a type's methods, and the properties and events that its accessors belong to.
func (r *reader) methods(class int) (members []*code.Def) {
	const specialName = 0x800
	first, end := r.span(class, 5, tableMethod)
	for row := first; row < end; row++ {
		flags := r.cell(tableMethod, row, 2)
		if !isAccessible(flags) {
			continue
		}
		member := &code.Def{Kind: code.Method, Name: r.text(tableMethod, row, 3)}
		s := r.blob(tableMethod, row, 4)
		s.positional = r.outerOf(class) == 0
		parameters := s.parameterCount()
		member.Type = s.nextType()
		if flags&specialName != 0 {
			accessor, name, _ := strings.Cut(member.Name, "_")
			isIndexed := accessor == "get" && parameters > 0
			if accessor == "op" || accessor == "remove" || name == "" || (accessor != "get" && slices.ContainsFunc(members, named(name))) {
				continue
			}
			if isIndexed && name != "Item" {
				members = append(members, &code.Def{Kind: code.Method, Name: member.Name})
			}
			members = slices.DeleteFunc(members, named(name))
			member.Kind, member.Name = code.Field, name
		} else if r.extensions[row] && parameters > 0 {
			member.Flags = Extends
			member.Value = s.nextType()
			if member.Value != nil && member.Value.Op == code.OpApply {
				member.Value = member.Value.X
			}
		}
		members = append(members, member)
	}
	return members
}

func named(name string) func(*code.Def) bool {
	return func(def *code.Def) bool { return def.Name == name }
}
