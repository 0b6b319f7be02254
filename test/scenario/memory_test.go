package scenario

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"chainguard/internal/base/testenv"
	"chainguard/internal/memory"
	"chainguard/test/play"
)

func cli(c *play.Client, args ...string) string {
	command := exec.Command(filepath.Join(c.Plugin, "build", "chainguard"), args...)
	command.Dir, command.Env = c.Project, c.Env
	return string(must(command.Output()))
}

func TestMemoryKeepsToItsBudgetAndReportsTheCost(t *testing.T) {
	c := newClient(t, nil)
	must(c.Write("a.txt", "a"))
	for i := range 5 {
		cli(c, "memory", "learn", fmt.Sprintf("Coupon discount rounding, case %d: %s", i, strings.Repeat("the coupon discount is rounded to cents. ", 20)))
	}
	given := must(c.Prompt("Fix the rounding of the coupon discount to cents"))
	if len(given) != 1 {
		t.Fatalf("got %q", given)
	}
	size := utf8.RuneCountInString(given[0].Text)
	notes := strings.Count(given[0].Text, "\n- ")
	if size > 1500 || notes == 0 || notes == 5 {
		t.Errorf("%d characters, with %d of the 5 notes that would take 2,000", size, notes)
	}
	if page := cli(c, "report", "--output", "-"); !strings.Contains(strings.ReplaceAll(page, ",", ""), fmt.Sprintf("gave the model %d characters", size)) {
		t.Errorf("the report does not count %d characters", size)
	}
}

func TestMemoryAnswersWhileTheIndexIsBuilt(t *testing.T) {
	c := newClient(t, map[string]string{"cart.py": "def apply_coupon(coupon):\n    \"\"\"Takes the discount off the total.\"\"\"\n"})
	cli(c, "memory", "init", "--lexical")
	// Holding the builder's lock is a build that never ends.
	index := must(filepath.Glob(filepath.Join(stateHome(c), "projects", "*", "cache", "*", "memory")))[0]
	defer must(memory.Lock(t.Context(), index, memory.Refreshing, true))()
	testenv.Write(t, c.Project, "tax.py", "def levy(): ...\n")
	wantText(t, must(c.Tool(t.Context(), "chainguard_memory_query", `{"query": "coupon discount"}`)), "cart.py")
	wantText(t, must(c.Prompt("The coupon discount is applied twice, please fix it")), "cart.py")
}
