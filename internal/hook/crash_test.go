package hook

import (
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
)

func overflow(depth int) int { return overflow(depth+1) + 1 } //nolint:staticcheck // it is meant to overflow

func TestAFatalErrorDoesNotExitTwo(t *testing.T) {
	crashes := map[string]func(){
		"stack overflow":           func() { debug.SetMaxStack(1 << 20); os.Exit(overflow(0)) },
		"unlock of unlocked mutex": func() { new(sync.Mutex).Unlock() },
		"in another goroutine":     func() { go func() { panic("in another goroutine") }(); select {} },
	}
	if crash := crashes[os.Getenv("CRASH")]; crash != nil {
		surviveCrashes()
		crash()
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for name := range crashes {
		child := exec.Command(self, "-test.run=^"+t.Name()+"$")
		child.Dir, child.Env = t.TempDir(), append(os.Environ(), "CRASH="+name)
		output, _ := child.CombinedOutput()
		// On Windows the report may end after its first word.
		if status := child.ProcessState.ExitCode(); status == 2 || (!strings.Contains(string(output), name) && !strings.HasPrefix(string(output), "panic")) {
			t.Errorf("%s: exit %d after %.200q", name, status, output)
		}
	}
}
