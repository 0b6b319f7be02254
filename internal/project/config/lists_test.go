package config

import (
	"slices"
	"strings"
	"testing"
)

func TestListsAsPeopleTypeThem(t *testing.T) {
	for _, text := range []string{
		" deploy, db/*.{sql,rb}", " deploy;db/*.{sql,rb}", " 'deploy, db/*.{sql,rb}'", " deploy，db/*.{sql,rb}",
		"\n  deploy\n  db/*.{sql,rb}\nscope: {}", "\n  deploy\n\n  db/*.{sql,rb} # both", " deploy\n  db/*.{sql,rb}",
		"\n  -deploy\n  -db/*.{sql,rb}", "\n  • deploy\n  • db/*.{sql,rb}", "\n  - deploy\n    - db/*.{sql,rb}",
		" |\n  deploy\n  db/*.{sql,rb}\n", " >\n  deploy\n  db/*.{sql,rb}\n", "\n  - deploy, db/*.{sql,rb}\n  -",
		"\n  - “deploy”\n  - ‘db/*.{sql,rb}’", " “deploy”, “db/*.{sql,rb}”", "\n  - deploy/\u200b\n  - db\\\\*.{sql,rb}",
	} {
		if got := layered(t, "protect:"+text).Protect; !slices.Equal(got, []string{"deploy", "db/*.{sql,rb}"}) {
			t.Errorf("%q protects %q", text, got)
		}
	}
	if got := layered(t, "protect:\n  x\n  db\n  old/db").Protect; !slices.Equal(got, []string{"x", "db", "old/db"}) {
		t.Errorf("protects %q", got)
	}
	c := layered(t, "protect: ['a, b']\ntrust.commands: echo a, b\ntests: {command: “make test”, required: “no”}")
	if c.Protect[0] != "a, b" || c.Trust.Commands[0] != "echo a, b" || c.Tests.Command != "make test" || c.Tests.Required {
		t.Errorf("got %+v", c)
	}
}

func TestAPatternThatCannotMatchIsNamedWithItsLine(t *testing.T) {
	for pattern, cause := range map[string]string{
		`^src/`:      "regular expression",
		`.*\.env`:    "regular expression",
		`$HOME/.ssh`: "variables are not expanded",
		`“keys`:      "stray quotation mark",
		`keys certs`: "is read as one path",
		`keys: all`:  "put this entry in quotes",
		`!keys`:      "put this entry in quotes",
	} {
		c := Default()
		problems := apply(&c, Layer{Name: "f", Text: []byte("protect:\n  - deploy\n  - " + pattern + "\n")})
		if len(problems) != 1 || !strings.HasPrefix(problems[0], "f:3: protect: ") ||
			!strings.Contains(problems[0], cause) || c.Protect[0] != "deploy" {
			t.Errorf("%s gives %q and protects %q", pattern, problems, c.Protect)
		}
	}
}
