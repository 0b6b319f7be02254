package languages

// All lists every language.
var All = []*Language{
	&Go, &Python, &JavaScript, &PHP, &Rust, &CSharp,
	&Java, &Kotlin, &Scala, &Ruby, &C, &CPP, &Swift, &Dart, &Elixir, &FSharp, &Zig, &Lua, &Perl,
	&Vue, &Svelte, &Shell, &SQL,
}

const (
	// noChecks is for a language whose files are recognised but not read.
	noChecks = Grammar | SyntaxCheck | WeakenCheck | noNames

	// noNames is for a language whose names and imports are not looked up.
	noNames = Parser | PackageCheck

	// noLayout is for a language with no package folders, caches or generated files of its own.
	noLayout = DependencyDirs | Caches | Generated

	noFrameworks = Routes | TableMarks
)

const springRoutes = `@(RestController|Controller|(Get|Post|Put|Patch|Delete|Request)Mapping)\b`

// The patterns for JUnit, TestNG and kotlin.test.
const (
	jvmTest = `^@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory|Property)\b`
	jvmSkip = `^@(\w+\.)*(Ignored?|Disabled\w*|Enabled(If|On|For|In)\w*)\b|^@Test\(.*enabled=false`

	jvmSkipCall = `^assume(True|False|That|NotNull|NoException)$|^(SkipException|TestAbortedException)$`
)

// The patterns for GoogleTest, Catch2, doctest, Boost.Test, Unity, Check, cmocka and Qt Test.
const (
	cTest     = `^test[_A-Z]|_test$`
	cSkipCall = `^(GTEST_SKIP|SKIP|QSKIP|RETURN_SKIP|TEST_IGNORE(_MESSAGE)?|skip)$`
	cAssert   = `^(EXPECT|REQUIRE|CHECK|BOOST_(CHECK|REQUIRE|TEST)|TEST_ASSERT|CU_ASSERT|ck_assert|cr_assert|QVERIFY|QCOMPARE)(_|$)`
)

// Go is the row for Go.
var Go = Language{
	Name:       "Go",
	Aliases:    []string{"golang"},
	Extensions: []string{".go"},
	Comments:   []string{"//", "/*"},
	Manifests: []Manifest{
		{Name: "go.mod", Locks: []string{"go.sum"}, LockedLines: `^(?:retract\b.*|//.*|(?:require\s+)?(\S.*?\sv\d\S*)\s*(?://.*)?)$`},
		{Name: "go.work", Locks: []string{"go.work.sum"}},
	},
	DependencyDirs: []string{"vendor"},
	Caches:         []string{"coverage.out"},
	Generated:      []string{"*.pb.go", "*.pb.gw.go", "*.gen.go"},
	Tests:          Tests{Names: []string{"*_test"}, Function: `^(Test|Fuzz|Example)`},
	LintConfigs:    []string{".golangci.*"},
	Routes: `\*gin\.Context\b|\becho\.Context\b|\bfiber\.Ctx\b|\w http\.ResponseWriter\b|\.(GET|POST|PUT|PATCH|DELETE|HandleFunc)\(\s*"` +
		`|\b(r|app|mux|\w*[rR]outer)\.(Get|Post|Put|Patch|Delete|Handle|Mount|Route)\(\s*"/[^"]*",`,
	TableMarks: []string{`gorm:"`, "gorm.Model", "ent.Schema", "bun.BaseModel"},
}

