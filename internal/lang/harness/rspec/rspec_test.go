package rspec

import (
	"testing"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/harnesstest"
)

func TestRSpec(t *testing.T) {
	testenv.Slow(t, "starts RSpec")
	testenv.Need(t, "rspec")
	h := Harness()
	job, tree := harnesstest.InCopy(t, h, harnesstest.Job(t, harnesstest.Project(t, "testdata/shop.txtar"), "sh -c rspec"))
	job.Cover = []string{"lib/calc.rb", "lib/unused.rb"}
	all := map[string]harness.Status{
		`spec/calc_spec.rb: Calc is "wrong" é`:                      harness.Failed,
		"spec/calc_spec.rb: Calc adds":                              harness.Passed,
		"spec/calc_spec.rb: Calc adds (#2)":                         harness.Failed,
		"spec/calc_spec.rb: Calc later":                             harness.Skipped,
		"spec/calc_spec.rb: Calc it { is_expected.to be_a Module }": harness.Passed,
		"spec/other_spec.rb: other works":                           harness.Passed,
	}
	report := harnesstest.Run(t, h, job)
	harnesstest.WantTests(t, report, all)
	harnesstest.WantUnrun(t, report, "lib/calc.rb", 8)
	harnesstest.WantUnrun(t, report, "lib/unused.rb", 1, 2)
	harnesstest.WantIsolation(t, report, harness.Isolated)
	if textfile.Exists(job.Origin, "spec/examples.txt") {
		t.Error("the run wrote into the user's tree")
	}

	// The project measures coverage itself, as SimpleCov does.
	harnesstest.Put(t, tree, "spec/spec_helper.rb", `require 'coverage'
		Coverage.start(lines: true, branches: true)
		at_exit { Coverage.result }
		require 'calc'`)
	report = harnesstest.Run(t, h, job)
	harnesstest.WantTests(t, report, all)
	harnesstest.WantUnrun(t, report, "lib/calc.rb", 8)

	job.Cover = nil
	job.Files = []string{"spec/broken_spec.rb"}
	job.Tests = []harness.Test{{Path: "spec/other_spec.rb", Name: "other works"}}
	harnesstest.Put(t, tree, "spec/broken_spec.rb", "RSpec.describe Missing")
	harnesstest.Put(t, tree, "spec/spec_helper.rb", "require '"+job.Origin+"/lib/calc'")
	report = harnesstest.Run(t, h, job)
	harnesstest.WantTests(t, report, map[string]harness.Status{"spec/other_spec.rb: other works": harness.Passed})
	harnesstest.WantBroken(t, report, "spec/broken_spec.rb")
	harnesstest.WantIsolation(t, report, harness.Leaked)

	for _, early := range []string{"exit! 0", "exit 0"} {
		harnesstest.Put(t, tree, "spec/broken_spec.rb", "RSpec.describe('a') { it('ends') { "+early+" } }")
		if report = harnesstest.Run(t, h, job); !report.Incomplete {
			t.Errorf("%s: a run that ended early is complete: %+v", early, report)
		}
	}
}
