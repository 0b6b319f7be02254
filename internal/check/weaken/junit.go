package weaken

import (
	"slices"

	"chainguard/internal/lang/code/tree"
	"chainguard/internal/project/languages"
)

func hasModifier(n tree.Node, modifier string) bool {
	return slices.Contains(tokens(n.Find("modifiers")), modifier)
}

// jupiterPassesOver reports whether JUnit 5 leaves out a method in spite of its annotation. It does so without failing the run.
func (s *suite) jupiterPassesOver(method tree.Node) bool {
	if s.language.Toolchain() != &languages.Java || !s.imports("jupiter") {
		return false
	}
	returnsValue := s.language == &languages.Java && method.Field("type").Text() != "void" && !hasModifier(method, "TestFactory")
	return returnsValue || hasModifier(method, "private") || hasModifier(method, "static")
}

// runsOnlyIfExtended reports whether JUnit does not run a Java class by itself: it is abstract, or an inner class without @Nested.
func (s *suite) runsOnlyIfExtended(class tree.Node) bool {
	if s.language != &languages.Java {
		return false
	}
	isInner := class.Kind() == "class_declaration" && class.Parent().Kind() == "class_body" && !hasModifier(class, "static")
	return hasModifier(class, "abstract") ||
		(isInner && s.imports("jupiter") && (!hasModifier(class, "Nested") || hasModifier(class, "private")))
}

// leftJUnit reports whether the class of a test no longer runs by itself, and no changed file extends it.
func leftJUnit(old, now *unit, revisions []revision) bool {
	if old.baseClass != "" || now.baseClass == "" || old.path != now.path {
		return false
	}
	extends := pattern{source: `\bextends\s+([\w.]+\.)?\Q` + now.baseClass + `\E\b`}
	return !slices.ContainsFunc(revisions, func(r revision) bool { return extends.matches(r.after) })
}
