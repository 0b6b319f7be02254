package manifest

import (
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

func TestOutOfRange(t *testing.T) {
	for _, c := range []struct {
		ecosystem           Ecosystem
		version, constraint string
		out                 bool
	}{
		{Npm, "1.4.0", "^1.2.3", false},
		{Npm, "1.4.0", "^2.0.0", true},
		{Npm, "2.0.0", "^1.2.3", true},
		{Npm, "0.3.0", "^0.2.1", true},
		{Npm, "1.3.0", "~1.2", true},
		{Npm, "1.2.9", "1.2.x", false},
		{Npm, "1.2.9", "1.2.8", true},
		{Npm, "2.1.0", "^1 || ^2", false},
		{Npm, "3.0.0", ">= 1.0 < 3", true},
		{Npm, "1.5.0", "1.0.0 - 2.0.0", false},
		{Npm, "1.0.0", "latest", false},
		{Npm, "1.0.0", "*", false},
		{Npm, "1.0.0", "workspace:^2", false},
		{Npm, "2.0.0-rc.1", "^1", false},
		{Composer, "v1.3.0", "~1.2", false},
		{Composer, "v1.3.0", "^2.0|^3.0", true},
		{PyPI, "2.31.0", ">=2.32,<3", true},
		{PyPI, "2.31", "==2.31.0", false},
		{PyPI, "1.5.0", "~=1.4.2", true},
	} {
		if got := outOfRange(c.ecosystem, c.version, c.constraint); got != c.out {
			t.Errorf("%s %s in %q: out of range is %v", c.ecosystem, c.version, c.constraint, got)
		}
	}
}

func TestUninstalledNamesOnlyChangedRangesThatAreNotMet(t *testing.T) {
	root := testenv.Tree(t, map[string]string{
		"package.json":                     `{"dependencies": {"raised": "^2", "met": "^1.1", "old": "^9", "new": "^1", "local": "file:../x"}}`,
		"node_modules/raised/package.json": `{"version": "1.0.0"}`,
		"node_modules/met/package.json":    `{"version": "1.2.0"}`,
		"node_modules/old/package.json":    `{"version": "1.0.0"}`,
		"requirements.txt":                 "Flask[async]>=3.0  # why\r\nrich==1.0; python_version < '3'\nabsent==1\n",
		"pyproject.toml":                   "[project]\ndependencies = [\"flask>=2\", 'rich >=14']\n",
		".venv/pyvenv.cfg":                 "version = 3.12.1\n",
		".venv/lib/python3.12/site-packages/flask-2.3.0.dist-info/METADATA": "",
		".venv/lib/python3.12/site-packages/rich-13.0.0.dist-info/METADATA": "",
	})
	for _, c := range []struct{ file, earlier, want string }{
		{"package.json", `{"dependencies": {"raised": "^1", "met": "^1", "old": "^9"}}`, "new ^1, raised ^2"},
		{"requirements.txt", "flask>=2\n", "flask >=3.0"},
		{"pyproject.toml", "", "rich >=14"},
	} {
		if got := strings.Join(NewReader(root, nil).Uninstalled(filepath.Join(root, c.file), []byte(c.earlier)), ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.file, got, c.want)
		}
	}
}
