package phpunit

import (
	"os"
	"path/filepath"
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/harnesstest"
	"chainguard/internal/lang/runner"
)

func TestPHPUnit(t *testing.T) {
	testenv.Slow(t, "starts PHPUnit and Composer")
	testenv.Need(t, "phpunit")
	testenv.Need(t, "composer")
	t.Setenv("COMPOSER_HOME", t.TempDir())
	t.Setenv("COMPOSER_ALLOW_SUPERUSER", "1")
	h := Harness()
	own := harnesstest.Job(t, harnesstest.Project(t, "testdata/shop.txtar"), "composer test")
	if ran, err := own.Exec(t.Context(), "composer dump-autoload"); err != nil || ran.Exit != 0 {
		t.Fatal(ran, err)
	}
	job, tree := harnesstest.InCopy(t, h, own)
	job.Cover = []string{"src/Calc.php", "legacy/Unused.php"}
	report := harnesstest.Run(t, h, job)
	harnesstest.WantTests(t, report, map[string]harness.Status{
		`tests/CalcTest.php: CalcTest::testAdds with data set "wrong"`: harness.Failed,
		`tests/CalcTest.php: CalcTest::testAdds with data set "right"`: harness.Passed,
		"tests/CalcTest.php: CalcTest::testLater":                      harness.Skipped,
		"tests/OtherTest.php: OtherTest::testGone":                     harness.Failed,
	})
	harnesstest.WantUnrun(t, report, "src/Calc.php", 9)
	harnesstest.WantUnrun(t, report, "legacy/Unused.php", 6)
	harnesstest.WantIsolation(t, report, harness.Isolated)
	if textfile.Exists(job.Origin, ".phpunit.result.cache") {
		t.Error("the run wrote into the user's tree")
	}

	// The base has a class that the user's map of classes lacks.
	job.Command = "phpunit"
	job.Cover = nil
	job.Tests = []harness.Test{{Path: "tests/OtherTest.php", Name: "OtherTest::testGone"}}
	harnesstest.Put(t, tree, "legacy/Gone.php", "<?php class Gone {}")
	report = harnesstest.Run(t, h, job)
	harnesstest.WantTests(t, report, map[string]harness.Status{"tests/OtherTest.php: OtherTest::testGone": harness.Passed})

	harnesstest.Put(t, tree, "tests/OtherTest.php", "<?php class OtherTest extends Missing {}")
	harnesstest.WantBroken(t, harnesstest.Run(t, h, job), "tests/OtherTest.php")

	// A linked vendor folder leads back to the user's source.
	linked, _ := harnesstest.InCopy(t, harness.Harness{}, own)
	if err := os.Symlink(filepath.Join(own.Root, "vendor"), filepath.Join(linked.Root, "vendor")); err != nil {
		t.Fatal(err)
	}
	linked.Command = "phpunit"
	harnesstest.WantIsolation(t, harnesstest.Run(t, h, linked), harness.Leaked)
}

func TestPestNamesItsFileWithTheTest(t *testing.T) {
	job := &harness.Job{Root: t.TempDir(), Dir: "api"}
	file, name := identify(job, runner.JUnitCase{Name: "it adds", Class: "Tests.Unit.CalcTest", File: "tests/Unit/CalcTest.php::it adds"})
	if file != "api/tests/Unit/CalcTest.php" || name != "CalcTest::it adds" {
		t.Errorf("got %s, %s", file, name)
	}
}
