package python

import (
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/project/filekind"
)

func (r *rules) classMember(receiver resolve.Value, name string) resolve.Answer {
	class := receiver.Def
	answer := r.Inherited(class, name, resolve.Any)
	if answer.Value.Known() {
		answer.Value = r.attributeValue(receiver, name, answer.Value)
	}
	if answer.Verdict != resolve.Missing {
		return answer
	}
	maybeSubtype := receiver.Instance && !receiver.Exact
	fromMetaclass := name == "mro" || (name == "register" && !receiver.Instance)
	isMangled := strings.HasPrefix(name, "_") && strings.Contains(name[1:], "__")
	// Tests that several test cases share live in a mixin, which is combined with TestCase. A
	// class that pytest runs by itself has a name that starts with Test.
	isMixin := class.Has(flagMixin) || (isTestCaseMember(name) && !strings.HasPrefix(class.Name, "Test"))
	mayBeOther := receiver.Exact && slices.ContainsFunc(answer.Searched, func(def *code.Def) bool { return def.Has(flagFactory) })
	if fromMetaclass || isMangled || mayBeOther || (maybeSubtype && isMixin) {
		return resolve.Answer{}
	}
	if maybeSubtype {
		// A subclass that was not read in full says little about a class that also works by itself.
		verdict := r.InSubclasses(class, name)
		if verdict == resolve.Found || (verdict == resolve.CannotTell && (r.expectsMore(class) || !r.worksAlone(class))) {
			return resolve.Answer{}
		}
		mayBePart := verdict == resolve.CannotTell || r.expectsMore(class)
		if mayBePart && r.UsedOutside(r.home.Path, name) {
			return resolve.Answer{}
		}
		// Only the project's subclasses were searched, and a library class may have others.
		answer.Uncertain = mayBePart || !r.isProjectFile(class.File.Path)
	}
	gains := slices.ContainsFunc(answer.Searched, gainsData)
	if gains && r.UsedOutside(r.home.Path, name) {
		return resolve.Answer{}
	}
	answer.Uncertain = answer.Uncertain || gains ||
		(receiver.Instance && r.isProjectFile(class.File.Path) && r.bindsMethods(class))
	return answer
}

func gainsData(class *code.Def) bool { return class.Has(flagGainsData) }

// Parts says that not all of a class is known if its metaclass, or a decorator from outside the project, may add members.
// What the project's own decorators assign is in the index.
func (r *rules) Parts(class *code.Def) ([]*code.Def, bool) {
	isForeign := func(decorator *code.Expr) bool {
		def := r.Eval(class.Parent, decorator).Def
		return def == nil || def.Kind != code.Function || def.File.Path == "" || !r.isProjectFile(def.File.Path)
	}
	if class.Has(flagGainsData) && class.Type != nil && slices.ContainsFunc(class.Type.Args, isForeign) {
		return nil, false
	}
	if !class.Has(flagMetaclass) {
		return nil, true
	}
	meta := r.Eval(class.Parent, class.Type.X).Def
	if meta == nil || meta.Kind != code.Class || !meta.Closed() || meta.File.Path == "" {
		return nil, false
	}
	onlyCompares := func(def *code.Def) bool {
		return slices.Contains([]string{"__instancecheck__", "__subclasscheck__", "__repr__", "__str__"}, def.Name)
	}
	isPlain := func(base *code.Expr) bool { return base.LastName() == "type" || base.LastName() == "ABCMeta" }
	return nil, len(code.Filter(meta.Members(), onlyCompares)) == len(meta.Members()) && len(meta.Bases) == 1 && isPlain(meta.Bases[0])
}

// bindsMethods reports whether the project adds methods to objects that are passed in, as state machine libraries do.
// A test that does so affects only the classes of tests.
func (r *rules) bindsMethods(class *code.Def) bool {
	isTest := func(file *code.File) bool {
		path, _ := r.Rel(file.Path)
		return filekind.IsTest(path)
	}
	for file := range r.Announced(topicOpened, anyInstance) {
		if file.Root.Has(flagBindsMethods) && (!isTest(file) || isTest(class.File) || isTest(r.home)) {
			return true
		}
	}
	return false
}

