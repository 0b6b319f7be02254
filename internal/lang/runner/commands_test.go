package runner

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
	"chainguard/internal/project/shell"
)

var (
	mavenProject  = map[string]string{"pom.xml": "<project/>", "mvnw": "", "app/pom.xml": "", "app/src/test/java/CalcTest.java": ""}
	gradleProject = map[string]string{"settings.gradle": "", "gradlew": "", "app/build.gradle": "", "app/src/test/kotlin/CalcTest.kt": ""}
	railsProject  = map[string]string{"Gemfile": "", "bin/rails": "", "Rakefile": "Rails.application.load_tasks", "test/a_test.rb": ""}
	rspecProject  = map[string]string{"Gemfile": "", ".rspec": "", "spec/a_spec.rb": "", "Rakefile": "task default: :build"}
	cmakeProject  = map[string]string{"CMakeLists.txt": "enable_testing()", "calc.c": "", "out/CMakeCache.txt": "", "out/sub/Makefile": ""}
	bunProject    = map[string]string{"package.json": "{}", "bun.lock": "", "a.test.ts": `import { test } from "bun:test"`}
	denoProject   = map[string]string{"deno.json": `{"tasks": {"test": "deno test -A"}}`, "a_test.ts": ""}
	dotnetProject = map[string]string{"A.sln": "", "A/A.csproj": "", "A/Calc.cs": "", "A.Tests/A.Tests.csproj": "xunit"}
)

func extended(project map[string]string, namesAndTexts ...string) map[string]string {
	files := maps.Clone(project)
	for i := 0; i < len(namesAndTexts); i += 2 {
		files[namesAndTexts[i]] = namesAndTexts[i+1]
	}
	return files
}

func TestAdvisedCommands(t *testing.T) {
	for _, c := range []struct {
		project map[string]string
		want    string
	}{
		{mavenProject, "./mvnw test"},
		{extended(mavenProject, "pom.xml", "maven-failsafe-plugin"), "./mvnw verify"},
		{map[string]string{"pom.xml": "", "src/main/java/Calc.java": ""}, ""},
		{gradleProject, "./gradlew test"},
		{railsProject, "bin/rails test"},
		{rspecProject, "bundle exec rspec"},
		{extended(railsProject, "spec/a_spec.rb", ""), "bundle exec rspec && bin/rails test"},
		{map[string]string{"Rakefile": "Rake::TestTask.new", "spec/a_spec.rb": `require "minitest/autorun"`}, "rake test"},
		{map[string]string{"test/test_a.rb": ""}, `ruby -Ilib -Itest -e 'Dir["./test/**/{*_test,test_*}.rb"].each { |file| require file }'`},
		{cmakeProject, "cmake -B out && cmake --build out && ctest --test-dir out --output-on-failure"},
		{map[string]string{"CMakeLists.txt": "project(calc)"}, ""},
		{bunProject, "bun test"},
		{extended(bunProject, "a.test.ts", `import { test } from "vitest"`), ""},
		{denoProject, "deno task test"},
		{extended(denoProject, "deno.json", "{}"), "deno test"},
		{map[string]string{"playwright.config.ts": "", "e2e/a.spec.ts": ""}, "npx --no playwright test"},
		{map[string]string{"cypress.config.js": "", "cypress/e2e/a.cy.js": ""}, "npx --no cypress run"},
	} {
		root := testenv.Tree(t, c.project)
		if got, _ := Detect(root); got.Command != c.want {
			t.Errorf("got %q, want %q", got.Command, c.want)
		}
		for _, selection := range Selections(c.want, root) {
			if selection.Opaque || !selection.Whole() || selection.Dir != "." {
				t.Errorf("%s is not read as a whole run: %+v", c.want, selection)
			}
		}
	}
}

