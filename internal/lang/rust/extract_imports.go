package rust

import (
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// importUses tells from the rest of a file which of its imports may be traits. That matters if their crate cannot be read.
type importUses struct {
	defs  []*code.Def
	parts []tree.Node // the items in macro calls, which have trees of their own
}

// typePlaces are the nodes in which a name that is not after "dyn" or "impl" is a type.
const typePlaces = " field_declaration ordered_field_declaration_list parameter function_item function_signature_item let_declaration" +
	" reference_type pointer_type type_arguments tuple_type array_type struct_expression struct_pattern const_item static_item type_item "

func (u *importUses) mark(root tree.Node) {
	named := map[string]code.Flags{}
	for _, part := range append(u.parts, root) {
		noteNames(part, named)
	}
	for _, def := range u.defs {
		flags, isNamed := named[def.Name]
		if !isNamed {
			flags = neverNamed
		}
		def.Flags |= flags
	}
}

func noteNames(node tree.Node, named map[string]code.Flags) {
	inImport := false // among the tokens of a macro call
	for child := range node.All() {
		switch kind := child.Kind(); {
		case kind == "use" || kind == ";":
			inImport = kind == "use"
		case inImport:
		case kind != "identifier" && kind != "type_identifier":
			noteNames(child, named)
		case isCapitalized(child.Text()):
			named[child.Text()] |= typeUse(child)
		}
	}
}

func typeUse(name tree.Node) code.Flags {
	if name.Parent().Kind() == "generic_type" {
		name = name.Parent()
	}
	if place := name.Parent().Kind(); name.Kind() != "identifier" && listed(typePlaces, place) {
		return usedAsType
	}
	return 0
}
