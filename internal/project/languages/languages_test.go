package languages_test

import (
	"regexp"
	"strings"
	"testing"

	"chainguard/internal/project/languages"
	"chainguard/internal/project/languages/languagestest"
)

type language = languages.Language

func TestEachLanguageFillsEachSlotOrOptsOut(t *testing.T) {
	for _, slot := range []struct {
		slot   languages.Slot
		name   string
		filled func(*language) bool
	}{
		{languages.Comments, "Comments", func(l *language) bool { return len(l.Comments) > 0 }},
		{languages.Manifests, "Manifests", func(l *language) bool { return len(l.Toolchain().Manifests) > 0 }},
		{languages.DependencyDirs, "DependencyDirs", func(l *language) bool { return len(l.DependencyDirs) > 0 }},
		{languages.Caches, "Caches", func(l *language) bool { return len(l.Caches) > 0 }},
		{languages.Generated, "Generated", func(l *language) bool { return len(l.Generated) > 0 }},
		{languages.TestFiles, "TestFiles", func(l *language) bool { return len(l.Tests.Names)+len(l.Tests.Folders)+len(l.Tests.Inline) > 0 }},
		{languages.Routes, "Routes", func(l *language) bool { return l.Routes != "" || l.RoutePaths != "" }},
		{languages.TableMarks, "TableMarks", func(l *language) bool { return len(l.TableMarks) > 0 }},
	} {
		languagestest.CheckSlot(t, slot.slot, slot.name, "fill it in table.go", slot.filled)
	}
}

func TestEachRowIsWellFormed(t *testing.T) {
	for _, l := range languages.All {
		if len(l.Extensions) == 0 || languages.Named(l.Name) != l {
			t.Errorf("%q needs an extension and a name of its own", l.Name)
		}
		for _, extension := range l.Extensions {
			if languages.For("a"+extension) != l || languages.For("A"+strings.ToUpper(extension)) != l {
				t.Errorf("%s: %q must be a lower-case extension that no other language has", l.Name, extension)
			}
		}
		patterns := []string{l.Routes, l.RoutePaths, l.Tests.Function, l.Tests.Annotation, l.Tests.Skip}
		for _, manifest := range l.Manifests {
			patterns = append(patterns, manifest.LockedLines)
			if _, owner := languages.ManifestFor("app/" + strings.Replace(manifest.Name, "*", "x", 1)); owner != l {
				t.Errorf("%s: another language also has the manifest %s; use Host", l.Name, manifest.Name)
			}
		}
		for _, pattern := range patterns {
			if _, err := regexp.Compile(pattern); err != nil {
				t.Errorf("%s: %v", l.Name, err)
			}
		}
	}
}

func TestTestFiles(t *testing.T) {
	for file, want := range map[string]bool{
		"cart_test.go": true, "test/helper.go": false, "app/tests.py": true, "tests/conftest.py": false,
		"src/cart.spec.ts": true, "src/__tests__/deep/cart.js": true, "src/contest.js": false,
		"Shop.Tests/Cart.cs": true, "Shop/Cart.cs": false, "tests/cart.rs": true, "src/lib.rs": false,
		"src/test/java/Cart.java": true, "spec/cart_spec.rb": true, "src/Testimonial.php": false,
	} {
		if got := languages.For(file).IsTestFile(file); got != want {
			t.Errorf("IsTestFile(%q) = %v, want %v", file, got, want)
		}
	}
}

func TestDependencyDirs(t *testing.T) {
	for file, want := range map[string]bool{
		"vendor/a/b.js": true, "api/vendor/a/b.php": true, "web/node_modules/gyp/a.py": true, "env/lib/site-packages/a/b.js": true,
		"app/vendor/page.tsx": false, "shop/vendor/views.py": false, "vendor.go": false,
	} {
		if got := languages.InDependencyDir(file); got != want {
			t.Errorf("InDependencyDir(%q) = %v, want %v", file, got, want)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"go.mod", "go.mod", true}, {"go.mod", "cargo.mod", false}, {"*.csproj", "Shop.csproj", true},
		{"requirements*.txt", "requirements.txt", true}, {"ab*ba", "aba", false},
	} {
		if got := languages.Match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%q, %q) = %v, want %v", c.pattern, c.name, got, c.want)
		}
	}
}
