package manifest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"chainguard/internal/base/testenv"
)

// A manifest or lock file gives names or an error, and the same however it was saved.
func FuzzFiles(f *testing.F) {
	testenv.Seed(f, "-e\n--x\n[options]\ninstall_requires =\n  a>=1\n'\n<a>", "a[b]==1 \\\n --hash=x # c\n-r b.txt\nc @ git+https://d#egg=e",
		`{"dependencies": {"a": "npm:b@1"}, "require": {"a/b": "1"}, "autoload": {"psr-4": 1}, "packages": {"node_modules/@a/b": {}}, /* c */ "compilerOptions": {"paths": {"@/*": ["*"]}}}`,
		"dependencies = 1\n[tool]\npoetry = []\n[target]\nx = 1", "[project]\ndependencies = ['a']\n[dependencies]\nb = {package = 'c'}\n[[package]]\nname = \"a\"\nversion = \"1\"\n",
		"setup(install_requires=['a', \"b\"])\n# /// script\n# dependencies = ['c']\n# ///\n", "dependencies:\n- a=1\n- pip: [b]\npackages:\n  /@a/b@1:\n\"a@^1\", a@2:\n",
		"module a\nrequire b.c/d v1.0.0 // indirect\nreplace b.c/d => ../d\n", `<Project><PropertyGroup><A>$(A)b</A></PropertyGroup><ItemGroup><PackageReference Include="$(A);c" Version="1"/></ItemGroup></Project>`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range strings.Fields("package.json composer.json requirements.txt pyproject.toml setup.cfg setup.py Pipfile environment.yml go.mod Cargo.toml A.csproj") {
			names, err := Requested(filepath.Join(dir, name), []byte(text))
			if err != nil && names != nil {
				t.Errorf("%s: names %q beside %v", name, names, err)
			}
			if strings.Contains(text, "\r") || !utf8.ValidString(text) || strings.HasPrefix(text, "\ufeff") {
				continue
			}
			if saved, _ := Requested(filepath.Join(dir, name), []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))); !slices.Equal(saved, names) {
				t.Errorf("%s: %q, but %q as Windows saves it", name, names, saved)
			}
		}
		for i, parse := range []func(string, []byte) (Set, error){parseNpmLock, parseBunLock, parseYarnLock, parsePnpmLock, parsePipfileLock, parsePythonLock} {
			if names, err := parse(dir, []byte(text)); err != nil && len(names) > 0 {
				t.Errorf("lock %d: names %v beside %v", i, names, err)
			}
		}
		_, _ = parseNuGetLock(dir, []byte(text))
		_, _ = parseTSConfig(dir, []byte(text))
		_, _ = parseGoWork(dir, []byte(text))
		_, _ = ScriptProject(dir, []byte(text))
	})
}
