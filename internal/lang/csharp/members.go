package csharp

import (
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/csharp/assembly"
)

// Member looks in a namespace, or in a type and then among extension members.
func (r *rules) Member(scope *code.Def, receiver resolve.Value, e *code.Expr) resolve.Answer {
	t := tagOf(e)
	owner := receiver.Def
	switch {
	case owner.Kind == code.Namespace:
		if t.role == asCallee {
			t.role = asValue
		}
		answer := r.inNamespace(owner.Name, e.Name, t)
		// A package that was not read may define a namespace inside any other.
		hasUnread := len(r.build.unread) > 0 || r.build.folders == nil
		if answer.Verdict == resolve.Missing && t.role != asType && hasUnread && (owner.Name == "" || r.build.has(owner.Name)) {
			return resolve.Answer{}
		}
		return r.allowForUnparsed(r.missingType(answer, e.Name), e.Name, t)
	case !owner.Kind.IsType():
		return resolve.Answer{}
	case receiver.Instance && owner.Has(assembly.ValueType) && slices.Contains([]string{"Value", "HasValue", "GetValueOrDefault"}, e.Name):
		// The value may be nullable through "?.", which is not tracked.
		return resolve.Answer{Verdict: resolve.Found}
	}
	defs := r.members(owner, e.Name, t)
	mayExtend := t.role == asCallee || t.role == asValue
	if mayExtend && len(defs) == 0 {
		defs = r.extensions(scope, receiver, e.Name)
	}
	if len(defs) > 0 {
		return r.bound(defs, receiver)
	}
	answer := r.hierarchyOf(owner).missing()
	if answer.Verdict == resolve.Missing && mayExtend {
		answer = r.allowForExtensions(answer, scope, receiver, e)
	}
	if answer.Verdict == resolve.Missing && r.mayDifferOnTarget(owner) {
		// An #if usually guards members that only some platforms have.
		if t.conditional && (receiver.Instance || owner.Kind == code.Enum) {
			return resolve.Answer{}
		}
		answer.Uncertain = true
	}
	return r.allowForUnparsed(answer, e.Name, t)
}

// mayDifferOnTarget reports whether a type has members from a table whose version may
// differ from the one that the project is compiled against.
func (r *rules) mayDifferOnTarget(owner *code.Def) bool {
	return slices.ContainsFunc(r.hierarchyOf(owner).ancestors, func(def *code.Def) bool {
		return isCompiled(def) && !isRootType(def) && ((r.build.inexact && r.build.folders != nil) || r.isOpen(namespaceOf(def)))
	})
}

func isRootType(def *code.Def) bool {
	return isCompiled(def) && def.Parent.Name == "System" && (def.Name == "Object" || def.Name == "ValueType" || def.Name == "Enum")
}

// extensions returns the extension members of a name that are in scope and may accept the receiver.
func (r *rules) extensions(scope *code.Def, receiver resolve.Value, name string) []*code.Def {
	var found []*code.Def
	namespaces, statics, _ := r.extensionScope(scope)
	for _, def := range r.sourceExtensions(name) {
		imported := slices.ContainsFunc(statics, func(static *code.Def) bool { return static.Name == def.Parent.Name })
		if imported || slices.Contains(namespaces, namespaceOf(def)) {
			found = append(found, def)
		}
	}
	for _, static := range statics {
		namespaces = append(namespaces, namespaceOf(static))
	}
	for _, namespace := range namespaces {
		for _, piece := range r.pieces(namespace) {
			found = append(found, piece.Lookup(name)...)
		}
	}
	return code.Filter(found, func(def *code.Def) bool {
		return def.Has(assembly.InBlock) || (def.Has(assembly.Extends) && receiver.Instance && r.acceptsReceiver(def, receiver.Def))
	})
}

// extensionScope lists the namespaces and classes whose extension members are visible in
// scope, and reports whether that list is complete.
func (r *rules) extensionScope(scope *code.Def) (namespaces []string, statics []*code.Def, complete bool) {
	complete = true
	for level := range levels(scope) {
		namespaces = append(namespaces, level.namespace)
		if level.declaration != nil {
			u := r.usingsOf(level.declaration)
			namespaces = append(namespaces, u.namespaces...)
			statics = append(statics, u.statics...)
			complete = complete && !u.unknownNamespace && !u.unknownStatic
		}
	}
	return namespaces, statics, complete && !slices.ContainsFunc(namespaces, r.isOpen)
}

func (r *rules) sourceExtensions(name string) []*code.Def {
	found, known := r.extending[name]
	if known {
		return found
	}
	for file := range r.announced(topicExtension, name) {
		for _, scope := range r.scopesOf(file) {
			for _, class := range code.Filter(scope.Members(), isType) {
				found = append(found, code.Filter(class.Lookup(name), func(def *code.Def) bool { return def.Has(assembly.Extends) })...)
			}
		}
	}
	r.extending[name] = found
	return found
}

// acceptsReceiver reports whether an extension method may accept the receiver's type, ignoring type arguments.
func (r *rules) acceptsReceiver(extension, receiver *code.Def) bool {
	target := r.Eval(extension, withoutArguments(extension.Value)).Def
	f := r.hierarchyOf(receiver)
	if target == nil || !target.Kind.IsType() || f.open {
		return true
	}
	// The language converts arrays and strings to spans, and arrays to generic interfaces.
	if isCompiled(receiver) && slices.Contains([]string{"Array", "String", "Span"}, receiver.Name) &&
		(strings.HasSuffix(target.Name, "Span") || (receiver.Name == "Array" && target.Kind == code.Interface)) {
		return true
	}
	return (f.otherInterfaces && target.Kind == code.Interface) || slices.ContainsFunc(r.partsOf(target), func(part *code.Def) bool {
		return slices.Contains(f.ancestors, part) || slices.Contains(f.interfaces, part)
	})
}

// allowForExtensions changes a "missing" answer to unknown or uncertain if there may be
// extension members that could not be read.
func (r *rules) allowForExtensions(answer resolve.Answer, scope *code.Def, receiver resolve.Value, e *code.Expr) resolve.Answer {
	if !receiver.Instance && !r.build.extensionBlocks {
		return answer
	}
	_, _, complete := r.extensionScope(scope)
	if !complete && receiver.Instance && (e.X.Op != code.OpSelf || !r.hasOnlyProjectBases(receiver.Def)) {
		return resolve.Answer{}
	}
	answer.Uncertain = answer.Uncertain || !complete || (receiver.Instance && (r.build.mayHaveUnseenNames() || r.build.foreign))
	return answer
}

// hasOnlyProjectBases reports whether a type derives from nothing that a package is likely to extend. Only an extension
// method on object could then apply, and those (assertions, mappers) are hardly ever called on "this".
func (r *rules) hasOnlyProjectBases(def *code.Def) bool {
	f := r.hierarchyOf(def)
	isExtensible := func(def *code.Def) bool { return isCompiled(def) && def.Parent.Name != "System" }
	return !f.otherInterfaces && !slices.ContainsFunc(f.ancestors, isExtensible) && !slices.ContainsFunc(f.interfaces, isExtensible)
}