// Each command is given the output of a passing run. Commands are separated by " ; ".
func TestWhatACommandSelects(t *testing.T) {
	for _, c := range []struct {
		project                 map[string]string
		recording               string
		whole, partial, noTests string
	}{
		{mavenProject, "maven/pass",
			"mvn -B -ntp clean test ; ./mvnw -T1C package -DskipTests=false ; mvn install -D a=b ; cd app && mvn -f ../pom.xml verify",
			"mvn test -Dtest=A ; mvn test -D groups=fast ; mvn -pl app -am test ; mvn -pl . test ; mvn test -rf :app ; " +
				"mvn test -Dsurefire.excludes=A ; MAVEN_ARGS=-Dtest=A mvn test",
			"mvn compile ; mvn install -DskipTests ; mvn test -Dmaven.test.skip=true ; mvn -pl test compile ; mvn test-compile ; mvn -v"},
		{extended(mavenProject, "pom.xml", "maven-failsafe-plugin"), "maven/pass", "mvn install", "mvn test ; mvn verify -DskipITs", ""},
		{gradleProject, "gradle/pass",
			"./gradlew clean test --no-daemon ; gradle check ; ./gradlew build -x lint ; ./gradlew test integrationTest -Pa=b",
			"./gradlew test --tests A ; ./gradlew :app:test ; ./gradlew :test ; ./gradlew integrationTest ; ./gradlew build -x :app:test",
			"./gradlew build -x test ; ./gradlew build -x check ; ./gradlew assemble ; ./gradlew compileTestJava checkstyleTest ; " +
				"./gradlew test -m ; ./gradlew help --task test"},
		{railsProject, "rails/pass",
			"bin/rails test ; bundle exec rails t -v ; bin/rails db:prepare test ; rake ; bin/rails test:all ; bundle exec rake test TESTOPTS=-v",
			"bin/rails test test/a_test.rb:3 ; bin/rails test:models ; bin/rails test -n /a/ ; rake test TESTOPTS=--name=a ; N=a rake test ; " +
				"ruby -Itest test/a_test.rb",
			"bin/rails db:migrate ; bin/rails generate model test ; rake -T test ; ruby -c test/a_test.rb ; ruby -e 'puts 1'"},
		{rspecProject, "rspec/pass",
			"bundle exec rspec -fd ; bin/rspec spec ; rake spec ; rspec --order rand --fail-fast",
			"rspec spec/a_spec.rb:3 ; rspec --tag ~slow ; rspec --only-failures ; rake spec SPEC=spec/a_spec.rb ; SPEC_OPTS='-e a' rspec",
			"rspec --dry-run ; rake"},
		{cmakeProject, "ctest/pass",
			"ctest --test-dir out -j 4 ; cd out && ctest -C Debug ; cmake --build out && cmake --build out --target test",
			"ctest --test-dir out -LE slow ; ctest --test-dir out -Radds ; ctest --test-dir out/sub ; ctest --rerun-failed",
			"ctest -N ; cmake --build out"},
		{bunProject, "bun/pass",
			"bun test --timeout 100 --bail ; bun --bun test", "bun test a ; bun test -t a ; bun test --changed", "bun install"},
		{denoProject, "deno/pass",
			"deno test -A --allow-net=a ; deno task test", "deno test --filter a ; deno test --ignore=a", "deno test --no-run"},
		{map[string]string{"package.json": `{"scripts": {"test": "jest"}}`, "a.test.js": ""}, "playwright/pass",
			"", "npx playwright test", "npx playwright test --list ; npx playwright install"},
	} {
		root := testenv.Tree(t, c.project)
		output := load(t, c.recording).output
		for want, commands := range map[Outcome]string{Passed: c.whole, Partial: c.partial, "": c.noTests} {
			for command := range strings.SplitSeq(commands, " ; ") {
				script := shell.Parse(command, root)
				if want == "" || command == "" {
					if Recognise(script, root, "") {
						t.Errorf("%s is taken for a test run", command)
					}
				} else if got := judged(t, root, "", command, output, 0); got.Outcome != want {
					t.Errorf("%s: got %s (%s), want %s", command, got.Outcome, got.Reason, want)
				}
			}
		}
	}
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(strings.Join(lines[max(0, len(lines)-n):], "\n"))
}

