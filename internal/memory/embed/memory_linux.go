package embed

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// dropLibraryPages releases the pages of ONNX Runtime's code, which the loader keeps mapped even after dlclose. It
// touches only read-only mappings without anonymous pages, which are read from the file again when needed.
func dropLibraryPages() {
	mappings, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	droppable := false
	for line := range strings.Lines(string(mappings)) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"): // a mapping's first line
			_, err := fmt.Sscanf(fields[0], "%x-%x", &start, &end)
			droppable = err == nil && !strings.Contains(fields[1], "w") && strings.Contains(line, "/"+libraryName("linux"))
		case droppable && fields[0] == "Anonymous:" && fields[1] == "0":
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_DONTNEED)
		}
	}
}