// Python is the row for Python.
var Python = Language{
	Name:         "Python",
	Extensions:   []string{".py", ".pyi", ".pyw"},
	Interpreters: []string{"python"},
	Comments:     []string{"#"},
	Manifests: []Manifest{
		{
			Name: "pyproject.toml", Locks: []string{"uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"}, WorkspaceLock: true,
			ConfiguresChecks: true,
			LockedKeys: []string{
				"project.dependencies", "project.optional-dependencies", "project.requires-python", "dependency-groups",
				"tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group", "tool.uv.sources", "tool.uv.dev-dependencies",
			},
		},
		{Name: "Pipfile", Locks: []string{"Pipfile.lock"}, LockedKeys: []string{"packages", "dev-packages"}},
		{Name: "setup.cfg", ConfiguresChecks: true},
		{Name: "tox.ini", ConfiguresChecks: true},
		{Name: "setup.py"}, {Name: "requirements*.txt"}, {Name: "pytest.ini"}, {Name: "manage.py"},
	},
	DependencyDirs: []string{"site-packages", ".venv", "venv"},
	Caches: []string{
		"__pycache__", ".venv", ".tox", ".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis",
		".coverage", "htmlcov", "*.egg-info", "*.pyc",
	},
	Generated: []string{"*_pb2.py", "*_pb2.pyi"},
	Tests: Tests{
		Names:    []string{"test_*", "*_test", "tests", "test"},
		Function: `^test`,
		Skip:     `^@(\w+\.)*(skip\w*|xfail|expectedFailure)\b|^pytestmark=.*\.(skip|xfail)|^__test__=False`,
		Configs:  []string{".coveragerc"},
	},
	LintConfigs: []string{"mypy.ini", ".mypy.ini", ".flake8", "ruff.toml", ".ruff.toml", ".pylintrc", "pyrightconfig.json"},
	Routes: `(?m)^urlpatterns\b|^\s*@\w+\.(route|api_route|websocket)\(|^\s*@\w+\.(get|post|put|patch|delete)\(\s*(path=)?['"][/'"]` +
		`|\.(add_url_rule|add_api_route|include_router|register_blueprint|add_resource)\(` +
		`|^\s*@(api_view|login_required)\b|^from django\.(shortcuts|views)\b` +
		`|^class \w+\([^)]*(APIView|ViewSet|MethodView|(Template|List|Detail|Form|Create|Update|Delete|Redirect|Login)View)\b` +
		`|^\s+(async )?def (get|post|put|patch|delete)\(self, request\b` +
		`|\breturn (render\(\s*request|JsonResponse\(|HttpResponse\w*\(|TemplateResponse\()`,
	TableMarks: []string{"models.Model)", "__tablename__", "db.Model)", "table=True", "mapped_column(", "sa.Table("},
}

// JavaScript is the row for JavaScript and TypeScript, which share their tools.
var JavaScript = Language{
	Name:         "JavaScript",
	Aliases:      []string{"typescript"},
	Extensions:   []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"},
	Interpreters: []string{"node"},
	Comments:     []string{"//", "/*"},
	Manifests: []Manifest{
		{
			Name:             "package.json",
			Locks:            []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"},
			WorkspaceLock:    true,
			ConfiguresChecks: true,
			LockedKeys: []string{
				"dependencies", "devDependencies", "optionalDependencies", "peerDependencies",
				"overrides", "resolutions", "pnpm.overrides", "workspaces",
			},
		},
		{Name: "deno.json", Locks: []string{"deno.lock"}, ConfiguresChecks: true},
	},
	DependencyDirs: []string{"node_modules"},
	Caches:         []string{"node_modules", ".nyc_output", ".eslintcache", ".next", ".turbo", "*.tsbuildinfo"},
	Generated:      []string{"*.min.js", "*.bundle.js", "*.gen.ts", "*.gen.js", "*.pb.ts", "*.pb.js"},
	Tests: Tests{
		Names:   []string{"*.test", "*.spec", "*.cy", "*_test", "*-test", "test-*", "test"},
		Folders: []string{"test", "tests", "Tests", "spec", "specs", "__tests__"},
		Calls:   true,
		Configs: []string{"playwright.config.*", "cypress.config.*", "karma.conf.*", ".nycrc*", ".c8rc*"},
	},
	LintConfigs: []string{".eslintrc*", "eslint.config.*", ".eslintignore", "biome.json*", "tsconfig*"},
	Routes: `\b(app|server|fastify|routes|\w*[rR]outer)\s*\.(get|post|put|patch|delete|all|use|route)(<[^(]*>)?\(\s*['"\x60][/*]` +
		`|\bexpress\.Router\(|\b(app|server|fastify)\.route\(\s*\{|\b(public|protected)Procedure\s*\.(input|query|mutation)\(` +
		`|\(\s*_?req(uest)?(: [\w.<>]+)?,\s*(res|response|reply)\b|@Controller\(` +
		`|\bexport (async )?(function|const) (GET|POST|PUT|PATCH|DELETE|getServerSideProps)\b|\bas (GET|POST)\b`,
	RoutePaths: `/pages/api/|/app/(.*/)?page\.(jsx?|mjs|tsx)$|/app/api/(.*/)?route\.\w+$|/\+(server|page\.server)\.\w+$`,
	TableMarks: []string{"pgTable(", "mysqlTable(", "sqliteTable(", "@Entity(", "new EntitySchema", "sequelize.define(", "DataTypes."},
}

