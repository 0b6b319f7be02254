package manifest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

func TestNodeLockFormats(t *testing.T) {
	for _, test := range []struct{ name, text string }{
		{"package-lock.json", `{"packages": {"": {}, "node_modules/a": {}, "node_modules/a/node_modules/@s/b": {}}}`},
		{"package-lock.json", `{"dependencies": {"a": {}, "@s/b": {}}}`},
		{"yarn.lock", "# a@b\n\na@^1, a@^1.2:\n  dependencies:\n    c \"npm:c@1\"\n\"@s/b@npm:1\":\n"},
		{"pnpm-lock.yaml", "importers:\n  .:\npackages:\n\n  a@1.0.0:\n    x: y\n  '@s/b@1.0.0':\nsnapshots:\n  c@1: {}\n"},
		{"pnpm-lock.yaml", "packages:\n  /a/1.0.0:\n  /@s/b@1.0.0(c@1):\n"},
		{"bun.lock", `{"packages": {"a": ["a@1"], "@s/b": [],},}`},
	} {
		r, at := projectWith(t, map[string]string{test.name: test.text})
		equal(t, test.name+" "+sorted(must(r.NodeLocked(at("sub")))), test.name+" @s/b a")
	}
}

func TestNodeWorkspaces(t *testing.T) {
	r, at := projectWith(t, map[string]string{
		"package.json":                         `{"workspaces": {"packages": ["./apps/*", "!apps/old"]}}`,
		"pnpm-workspace.yaml":                  "packages:\n  - libs/**\n",
		"apps/web/package.json":                `{"name": "web"}`,
		"apps/old/package.json":                `{"name": "old"}`,
		"apps/README.md":                       "",
		"libs/deep/ui/package.json":            `{"name": "@s/ui"}`,
		"libs/node_modules/other/package.json": `{"name": "other"}`,
	})
	equal(t, sorted(must(r.NodeWorkspace(at("apps/web/src")))), "@s/ui web")
	equal(t, r.NodeModule(at("libs/deep/ui"), "other"), at("libs/node_modules/other"))
}

func TestTSConfigPathsAreRelativeToTheirOwnFile(t *testing.T) {
	r, at := projectWith(t, map[string]string{
		"node_modules/@s/base/tsconfig.json": `{"compilerOptions": {"paths": {"lost": ["x"]}}}`,
		"config/base.json":                   `{/* c */ "compilerOptions": {"paths": {"@/*": ["../src/*"], "@/ui/*": ["../ui/*"],}}}`,
		"app/tsconfig.json":                  `{"extends": ["@s/base", "../config/base"]}`,
		"other/jsconfig.json":                `{"extends": "./generated.json", "compilerOptions": {"baseUrl": "src"}}`,
	})
	config := must(r.TSConfigs(at("app/src")))[0]
	pattern, targets := config.Alias("@/ui/button")
	equal(t, append(targets, pattern), []string{at("ui/button"), "@/ui/*"})
	pattern, _ = config.Alias("lost")
	equal(t, pattern, "")
	equal(t, config.Partial, false)
	other := must(r.TSConfigs(at("other")))[0]
	equal(t, other.BaseURL, at("other/src"))
	equal(t, other.Partial, true)
}

func TestComposer(t *testing.T) {
	r, at := projectWith(t, map[string]string{
		"composer.json": `{"config": {"vendor-dir": "lib"}, "autoload": {"psr-4": {"App\\": "app/"}}, "autoload-dev": {"psr-0": {"Old_": ["t"]}}}`,
		"lib/composer/installed.json": `{"packages": [{"name": "a/b", "install-path": "../a/b", "autoload": {"files": ["f.php"]},
			"autoload-dev": {"files": ["no.php"]}}]}`,
	})
	root := must(r.ComposerProjects(at("app")))[0]
	equal(t, root.Autoload.Candidates(`\App\Models\User`), []string{at("app/Models/User.php")})
	equal(t, root.Autoload.Candidates(`Old_Thing`), []string{at("t/Old/Thing.php")})
	equal(t, must(r.ComposerInstalled(root))[0].Autoload.Files, []string{at("lib/a/b/f.php")})
	equal(t, must(r.ComposerLocked(root)), nil)
}

func TestPythonProjectFollowsIncludes(t *testing.T) {
	r, at := projectWith(t, map[string]string{
		"requirements.txt":       "-r deps/base.pip\nZope.Interface\n",
		"deps/base.pip":          "--requirement=../requirements.txt\nb\n-e git+https://host/x#egg=c_d\n",
		"svc/pyproject.toml":     "[project]\nname = 'Svc'\ndynamic = ['dependencies']\n[tool.setuptools.dynamic]\ndependencies = {file = ['more.txt']}\n",
		"svc/more.txt":           "e\n",
		"svc/uv.lock":            "[[package]]\nname = \"F_g\"\ndependencies = [\n    { name = \"no\" },\n]\n[package.metadata]\nname = \"no\"\n",
		"tools/requirements.txt": "-r gone.txt\n",
	})
	svc := must(r.PythonProject(at("svc/pkg")))
	equal(t, sorted(svc.Declared)+"; "+sorted(svc.Own), "b c-d e zope-interface; svc")
	equal(t, svc.Manifest, at("svc/pyproject.toml"))
	equal(t, svc.Partial, false)
	equal(t, sorted(must(r.PythonLocked(at("svc")))), "f-g")
	equal(t, must(r.PythonProject(at("tools"))).Partial, true)
}

