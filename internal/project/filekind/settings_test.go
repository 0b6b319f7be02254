package filekind

import "testing"

func TestWhatCallsForTests(t *testing.T) {
	for file, want := range map[string]struct{ needsTests, service bool }{
		".github/workflows/ci.yml":         {false, true},
		".gitlab-ci.yml":                   {false, true},
		"Jenkinsfile":                      {false, true},
		".vscode/settings.json":            {false, true},
		"api/.golangci.yaml":               {false, false},
		"phpstan.neon.dist":                {false, false},
		"docs/_static/logo.svg":            {false, false},
		"README.md":                        {false, false},
		".github/actions/label/main.js":    {true, false},
		"docs/conf.py":                     {true, false},
		"eslint.config.js":                 {true, false},
		"testdata/.github/workflows/a.yml": {true, false},
		"tests/fixtures/.eslintrc":         {true, false},
		"github/schema.json":               {true, false},
		"github.json":                      {true, false},
		"drone/routes.yaml":                {true, false},
		"package.json":                     {true, false},
		"Makefile":                         {true, false},
	} {
		if needsTests, service := NeedsTests(file), IsServiceSetting(file); needsTests != want.needsTests || service != want.service {
			t.Errorf("%s: needs tests %v, a service's %v; want %+v", file, needsTests, service, want)
		}
	}
}
