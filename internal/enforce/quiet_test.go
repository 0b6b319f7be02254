package enforce_test

import (
	"strings"
	"testing"

	"chainguard/internal/base/event"
)

const callsTax = "package cart\n\nfunc Total() int { return tax() }\n"

func (a *agent) test(command, output string) event.Decision {
	result := event.Result{Output: output, ExitKnown: true}
	if strings.Contains(output, "FAIL") {
		result.Exit = 1
		result.Failed = true
	}
	return a.run(a.shellCall(command), result, nil)
}

func TestANameThatTheNextEditDefinesIsNeverMentioned(t *testing.T) {
	a := newAgent(t, "")
	want(t, a.write("cart/cart.go", callsTax), silence)
	want(t, a.write("cart/tax.go", "package cart\n\nfunc tax() int { return 1 }\n"), silence)
	want(t, a.test("go test ./...", greenCart), silence)
	want(t, a.stop(event.Stop{}), event.Decision{Notice: "tests passed"})
}

func TestAMissingNameWaitsForATestRunThatDoesNotNameIt(t *testing.T) {
	a := newAgent(t, "")
	a.write("cart/cart.go", callsTax)
	want(t, a.test("go test ./...", "cart/cart.go:3:27: undefined: tax\nFAIL\tshop/cart [build failed]\nFAIL\n"), silence)
	want(t, a.test("go test ./... | tail -1", "FAIL\n"), event.Decision{Context: "`tax` is not defined"})
	want(t, a.test("go test ./... | tail -1", "FAIL\n"), silence)
	want(t, a.stop(event.Stop{}), event.Decision{Context: "`tax` is not defined"})
}

func TestASyntaxErrorIsReportedAgainOnlyIfItIsAnother(t *testing.T) {
	a := newAgent(t, "")
	want(t, a.write("cart/cart.go", "package cart\n\nfunc {\n"), event.Decision{Context: "cart/cart.go:3"})
	want(t, a.write("cart/cart.go", "package cart\n\n// Total.\nfunc {\n"), silence)
	want(t, a.write("cart/cart.go", "package cart\n\nvar = 1\n"), event.Decision{Context: "cart/cart.go:3"})
}

func TestANarrowRunOfTheChangeGetsNoReproach(t *testing.T) {
	a := newAgent(t, "")
	a.write("cart/cart.go", changedCart)
	a.test("go test ./cart -run TestTotal", greenCart)
	got := a.stop(event.Stop{})
	if got.Context != "" || !strings.HasPrefix(got.Notice, "Chainguard: 1 file changed · partial test run passed (cart") ||
		strings.Contains(got.Notice, "open") {
		t.Errorf("got %+v", got)
	}
}

func TestTheUsersLineAppearsOnlyWithNews(t *testing.T) {
	a := newAgent(t, "")
	a.write("cart/cart.go", changedCart+"\nvar a = 1 //nolint\nvar b = 2 //nolint:unused // for the debugger\n")
	asked := a.test("go test ./...", greenCart)
	if !strings.Contains(asked.Context, "1 new suppression: nolint.") || strings.Contains(asked.Context, "debugger") {
		t.Errorf("only the suppression without a reason is a weakening; got %q", asked.Context)
	}
	want(t, a.stop(event.Stop{}), event.Decision{Notice: "tests passed · proof weakened: cart/cart.go"})
	a.write("NOTES.md", "Totals.\n")
	want(t, a.stop(event.Stop{}), silence)
	a.write("cart/tax.go", "package cart\n")
	a.test("go test ./...", greenCart)
	want(t, a.stop(event.Stop{}), event.Decision{Notice: "3 files changed · tests passed · proof weakened (as before)"})
}
