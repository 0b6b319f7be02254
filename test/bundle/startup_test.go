package bundle

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"chainguard/internal/base/testenv"
)

// Allocations stand in for time, because they are the same on every run. A thousand take about a quarter of a millisecond.
func TestCommandsDoLittleBeforeTheyStart(t *testing.T) {
	t.Parallel()
	const maxOfOnePackage, maxOfAll = 3000, 9000
	built, err := testenv.BuiltCheckout()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(filepath.Join(built, "build", "chainguard"), "--version")
	command.Env = []string{"HOME=" + t.TempDir(), "GODEBUG=inittrace=1"}
	trace, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, trace)
	}
	total := 0
	for _, match := range regexp.MustCompile(`(?m)^init (\S+) .* (\d+) allocs$`).FindAllStringSubmatch(string(trace), -1) {
		count, _ := strconv.Atoi(match[2])
		if total += count; count > maxOfOnePackage {
			t.Errorf("%s allocates %d times as it is initialised", match[1], count)
		}
	}
	if total == 0 || total > maxOfAll {
		t.Errorf("the packages allocate %d times in all as they are initialised", total)
	}
}
