package csharp

import (
	"cmp"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

func (x *extractor) expression(n tree.Node) *code.Expr {
	switch n.Kind() {
	case "identifier", "generic_name", "alias_qualified_name", "qualified_name":
		return x.name(n, asValue)
	case "predefined_type":
		return x.typeOf(n)
	case "this":
		return &code.Expr{Op: code.OpSelf}
	case "base":
		return step(stepBase, &code.Expr{Op: code.OpSelf})
	case "member_access_expression":
		return x.access(n, asValue, code.Mentioned)
	case "invocation_expression":
		return x.call(n)
	case "object_creation_expression":
		created := x.typeOf(n.Field("type"))
		x.referToType(created, n.Field("type"))
		x.visit(n.Field("arguments"))
		x.visit(n.Field("initializer"))
		return created.Then(code.OpNew)
	case "parenthesized_expression":
		return x.visit(n.Child(0))
	case "await_expression":
		awaited := x.visit(n.Child(0))
		if awaited != nil && awaited.Op == code.OpCall && awaited.X.Name == "ConfigureAwait" {
			awaited = awaited.X.X
		}
		return step(stepAwait, awaited)
	case "postfix_unary_expression":
		return x.visit(n.Child(0))
	}
	x.children(n)
	return x.evidentType(n).Then(code.OpTyped)
}

func (x *extractor) evidentType(n tree.Node) *code.Expr {
	switch n.Kind() {
	case "cast_expression", "array_creation_expression":
		return x.typeOf(n.Field("type"))
	case "as_expression":
		return x.typeOf(n.Field("right"))
	case "typeof_expression":
		return systemType("Type")
	case "string_literal", "verbatim_string_literal", "raw_string_literal", "interpolated_string_expression":
		if strings.HasSuffix(n.Text(), `"`) {
			return systemType("String")
		}
	}
	return nil
}

func (x *extractor) call(n tree.Node) *code.Expr {
	var callee *code.Expr
	switch function := n.Field("function"); function.Kind() {
	case "member_access_expression":
		callee = x.access(function, asCallee, code.Called)
	case "identifier", "generic_name":
		// The grammar reads some keywords and patterns as calls.
		if name := function.Text(); name != "nameof" && name != "var" && name != "await" && !strings.HasPrefix(name, "__") {
			callee = x.name(function, asCallee)
			x.Refer(code.Called, callee, function)
		}
	default:
		x.visit(function)
	}
	arguments := n.Field("arguments")
	x.children(arguments)
	if x.usesDynamic && slices.ContainsFunc(slices.Collect(arguments.Children()), mayBeDynamic) {
		return nil
	}
	return callee.Then(code.OpCall)
}

func mayBeDynamic(argument tree.Node) bool {
	kind := cmp.Or(argument.Child(1), argument.Child(0)).Kind()
	return !strings.HasSuffix(kind, "_literal") && kind != "lambda_expression"
}

func (x *extractor) access(n tree.Node, as role, use code.Use) *code.Expr {
	var receiver *code.Expr
	if operand := n.Field("expression"); n.Find(".").Exists() {
		receiver = x.visit(operand)
		if operand.Kind() == "identifier" || operand.Kind() == "generic_name" {
			x.Refer(code.Mentioned, withoutArguments(receiver), operand)
		}
	} else {
		x.visit(operand)
	}
	name := n.Field("name")
	member := x.named(&code.Expr{Op: code.OpMember, X: receiver}, name, as)
	if receiver != nil || use == code.Called {
		x.Refer(use, withoutArguments(member), name)
	}
	return member
}

func (x *extractor) referToType(created *code.Expr, n tree.Node) {
	if n.Kind() == "qualified_name" {
		n = n.Field("name")
	}
	if created = withoutArguments(created); created != nil && created.Op != code.OpModule {
		x.Refer(code.Constructed, created, n)
	}
}

func withoutArguments(e *code.Expr) *code.Expr {
	if e != nil && e.Op == code.OpApply {
		return e.X
	}
	return e
}

// name reads a simple or a dotted name.
func (x *extractor) name(n tree.Node, as role) *code.Expr {
	switch n.Kind() {
	case "qualified_name":
		return x.named(&code.Expr{Op: code.OpMember, X: x.name(n.Field("qualifier"), asQualifier)}, n.Field("name"), as)
	case "alias_qualified_name":
		if n.Field("alias").Text() != "global" {
			return nil
		}
		return x.named(&code.Expr{Op: code.OpMember, X: code.ModuleNamed("")}, n.Field("name"), as)
	}
	return x.named(&code.Expr{Op: code.OpName}, n, as)
}

// named sets the name of e from the node n, and applies that name's type arguments.
func (x *extractor) named(e *code.Expr, n tree.Node, as role) *code.Expr {
	var arguments []*code.Expr
	list := n.Find("type_argument_list")
	for argument := range list.Children() {
		arguments = append(arguments, x.typeOf(argument))
	}
	t := tag{as, len(arguments), x.isConditional(n)}
	if list.Exists() {
		n = n.Child(0)
		if arguments == nil {
			t.arity = strings.Count(list.Text(), ",") + 1
		}
	}
	e.Name = nameOf(n)
	e.Tag = t.String()
	if arguments == nil || as == asCallee {
		return e
	}
	return &code.Expr{Op: code.OpApply, X: e, Args: arguments}
}

func (x *extractor) typeOf(n tree.Node) *code.Expr {
	switch n.Kind() {
	case "predefined_type":
		return keywordType(n.Text())
	case "identifier", "generic_name", "qualified_name", "alias_qualified_name":
		if name := n.Text(); name != "dynamic" && name != "var" {
			return x.name(n, asType)
		}
	case "nullable_type":
		return step(stepNullable, x.typeOf(n.Field("type")))
	case "ref_type", "scoped_type", "primary_constructor_base_type":
		return x.typeOf(n.Field("type"))
	case "array_type":
		array := systemType("Array")
		if element := n.Field("type"); element.Kind() != "array_type" {
			return &code.Expr{Op: code.OpApply, X: array, Args: []*code.Expr{x.typeOf(element)}}
		}
		return array
	}
	return nil
}

func keywordType(keyword string) *code.Expr {
	const names = " bool:Boolean byte:Byte char:Char decimal:Decimal double:Double float:Single int:Int32 long:Int64" +
		" nint:IntPtr nuint:UIntPtr object:Object sbyte:SByte short:Int16 string:String uint:UInt32 ulong:UInt64 ushort:UInt16"
	_, rest, found := strings.Cut(names, " "+keyword+":")
	if !found {
		return nil
	}
	name, _, _ := strings.Cut(rest, " ")
	return systemType(name)
}
