package reports

import (
	"strings"
	"testing"

	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/harnesstest"
)

func TestCompileErrorsNameTheirFile(t *testing.T) {
	job := &harness.Job{Root: t.TempDir() + "/my shop", Dir: "."}
	for name, want := range map[string]string{"maven": "src/test/java/CalcTest.java", "dotnet test": "Calc.cs"} {
		output := Text("../../runner/testdata/captured", strings.Fields(name)[0], "broken.txt")
		report := &harness.Report{}
		AddCompileErrors(job, report, name, ".", strings.ReplaceAll(output, "/project", job.Root))
		harnesstest.WantBroken(t, report, want)
	}
}
