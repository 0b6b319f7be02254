package claim

import (
	"slices"
	"strings"
)

// The subjects.
const (
	testNouns vocabulary = " test tests suite suites testsuite spec specs doctest doctests proptest proptests e2e unit-tests "
	runners   vocabulary = " pytest unittest tox nox jest vitest mocha ava playwright cypress rspec minitest phpunit pest junit ctest " +
		"nextest gotestsum xunit nunit bats "
	buildNouns vocabulary = " build builds compilation compile compiler "
	typeNouns  vocabulary = " typecheck typechecks typechecking type-check type-checks type-checking types tsc mypy pyright "
	lintNouns  vocabulary = " lint lints linter linters linting eslint clippy ruff flake8 pylint rubocop golangci-lint vet biome " +
		"phpstan staticcheck shellcheck oxlint "
	checkNouns vocabulary = " checks gates hooks hook environments everything verification "
)

// The verdicts.
const (
	passVerbs vocabulary = " pass passes passed passing "
	goodWords vocabulary = " green succeeds succeed succeeded successful successfully ok " + tick + " "

	// cleanWords are a verdict on a build or a linter. Of tests they may describe the style.
	cleanWords vocabulary = " clean cleanly "
	buildVerbs vocabulary = " compiles builds typechecks type-checks "
	failWords  vocabulary = " fail fails failed failing failure failures red broken " + cross + " "
	errorNouns vocabulary = " error errors warning warnings issue issues problems offenses violations "
)

// The words around them.
const (
	// links may stand between a subject and its verdict.
	links vocabulary = " is are all both still now also again fully completely already remain remains stay stays continue continues " +
		"do does have has run runs ran re-run rerun came comes come back went go goes turned finished completed " +
		"with total examples assertions cases case " +
		"files result results status check checks step steps they them these those it each of which and everything currently " +
		"reports shows : - , " + asideWord + " " + codeWord + " "

	// followers may come after "pass" where it has no object.
	followers vocabulary = " and but with without in on for after across under at again now too as locally cleanly clean successfully " +
		"consistently reliably unchanged including total so plus green fine here both against via using then out " +
		"end-to-end overall incl except " +
		". , ; : ! - " + asideWord + " " + tick + " "

	// determiners make "pass" a noun and "green" an adjective.
	determiners vocabulary = " a an the this that one another first second third next last final single each every per my its to "

	prepositions vocabulary = " in for of across under from on covering "

	// conditions reach to the end of their clause, and modals to the next comma.
	conditions vocabulary = " if once when whenever until till unless whether assuming provided previously earlier originally initially " +
		"before baseline said says say states stated yesterday claimed claims claim told wrote according goal " +
		"criteria criterion expected ci pipeline " +
		"actions jenkins upstream why "
	modals vocabulary = " should would will i'll we'll they'll it'll you'll must may might could can need needs ensure ensures ensuring " +
		"sure verify verifies confirm expect hope hopefully probably likely presumably believe think assume want wants require requires " +
		"waiting awaiting make makes making get keep keeping let lets assert asserts were was had used only most " +
		"some almost nearly half how "
	negations vocabulary = " not no never none neither nor cannot can't couldn't don't doesn't didn't won't isn't aren't wasn't " +
		"weren't haven't hasn't unable nothing "

	// reservations after a verdict take it back, or move it to another time or place.
	reservations vocabulary = " if when whenever once unless until only before previously earlier yesterday except " +
		"excepting apart aside " +
		"besides ci actions jenkins upstream isolation individually alone vacuously trivially regardless "

	retractions vocabulary = " broke regression wrong mistake mistaken correction "

	wholeWords vocabulary = " full whole entire complete "

	// plainWords before "tests" do not narrow them down.
	plainWords vocabulary = " all the every test and but so now then that with our your project project's repo repo's ran run confirmed " +
		"verified both done also , : - ; " + tick + " " + asideWord + " "

	planWords vocabulary = " plan next todo to-do criteria goal goals will i'll would should must need needs remaining before " +
		"baseline expected ci proposed requirements "
)

// subjectOf returns "" if the token names no subject.
func subjectOf(t token) Subject {
	switch {
	case t.word == codeWord:
		return subjectOfCode(t.code)
	case testNouns.has(t.word) || runners.has(t.word):
		return Tests
	case lintNouns.has(t.word):
		return Lint
	case buildNouns.has(t.word):
		return Build
	case typeNouns.has(t.word):
		return Types
	case strings.ContainsAny(t.word, ":_") && strings.Contains(t.word, "test"):
		return Tests
	case checkNouns.has(t.word):
		return Checks
	}
	return ""
}

// subjectOfCode reads a command, or the name of a test or of its file.
func subjectOfCode(code string) Subject {
	code = strings.ToLower(code)
	if strings.HasPrefix(code, "test") || strings.Contains(code, ".spec.") || strings.Contains(code, "_spec.") {
		return Tests
	}
	var found Subject
	for _, part := range strings.FieldsFunc(code, func(r rune) bool { return !isWordRune(r) }) {
		subject := subjectOf(token{word: part})
		if subject != Checks && part != "spec" && part != "types" && (found == "" || subject == Tests) {
			found = subject
		}
	}
	return found
}

// SubjectOfTool returns what a program, a subcommand or a script with this name checks, or "".
func SubjectOfTool(name string) Subject { return subjectOf(token{word: name}) }

// NamesTool reports whether the claim is about one program, such as "clippy", and not about linters in general.
func (c Claim) NamesTool() bool {
	stems := []string{"lint", "build", "compil", "type"}
	return c.Subject != Checks && !strings.Contains(c.Name, " ") &&
		!slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(c.Name, stem) })
}

func (s sentence) introducesPlan() bool {
	toDo := s.word(0) == "to" || (s.word(0) == "how" && s.word(1) == "to")
	return toDo || (s.mentions(planWords) && !s.mentions(" done implemented complete completed fixed met results summary did "))
}
