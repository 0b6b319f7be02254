package mode

import (
	"strings"
	"testing"
)

func TestSuggest(t *testing.T) {
	for _, c := range []struct{ description, modules, want string }{
		{"Write chapter 3", "book", Content},
		{"Kapitel 2 lektorieren", "", Content},
		{"Set up nginx with TLS", "", DevOps},
		{"Recherche zu Wärmepumpen", "", Research},
		{"Fix the article list", "", ""},
		{"Paginate each article", "src/blog", ""},
		{"Show the chapter", "reader.py", ""},
		{"Research how to deploy", "", ""},
		{"Redeployable romance", "", ""},
	} {
		if got := Suggest(c.description, strings.Fields(c.modules)); got != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.description, c.modules, got, c.want)
		}
	}
}
