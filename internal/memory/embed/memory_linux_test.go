//go:build !race

package embed_test

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"chainguard/internal/memory/embed/embedtest"
)

func residentMB(t *testing.T) int {
	debug.FreeOSMemory()
	content, err := os.ReadFile("/proc/self/statm")
	must(t, err)
	var size, resident int
	_, err = fmt.Sscan(string(content), &size, &resident)
	must(t, err)
	return resident * os.Getpagesize() >> 20
}

func TestUnloadingGivesTheMemoryBack(t *testing.T) {
	o := embedtest.Options(t)
	before := residentMB(t)
	for range 3 {
		e := open(t, o)
		vectors(t, e, strings.Repeat("word ", 200))
		loaded := residentMB(t)
		e.Close()
		if after := residentMB(t); 4*(after-before) > loaded-before {
			t.Errorf("%d MB before, %d loaded, %d after", before, loaded, after)
		}
	}
}
