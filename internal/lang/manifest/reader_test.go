package manifest

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"chainguard/internal/base/testenv"
)

// project writes files and returns a reader of them, in a home of its own.
func projectWith(t *testing.T, files map[string]string) (r *Reader, at func(string) string) {
	t.Helper()
	root := testenv.Tree(t, files)
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "GOMODCACHE", "GOPATH", "GOENV", "CARGO_HOME", "WORKON_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, "")
	}
	t.Setenv("HOME", filepath.Join(root, "home"))
	t.Setenv("USERPROFILE", filepath.Join(root, "home"))
	return NewReader(root, func(notice string) { t.Error(notice) }), func(path string) string { return resolve(root, path) }
}

func sorted[V any](set map[string]V) string {
	return strings.Join(slices.Sorted(maps.Keys(set)), " ")
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// must drops an error that the reader's notice has already turned into a failure.
func must[T any](value T, _ error) T { return value }

func savedForms(text string) map[string]string {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	return map[string]string{"clean": text, "BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": string(wide)}
}

func TestRequestedReadsManifestsAsSaved(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"package.json", `{ // why
"dependencies": {"a": "1", "b": "npm:@s/real@2", "c": "file:../c", "d": "user/repo"}, "peerDependencies": {"e": "*",}}`, "@s/real a e"},
		{"composer.json", `{"require": {"php": "^8", "ext-json": "*", "A/B": "1"},` + "\n" + `"require-dev": {"c/d": "1"}, "autoload": []}`, "a/b c/d"},
		{"requirements.txt", "# top\n--index-url https://host/simple\nA.b[x,y] >= 1 ; python_version < '3.9'  # why\nc==1 \\\n  --hash=sha256:00\n" +
			"d @ https://host/d.zip\n-e git+https://host/e#egg=e\n\tf\t#tab\n./g\n", "A.b c f"},
		{"pyproject.toml", "[project]\ndependencies = ['a>1', 'own']\n[project.optional-dependencies]\nx = ['b']\n[dependency-groups]\n" +
			"dev = ['c', {include-group = 'x'}]\n[tool.poetry.group.t.dependencies]\npython = '3'\nd = {version = '1'}\n[tool.uv.sources]\nown = {workspace = true}\n", "a b c d"},
		{"setup.cfg", "[options]\npython_requires = >=3\ninstall_requires =\n  a>=1\n  # no\n  b; os_name == 'nt'\npackages = find:\n[options.extras_require]\nx = c; d\n", "a b c d"},
		{"Pipfile", "[[source]]\nname = 'pypi'\n[packages]\na = '*'\n[dev-packages]\nb = {extras = ['x']}\n[requires]\npython_version = '3'\n", "a b"},
		{"go.mod", "module m // why\ngo 1.22\nrequire (\n\ta.org/a v1.0.0\n\tb.org/b v1.0.0 // indirect\n)\nfuture directive\n", "a.org/a"},
		{"Cargo.toml", "[dependencies]\na = '1'\nb = {package = 'real-b'}\nc.path = '../c'\n[target.'cfg(unix)'.dev-dependencies.d]\nversion = '1'\n", "a d real-b"},
		{"A.csproj", "<?xml version=\"1.0\" encoding=\"utf-16\"?>\n<Project><!-- <PackageReference Include=\"No\"/> --><ItemGroup>\n" +
			"<PackageReference Include=\"A; B\"><Version>1</Version></PackageReference><PackageReference Update=\"C\"/></ItemGroup></Project>", "A B"},
	} {
		for form, text := range savedForms(test.text) {
			names, err := Requested(filepath.Join(t.TempDir(), test.name), []byte(text))
			if got := strings.Join(names, " "); got != test.want || err != nil {
				t.Errorf("%s as %s: got %q, %v; want %q", test.name, form, got, err, test.want)
			}
		}
	}
}

func TestUnreadableFileIsNamedOnce(t *testing.T) {
	const conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"
	for _, test := range []struct {
		name, text, cause string
		read              func(r *Reader, dir string) error
	}{
		{"package.json", "{\n\"a\" 1}", "line 2", func(r *Reader, dir string) error { _, err := r.NodePackages(dir); return err }},
		{"yarn.lock", conflict, "conflict", func(r *Reader, dir string) error { _, err := r.NodeLocked(dir); return err }},
		{"tsconfig.json", `{"extends": "./tsconfig"}`, "itself", func(r *Reader, dir string) error { _, err := r.TSConfigs(dir); return err }},
		{"composer.json", "", "end of JSON", func(r *Reader, dir string) error { _, err := r.ComposerProjects(dir); return err }},
		{"requirements.txt", conflict, "conflict", func(r *Reader, dir string) error { _, err := r.PythonProject(dir); return err }},
		{"pyproject.toml", "\n[project", "line 2", func(r *Reader, dir string) error { _, err := r.PythonProject(dir); return err }},
		{"go.mod", "module m\nrequire x\n", "line 2", func(r *Reader, dir string) error { _, err := r.GoBuild(dir); return err }},
		{"Cargo.toml", "a = ", "line 1", func(r *Reader, dir string) error { _, err := r.Crate(dir); return err }},
		{"A.csproj", "<Project><A></Project>", "line 1", func(r *Reader, dir string) error { _, err := r.DotnetProjects(dir); return err }},
	} {
		root := testenv.Tree(t, map[string]string{"app/" + test.name: test.text})
		var notices []string
		r := NewReader(root, func(notice string) { notices = append(notices, notice) })
		for _, dir := range []string{"app", "app/sub"} {
			if test.read(r, resolve(root, dir)) == nil {
				t.Errorf("%s: no error from %s", test.name, dir)
			}
		}
		if len(notices) != 1 || !strings.HasPrefix(notices[0], "app/"+test.name+" cannot be read") || !strings.Contains(notices[0], test.cause) {
			t.Errorf("%s: notices are %q, want one about %q", test.name, notices, test.cause)
		}
	}
}

func TestFolderNamedLikeAManifestIsNone(t *testing.T) {
	r, at := projectWith(t, map[string]string{"routes/package.json/index.js": ""})
	equal(t, must(r.NodePackages(at("routes"))), nil)
}
