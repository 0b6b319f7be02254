package scope

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/testenv/property"
)

func TestCovers(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"src/cart/OrderRepo.php": "", "src/tax/rate.go": "", "app/[id]/page.tsx": "", "web/ui/a.ts": ""})
	shared := filepath.VolumeName(root) + "/opt/shared"
	for _, c := range []struct{ module, inside, outside string }{
		{"src", "src/a/b.go", "src2/a.go vendor/src/a.go"},
		{"src/*", "src/a.go src/a/b.go", "a.go"},
		{"./src/tax/", "src/tax/a.go src/tax/rate_test.go tests/tax/a.go", "src/taxes/a.go"},
		{`src\tax\*.go`, "src/tax/a.go", "src/tax/a.md"},
		{root + "/src/tax", "src/tax/a.go", "src/a.go"},
		{"*.py", "a.py x/y/a.py", "a.pyc /etc/a.py"},
		{"cart", "src/cart/a.php", "src/carts/a.php"},
		{".", "a b/c", "/etc/hosts"},
		{"app/[id]/page.tsx", "app/[id]/page.tsx", "app/other/page.tsx"},
		{"src/{cart,tax}/**", "src/cart/a src/tax/b/c", "src/ship/a"},
		{"src/tax/rate.go", "src/tax/rate_test.go go.sum", "src/tax/other_test.go src/tax/other.go go.mod"},
		{"src/cart", "tests/Unit/OrderRepoTest.php tests/test_order_repo.py", "tests/Unit/RateTest.php"},
		{shared, shared + "/a", "opt/shared/a"},
	} {
		modules, err := Normalise(root, root, []string{c.module})
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range strings.Fields(c.inside + " " + c.outside) {
			if got, want := Covers(root, modules, file), slices.Contains(strings.Fields(c.inside), file); got != want {
				t.Errorf("%s as %v covers %s: %t", c.module, modules, file, got)
			}
		}
	}
	if got, _ := Normalise(root, root+"/web", []string{"ui/*.ts", "src/tax", "."}); !slices.Equal(got, []string{"web/ui/*.ts", "src/tax", "web"}) {
		t.Errorf("from a subfolder: %v", got)
	}
}

func TestListedPatternsReadAsInGitignore(t *testing.T) {
	for pattern, file := range map[string]string{".env": "api/.ENV", "db/": "x/db/a.sql", "/deploy": "deploy/a", "*.pem": "a/b.pem", "/etc/nginx": "/etc/nginx/a"} {
		if !MatchListed([]string{pattern}, file) {
			t.Errorf("%s misses %s", pattern, file)
		}
	}
	if MatchListed([]string{"/deploy", "db/old"}, "x/deploy/db/old") {
		t.Error("a pattern with a slash is anchored")
	}
}

// A scope that needs no approval never reaches a file that the user's does not.
func TestWhatIsNotBeyondIsInside(t *testing.T) {
	join := func(parts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 3), func(chosen []string) string { return strings.Join(chosen, "/") })
	}
	patterns := join("a", "b", "a.go", "*", "**", "*.go", "?", "{a,b}", "[ab]", "[^a]", "a*")
	property.Check(t, func(t *rapid.T) {
		present, next := []string{patterns.Draw(t, "present")}, []string{patterns.Draw(t, "next")}
		for _, file := range rapid.SliceOfN(join("a", "b", "c", "ab", "a.go", "b.go"), 30, 30).Draw(t, "files") {
			if len(Beyond(present, next)) == 0 && Match(next, file) && !Match(present, file) {
				t.Fatalf("%v reaches %s", next, file)
			}
		}
	})
}

func TestComposedAndDecomposedLettersMatch(t *testing.T) {
	if !MatchListed([]string{"cafe\u0301"}, "caf\u00e9/menu") || !MatchListed([]string{"caf\u00e9"}, "cafe\u0301/menu") {
		t.Error("the two spellings of café differ")
	}
}
