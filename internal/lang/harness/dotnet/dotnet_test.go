package dotnet

import (
	"path/filepath"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/harnesstest"
)

func TestDotnet(t *testing.T) {
	testenv.Need(t, "dotnet")
	t.Setenv("DOTNET_CLI_TELEMETRY_OPTOUT", "1")
	t.Setenv("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1")
	t.Setenv("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
	h := Harness()
	job, _ := harnesstest.InCopy(t, h, harnesstest.Job(t, harnesstest.Project(t, "testdata/shop.txtar"), "dotnet test --no-build"))
	job.Cover = []string{"Calc.cs"}
	job.Files = []string{"tests/CalcTests.cs"}
	report := harnesstest.Run(t, h, job)
	harnesstest.WantTests(t, report, map[string]harness.Status{
		"tests/CalcTests.cs: CalcTests.Adds":  harness.Passed,
		"tests/CalcTests.cs: CalcTests.Wrong": harness.Failed,
	})
	harnesstest.WantIsolation(t, report, harness.Isolated)
	if len(report.Gaps) != 1 || textfile.Exists(job.Origin, "obj") {
		t.Errorf("gaps: %v; or the run wrote into the user's tree", report.Gaps)
	}
}

func TestNamesAndFiles(t *testing.T) {
	job := &harness.Job{Dir: ".", Root: testenv.Tree(t, map[string]string{
		"a/CalcTests.cs": "namespace Shop;\nclass CalcTests {}",
		"b/One.cs":       "namespace Shop;\npublic partial class CalcTests { void Adds() {} }",
		"b/Two.cs":       "namespace Shop;\npublic partial class CalcTests { void Sums() {} }",
	})}
	code := readSources(job)
	for _, c := range []struct{ class, method, shown, want string }{
		{"Shop.CalcTests", "Sums", "Shop.CalcTests.Sums(a: 1.5)", "b/Two.cs: CalcTests.Sums(a: 1.5)"},
		{"Shop.CalcTests, B, Version=1.0", "Adds", "Adds", "b/One.cs: CalcTests.Adds"},
		{"Shop.CalcTests+Inner", "Sums(1)", "Sums(1)", "b/Two.cs: CalcTests+Inner.Sums(1)"},
		{"Shop.Generated", "A", "A", "b: Shop.Generated.A"},
	} {
		method := testMethod{Assembly: filepath.Join(job.Root, "b/bin/Debug/B.dll"), Class: c.class, Name: c.method}
		if file, name := identify(job, code, method, c.shown); file+": "+name != c.want {
			t.Errorf("got %s: %s, want %s", file, name, c.want)
		}
	}
}

func TestCoverletMustRecordEveryAssembly(t *testing.T) {
	job := &harness.Job{Root: testenv.Tree(t, map[string]string{"src/Calc.cs": "{\na();\nb();\n"}), Cover: []string{"src/Calc.cs"}}
	job.Scratch = testenv.Tree(t, map[string]string{"1/coverage.cobertura.xml": `<?xml version="1.0" encoding="utf-8"?>
		<coverage><sources><source>` + job.Root + `/src/</source></sources><packages><package><classes><class filename="Calc.cs"><lines>
		<line number="1" hits="0"/><line number="2" hits="3"/><line number="3" hits="0"/>
		</lines></class></classes></package></packages></coverage>`})
	report := &harness.Report{}
	addCoverage(job, report, 1)
	harnesstest.WantUnrun(t, report, "src/Calc.cs", 3)
	report = &harness.Report{}
	if addCoverage(job, report, 2); len(report.Coverage) > 0 || len(report.Gaps) != 1 {
		t.Errorf("got %+v, want a gap", report)
	}
}
