// Describe prints the exported names of Go's standard library as rows for
// code.FromTable. Run it through go generate.
package main

import (
	"fmt"
	"go/importer"
	"go/types"
	"log"
	"os/exec"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
)

func main() {
	listed, err := exec.Command("go", "list", "std").Output()
	if err != nil {
		log.Fatalf("listing the standard packages: %v", err)
	}
	packages := importer.Default()
	for path := range strings.FieldsSeq(string(listed)) {
		// The names in syscall differ by platform.
		if strings.Contains(path, "internal") || strings.HasPrefix(path, "vendor/") || path == "syscall" {
			continue
		}
		pkg, err := packages.Import(path)
		if err != nil {
			log.Fatal(err)
		}
		row("/", path, code.Module, nil, nil)
		for _, name := range pkg.Scope().Names() {
			describe("/"+path+"/", pkg.Scope().Lookup(name))
		}
	}
}

func row(owner, name string, kind code.Kind, declared, value *code.Expr) {
	text := fmt.Sprintf("%s\t%s\t%s\t\t\t%s\t\t%s", owner, name, kind, declared, value)
	fmt.Println(strings.TrimRight(text, "\t?"))
}

func describe(owner string, object types.Object) {
	if !object.Exported() {
		return
	}
	switch object := object.(type) {
	case *types.Func:
		row(owner, object.Name(), code.Function, results(object.Signature().Results()), nil)
	case *types.TypeName:
		if object.IsAlias() {
			row(owner, object.Name(), code.Alias, nil, named(object.Type()))
			return
		}
		row(owner, object.Name(), code.Class, nil, nil)
		members(owner+object.Name()+"/", object.Type())
	default:
		row(owner, object.Name(), code.Variable, named(object.Type()), nil)
	}
}

// members describes the fields and methods of a type, promoted ones included.
func members(owner string, t types.Type) {
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	for method := range types.NewMethodSet(t).Methods() {
		describe(owner, method.Obj())
	}
	for queue, i := []types.Type{t}, 0; i < len(queue); i++ {
		structure, ok := pointee(queue[i]).Underlying().(*types.Struct)
		if !ok {
			continue
		}
		for field := range structure.Fields() {
			describe(owner, field)
			if field.Embedded() && !slices.Contains(queue, field.Type()) {
				queue = append(queue, field.Type())
			}
		}
	}
}

func pointee(t types.Type) types.Type {
	if pointer, ok := t.(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

func named(t types.Type) *code.Expr {
	if t, ok := types.Unalias(pointee(t)).(*types.Named); ok && t.Obj().Exported() {
		return code.ModuleNamed(t.Obj().Pkg().Path()).Member(t.Obj().Name())
	}
	return nil
}

// results describes a function's results. Several results become a tuple, as in the extractor.
func results(list *types.Tuple) *code.Expr {
	if list.Len() == 1 {
		return named(list.At(0).Type())
	}
	tuple := &code.Expr{Op: code.OpOwn, Name: "#tuple"}
	for result := range list.Variables() {
		tuple.Args = append(tuple.Args, named(result.Type()))
	}
	if !slices.ContainsFunc(tuple.Args, func(part *code.Expr) bool { return part != nil }) {
		return nil
	}
	return tuple
}
