package enforce_test

import (
	"path/filepath"
	"testing"

	"chainguard/internal/base/event"
	"chainguard/internal/base/testenv"
)

const (
	greenCart = "ok  \tshop/cart\t0.1s\n"
	redCart   = "--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\tshop/cart\t0.1s\nFAIL\n"
)

// startJob changes the cart and sends its tests to the background. It returns the function that gives the job its output.
func (a *agent) startJob() (finish func(output string)) {
	dir := a.t.TempDir()
	a.write("cart/cart.go", changedCart)
	want(a.t, a.run(a.shellCall("go test ./..."), event.Result{Job: "b1", OutputFile: filepath.Join(dir, "b1.output")}, nil), silence)
	return func(output string) { testenv.Write(a.t, dir, "b1.output", output) }
}

func TestBackgroundRunCountsWhenItEnds(t *testing.T) {
	for name, c := range map[string]struct {
		output string
		wanted event.Decision
	}{
		"green":        {greenCart + "\n[exited with code 0]\n", event.Decision{Notice: "tests passed"}},
		"red":          {redCart + "\n[exited with code 1]\n", event.Decision{Notice: "failed"}},
		"wrong status": {redCart + "\n[exited with code 0]\n", event.Decision{Notice: "failed"}},
		"no output":    {"\n[exited with code 0]\n", event.Decision{Context: "No test run proves"}},
		"killed":       {greenCart, event.Decision{Context: "No test run proves"}},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAgent(t, "")
			finish := a.startJob()
			finish(greenCart)
			want(t, a.stop(event.Stop{Jobs: []event.Job{{ID: "b1"}}}), event.Decision{Notice: "is still running"})
			finish(c.output)
			want(t, a.stop(event.Stop{}), c.wanted)
		})
	}
}

func TestBackgroundRunTestedTheCodeAtItsStart(t *testing.T) {
	a := newAgent(t, "")
	finish := a.startJob()
	a.write("cart/cart.go", changedCart+"\nfunc Tax() int { return 0 }\n")
	finish(greenCart + "\n[exited with code 0]\n")
	want(t, a.stop(event.Stop{}), event.Decision{Context: "stale"})
}

func TestUncountedRunIsExplainedOnce(t *testing.T) {
	a := newAgent(t, "")
	cut := func() event.Decision {
		return a.run(a.shellCall("go test ./... | grep ok"), event.Result{Output: greenCart, ExitKnown: true}, nil)
	}
	want(t, cut(), silence) // nothing has changed yet
	a.write("cart/cart.go", changedCart)
	want(t, cut(), event.Decision{Context: "does not count, because the output was cut or filtered"})
	want(t, cut(), silence)
}