// PHP is the row for PHP.
var PHP = Language{
	Name:         "PHP",
	Extensions:   []string{".php", ".phtml"},
	Interpreters: []string{"php"},
	Comments:     []string{"//", "/*", "#"},
	Manifests: []Manifest{{
		Name: "composer.json", Locks: []string{"composer.lock"}, ConfiguresChecks: true,
		LockedKeys: []string{"require", "require-dev", "conflict", "replace", "provide", "repositories", "minimum-stability"},
	}},
	DependencyDirs: []string{"vendor"},
	Caches:         []string{".phpunit.cache", ".phpunit.result.cache"},
	Tests: Tests{
		Names:      []string{"*Test"},
		Folders:    []string{"test", "tests", "Tests", "spec", "specs"},
		Function:   `^test`,
		Annotation: `^#\[Test\b|(?s)^/\*.*@test\b`,
		Calls:      true,
	},
	LintConfigs: []string{"psalm.xml*", "phpstan*.neon", "phpstan*.neon.dist"},
	Routes: `\bRoute::(get|post|put|patch|delete|any|match|view|redirect|resources?|apiResources?|group|middleware|prefix|controller)\(` +
		`|#\[Route\(|\bextends\s+\w*Controller\b|\$(app|router|routes|group)->(get|post|put|patch|delete)\(\s*['"]/`,
	RoutePaths: `/config/routes(/|\.php$)|/Http/Controllers/|/src/Controller/|Controller\.php$`,
	TableMarks: []string{`ORM\Entity`, `ORM\Column`},
	Lacks:      Generated,
}

// Rust is the row for Rust.
var Rust = Language{
	Name:       "Rust",
	Extensions: []string{".rs"},
	Comments:   []string{"//", "/*"},
	Manifests: []Manifest{{
		Name: "Cargo.toml", Locks: []string{"Cargo.lock"}, ConfiguresChecks: true, WorkspaceLock: true,
		LockedKeys: []string{
			"dependencies", "dev-dependencies", "build-dependencies", "target", "patch", "workspace.dependencies",
			"workspace.members", "workspace.package.version", "package.version", "package.name",
		},
	}},
	DependencyDirs: []string{"vendor"},
	Tests: Tests{
		Folders:    []string{"tests"},
		Inline:     []string{"#[test]", "::test]", "::test(", "_test]", "#[cfg(test)]", "cfg(all(test", "#[rstest"},
		Annotation: `^#\[(\w+::)*(test|rstest|test_case|\w+_test)\b`,
		Skip:       `^#!?\[(ignore|should_panic|cfg_attr\(.*,ignore|cfg\((any\(\)|false|FALSE))`,
	},
	Routes: `\.(route|nest)\(\s*"/|\bRouter::new\(\)\s*\.(route|nest|merge)\(|#\[(get|post|put|patch|delete)\("` +
		`|\basync fn [^{;]*(IntoResponse|\b(State|Path|Query|Json|Form|Html)<)`,
	TableMarks: []string{"table! {", "DeriveEntityModel"},
	Lacks:      Caches | Generated,
}

const packageReference = `^(<Package(?:Reference|Version ).*)`

// CSharp is the row for C#.
var CSharp = Language{
	Name:       "C#",
	Extensions: []string{".cs"},
	Comments:   []string{"//", "/*"},
	Manifests: []Manifest{
		{Name: "*.csproj", Locks: []string{"packages.lock.json"}, LockedLines: packageReference, ConfiguresChecks: true},
		{Name: "Directory.Packages.props", Locks: []string{"packages.lock.json"}, LockedLines: packageReference, ConfiguresChecks: true},
		{Name: "*.fsproj"}, {Name: "*.sln"}, {Name: "*.slnx"},
	},
	Generated: []string{"*.designer.cs", "*.g.cs"},
	Tests: Tests{
		Names:      []string{"*Tests", "*Test"},
		Folders:    []string{"test", "tests", "*Tests", "*.Test"},
		Annotation: `^\[(.*[,.])?(\w*Fact|\w*Theory|Test|TestCase|TestCaseSource|\w*TestMethod)(Attribute)?[\](,]`,
		Skip:       `^\[(.*,)?(Ignore|Explicit)\b|^\[.*[(,]Skip=`,
	},
	LintConfigs: []string{".editorconfig", ".globalconfig"},
	Routes: `\bclass \w+[^{;]*:\s*(Controller|ControllerBase|PageModel)\b|\[(ApiController|Http(Get|Post|Put|Patch|Delete))\b` +
		`|\.Map(Get|Post|Put|Patch|Delete|Group|Methods|ControllerRoute)\(`,
	TableMarks: []string{"DbSet<", "IEntityTypeConfiguration<", "[Table("},
	Lacks:      DependencyDirs | Caches,
}

