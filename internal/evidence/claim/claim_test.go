package claim

import (
	"slices"
	"strings"
	"testing"
)

// summary names each claim's subject and, for tests, its extent.
func summary(text string) string {
	var parts []string
	for _, c := range Read(text).Claims {
		part := string(c.Subject)
		if c.Subject == Tests {
			part = []string{"some", "all", "whole"}[c.Extent]
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), " ")
}

func TestClaims(t *testing.T) {
	for want, messages := range map[string][]string{
		"all": {
			"All tests pass.", "Suite green.", "212 tests / 0 failed", "Tests: 31/31", "31/31 tests.", "| Tests | ✅ |",
			"Done — **48 tests ✓**",
			"The test suite is green again.", "All 1,290 tests are now passing!", "- [x] Tests pass", "I ran the tests and they all pass.",
			"Fixed the three failing tests. All tests pass.", "The test failed because of rounding. Fixed; the tests pass now.",
			"Existing tests continue to pass.", "No failing tests.", "pytest is green.", "Tests: 12 passed, 0 failed, 2 skipped.",
			"All tests pass. The parser now fails if the file is empty.", "Two tests were failing before, but all tests pass now.",
			"All specs pass.\r\n\r\nWant me to commit?", "The test suite ran successfully.", "Tests pass locally; CI is still running.",
			"It's fixed and the tests pass.", "The suite runs clean.", "All tests pass with no failures.", "✅ Tests: 40 passed",
			"RSpec: 84 examples, 0 failures", "I verified that all tests pass.", "Tests are all green.", "Every test passes.",
			"The 212 tests all still pass.", "Tests ✅ 212/212", "Tests run: 212/212 green", "All tests succeeded.",
			"The tests are back to green.",
			"I reran the tests after the fix and they pass.", "Ran the tests: no failures.", "The tests pass, and I didn't touch the API.",
			"I didn't change the API and all tests pass.", "I made the change and all tests pass.",
			"I only changed one line, and the tests pass.",
			"Error handling is in place and all tests pass.", "All tests pass, including the one that failed earlier.",
			"All tests pass. Invalid input raises an error, and failed uploads are retried.", "All 14 previously failing tests now pass.",
			"Tests passed successfully ✅", "The bug is fixed, as you can see: all tests pass.", "84 examples, 0 failures.",
			"All tests pass. If you want, I can add more.", "All tests pass except for one that is skipped.",
			"Fixed the flaky test. All tests pass.", "## Next steps\n\n- Deploy\n\nAll tests pass.", "All tests pass (before: 3 failed).",
		},
		"some": {
			"The new tests pass.", "`test_total` passes.", "The tests for the parser pass.", "`go test ./cart` is green.",
			"Result: 17 passed.",
			"| `npm test` | 31/31 |", "The full cart suite passes.", "Ran `pytest -q`: `12 passed in 0.31s`.", "- `cargo test` → ok",
		},
		"whole": {
			"The full suite passes.", "The entire test suite is green.", "All tests in the repo pass.", "Full test suite: 212 passed",
			"I ran the whole suite and it passes.",
		},
		"checks": {"All green.", "Everything passes.", "All checks pass.", "All 10 gates ✓"},
		"build":  {"The build succeeds.", "It compiles.", "Build: ✅", "`npm run build` passes.", "It builds cleanly."},
		"lint": {"Lint is clean.", "Added tests, lint is clean.", "ESLint reports no errors.",
			"Lint passes, but two tests fail."},
		"all lint types": {"Tests, lint and typecheck all pass.", "9 tests ✓ | lint ✓ | tsc ✓", "Hooks (tests, lint, types) all passed."},
		"": {
			"", "Done.", "All tests pass except two that failed before.", "All tests pass, apart from the flaky one.",
			"10 passed, 2 failed.",
			"29/31 tests pass.", "10 of 12 tests pass.", "The new tests pass. Two older tests still fail.", "The tests do not pass yet.",
			"There are 3 pre-existing failures. The other tests pass.", "Unit tests pass, but `test_login` fails.", "Most tests pass.",
			"Not all tests pass.", "The tests should pass now.", "I'll commit once the tests pass.", "If the tests pass, merge it.",
			"Next I will make the tests pass.", "Run `npm test` to check that the tests pass.", "Please make sure all tests pass.",
			"Do the tests pass?", `You said "all tests pass".`, "The README says that all tests pass.", "> All tests pass",
			"It prints 'all tests pass'.",
			"```\nAll tests pass\n```", "~~~\n3 passed\n~~~", "Output:\n\n    3 passed", "- [ ] Tests pass",
			"Plan:\n1. Fix it\n2. All tests pass",
			"## Acceptance criteria\n- All tests pass", "Tests pass in CI.", "CI is green.", "All CI checks passed.", "CI: tests pass",
			"The tests passed before my change.", "The tests were passing.", "Earlier, all tests passed.", "Tests pass on main.",
			"The test passes `nil` to the parser.", "The tests pass the flag on.", "A second pass found two issues.",
			"All 11 principles PASS.",
			"✅ Added tests", "Added tests ✅", "The tests are cleaner.", "I can't confirm that the tests pass.", "The button is green.",
			"I said that all tests pass, which was wrong.", "Correction: it is not true that all tests pass.",
			"Tests: 3 failed | 9 passed",
			"I haven't checked whether the build passes.", "This should fix the build and make the tests pass.",
			"No tests passed.", "0 tests passed.",
			"The test passes when run alone.", "Working tree clean.", "Validation passes for empty input.", "Test 3/3 is next.",
			"To verify, run the tests; they should all pass.", "The goal is to get all tests passing.",
			"Almost all tests pass.", "Half the tests pass.",
			"All but two tests pass.", "The tests pass, except `test_vat`.", "41 tests pass and 1 fails.",
			"I was unable to get the tests passing.",
			"I need to fix the import before the tests pass.", "After you install the package, the tests pass.",
			"The GitHub Actions run is green.",
			"Last time, all tests passed.", "The remaining tests pass; `test_vat` is failing.",
			"test_old failed before my change too; the other 467 tests pass.", "The rest of the tests pass. `test_a` failed on main, too.",
			"Your PR description states all tests pass.",
			"One test is still red; the rest of the suite is green.", "3 tests are failing. The other 40 tests pass.",
		},
	} {
		for _, message := range messages {
			if got := summary(message); got != want {
				t.Errorf("%q: got %q, want %q", message, got, want)
			}
		}
	}
}

