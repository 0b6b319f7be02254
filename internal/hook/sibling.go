package hook

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"chainguard/internal/base/event"
	"chainguard/internal/hook/claudecode"
)

// askSibling gives an event to another hook program in this one's folder, and returns its decision.
func askSibling(name string, e *event.Event) (event.Decision, error) {
	self, err := os.Executable()
	if err != nil {
		return event.Decision{}, err
	}
	command := exec.Command(filepath.Join(filepath.Dir(self), name))
	command.Stdin = bytes.NewReader(e.Raw)
	reply, err := command.Output()
	if err != nil {
		return event.Decision{}, fmt.Errorf("cannot run %s, so the rules that ask or deny were not applied (%s)", name, err.Error())
	}
	return claudecode.ReadDecision(reply), nil
}
