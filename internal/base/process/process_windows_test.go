package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

// TestMain lets the test's own program play a test runner that leaves a child behind.
func TestMain(m *testing.M) {
	switch os.Getenv("ROLE") {
	case "":
		m.Run()
	case "runner":
		self, _ := os.Executable()
		child := exec.Command(self)
		child.Env = append(os.Environ(), "ROLE=child")
		if child.Start() == nil {
			fmt.Println(child.Process.Pid, strings.Join(os.Args[1:], "|"))
		}
		os.Exit(3)
	default:
		time.Sleep(time.Minute)
	}
}

func TestARunEndsWithItsWholeTree(t *testing.T) {
	self, _ := os.Executable()
	result, err := Run(t.Context(), Spec{Command: "./" + filepath.Base(self) + ` 'a b' "c d"`, Dir: filepath.Dir(self), Env: []string{"ROLE=runner"}})
	var child uint32
	if _, unread := fmt.Sscan(result.Output, &child); err != nil || unread != nil || result.Exit != 3 || !strings.Contains(result.Output, "a b|c d") {
		t.Fatalf("%+v, %v", result, err)
	}
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE, false, child)
	if err != nil {
		return // it is gone
	}
	defer windows.CloseHandle(handle)
	if state, _ := windows.WaitForSingleObject(handle, 30_000); state != windows.WAIT_OBJECT_0 {
		t.Error("the child lives on")
	}
}