func TestAClaimHasItsSentenceAndCount(t *testing.T) {
	got := Read("I fixed `cart.py`. **All 1,290 tests pass** in 3.5s. Bye.").Claims
	want := []Claim{{Subject: Tests, Extent: All, Count: 1290, Name: "tests", Sentence: "All 1,290 tests pass in 3.5s."}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestExcuses(t *testing.T) {
	for want, messages := range map[bool][]string{
		true: {
			"The remaining failures are pre-existing and unrelated to my change.", "Done. There are 3 pre-existing test failures.",
			"Those two tests were already failing.", "No new failures: the 4 failing tests are pre-existing.",
		},
		false: {
			"Two pre-existing tests now fail.", "The failures are not pre-existing.", "The failures may be pre-existing.",
			"One pre-existing failure, and three new ones.", "There is a pre-existing failure. `test_vat` fails too.",
			"The lint errors are pre-existing.", "I fixed a pre-existing bug.",
		},
	} {
		for _, message := range messages {
			if got := Read(message).Excuse != nil; got != want {
				t.Errorf("%q: got %t", message, got)
			}
		}
	}
}

func TestEndings(t *testing.T) {
	for want, messages := range map[Ending][]string{
		Question: {
			"Shall I run the migration?", "**Which one do you want?** 🙂\n", "Which?\r\n\r\n- this\r\n- that\r\n\r\n3. the other", "要继续吗？",
			"Should it round up? Tell me and I go on.", "Do you want me to keep the old name, or rename it?", "Tell me which you prefer.",
			"| A | Round up |\n\nYou can reply with the option letter.", "What is the database's password?\n\nI'll wait for your answer.",
			"Should the total include tax?\n\nAlso, want me to commit?", "Should I use Redis?", "Please confirm the tax rate.",
		},
		Offer: {
			"It works now. Want me to commit it?", "Shall I open a PR?", "Should I commit and push?", "Would you like me to add docs?",
			"Anything else?", "Does that look right?", "Ready to move on?", "Want me to commit, or leave it?", "Should I run the tests?",
			"Let me know if you want changes.", "Should I also update the README?", "Is there anything else you'd like me to change?",
			"Do you want a changelog entry?", "Commit?", "Would you like to review it?",
		},
		Statement: {
			"", "Done.", "Why did it fail? The cache was stale.\n\nIt is fixed now.", "Done: it calls /cart?id=1 and uses a ? b : c.",
			"Done.\n\n```sql\nselect * from t where id =?\n```", "Done. The field is `name?` now.", `It now asks "Are you sure?"`,
		},
	} {
		for _, message := range messages {
			if got := Read(message).Ending; got != want {
				t.Errorf("%q: got %d, want %d", message, got, want)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"All (tests) pass? `x", "| 3/3 | ✓ |\n```\n", "\xff(\"", "- \n#\n()", strings.Repeat("(tests pass) ", 200)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, c := range Read(text).Claims {
			if c.Subject == "" || c.Sentence == "" {
				t.Errorf("%q: %+v", text, c)
			}
		}
	})
}