func TestTheEndOfASummary(t *testing.T) {
	twoProjects := extended(dotnetProject, "B.Tests/B.Tests.csproj", "xunit")
	twoFrameworks := extended(dotnetProject, "A.Tests/A.Tests.csproj", "xunit <TargetFrameworks>")
	for _, c := range []struct {
		project   map[string]string
		recording string
		lines     int
		want      Outcome
	}{
		{nil, "bun/pass", 3, Passed}, {nil, "bun/skipped", 2, Unproven}, {nil, "bun/broken-unhandled", 3, Failed},
		{nil, "playwright/pass", 4, Passed}, {nil, "playwright/pass", 1, Unproven},
		{nil, "ava/pass", 4, Passed}, {nil, "ava/fail", 1, Unproven}, {nil, "deno/pass", 1, Passed}, {nil, "cypress/pass", 1, Passed},
		{nil, "rspec/fail", 1, Failed}, {nil, "minitest/fail", 2, Failed}, {nil, "ctest/fail", 1, Failed},
		{nil, "maven/pass", 10, Passed}, {nil, "maven/fail", 2, Failed},
		{nil, "gradle/pass", 6, Passed}, {nil, "gradle/zero", 2, Unproven},
		{dotnetProject, "dotnet/pass-ja", 1, Passed}, {twoProjects, "dotnet/pass", 1, Unproven}, {twoFrameworks, "dotnet/pass", 1, Unproven},
		{twoProjects, "testingplatform/pass-de", 6, Passed},
	} {
		rec := load(t, c.recording)
		command := fmt.Sprintf("%s 2>&1 | tail -%d", rec.command, c.lines)
		if got := judged(t, testenv.Tree(t, c.project), "", command, lastLines(rec.output, c.lines), 0); got.Outcome != c.want {
			t.Errorf("%s, last %d lines: got %s (%s), want %s", c.recording, c.lines, got.Outcome, got.Reason, c.want)
		}
	}
}

func TestBuildReports(t *testing.T) {
	const surefire, results = "libs/core/target/surefire-reports/TEST-CalcTest.xml", "app/build/test-results/test/TEST-CalcTest.xml"
	const succeeded = "\n\nBUILD SUCCESSFUL in 1s\n"
	const fresh, old = time.Duration(0), time.Hour
	for _, c := range []struct {
		command, output, report string
		age                     time.Duration
		want                    Outcome
	}{
		{"mvn -q test", "", "surefire", fresh, Passed},
		{"mvn -q test 2>&1 | tail -20", "", "surefire", fresh, Passed},
		{"mvn test | tail -1", "[INFO] BUILD SUCCESS", "surefire", fresh, Passed},
		{"mvn test | tail -1", "[INFO] ---", "surefire", fresh, Unproven}, // another module may not have compiled
		{"mvn -q test", "", "surefire", old, Unproven},
		{"mvn test > /dev/null", "", "", fresh, Unproven},
		{"mvn test -Dmaven.test.failure.ignore | tail -1", "[INFO] BUILD SUCCESS", "gradle-failed", fresh, Failed},
		{"gradle test", load(t, "gradle/skipped").output, "gradle-skipped", fresh, Empty},
		{"gradle test", load(t, "gradle/skipped-logged").output, "gradle-skipped", fresh, Empty},
		{"gradle test", "> Task :app:test UP-TO-DATE" + succeeded, "gradle-failed", old, Failed}, // after a run with ignoreFailures
		{"gradle test", "> Task :app:test UP-TO-DATE" + succeeded, "gradle-skipped", old, Empty},
		{"gradle test", "> Task :app:test SKIPPED" + succeeded, "surefire", old, Empty},
		{"gradle test", "> Task :test" + succeeded, "gradle-failed", old, Passed}, // app is no longer in the build
		{"gradle -q test", "", "surefire", fresh, Passed},
		{"gradle -q test", "", "surefire", old, Unproven}, // the task may be disabled
		{"gradle test | tail -2", succeeded, "surefire", old, Unproven},
		{"gradle test", "> Task :app:test UP-TO-DATE" + succeeded, "surefire", old, Passed},
		{"timeout 0.000001 mvn -q test | tail", "", "surefire", fresh, Unproven}, // stopped between two modules
		{"timeout 600 mvn -q test | tail", "", "surefire", fresh, Passed},
		{"gradle -q test 2> /dev/null || true", "", "surefire", old, Unproven},
		{"gradle test > /dev/null 2>&1; gradle jar", succeeded, "surefire", old, Unproven},
		{"gradle -q test", "", "", fresh, Unproven},
		{"gradle check", "> Task :check" + succeeded, "", fresh, Unproven},
	} {
		project, place := gradleProject, results
		if strings.HasPrefix(c.command, "mvn") {
			project = extended(mavenProject, "libs/core/pom.xml", "")
			place = surefire
		}
		started := time.Now()
		if c.report != "" {
			project = extended(project, place, readText("testdata", "junit-"+c.report+".xml"))
		}
		root := testenv.Tree(t, project)
		if c.age != fresh {
			setTime(t, root, place, started.Add(-c.age))
		} else if c.report != "" {
			setTime(t, root, place, time.Now()) // the files were written in any order
		}
		got, _ := Judge(Call{Script: shell.Parse(c.command, root), Root: root, Output: c.output, ExitKnown: true, Started: started})
		if got.Outcome != c.want {
			t.Errorf("%s with %q, %v old: got %s (%s), want %s", c.command, c.report, c.age, got.Outcome, got.Reason, c.want)
		}
	}
}