func TestToolSettingsAloneAreNoPythonManifest(t *testing.T) {
	r, at := projectWith(t, map[string]string{"pyproject.toml": "[tool.ruff]\n", "setup.cfg": "[flake8]\nmax-line-length = 99\n"})
	equal(t, must(r.PythonProject(at("."))), nil)
}

func TestRealVirtualEnvironment(t *testing.T) {
	dir := filepath.Join(testenv.Tree(t, nil), ".venv")
	if output, err := exec.Command(testenv.Need(t, "python3"), "-m", "venv", "--without-pip", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	env := NewReader(filepath.Dir(dir), nil).PythonEnv(filepath.Join(filepath.Dir(dir), "src"))
	if env == nil || !strings.HasPrefix(env.Version, "3.") {
		t.Fatalf("got %+v", env)
	}
	testenv.Write(t, env.SitePackages, "Py_Thing-1.0.dist-info/RECORD", "thing/__init__.py,,\n")
	testenv.Write(t, env.SitePackages, "own.pth", "import x\n../own\n")
	equal(t, env.Distributions()["py-thing"].Provides("thing"), true)
	equal(t, env.Distributions()["py-thing"].Provides("thin"), false)
	equal(t, env.Paths(), []string{env.SitePackages, resolve(env.SitePackages, "../own")})
}

func TestGoWorkspaceAndReplacements(t *testing.T) {
	r, at := projectWith(t, map[string]string{
		"go.work":  "go 1.22\nuse (\n./a\n./b\n)\n",
		"a/go.mod": "module x.org/a\nrequire (\nx.org/Big v1.0.0\nx.org/fork v1.0.0\n)\nreplace x.org/fork => ../fork\n",
		"b/go.mod": "module x.org/b\n",
	})
	build := must(r.GoBuild(at("a/cmd")))
	for path, want := range map[string]string{"x.org/b/p": "b/p", "x.org/fork": "fork", "x.org/Big/p": "home/go/pkg/mod/x.org/!big@v1.0.0/p"} {
		_, dir := build.Locate(path)
		equal(t, dir, at(want))
	}
	module, _ := build.Locate("x.org/bb")
	equal(t, module, "")
}

func TestGoPackagesAreWhereGoSaysTheyAre(t *testing.T) {
	const path = "golang.org/x/mod/modfile"
	want, err := exec.Command(testenv.Need(t, "go"), "list", "-f", "{{.Dir}}", path).Output()
	if err != nil {
		t.Fatal(err)
	}
	here := must(os.Getwd())
	_, dir := must(NewReader(resolve(here, "../../.."), nil).GoBuild(here)).Locate(path)
	equal(t, dir, strings.TrimSpace(string(want)))
}

func TestCargoWorkspace(t *testing.T) {
	r, at := projectWith(t, map[string]string{
		"Cargo.toml":   "[workspace]\npackage.edition = '2021'\n[workspace.dependencies]\nmy-rng = {package = 'rand', version = '0.8'}\nunused = '1'\n",
		"Cargo.lock":   "[[package]]\nname = \"rand\"\nversion = \"0.7.3\"\n\n[[package]]\nname = \"rand\"\nversion = \"0.8.5\"\n",
		"a/Cargo.toml": "[package]\nname = 'a-b'\nedition.workspace = true\n[dependencies]\nmy-rng.workspace = true\n",
		"home/.cargo/registry/src/index/rand-0.8.5/Cargo.toml": "",
	})
	crate := must(r.Crate(at("a/src")))
	equal(t, crate.LibName+" "+crate.Edition+" "+sorted(crate.Dependencies), "a_b 2021 my_rng")
	equal(t, r.CrateSource(crate, crate.Dependencies["my_rng"]), at("home/.cargo/registry/src/index/rand-0.8.5"))
}

func TestDotnetProjectWithSharedFiles(t *testing.T) {
	r, at := projectWith(t, map[string]string{
		"Directory.Build.props":     `<Project><PropertyGroup><Log>Serilog</Log></PropertyGroup><ItemGroup><PackageReference Include="$(Log)"/></ItemGroup></Project>`,
		"Directory.Packages.props":  `<Project><ItemGroup><PackageVersion Include="Serilog" Version="4"/><PackageVersion Include="Unused" Version="1"/></ItemGroup></Project>`,
		"src/Directory.Build.props": `<Project><Import Project="$([MSBuild]::GetPathOfFileAbove('Directory.Build.props', '$(MSBuildThisFileDirectory)../'))"/></Project>`,
		"src/A/A.csproj": `<Project Sdk="Microsoft.NET.Sdk.Web/8"><ItemGroup><ProjectReference Include="..\B\B.csproj"/>
			<FrameworkReference Include="F"/><Reference Include="Old, Version=1"/></ItemGroup></Project>`,
		"src/A/obj/project.assets.json": `{"targets": {"net8.0": {"Dep/1.0": {"compile": {"lib/Dep.dll": {}}}, "B/1": {"type": "project"}}}, "packageFolders": {"/n/": {}}}`,
	})
	a := must(r.DotnetProjects(at("src/A/Models")))[0]
	equal(t, a.Packages, map[string]string{"Serilog": "4"})
	equal(t, [][]string{a.SDKs, a.Projects, a.Frameworks, a.Assemblies}, [][]string{{"Microsoft.NET.Sdk.Web"}, {at("src/B/B.csproj")}, {"F"}, {"Old"}})
	equal(t, a.Partial, false)
	equal(t, must(r.NuGetLocked(a)), []NuGetPackage{{"Dep", []string{filepath.FromSlash("/n/dep/1.0/lib/Dep.dll")}}})
}