// attributeValue returns the value of reading a class attribute, which differs from the
// stored value for properties and other descriptors.
func (r *rules) attributeValue(receiver resolve.Value, name string, held resolve.Value) resolve.Value {
	switch {
	case held.Def.Has(flagProperty) && receiver.Instance:
		return r.Result(held)
	case held.Def.Kind.IsCallable() && !held.Def.Has(flagProperty):
		return held
	case !held.Instance && held.Def.Kind == code.Class && receiver.Instance && !receiver.Exact:
		// A class stored in an attribute is usually meant to be overridden by subclasses.
		return resolve.Value{}
	case held.Def.Has(flagProperty), held.Instance && r.Inherited(held.Def, "__get__", resolve.Any).Verdict != resolve.Missing:
		return resolve.Value{}
	}
	// ORM models, forms and enums replace the values that their bodies assign. Only a type
	// annotation on an instance's field can be trusted.
	lineage, plain := r.Lineage(receiver.Def)
	assignedInBody := false
	for _, class := range lineage {
		plain = plain && class.Closed() && !class.Has(flagGainsData|flagRebuilt)
		assignedInBody = assignedInBody || slices.ContainsFunc(class.Lookup(name), func(def *code.Def) bool {
			return def.Origin == nil && (def.Type == nil || !receiver.Instance)
		})
	}
	if !plain && assignedInBody {
		return resolve.Value{}
	}
	// Subclasses may override a default value, so its type is uncertain.
	if assignedInBody && receiver.Instance && !receiver.Exact {
		held.Exact, held.Uncertain = false, true
	}
	return held
}

// superMember resolves super().name inside class.
func (r *rules) superMember(class *code.Def, name string) resolve.Answer {
	if class == nil || len(class.Bases) == 0 {
		return resolve.Answer{}
	}
	answer := resolve.Answer{Verdict: resolve.Missing, Owner: "super()"}
	for _, base := range class.Bases {
		answer = answer.Or(func() resolve.Answer {
			if parent := r.Eval(class.Parent, base); parent.Known() && parent.Def.Kind == code.Class && !parent.Instance {
				return r.Inherited(parent.Def, name, resolve.Any)
			}
			return resolve.Answer{}
		})
	}
	if answer.Verdict != resolve.Missing {
		return resolve.Answer{Verdict: answer.Verdict}
	}
	lineage, _ := r.Lineage(class)
	if class.Has(flagMixin) || (r.isCombined(class.Name, map[string]bool{}) && r.InSubclasses(class, name) != resolve.Missing) {
		return resolve.Answer{}
	}
	// The call may be meant for a class that a user of the code will combine with this one.
	answer.Uncertain = len(class.Lookup(name)) > 0 ||
		slices.ContainsFunc(lineage, func(def *code.Def) bool { return def.Has(flagMixin) })
	return r.allowForUnseen(class, name, answer)
}

// isCombined reports whether a subclass has several bases, so that super() may resolve to any of them.
func (r *rules) isCombined(class string, seen map[string]bool) bool {
	seen[class] = true
	return slices.ContainsFunc(r.Subclasses(class), func(subclass *code.Def) bool {
		return len(subclass.Bases) > 1 || (!seen[subclass.Name] && r.isCombined(subclass.Name, seen))
	})
}

// expectsMore reports whether a class seems to be abstract: completed by subclasses that are not in the project.
func (r *rules) expectsMore(class *code.Def) bool {
	isAbstract := (class.Name != "Base" && (strings.HasPrefix(class.Name, "Base") || strings.HasSuffix(class.Name, "Base"))) ||
		strings.HasPrefix(class.Name, "Abstract")
	if isAbstract || slices.ContainsFunc(class.Bases, func(base *code.Expr) bool { return base.LastName() == "Protocol" }) {
		return true
	}
	return class.Value != nil && slices.ContainsFunc(class.Value.Args, func(read *code.Expr) bool {
		return r.Inherited(class, read.Name, resolve.Any).Verdict == resolve.Missing && !r.isPatchedIn(read.Name)
	})
}