func TestQuietGradleCountsReportsThatAreNewerThanTheCode(t *testing.T) {
	const report = "app/build/test-results/test/TEST-CalcTest.xml"
	root := testenv.Tree(t, extended(gradleProject, report, readText("testdata", "junit-surefire.xml")))
	setTime(t, root, report, time.Now().Add(time.Minute))
	got, _ := Judge(Call{Script: shell.Parse("gradle -q test", root), Root: root, ExitKnown: true, Started: time.Now().Add(time.Hour)})
	if got.Outcome != Passed {
		t.Errorf("got %s (%s)", got.Outcome, got.Reason)
	}
}

func setTime(t *testing.T, root, name string, when time.Time) {
	t.Helper()
	if err := os.Chtimes(filepath.Join(root, name), when, when); err != nil {
		t.Fatal(err)
	}
}

func TestProgramsOlderThanTheirSourceProveNothing(t *testing.T) {
	for _, c := range []struct {
		project                            map[string]string
		program, recording, command, build string
	}{
		{cmakeProject, "out/calc_test.exe", "ctest/pass", "ctest --test-dir out", "cmake --build out"},
		{dotnetProject, "A.Tests/bin/Debug/A.Tests.dll", "dotnet/pass", "dotnet test --no-build", "dotnet build"},
	} {
		root := testenv.Tree(t, extended(c.project, c.program, ""))
		check := func(command string, want Outcome) {
			if got := judged(t, root, "", command, load(t, c.recording).output, 0); got.Outcome != want {
				t.Errorf("%s: got %s (%s), want %s", command, got.Outcome, got.Reason, want)
			}
		}
		setTime(t, root, c.program, time.Now().Add(time.Minute))
		check(c.command, Passed)
		setTime(t, root, c.program, time.Now().Add(-time.Minute))
		check(c.command, Unproven)
		check(c.build+" > /dev/null; "+c.command, Unproven)
		check(c.build+" && "+c.command, Passed)
	}
}

func TestFocusedExamplesMakeARunPartial(t *testing.T) {
	for source, want := range map[string]Outcome{`fit "a" do`: Partial, `it "a", :focus do`: Partial, `fit = line("a")`: Passed} {
		root := testenv.Tree(t, extended(rspecProject, "spec/a_spec.rb", source))
		if got := judged(t, root, "", "rspec | tail -1", "1 example, 0 failures", 0); got.Outcome != want {
			t.Errorf("%s: got %s, want %s", source, got.Outcome, want)
		}
	}
}

// BenchmarkParsers is the cost of output from an unknown script, which every parser reads.
func BenchmarkParsers(b *testing.B) {
	lines := CleanLines(strings.Repeat("12:00:01 INFO server: handled GET /orders/17 in 3 ms (cached)\n", 10_000))
	for _, r := range runners() {
		b.Run(r.name, func(b *testing.B) {
			for b.Loop() {
				r.parse(lines)
			}
		})
	}
}

func TestBunBehindRTK(t *testing.T) {
	for name, want := range map[string]Outcome{"bun/pass": Passed, "bun/skipped": Empty, "bun/fail": Failed, "bun/broken-unhandled": Failed} {
		output := "OUTPUT (last 5 lines):\n" + lastLines(load(t, name).output, 5)
		if got := judged(t, t.TempDir(), "", "rtk test bun test 2>&1 | tail -30", output, 0); got.Outcome != want {
			t.Errorf("%s: got %s (%s), want %s", name, got.Outcome, got.Reason, want)
		}
	}
}
