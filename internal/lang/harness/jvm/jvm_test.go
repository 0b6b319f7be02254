package jvm

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/harnesstest"
	"chainguard/internal/lang/harness/reports"
)

const (
	calc     = "calc/src/main/java/shop/Calc.java"
	tillTest = "till/src/test/java/shop/TillTest.java"
	adds     = "TillTest$Sums.adds"
)

var allTests = map[string]harness.Status{
	"calc/src/test/java/shop/CalcTest.java: CalcTest.wrong":   harness.Failed,
	"calc/src/test/java/shop/CalcTest.java: CalcTest.later":   harness.Skipped,
	"calc/src/test/java/shop/CalcTest.java: CalcTest.refuses": harness.Passed,
	tillTest + ": " + adds: harness.Passed,
}

func TestMaven(t *testing.T) {
	testenv.Slow(t, "starts Maven")
	testenv.Need(t, "mvn")
	t.Setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
	h := Maven()
	job, tree := harnesstest.InCopy(t, h, harnesstest.Job(t, harnesstest.Project(t, "testdata/shop.txtar"), "mvn -B -ntp test"))
	job.Cover = []string{calc}
	job.Tests = []harness.Test{{Path: tillTest, Name: adds}}
	source := reports.Text(job.Root, calc)
	harnesstest.Put(t, tree, calc, strings.Replace(source, "a + b", "a - b", 1))
	report := harnesstest.Run(t, h, job)
	harnesstest.WantTests(t, report, map[string]harness.Status{tillTest + ": " + adds: harness.Failed})
	if len(report.Coverage) > 0 || len(report.Gaps) != 1 {
		t.Errorf("the argLine dropped the plugin's agent, yet coverage is %v, with gaps %v", report.Coverage, report.Gaps)
	}

	// That run left JaCoCo in the local repository. The file that is put back is compiled again.
	job.Tests = nil
	harnesstest.Put(t, tree, calc, source)
	harnesstest.Put(t, tree, "pom.xml", regexp.MustCompile(`.*jacoco.*`).ReplaceAllString(reports.Text(job.Root, "pom.xml"), ""))
	report = harnesstest.Run(t, h, job)
	harnesstest.WantTests(t, report, allTests)
	harnesstest.WantUnrun(t, report, calc, 6, 17)
	harnesstest.WantIsolation(t, report, harness.Isolated)
	if textfile.Exists(job.Origin, "calc/target") {
		t.Error("the runs wrote into the user's tree")
	}
}

func TestGradle(t *testing.T) {
	testenv.Slow(t, "starts Gradle")
	testenv.Need(t, "gradle")
	t.Setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
	h := Gradle()
	job, tree := harnesstest.InCopy(t, h, harnesstest.Job(t, harnesstest.Project(t, "testdata/shop.txtar"), "gradle test"))
	// One module does not compile, and the other's report is from the user's last build.
	harnesstest.Put(t, tree, tillTest, "class {")
	harnesstest.Put(t, tree, "till/build/test-results/test/TEST-a.xml", `<testsuite><testcase classname="A" name="stale"/></testsuite>`)
	harnesstest.Put(t, tree, "calc/src/test/java/shop/LeftOutTest.java", "class LeftOutTest { @org.junit.jupiter.api.Test void a() {} }")
	job.Files = []string{"calc/src/test/java/shop/CalcTest.java"}
	report := harnesstest.Run(t, h, job)
	harnesstest.WantBroken(t, report, tillTest)
	harnesstest.WantIsolation(t, report, harness.Isolated)
	if !report.Incomplete {
		t.Error("a build that failed is complete")
	}
	report.Incomplete = false
	want := maps.Clone(allTests)
	delete(want, tillTest+": "+adds)
	harnesstest.WantTests(t, report, want)
	if textfile.Exists(job.Origin, ".gradle") {
		t.Error("the run wrote into the user's tree")
	}
}

func TestRetriesAndRepeatedNames(t *testing.T) {
	job := &harness.Job{Root: testenv.Tree(t, map[string]string{
		"a/src/test/kotlin/CalcTest.kt":          "",
		"b/src/test/kotlin/CalcTest.kt":          "",
		"b/target/test-classes/TEST-fixture.xml": `<testsuite><testcase classname="Fixture" name="a"/></testsuite>`,
		"b/target/surefire-reports/TEST-a.xml": `<testsuite>
			<testcase classname="shop.CalcTest" name="retried"><flakyFailure message="no"/></testcase>
			<testcase classname="shop.CalcTest" name="[1] shop.Item@1b2c3d4e"/>
			<testcase classname="shop.CalcTest" name="[1] shop.Item@5f6a7b8c"><error message="no"/></testcase>
			<testcase classname="shop.Elsewhere" name="a()"/></testsuite>`,
	})}
	report := &harness.Report{}
	addTests(job, report)
	harnesstest.WantTests(t, report, map[string]harness.Status{
		"b/src/test/kotlin/CalcTest.kt: CalcTest.retried":            harness.Flaky,
		"b/src/test/kotlin/CalcTest.kt: CalcTest.[1] shop.Item":      harness.Passed,
		"b/src/test/kotlin/CalcTest.kt: CalcTest.[1] shop.Item (#2)": harness.Failed,
		"b: shop.Elsewhere.a": harness.Passed,
	})
}

func TestOneModulesDataDoesNotSpeakForAnother(t *testing.T) {
	job := &harness.Job{Root: testenv.Tree(t, map[string]string{"a/target/jacoco.exec": "", "a/target/surefire-reports/TEST-a.xml": ""})}
	before := hasModuleWithoutData(job)
	testenv.Write(t, job.Root, "b/target/surefire-reports/TEST-b.xml", "")
	if after := hasModuleWithoutData(job); before || !after {
		t.Errorf("got %t, then %t", before, after)
	}
}
