package packages

import (
	"slices"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/shell"
)

// isolate hides the environments and caches of whoever runs the tests.
func isolate(t testing.TB) string {
	home := t.TempDir()
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "GOMODCACHE", "GOPATH", "CARGO_HOME", "XDG_CONFIG_HOME", "GOENV"} {
		t.Setenv(variable, "")
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	return home
}

func pairs(suspects []Suspect) string {
	var list []string
	for _, suspect := range suspects {
		list = append(list, suspect.Name+">"+suspect.Near)
	}
	return strings.Join(list, " ")
}

func TestInstallCommands(t *testing.T) {
	isolate(t)
	root := t.TempDir()
	for command, want := range map[string]string{
		"npm install exppress lodash":                          "exppress>express",
		"npm i -D typescirpt@5 --registry axois":               "typescirpt>typescript",
		"npm install http@npm:axois@1":                         "axois>axios",
		"pnpm --filter web add @type/node":                     "@type/node>@types/node",
		"npm -w web i axois; pnpm add -w lodahs":               "axois>axios lodahs>lodash",
		"yarn workspace web add reactdom":                      "reactdom>react-dom",
		"bun add crossenv && bun add crossenv":                 "crossenv>cross-env",
		"npx -y pretier --write axois":                         "pretier>prettier",
		"npm install expressjs":                                "expressjs>express",
		"pip install requets":                                  "requets>requests",
		"sudo /usr/bin/pip3.12 install -U 'Djnago[argon2]>=4'": "Djnago>django",
		"python3 -m pip install -r requets numpyy==1.0":        "numpyy>numpy",
		"uv add --group pytests python3-dateutil":              "python3-dateutil>python-dateutil",
		"uv pip install dateutil-python":                       "dateutil-python>python-dateutil",
		"uv run --with colourama app.py":                       "colourama>colorama",
		"hatch run pip install requets":                        "requets>requests",
		"mise exec -- rtk pip install -Ur numpyy requets":      "requets>requests",
		"poetry add sklearn":                                   "sklearn>scikit-learn",
		"poetry run pip install jeIlyfish":                     "jeIlyfish>jellyfish",
		"pipenv install --dev beautifullsoup4":                 "beautifullsoup4>beautifulsoup4",
		"composer require guzlehttp/guzzle:^7":                 "guzlehttp/guzzle>guzzlehttp/guzzle",
		"php composer.phar require symfony/consol ^7":          "symfony/consol>symfony/console",
		"docker compose exec app composer req monlog/monolog":  "monlog/monolog>monolog/monolog",
		"cargo +nightly add -F derive serd tokoi@1":            "serd>serde tokoi>tokio",
		"cargo add serde_yml rustdecimal":                      "serde_yml>serde_yaml rustdecimal>rust_decimal",
		"go get -u github.com/stretchr/testfy/assert@v1":       "github.com/stretchr/testfy/assert>github.com/stretchr/testify",
		"go install github.com/boltdb/botl@latest":             "github.com/boltdb/botl>github.com/boltdb/bolt",
		"go get github.com/gin-gonic/gn go.uber.org/zpa":       "github.com/gin-gonic/gn>github.com/gin-gonic/gin go.uber.org/zpa>go.uber.org/zap",
		"go get github.com/gorilla/muxx/v2 golang.org/x/nt":    "github.com/gorilla/muxx/v2>github.com/gorilla/mux golang.org/x/nt>golang.org/x/net",
		"dotnet add App.csproj package Newtonsoft.Jsn -v 13":   "Newtonsoft.Jsn>Newtonsoft.Json",
		"dotnet package add serilogg":                          "serilogg>Serilog",

		"npm install preact nuxt vuex tslint color @aws-sdk/client-sqs babel-core react-dnd": "",
		"pip install psycopg boto grequests scapy PyYAML Python_Dateutil jinja2 openapi":     "",
		"cargo add sha3 serde-json rand_core":                                                "",
		"cargo add serd --path ../serd":                                                      "",
		"go get github.com/go-chi/chi/v5 ./... golang.org/x/term golang.org/x/exp":           "",
		"dotnet add package Newtonsoft.Bson":                                                 "",
		"npm install ./axois user/axois git+ssh://host/axois $axois @":                       "",
		"pip install -e ./requets 'requets @ file:///requets' requets.whl":                   "",
		"npm uninstall axois; npm run axois; pip show requets; echo pip install requets":     "",
		"npm install; pip; uv; npx -y; composer require; cargo add ''":                       "",
	} {
		if got := pairs(Suspects(shell.Parse(command, root), root)); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestProjectNamesAreTargetsAndExcuses(t *testing.T) {
	isolate(t)
	root := testenv.Tree(t, map[string]string{
		"web/package.json":                    `{"dependencies": {"@acme/billing": "1", "exppress": "1"}}`,
		"web/yarn.lock":                       "lodahs@^1:\n  version \"1\"\n",
		"web/node_modules/axois/package.json": "{}",
		"requirements.txt":                    "acme_ledger\n",
		".venv/lib/python3.12/site-packages/requets-1.dist-info/RECORD": "",
	})
	for command, want := range map[string]string{
		"cd web && npm i @acme/biling":          "@acme/biling>@acme/billing",
		"cd web && npm i exppress lodahs axois": "",
		"npm i axois":                           "axois>axios",
		"pip install acme-legder requets":       "acme-legder>acme-ledger",
	} {
		if got := pairs(Suspects(shell.Parse(command, root), root)); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestGained(t *testing.T) {
	isolate(t)
	for _, test := range []struct{ path, before, after, want string }{
		{"requirements.txt", "flask\n", "flask\nrequets>=2\n", "requets>requests"},
		{"requirements.txt", "requets\n", "requets==2\nflask\n", ""},
		{"requirements/dev.txt", "", "\ufeffpytets\r\n", "pytets>pytest"},
		{"requirements.txt", "acme-ledger\n", "acme-legder\n", "acme-legder>acme-ledger"},
		{"pyproject.toml", "[project]\n", "[project]\ndependencies=['pands']", "pands>pandas"},
		{"package.json", `{}`, `{"devDependencies": {"eslnit": "9", "axois": "workspace:*"}}`, "eslnit>eslint"},
		{"package.json", `{"dependencies": {"axois": "1"`, `{"dependencies": {"axois": "1"}}`, ""},
		{"package.json", `{}`, `{"dependencies": {"axois"`, ""},
		{"composer.json", `{}`, `{"require": {"php": "8", "laravel/framwork": "11"}}`, "laravel/framwork>laravel/framework"},
		{"Cargo.toml", "", "[dependencies]\nhttp = { package = 'reqwests' }", "reqwests>reqwest"},
		{"go.mod", "module m\n", "module m\nrequire github.com/gin-gonik/gin v1.0.0\n", "github.com/gin-gonik/gin>github.com/gin-gonic/gin"},
		{"a/A.csproj", "<Project/>", `<Project><ItemGroup><PackageReference Include="AutoMaper"/></ItemGroup></Project>`, "AutoMaper>AutoMapper"},
	} {
		if !IsManifest(test.path) {
			t.Errorf("%s is not taken for a manifest", test.path)
		}
		for _, saved := range []string{test.before, test.after} {
			root := testenv.Tree(t, map[string]string{test.path: saved})
			if got := pairs(Gained(root, test.path, []byte(test.before), []byte(test.after))); got != test.want {
				t.Errorf("%s, saved as %q: got %q, want %q", test.path, saved, got, test.want)
			}
		}
	}
	for _, path := range []string{"notes.txt", "node_modules/a/package.json", "package-lock.json"} {
		if IsManifest(path) {
			t.Errorf("%s is taken for a manifest", path)
		}
	}
}

func TestEveryLookalikeIsNeeded(t *testing.T) {
	for _, ecosystem := range []manifest.Ecosystem{manifest.Npm, manifest.PyPI, manifest.Composer, manifest.Go, manifest.Cargo, manifest.NuGet} {
		popular, lookalikes := knownNames(ecosystem)
		if len(popular) < 50 {
			t.Errorf("%s has only %d well-known names", ecosystem, len(popular))
		}
		for _, name := range lookalikes {
			if slices.Contains(popular, name) || closest(name, popular, canonicalizer(ecosystem))+mistakenFor(ecosystem, name, popular) == "" {
				t.Errorf("%s: %s would pass without being listed", ecosystem, name)
			}
		}
	}
}

func TestOtherCommandsCostNothing(t *testing.T) {
	script := shell.Parse("git commit -m x && make test && rm -rf build", t.TempDir())
	if allocations := testing.AllocsPerRun(10, func() { Suspects(script, "") }); allocations > 0 {
		t.Errorf("%v allocations for a command that installs nothing", allocations)
	}
}

func BenchmarkSuspects(b *testing.B) {
	root := b.TempDir()
	script := shell.Parse("npm install left-pad", root)
	for b.Loop() {
		Suspects(script, root)
	}
}