// The languages below have no name resolver of their own.
var (
	Java = Language{
		Name:       "Java",
		Extensions: []string{".java"},
		Comments:   []string{"//", "/*"},
		Manifests: []Manifest{
			{Name: "pom.xml"},
			{Name: "build.gradle", Locks: []string{"gradle.lockfile"}},
			{Name: "build.gradle.kts", Locks: []string{"gradle.lockfile"}},
			{Name: "settings.gradle"}, {Name: "settings.gradle.kts"},
		},
		Caches: []string{".gradle"},
		Tests: Tests{
			Names: []string{"*Tests", "*Test"}, Folders: []string{"test", "androidTest", "integrationTest"},
			Function: `^test`, Annotation: jvmTest, Skip: jvmSkip, SkipCall: jvmSkipCall, Assert: `^fail$`,
		},
		Routes: springRoutes,
		Lacks:  DependencyDirs | Generated | TableMarks | noNames,
	}
	Kotlin = Language{
		Name:       "Kotlin",
		Extensions: []string{".kt"},
		Comments:   []string{"//", "/*"},
		Host:       &Java,
		Tests: Tests{
			Names: []string{"*Tests", "*Test"}, Folders: []string{"test", "*Test"},
			Annotation: jvmTest, Calls: true, Skip: jvmSkip, SkipCall: jvmSkipCall, Assert: `^fail$`,
		},
		Routes: springRoutes,
		Lacks:  noLayout | TableMarks | noNames,
	}
	Scala = Language{
		Name:       "Scala",
		Extensions: []string{".scala"},
		Comments:   []string{"//", "/*"},
		Manifests:  []Manifest{{Name: "build.sbt"}},
		Tests:      Tests{Names: []string{"*Test"}, Folders: []string{"test"}},
		Lacks:      noLayout | noFrameworks | noChecks | TestRunner,
	}
	Ruby = Language{
		Name:           "Ruby",
		Extensions:     []string{".rb"},
		Comments:       []string{"#"},
		Manifests:      []Manifest{{Name: "Gemfile", Locks: []string{"Gemfile.lock"}}, {Name: "*.gemspec"}},
		DependencyDirs: []string{"vendor"},
		Interpreters:   []string{"ruby"},
		Tests: Tests{
			Names: []string{"*_spec", "*_test", "test_*"}, Function: `^test_`, Calls: true,
			SkipCall: `^(skip|pending|omit(_if|_unless)?|pend)$`, Assert: `^(refute|must|wont|flunk)(_|$)`,
		},
		RoutePaths: `/config/routes(/|\.rb$)|/app/controllers/`,
		TableMarks: []string{"ActiveRecord::Schema"},
		Lacks:      Caches | Generated | noNames,
	}
	C = Language{
		Name:       "C",
		Extensions: []string{".c", ".h"},
		Comments:   []string{"//", "/*"},
		Manifests:  []Manifest{{Name: "CMakeLists.txt"}, {Name: "meson.build"}},
		Generated:  []string{"*.pb.h", "*.pb.c"},
		Tests: Tests{
			Names: []string{"test_*", "*_test"}, Folders: []string{"test", "tests"},
			Function: cTest, SkipCall: cSkipCall, Assert: cAssert,
		},
		Lacks: DependencyDirs | Caches | noFrameworks | noNames,
	}
	CPP = Language{
		Name:       "C++",
		Extensions: []string{".cpp", ".cc", ".cxx", ".hpp", ".hh", ".hxx"},
		Comments:   []string{"//", "/*"},
		Host:       &C,
		Generated:  []string{"*.pb.cc"},
		Tests: Tests{
			Names: []string{"test_*", "*_test", "*_unittest"}, Folders: []string{"test", "tests"},
			Function: cTest, SkipCall: cSkipCall, Assert: cAssert,
		},
		Lacks: DependencyDirs | Caches | noFrameworks | noNames,
	}
	Swift = Language{
		Name:       "Swift",
		Extensions: []string{".swift"},
		Comments:   []string{"//", "/*"},
		Manifests:  []Manifest{{Name: "Package.swift", Locks: []string{"Package.resolved"}}},
		Generated:  []string{"*.pb.swift"},
		Tests: Tests{
			Names: []string{"*Tests"}, Folders: []string{"*Tests"}, Function: `^test`, Annotation: `^@Test\b`, Calls: true,
			Skip:     `^@(Test|Suite)\(.*\.(disabled|enabled)\(`,
			SkipCall: `^(XCTSkip(If|Unless)?|XCTExpectFailure|withKnownIssue)$`, Assert: `^(XCT(Assert|Unwrap|Fail)|_expect$|_require$)`,
		},
		Lacks: DependencyDirs | Caches | noFrameworks | noNames | TestRunner,
	}
	Dart = Language{
		Name:       "Dart",
		Extensions: []string{".dart"},
		Comments:   []string{"//", "/*"},
		Manifests:  []Manifest{{Name: "pubspec.yaml", Locks: []string{"pubspec.lock"}}},
		Caches:     []string{".dart_tool"},
		Generated:  []string{"*.g.dart", "*.pb.dart"},
		Tests:      Tests{Names: []string{"*_test"}},
		Lacks:      DependencyDirs | noFrameworks | noChecks | TestRunner,
	}
	Elixir = Language{
		Name:       "Elixir",
		Extensions: []string{".ex", ".exs"},
		Comments:   []string{"#"},
		Manifests:  []Manifest{{Name: "mix.exs", Locks: []string{"mix.lock"}}},
		Generated:  []string{"*.pb.ex"},
		Tests:      Tests{Names: []string{"*_test"}},
		Lacks:      DependencyDirs | Caches | noFrameworks | noChecks | TestRunner,
	}
	FSharp = Language{
		Name:       "F#",
		Extensions: []string{".fs"},
		Comments:   []string{"//"},
		Host:       &CSharp,
		Tests:      Tests{Names: []string{"*Tests", "*Test"}, Folders: []string{"test", "tests", "*Tests"}},
		Lacks:      noLayout | noFrameworks | noChecks,
	}
	Zig = Language{
		Name:       "Zig",
		Extensions: []string{".zig"},
		Comments:   []string{"//"},
		Manifests:  []Manifest{{Name: "build.zig"}},
		Caches:     []string{".zig-cache"},
		Tests:      Tests{Inline: []string{"\ntest \"", "\ntest {"}},
		Lacks:      DependencyDirs | Generated | noFrameworks | noChecks | TestRunner,
	}
	Lua = Language{
		Name:       "Lua",
		Extensions: []string{".lua"},
		Comments:   []string{"--"},
		Manifests:  []Manifest{{Name: "*.rockspec"}},
		Tests:      Tests{Names: []string{"*_spec", "*_test"}},
		Lacks:      noLayout | noFrameworks | noChecks | TestRunner,
	}
	Perl = Language{
		Name:       "Perl",
		Extensions: []string{".pl", ".pm"},
		Comments:   []string{"#"},
		Manifests:  []Manifest{{Name: "cpanfile", Locks: []string{"cpanfile.snapshot"}}, {Name: "Makefile.PL"}},
		Lacks:      noLayout | TestFiles | noFrameworks | noChecks | TestRunner,
	}
	Vue = Language{
		Name:       "Vue",
		Extensions: []string{".vue"},
		Comments:   []string{"//", "/*"},
		Host:       &JavaScript,
		Lacks:      noLayout | TestFiles | noFrameworks | WeakenCheck,
	}
	Svelte = Language{
		Name:       "Svelte",
		Extensions: []string{".svelte"},
		Comments:   []string{"//", "/*"},
		Host:       &JavaScript,
		Lacks:      noLayout | TestFiles | noFrameworks | WeakenCheck,
	}
	Shell = Language{
		Name:       "Shell",
		Extensions: []string{".sh", ".bash", ".zsh", ".ksh", ".bats"},
		Comments:   []string{"#"},
		Lacks:      Manifests | noLayout | TestFiles | noFrameworks | Grammar | noNames | WeakenCheck | TestRunner,
	}
	SQL = Language{
		Name:       "SQL",
		Extensions: []string{".sql"},
		Comments:   []string{"--", "/*"},
		Lacks:      Manifests | noLayout | TestFiles | noFrameworks | noChecks | TestRunner,
	}
)
